/** The call site of an outlined body: the only place that names the user's variables and measures their types. */
import type { Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { tablesOf, type ScopArray } from "../../ir/scop.js";
import { changesOf } from "../../ir/effects.js";
import { rootOf } from "../guard/footprint.js";
import { addressingOf, suffixesOf, type Measure } from "../outline-layout.js";
import { INDEX } from "../../ir/types.js";
import type { Capture, Outlined, PointerCapture, ValueCapture } from "../outline.js";
import { fromCaller } from "./arguments.js";
import { ADDRESS, printRoot } from "./cell.js";
import { CONDITIONAL, within } from "./code.js";
import { arraysIn, ifReached } from "./copies.js";
import { printExpression, printSubscript } from "./expression.js";
import { printThreadPitch } from "./heap.js";
import { referencesIn } from "../../ir/uses.js";
import { typeName } from "./vector.js";
import type { Setting, Writer } from "./writer.js";

export function printCaptureType(capture: Capture, setting: Setting): string {
  if (capture.kind !== "pointer") return typeName(capture.type, setting);
  return `${capture.written ? "" : "const "}${capture.type.name} *${"const *".repeat(capture.tables)}`;
}

/**
 * `write` gets a C expression for each capture, and writes the call. A variable of the user's function that the body
 * writes is passed as a copy: it may be `register`, and taking its address would slow down the function's other loops.
 */
export function writeCall({ captures }: Outlined, writer: Writer, write: (values: string[]) => void): void {
  const { setting } = writer;
  const copiesBack: string[] = [];
  const values = captures.map((capture) => {
    if (capture.kind !== "pointer") return printValue(capture, writer);
    const layout = capture.source.kind === "array" ? capture.source.array.layout : undefined;
    if (layout?.kind !== "scalar" || !setting.isOwnVariable(layout.place)) return printPointer(capture, writer);
    if (setting.passing) return setting.passing.passCopy(capture.type.name, capture.name, layout.place);
    const copy = setting.names.declare("own", `${capture.name}_copy`).identifier;
    writer.line(`${capture.type.name} ${copy} = ${layout.place};`);
    copiesBack.push(`${layout.place} = ${copy};`);
    return `&${copy}`;
  });
  write(values);
  for (const line of copiesBack) writer.line(line);
}

function printValue({ kind, name, type, source }: ValueCapture, { setting }: Writer): string {
  switch (source.kind) {
    case "variable":
      return setting.names.use(kind, name);
    case "expression":
      return fromCaller(setting, typeName(type, setting), name, (own) =>
        within(CONDITIONAL, printExpression(source.value, own)),
      );
    case "scalar":
      return printScalar(source.array, setting);
    case "stride":
      return printMeasure(source, setting);
    case "thread-pitch":
      return printThreadPitch(setting);
  }
}

export function printMeasure(measure: Measure, setting: Setting): string {
  const print = (own: Setting): string => `sizeof ${printItem(measure, own)} / sizeof(${measure.array.type.name})`;
  return fromCaller(setting, INDEX.name, measure.name, print);
}

function printPointer(capture: PointerCapture, { setting }: Writer): string {
  const { source } = capture;
  if (source.kind === "variable") return setting.names.use("array", capture.name);
  const type = printCaptureType(capture, setting);
  if (source.kind === "local")
    return `${source.local.type.lanes ? `(${type})` : ""}&${setting.names.use("local", source.local.name)}`;
  if (!setting.passing) return printStartAs(type, source.array, setting);
  return `${capture.tables > 0 ? `(${type})` : ""}${printStart(source.array, setting)}`;
}

/** The address of a scalar, the table of a `rows` layout, or else the cell at distance 0. */
export function printStart(array: ScopArray, setting: Setting): string {
  const type = `${array.type.name} *${"const *".repeat(tablesOf(array))}`;
  return fromCaller(setting, type, array.name, (own) => printStartAs(type, array, own));
}

function printStartAs(type: string, array: ScopArray, setting: Setting): string {
  const root = printRoot(array, setting);
  if (array.layout.kind === "scalar") return ifReached([array], `(${type})&${root}`, { setting });
  const offsets = printOffsets(array, setting);
  // As integers, since the base may be null where no cell is reached.
  const start = offsets.length === 0 ? root : `((${ADDRESS})${root} + ${offsets.join(" + ")})`;
  return ifReached(sharingRoot(array, setting), `(${type})${start}`, { setting });
}

/** The guard has arrays of its own, such as an inner table, which no statement names. */
function sharingRoot(array: ScopArray, { scop }: Setting): ScopArray[] {
  return scop.arrays.filter((other) => rootOf(other) === rootOf(array));
}

/** The outermost table of a `rows` layout. */
export function printTable(array: ScopArray, setting: Setting): string {
  if (!setting.passing) return printRoot(array, setting);
  const deepest = sharingRoot(array, setting).reduce((a, b) => (tablesOf(b) > tablesOf(a) ? b : a), array);
  return printStart(deepest, setting);
}

/** A cell that the guard's function reads. */
export function printPassedCell(array: ScopArray, subscripts: readonly Expression[], setting: Setting): string {
  if (array.layout.kind === "scalar") return printScalar(array, setting);
  const { measures, subscriptsAt } = addressingOf(array);
  for (const measure of measures.filter(({ cells }) => cells === undefined))
    setting.names.adopt("counter", measure.name, printMeasure(measure, setting));
  const brackets = subscriptsAt(subscripts).map((subscript) => `[${printSubscript(subscript, setting).text}]`);
  return printStart(array, setting) + brackets.join("");
}

function printScalar(array: ScopArray, setting: Setting): string {
  const print = (own: Setting): string => ifReached([array], printRoot(array, own), { setting: own });
  return fromCaller(setting, array.type.name, array.name, print);
}

/** `a[0].row[0]` at depth 2. */
function printItem({ array, depth }: Pick<Measure, "array" | "depth">, setting: Setting): string {
  return `${printRoot(array, setting)}${["", ...suffixesOf(array).slice(0, depth - 1)].join("[0]")}[0]`;
}

/** The bytes from each item to the field in it that leads to the cells. */
function printOffsets(array: ScopArray, setting: Setting): string[] {
  return suffixesOf(array).flatMap((suffix, at) =>
    suffix === ""
      ? []
      : [
          `__builtin_offsetof(__typeof__(${printItem({ array, depth: at + 1 }, setting)}), ${suffix.replace(/^\./, "")})`,
        ],
  );
}

/**
 * What outlining relies on, for the guard: types and fixed extents are as we read them, and fields are aligned and lie whole cells
 * apart, which they need not in a packed struct. The compiler settles these tests.
 */
export function printLayoutTests(arrays: readonly ScopArray[], setting: Setting): string[] {
  const tests = arrays.flatMap((array) => {
    const cell = `sizeof(${array.type.name})`;
    const alignment = `__extension__ _Alignof(${array.type.name})`;
    const offsets = printOffsets(array, setting);
    const sizes = addressingOf(array).measures.flatMap((measure) => {
      const item = printItem(measure, setting);
      if (measure.cells !== undefined) return [`sizeof ${item} == ${measure.cells} * ${cell}`];
      return offsets.length > 0 ? [`sizeof ${item} % ${cell} == 0`, `__alignof__(${item}) >= ${alignment}`] : [];
    });
    const types = (array.guessedFor ?? []).map((name) => `__builtin_types_compatible_p(${name}, ${array.type.name})`);
    return [...types, ...sizes, ...offsets.map((offset) => `${offset} % ${alignment} == 0`)];
  });
  return [...new Set(tests)];
}

/**
 * Under `#pragma pack` a field may lie at any address, which a pointer to it no longer says. That concerns the arrays
 * that start at a field, and the fields that the nodes write.
 */
export function printAlignmentTests(body: readonly Node[], writer: Writer): string[] {
  const { setting } = writer;
  const changes = changesOf(body);
  const tests = arraysIn(referencesIn(body), writer).flatMap((array) => {
    const { name, type, layout } = array;
    const root = printRoot(array, setting);
    if (type.bits === 8 || layout.kind === "rows" || !/\.|->/.test(root)) return [];
    if (layout.kind === "scalar" && (!changes.has(`array ${name}`) || setting.isOwnVariable(layout.place))) return [];
    const address = ifReached([array], `(${ADDRESS})${layout.kind === "scalar" ? "&" : ""}${root}`, writer);
    return [`${address.includes("?") ? `(${address})` : address} % __extension__ _Alignof(${type.name}) == 0`];
  });
  return [...new Set(tests)];
}
