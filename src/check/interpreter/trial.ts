/** One run of the source and one of the output on the same inputs, and the comparison of what they leave. */
import type { Expression } from "../../ir/expression.js";
import { groupBy } from "../../ir/groups.js";
import type { HeapBuffer, LoopProgram, Node } from "../../ir/loop-ast.js";
import type { Exit, IndexScan, Scop, ScopArray } from "../../ir/scop.js";
import { piecesOf } from "../../polyhedral/set.js";
import { Arithmetic } from "./arithmetic.js";
import { addressingOf, rowLengthOf, storageOf } from "./arrays.js";
import { Frame, type Place } from "./expressions.js";
import { Fault, Undecided } from "./findings.js";
import { satisfies, type Instance } from "./instances.js";
import { bufferOf, type Storage } from "./memory.js";
import { runScan } from "./scans.js";
import type { Setting } from "./sizes.js";
import { linear, Runner } from "./statements.js";
import { constantOf, type Value } from "./terms.js";

/** The cells that the guard keeps apart from those of another array. */
interface Footprint {
  readonly array: ScopArray;
  readonly touched: Expression;
  readonly box: readonly { readonly first: Expression; readonly last: Expression }[];
  readonly scans?: readonly IndexScan[];
}

/** The tests before the output and the assignments after it. Rechecks of the environment are taken to hold. */
export interface Guard {
  readonly conditions: readonly Expression[];
  readonly separations: readonly (readonly Footprint[])[];
  readonly exits: readonly (Omit<Exit, "when"> & { readonly when: Expression })[];
}

export interface Subject {
  /** As it was read. */
  readonly source: Scop;
  readonly program: LoopProgram;
  readonly guard: Guard;
  /** Set where each team is a kernel: the buffers that the device and the host's copies of them stand for. */
  readonly deviceBuffers?: readonly (HeapBuffer & { readonly isCleared?: boolean })[];
  /** Whether floating-point sums, products, minima and maxima may be regrouped. */
  readonly reassociates: boolean;
}

/** For each instance, so many trips of loops that end by data. */
const TRIPS = 40;

export function frameFor(setting: Setting, arithmetic: Arithmetic): Frame {
  return new Frame(setting, arithmetic, new Map(setting.parameters));
}

/** Inputs that lead a subscript of the source out of its dimension are not valid. */
function placeInSource(array: ScopArray, frame: Frame): Place {
  const addressOf = addressingOf(array, (value) => frame.number(value));
  const extents = array.extents.map((extent) => extent && frame.affine(extent));
  const limit = rowLengthOf(extents.length) / 2;
  const fits = (value: number, extent: number | undefined): boolean =>
    extent === undefined ? Math.abs(value) < limit : value >= 0 && value < extent;
  return {
    storage: storageOf(array, frame.inputs),
    addressOf: (subscripts) => {
      if (subscripts.every((subscript, at) => fits(subscript, extents[at]))) return addressOf(subscripts);
      throw new Fault(`a subscript of ${array.name} leaves its range`);
    },
  };
}

function runSource(
  { source, reassociates }: Subject,
  setting: Setting,
  instances: readonly Instance[],
): { frame: Frame; steps: number } {
  const frame = frameFor(setting, new Arithmetic(reassociates, false));
  const runner = new Runner(TRIPS * (instances.length + TRIPS));
  try {
    for (const array of source.arrays) frame.arrays.set(array.name, placeInSource(array, frame));
    for (const { statement, iterators } of instances) {
      statement.iterators.forEach(({ name }, at) => frame.counters.set(name, iterators[at]!));
      runner.run(statement.body, [frame]);
    }
  } catch (error) {
    throw error instanceof Fault ? new Undecided(`in the source, ${error.message} on the data that was tried`) : error;
  }
  return { frame, steps: instances.length + runner.steps };
}

function spanOf({ array, touched, box }: Footprint, frame: Frame): [number, number] {
  const addressOf = addressingOf(array, (value) => frame.number(value));
  const ends = frame.holds(touched)
    ? box.map(({ first, last }) => [frame.number(first), frame.number(last)] as const)
    : undefined;
  const corners = ends?.every(([first, last]) => first <= last)
    ? ends
        .reduce<number[][]>((found, both) => found.flatMap((corner) => both.map((end) => [...corner, end])), [[]])
        .map(addressOf)
    : [];
  return [Math.min(...corners), Math.max(...corners)];
}

