/** The call site of an outlined body: the only place that names the user's variables and measures their types. */
import type { Node } from "../../ir/loop-ast.js";
import type { ScopArray } from "../../ir/scop.js";
import { changesOf } from "../../ir/effects.js";
import { addressingOf, suffixesOf, type Measure } from "../outline-layout.js";
import type { Capture, Outlined, PointerCapture, ValueCapture } from "../outline.js";
import { ADDRESS, printRoot } from "./cell.js";
import { CONDITIONAL, within } from "./code.js";
import { arraysIn, ifReached } from "./copies.js";
import { printExpression } from "./expression.js";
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
    const copy = setting.names.declare("own", `${capture.name}_copy`).identifier;
    writer.line(`${capture.type.name} ${copy} = ${layout.place};`);
    copiesBack.push(`${layout.place} = ${copy};`);
    return `&${copy}`;
  });
  write(values);
  for (const line of copiesBack) writer.line(line);
}

function printValue({ kind, name, source }: ValueCapture, writer: Writer): string {
  const { setting } = writer;
  switch (source.kind) {
    case "variable":
      return setting.names.use(kind, name);
    case "expression":
      return within(CONDITIONAL, printExpression(source.value, setting));
    case "scalar":
      return ifReached([source.array], printRoot(source.array, setting), writer);
    case "stride":
      return `sizeof ${printItem(source, setting)} / sizeof(${source.array.type.name})`;
    case "thread-pitch":
      return printThreadPitch(setting);
  }
}

function printPointer(capture: PointerCapture, writer: Writer): string {
  const { setting } = writer;
  const { source } = capture;
  if (source.kind === "variable") return setting.names.use("array", capture.name);
  const cast = `(${printCaptureType(capture, setting)})`;
  if (source.kind === "local")
    return `${source.local.type.lanes ? cast : ""}&${setting.names.use("local", source.local.name)}`;
  const { array } = source;
  const root = printRoot(array, setting);
  if (array.layout.kind === "scalar") return ifReached([array], `${cast}&${root}`, writer);
  const offsets = printOffsets(array, setting);
  // As integers, since the base may be null where no cell is reached.
  const start = offsets.length === 0 ? root : `((${ADDRESS})${root} + ${offsets.join(" + ")})`;
  return ifReached([array], cast + start, writer);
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
export function printLayoutTests(body: readonly Node[], writer: Writer): string[] {
  const { setting } = writer;
  const tests = arraysIn(referencesIn(body), writer).flatMap((array) => {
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
