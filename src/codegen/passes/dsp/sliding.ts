/**
 * Pairing across the results of a filter, in which `x` moves by one cell from each result to the next and `h` stays.
 *
 * With `h[k], h[k + 1]` repeated over a vector, `pmaddwd` on the cells from `x[i + k]` adds two taps to each of the
 * results `i, i + 2, …`, and on those from `x[i + k + 1]` to the odd ones. The results of one remainder are a phase; a
 * 64-bit lane takes four taps and has four phases. No lanes are ever added up: the phases are zipped at the end. A last
 * tap meets zeros in place of its partners, so no cell is read that the source doesn't read.
 */
import { binary, convert, index, type Element, type Expression, type Local } from "../../../ir/expression.js";
import type { Node } from "../../../ir/loop-ast.js";
import { paired } from "../../../ir/paired.js";
import { SHORT } from "../../../ir/types.js";
import { affine } from "../../../polyhedral/affine.js";
import { mapExpressions, withValue } from "../../../ir/nodes.js";
import {
  accumulated,
  cellsFrom,
  factorInLanes,
  instructionFor,
  integer,
  mirrored,
  shuffled,
  splat,
  widened,
  zeroOf,
  type Pairing,
} from "./instructions.js";
import { moved, partOf, reversed, strideOf, stridesOf, type Run } from "./runs.js";
import { inStrips, iterationsFor } from "./strips.js";
import { generateParts, sweepsOf, type Part, type Sweep } from "./sums.js";

/** Enough sums under way that the repeated taps and the counting cost little, and few enough for 16 registers. */
export const SLIDING_SUMS = 8;

/** The directions, along the run, of the loads that move with the result. */
function windowDirections({ first, directions }: Run, counter: string): number[] {
  const strides = stridesOf(first, counter).flat();
  return directions.flat().filter((_, at) => strides[at] === 1);
}

export function slides(parts: readonly Part[], counter: string): boolean {
  const runs = sweepsOf(parts).flatMap((sweep) => sweep.runs);
  const isFilter = (run: Run): boolean => {
    const directions = new Set(windowDirections(run, counter));
    const isAlone = run.directions.flat().every((step) => step === 0);
    const moves = stridesOf(run.first, counter).flat();
    return (
      moves.every((stride) => stride === 0 || stride === 1) && directions.size === 1 && (isAlone || !directions.has(0))
    );
  };
  const hasPair = runs.some(({ directions }) => directions.flat().some((step) => step !== 0));
  return hasPair && runs.every((run) => run.first.sign === runs[0]!.first.sign && isFilter(run));
}

/** The results of `size` iterations of the loop over `counter` from `start` on, which go to `buffer`. */
export interface Block {
  readonly counter: string;
  readonly start: string;
  readonly size: number;
  readonly buffer: Element;
}

/** Leaves out the sign that all products have. */
export function generateSliding(
  parts: readonly Part[],
  { counter, start, size, buffer }: Block,
  pairing: Pairing,
): Node[] {
  const instruction = instructionFor(sweepsOf(parts)[0]!.runs[0]!.first, buffer.type.bits, pairing)!;
  const { lanes, sum: type } = instruction;
  const phases = lanes / type.lanes!;
  const shorts = { ...SHORT, lanes };
  const declare = (hint: string, value: Expression, into: Node[]): Local => {
    const local: Local = { kind: "local", type: value.type, name: pairing.fresh(hint) };
    into.push({ kind: "declare", local, value });
    return local;
  };
  const nodes: Node[] = [];
  const sums = Array.from({ length: size / lanes }, () =>
    Array.from({ length: phases }, () => declare("phase", zeroOf(type), nodes)),
  );

  /** For a run of one product, or of as many as there are phases. */
  const step = (given: Run): Node[] => {
    const run = windowDirections(given, counter)[0] === -1 ? reversed(given) : given;
    const isSingle = run.length === 1;
    const code: Node[] = [];
    const taps = new Map<string, Local>();
    const tapsOf = (load: Element, direction: number): Expression => {
      if (isSingle || direction === 0) return splat(load, shorts);
      const cells = cellsFrom(moved(load, direction < 0 ? 1 - phases : 0), phases);
      const repeated = widened(paired("repeat", { ...load.type, lanes }, cells));
      return direction < 0 ? mirrored(repeated, phases) : repeated;
    };
    const operandsAt = (result: number): Expression[] =>
      run.first.factors.map((factor, side) =>
        factorInLanes(factor, lanes, (load, at) => {
          if (strideOf(load, counter) === 1) return widened(cellsFrom(moved(load, result), lanes));
          const key = `${side} ${at}`;
          if (!taps.has(key))
            taps.set(key, declare(`${load.array}_taps`, tapsOf(load, run.directions[side]![at]!), code));
          return taps.get(key)!;
        }),
      );
    const maskOf = (phase: number): Expression => {
      const operands = Array.from({ length: phases }, (_, lane) =>
        convert(integer(lane === phase ? -1 : 0), SHORT, true),
      );
      return declare(
        "only",
        paired("repeat", shorts, { kind: "vector", type: { ...SHORT, lanes: phases }, operands }),
        code,
      );
    };
    const masks = isSingle ? sums[0]!.map((_, phase) => maskOf(phase)) : [];
    const fixed = stridesOf(run.first, counter)[0]!.includes(1) ? 1 : 0;
    for (const [vector, own] of sums.entries()) {
      for (const [phase, target] of own.entries()) {
        const operands = operandsAt(vector * lanes + (isSingle ? 0 : phase));
        if (isSingle) operands[fixed] = binary("&", operands[fixed]!, masks[phase]!);
        code.push({ kind: "assign", target, value: accumulated(target, operands, instruction) });
      }
    }
    return code;
  };
  const steps = (run: Run, products: number): Node[] => {
    const length = products >= phases ? phases : 1;
    return products === 0 ? [] : [...step(partOf(run, 0, length)), ...steps(partOf(run, length, 0), products - length)];
  };
  const generate = ({ loop, runs }: Sweep): Node[] => {
    const iterations = (count: number): Node[] => runs.flatMap((run) => steps(run, count * run.length));
    const count = iterationsFor(runs, () => phases);
    return loop ? inStrips(loop, count, iterations(count), iterations(1), pairing) : iterations(1);
  };
  nodes.push(...generateParts(parts, generate));

  /** The vectors that hold the lanes of these phases in turn. */
  const zipped = (own: readonly Expression[]): readonly Expression[] => {
    if (own.length === 1) return own;
    const [even, odd] = [0, 1].map((parity) => zipped(own.filter((_, at) => at % 2 === parity)));
    const half = type.lanes! / 2;
    return even!.flatMap((vector, at) =>
      [0, half].map((from) =>
        declare(
          "zipped",
          shuffled(vector, odd![at]!, (lane) => from + (lane >> 1) + (lane & 1) * type.lanes!),
          nodes,
        ),
      ),
    );
  };
  for (const [at, value] of sums.flatMap(zipped).entries())
    nodes.push({ kind: "assign", target: { ...buffer, type, subscripts: [index(at * type.lanes!)] }, value });
  return mapExpressions(nodes, (expression) => withValue(expression, counter, affine(start)));
}
