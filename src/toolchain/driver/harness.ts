/**
 * The generated half of the driver, for one function: C that visits each cell of its globals, its arguments and its
 * result, following their types, and then calls it. Sizes are not in the code: it reads them from numbered slots, so
 * that one build serves all samples.
 */
import type { CRecord, CSymbol, CType } from "../../frontend/c/syntax/index.js";
import { isConstant } from "../../frontend/c/syntax/types.js";
import { nodesOf } from "../../ir/expression.js";
import type { ScalarType } from "../../ir/types.js";
import { createDeclarations, Undrivable } from "./declarations.js";
import { pathOf, spellPath } from "./paths.js";
import type { Subject } from "./subject.js";

export type Slot =
  /** The value of a lone integer. */
  | { readonly kind: "integer"; readonly path: string; readonly type: ScalarType }
  /** The first subscript of a pointer's block, and the one after the last. `flat` says that it has no other dimension. */
  | { readonly kind: "first" | "end"; readonly path: string; readonly flat: boolean };

export interface Harness {
  /** A block. */
  readonly code: string;
  readonly slots: readonly Slot[];
  /** What it cannot compare. */
  readonly notes: readonly string[];
}

interface Position {
  /** A C lvalue. */
  readonly place: string;
  readonly path: string;
  /** For people, with `#` for each subscript. */
  readonly label: string;
  /** The counters of the enclosing loops. */
  readonly counters: readonly string[];
  readonly records: readonly CRecord[];
  /** Whether pointers here get memory. */
  readonly follows: boolean;
}

interface Builder {
  readonly slots: Slot[];
  readonly isSingle: (path: string, target: CType) => boolean;
  readonly isInNests: (path: string) => boolean;
}

const NAME_OF_RESULT = "the result";

function slot(builder: Builder, wanted: Slot): string {
  return `lwv_number(${builder.slots.push(wanted) - 1})`;
}

function hasPointer(type: CType): boolean {
  if (type.kind === "record") return (type.record.fields ?? []).some((field) => hasPointer(field.type));
  return type.kind === "array" ? hasPointer(type.element) : type.kind === "pointer";
}

function canFill(type: CType, records: readonly CRecord[]): boolean {
  if (type.kind === "record") return type.record.fields !== undefined && !records.includes(type.record);
  if (type.kind === "array") return type.length !== undefined && canFill(type.element, records);
  return (
    type.kind === "arithmetic" || type.kind === "complex" || (type.kind === "pointer" && canFill(type.target, records))
  );
}

function visitCell(builder: Builder, type: ScalarType, { place, path, label, counters }: Position): string {
  if (type.kind === "integer" && counters.length === 0 && !label.startsWith(NAME_OF_RESULT)) {
    return `lwv_integer(&${place}, sizeof ${place}, ${slot(builder, { kind: "integer", path, type })}, "${label}");`;
  }
  const kind = type.kind === "integer" ? (type.signed ? "i" : "u") : type.kind.charAt(0);
  const at = `(long long[]){${[...counters, 0].join(", ")}}`;
  return `lwv_cell(&${place}, '${kind}', sizeof ${place}, "${label}", ${counters.length}, ${at});`;
}

function visitRange(builder: Builder, element: CType, at: Position, first: string, end: string): string {
  const counter = `lwv_i${at.counters.length}`;
  const body = visit(builder, element, {
    ...at,
    place: `${at.place}[${counter}]`,
    path: `${at.path}[]`,
    label: `${at.label}[#]`,
    counters: [...at.counters, counter],
  });
  return `for (long long ${counter} = ${first}; ${counter} < ${end}; ${counter}++) {\n${body}\n}`;
}

function partOf(type: CType): ScalarType | undefined {
  return type.kind === "array" ? partOf(type.element) : type.kind === "complex" ? type.scalar : undefined;
}

function visitPointer(builder: Builder, target: CType, at: Position): string {
  const block = `lwv_block${at.path.length}`;
  const open = (first: string, end: string): string =>
    `__typeof__(&*${at.place}) ${block} = lwv_pointer(&${at.place}, ${first}, ${end}, sizeof *${at.place});`;
  if (builder.isSingle(at.path, target)) {
    const label = target.kind === "record" ? `${at.label}[]` : `${at.label}[0]`;
    return `{\n${open("0", "1")}\n${visit(builder, target, { ...at, place: `${block}[0]`, path: `${at.path}[]`, label })}\n}`;
  }
  const flat = at.counters.length === 0 && target.kind !== "pointer" && target.kind !== "array";
  const [low, high] = (["first", "end"] as const).map((kind) => slot(builder, { kind, path: at.path, flat }));
  // The nests count the parts of complex numbers, in one dimension.
  const part = builder.isInNests(at.path) ? partOf(target) : undefined;
  const parts = part && `(long long)(sizeof *${at.place} / sizeof(${part.name}) + !sizeof *${at.place})`;
  const [first, end] = parts
    ? [`(${low} / ${parts} - (${low} < 0))`, `((${high} + ${parts} - 1) / ${parts})`]
    : [low!, high!];
  return `{\n${open(first, end)}\n${visitRange(builder, target, { ...at, place: block }, first, end)}\n}`;
}