/** An overlap can matter only in cells that both programs touch. */
function checkFootprint(boxes: readonly Footprint[], before: Frame, frame: Frame): void {
  const { array } = boxes[0]!;
  const [inSource, storage] = [before, frame].map(({ arrays }) => arrays.get(array.name)!.storage) as [
    Storage,
    Storage,
  ];
  const cells = [...storage.cells].filter(([address]) => inSource.cells.has(address));
  if (cells.length === 0) return;
  const spans = boxes.map((box) => spanOf(box, frame));
  const missed = cells.find(([address]) => spans.every(([first, last]) => address < first || address > last));
  if (!missed) return;
  // Such a size is drawn apart from its cell, so the source may have taken a branch that the size rules out.
  const size = [...frame.inputs.sizes.keys()].find((text) => /^[\w.>-]+\[/.test(text));
  if (size !== undefined) throw new Undecided(`${size} is both a size and data`);
  throw new Fault(`the test for overlap leaves out ${storage.nameOf(missed[1])}`);
}

/** The cells of all boxes of one array must be covered together, where each stands for one of its subscripts. */
function checkFootprints(footprints: ReadonlySet<Footprint>, { source }: Subject, before: Frame, frame: Frame): void {
  const scans = new Set([...footprints].flatMap(({ scans: own = [] }) => own));
  if (![...scans].every((scan) => runScan(scan, source, before, frame))) return;
  for (const boxes of groupBy([...footprints], ({ array }) => array.name).values())
    checkFootprint(boxes, before, frame);
}

function checkExits({ source, guard }: Subject, frame: Frame): void {
  const effectOf = ({ variable, operator, base = "", value }: Omit<Exit, "when">): string =>
    `${variable} ${operator} ${base && `${base} + `}${frame.number(value)}`;
  const expected = source.exits
    .filter(({ when }) => piecesOf(when).some((piece) => satisfies(piece, frame.counter)))
    .map(effectOf)
    .join(", ");
  const found = guard.exits
    .filter(({ when }) => frame.holds(when))
    .map(effectOf)
    .join(", ");
  if (found !== expected) throw new Fault(`it ends with ${found || "no assignment"} in place of ${expected || "none"}`);
}

function isNear(expected: Value["sample"], found: Value["sample"], reassociates: boolean): boolean {
  if (Object.is(expected, found)) return true;
  return (
    reassociates && typeof found === "number" && !(Math.abs(found - Number(expected)) > 1e-6 * (1 + Math.abs(found)))
  );
}

/** The difference in the live arrays is a fault, unless a tie explains it. */
function compareResults({ source, program, reassociates }: Subject, before: Frame, after: Frame): void {
  let isExcused = false;
  for (const array of source.arrays.filter(({ liveOut, layout }) => liveOut && layout.kind !== "temporary")) {
    const [expected, found] = [before, after].map(({ arrays }) => arrays.get(array.name)!.storage) as [
      Storage,
      Storage,
    ];
    if (array.laterReads && !program.scop.arrays.find(({ name }) => name === array.name)!.liveOut) continue;
    for (const [address, { subscripts }] of [...expected.cells, ...found.cells].filter(([, cell]) => cell.isWritten)) {
      const [old, now] = [expected, found].map((storage) => storage.touch(address, subscripts, 0, false, []));
      const [own, other, name] = [old!.value, now!.value, (): string => expected.nameOf(old!)];
      if (!own) continue;
      if (!other) throw new Fault(`${name()} depends on an uninitialized value`);
      const isSameTerm = own.term === other.term || (own.isConstant && other.isConstant);
      if (
        isSameTerm &&
        (Object.is(own.sample, other.sample) || (reassociates && array.type.kind === "float" && !own.isConstant))
      )
        continue;
      if (!isNear(own.sample, other.sample, reassociates))
        throw new Fault(
          `${name()} ${now!.isWritten ? "gets another value" : "is never stored to"}: for one input, ${other.sample} in place of ${own.sample}`,
        );
      if (isSameTerm) continue;
      if (!before.arithmetic.hasTie && !after.arithmetic.hasTie)
        throw new Fault(`${name()} is computed by other operations`);
      isExcused = true;
    }
  }
  if (isExcused) throw new Undecided("the results are equal for the data that was tried, but their terms are not");
}

function runOutput(
  { program, deviceBuffers, reassociates }: Subject,
  setting: Setting,
  before: Frame,
  mostSteps: number,
): { frame: Frame; runner: Runner } {
  const frame = frameFor(setting, new Arithmetic(reassociates, !before.arithmetic.wasUndefined));
  for (const array of program.scop.arrays.filter(({ layout }) => layout.kind !== "temporary")) {
    // An upload takes all declared cells that data might pick.
    const extents = deviceBuffers && array.extents.map((extent) => (extent ? frame.affine(extent) : 0));
    const storage = storageOf(array, setting, before.arrays.get(array.name)!.storage, extents);
    frame.arrays.set(array.name, { storage, addressOf: addressingOf(array, (value) => frame.number(value)) });
  }
  // The sizes of a device's buffers may use the names that the program starts with.
  for (const node of program.body) {
    if (node.kind !== "let") break;
    frame.counters.set(node.counter, frame.number(node.value));
  }
  const perThread = new Map<string, number>();
  for (const buffer of deviceBuffers ?? program.buffers) {
    const size = buffer.size.reduce((product, factor) => product * Math.max(0, frame.number(factor)), 1);
    const initial = "isCleared" in buffer && buffer.isCleared ? (): Value => constantOf(0n) : undefined;
    frame.arrays.set(buffer.name, linear(bufferOf(buffer.name, size, 0, initial)));
    if (buffer.perThread) perThread.set(buffer.name, size);
  }
  const runner = new Runner(mostSteps, perThread, deviceBuffers !== undefined);
  runner.run(program.body, [frame]);
  return { frame, runner };
}

/** Gives the lists of the output's nodes that ran. Throws `Fault` or `Undecided`. */
export function runTrial(
  subject: Subject,
  setting: Setting,
  instances: readonly Instance[],
): ReadonlySet<readonly Node[]> {
  const { guard } = subject;
  const { frame: before, steps } = runSource(subject, setting, instances);
  // Padding and packing add trips, and so do loops that turn out empty.
  const { frame, runner } = runOutput(subject, setting, before, 1000 * (steps + 1000));
  checkFootprints(new Set(guard.separations.flat()), subject, before, frame);
  checkExits(subject, frame);
  compareResults(subject, before, frame);
  return runner.reached;
}