/** What cannot be filled, such as a function pointer or the next node of a list, stays zero. */
function visit(builder: Builder, type: CType, at: Position): string {
  if (!canFill(type, at.records)) return "";
  switch (type.kind) {
    case "arithmetic":
      return visitCell(builder, type.scalar, at);
    case "complex":
      return ["creal", "cimag"]
        .map((part, number) => {
          const place = `((${type.scalar.name} *)&${at.place})[${number}]`;
          return visitCell(builder, type.scalar, { ...at, place, label: `${part}(${at.label})` });
        })
        .join("\n");
    case "array": {
      const length = `(long long)(sizeof ${at.place}[0] ? sizeof ${at.place} / sizeof ${at.place}[0] : 0)`;
      return visitRange(builder, type.element, at, "0", length);
    }
    case "pointer":
      return at.follows ? visitPointer(builder, type.target, at) : "";
    case "record":
      return type.record
        .fields!.filter((field) => !field.overlaps)
        .map(({ name, type: inner }) =>
          visit(builder, inner, {
            ...at,
            place: `${at.place}.${name}`,
            path: `${at.path}.${name}`,
            label: spellPath(`${at.label}.${name}`),
            records: [...at.records, type.record],
          }),
        )
        .join("\n");
    default:
      return "";
  }
}

/** The pointers and arrays that some nest subscripts. */
function basesOf({ scops, aliases }: Subject): Set<string> {
  const layouts = scops.flatMap((scop) => scop.arrays.map((array) => array.layout));
  return new Set(layouts.flatMap((layout) => ("base" in layout ? [pathOf(layout.base, aliases)] : [])));
}

/** A pointer stands for one object where no nest subscripts it, and sizes or other pointers are read through it. */
function singleObjects({ scops, aliases }: Subject, bases: ReadonlySet<string>): Builder["isSingle"] {
  const sizes = scops
    .flatMap((scop) => scop.parameters.flatMap((parameter) => nodesOf(parameter.value)))
    .flatMap((node) => (node.kind === "captured" ? [pathOf(node.text, aliases)] : []));
  return (path, target) =>
    !bases.has(path) &&
    ((target.kind === "record" && hasPointer(target)) || sizes.some((size) => size.startsWith(`${path}[]`)));
}

function blaming(what: string, write: () => string): string {
  try {
    return write();
  } catch (error) {
    throw error instanceof Undrivable ? new Undrivable(`${what} ${error.message}`) : error;
  }
}

/** Throws `Undrivable`. */
export function writeHarness(subject: Subject): Harness {
  const { name, parameters, symbol } = subject.definition;
  if (name === "main") throw new Undrivable("the driver cannot call main; let it print its results");
  const result: CType = symbol.type.kind === "function" ? symbol.type.result : { kind: "void" };
  const bases = basesOf(subject);
  const builder: Builder = { slots: [], isSingle: singleObjects(subject, bases), isInNests: (path) => bases.has(path) };
  const { declare, definitions } = createDeclarations();
  const root = (place: string): Position => ({
    place,
    path: place,
    label: place,
    counters: [],
    records: [],
    follows: true,
  });
  const visitParameter = ({ name, type }: CSymbol): string =>
    blaming(`its parameter ${name}`, () => {
      const declaration = declare(type, name);
      if (!canFill(type, [])) throw new Undrivable("points to something of unknown size");
      return `static ${declaration};\n${visit(builder, type, root(name))}`;
    });
  const globals = subject.globals
    .filter(({ type }) => !isConstant(type))
    .map(({ name, type }) => visit(builder, type, root(name)));
  const inputs = parameters.map(visitParameter);

  const returns = ["arithmetic", "complex", "record"].includes(result.kind);
  const output = blaming("its result", () => {
    const at = { ...root("lwv_result"), label: NAME_OF_RESULT, follows: false };
    return returns ? `static ${declare(result, "lwv_result")};\n${visit(builder, result, at)}` : "";
  });
  // Calling through a volatile pointer keeps the function a function. A twin struct needs the pointer's type changed.
  const passed = (type: CType, text: string): string =>
    type.kind === "pointer" ? `void *${text}` : declare(type, text);
  const hasTwins = [result, ...parameters.map(({ type }) => type)].some(
    (type) => type.kind === "record" && !type.record.tag,
  );
  const signature = parameters.map(({ type }) => passed(type, "")).join(", ") || "void";
  const callee = hasTwins ? `((${passed(result, `(*)(${signature})`)})lwv_function)` : "lwv_function";
  const call = `${callee}(${parameters.map(({ name, type }) => (type.kind === "pointer" ? `(void *)${name}` : name)).join(", ")})`;
  const code = [
    "{",
    ...definitions,
    `__typeof__(${name}) *volatile lwv_function = ${name};`,
    "while (lwv_next_pass()) {",
    ...globals,
    ...inputs,
    output,
    `if (lwv_start()) ${returns ? "lwv_result = " : ""}${call}, lwv_stop();`,
    "}\n}",
  ].join("\n");
  const notes = hasPointer(result) ? ["it returns a pointer; memory that it allocates is not compared"] : [];
  return { code, slots: builder.slots, notes };
}
