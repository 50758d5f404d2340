/** C's types: how they are made, and their sizes and spellings. */
import { INT, type DataModel, type ScalarType } from "../../../ir/types.js";
import { librarySignature, scalarOrTypedef } from "../../model/library.js";
import { LIMITS } from "../preprocess/limits.js";
import type { CExpression, CField, CRecord, CType, Qualifiers } from "./ast.js";
import { constantValue } from "./constant.js";

export const VOID: CType = { kind: "void" };
export const INT_TYPE: CType = { kind: "arithmetic", scalar: INT };

export function arithmetic(scalar: ScalarType): CType {
  return scalar === INT ? INT_TYPE : { kind: "arithmetic", scalar };
}

export function complexOf(part: CType): CType {
  const isModelled = part.kind === "arithmetic" && /^(?:float|double)$/.test(part.scalar.name);
  return isModelled ? { kind: "complex", scalar: part.scalar } : unknown("only float and double may be _Complex");
}

export function pointerTo(target: CType): CType {
  return { kind: "pointer", target };
}

export function unknown(cause: string): CType {
  return { kind: "unknown", cause };
}

export function isInteger(type: CType): boolean {
  return type.kind === "arithmetic" && type.scalar.kind !== "float";
}

/** Apart from qualifiers. */
export function isSameType(a: CType, b: CType): boolean {
  if (a.kind === "arithmetic" && b.kind === "arithmetic") return a.scalar.name === b.scalar.name;
  if (a.kind === "complex" && b.kind === "complex") return a.scalar.name === b.scalar.name;
  if (a.kind === "pointer" && b.kind === "pointer") return isSameType(a.target, b.target);
  if (a.kind === "record" && b.kind === "record") return a.record === b.record;
  return a.kind === "void" && b.kind === "void";
}

export function qualifiersOf(type: Qualifiers): (keyof Qualifiers)[] {
  return (["const", "volatile", "restrict", "atomic"] as const).filter((qualifier) => type[qualifier]);
}

export function qualified(type: CType, qualifiers: readonly (keyof Qualifiers)[]): CType {
  if (qualifiers.length === 0) return type;
  if (type.kind === "array") return { ...type, element: qualified(type.element, qualifiers) };
  return { ...type, ...Object.fromEntries(qualifiers.map((qualifier) => [qualifier, true])) };
}

export function unqualified(type: CType): CType {
  if (!(type.const || type.volatile || type.restrict || type.atomic)) return type;
  const copy = { ...type };
  for (const qualifier of qualifiersOf(type)) delete copy[qualifier];
  return copy;
}

export function libraryFunction(name: string, model: DataModel): CType | undefined {
  const read = (text: string): CType => {
    if (text.endsWith("*")) return pointerTo(read(text.slice(0, -1)));
    if (text.startsWith("const ")) return qualified(read(text.slice("const ".length)), ["const"]);
    return text === "void" ? VOID : arithmetic(scalarOrTypedef(text, model)!);
  };
  const [result, ...parameters] = librarySignature(name).map(read);
  return result && { kind: "function", result, parameters };
}

interface Layout {
  readonly size: bigint;
  readonly alignment: bigint;
}

const recordLayouts = new WeakMap<CRecord, Layout | undefined>();

function layoutOf(type: CType, model: DataModel, depth: number): Layout | undefined {
  if (type.kind === "arithmetic" || type.kind === "pointer") {
    const size = BigInt((type.kind === "pointer" ? model.pointerBits : type.scalar.bits) / 8);
    return { size, alignment: size };
  }
  if (type.kind === "array") {
    const element = layoutOf(type.element, model, depth);
    const length = type.length && constantValue(type.length);
    return element && length !== undefined ? { ...element, size: element.size * length } : undefined;
  }
  if (type.kind !== "record" || !type.record.fields || depth > LIMITS.nesting) return undefined;
  if (!recordLayouts.has(type.record)) {
    // A record that holds itself has no layout.
    recordLayouts.set(type.record, undefined);
    recordLayouts.set(type.record, layoutOfFields(type.record.fields, model, depth));
  }
  return recordLayouts.get(type.record);
}

function roundUp(size: bigint, to: bigint): bigint {
  return ((size + to - 1n) / to) * to;
}

function layoutOfFields(fields: readonly CField[], model: DataModel, depth: number): Layout | undefined {
  let [size, alignment] = [0n, 1n];
  for (const field of fields) {
    const layout = layoutOf(field.type, model, depth + 1);
    if (!layout || field.overlaps) return undefined;
    size = roundUp(size, layout.alignment) + layout.size;
    if (layout.alignment > alignment) alignment = layout.alignment;
  }
  return { size: roundUp(size, alignment), alignment };
}

/** In bytes, with today's constants. For a struct it is only a guess, from natural alignment. */
export function sizeOf(type: CType, model: DataModel): bigint | undefined {
  return layoutOf(type, model, 0)?.size;
}

/** Likewise a guess. */
export function offsetOf(struct: CType, name: string, model: DataModel): bigint | undefined {
  let end = 0n;
  for (const field of (struct.kind === "record" && struct.record.fields) || []) {
    const layout = layoutOf(field.type, model, 1);
    if (!layout) break;
    if (field.name === name) return roundUp(end, layout.alignment);
    end = roundUp(end, layout.alignment) + layout.size;
  }
  return undefined;
}

export interface Spelling {
  readonly length?: (length: CExpression) => string;
  /** Of a type that is no pointer, array or arithmetic type, with its qualifiers. */
  readonly base?: string;
}

/** The type as C writes it around a declarator: `double (*)[10]`. */
export function spell(type: CType, spelling: Spelling = {}, declarator: string = ""): string {
  const words: string[] = qualifiersOf(type).map((qualifier) => (qualifier === "atomic" ? "_Atomic" : qualifier));
  const around = (...base: string[]): string => [...base, declarator].join(" ").trim();
  switch (type.kind) {
    case "pointer": {
      const inner = `*${around(...words.map((word) => (word === "restrict" ? "__restrict" : word)))}`;
      return spell(type.target, spelling, type.target.kind === "array" ? `(${inner})` : inner);
    }
    case "array": {
      const length = type.length && (spelling.length ?? constantValue)(type.length);
      return spell(type.element, spelling, `${declarator}[${length ?? ""}]`);
    }
    case "arithmetic":
      return around(...words, type.scalar.name);
    case "complex":
      return around(...words, type.scalar.name, "_Complex");
    case "void":
      return around(...words, "void");
    default:
      if (spelling.base !== undefined) return around(spelling.base);
      if (type.kind !== "record") return around(type.kind === "function" ? "function" : "unknown type");
      return around(...words, type.record.union ? "union" : "struct", type.record.tag ?? "{...}");
  }
}

/** The qualifiers of an array are on its elements. */
export function isConstant(type: CType): boolean {
  return type.kind === "array" ? isConstant(type.element) : type.const === true;
}
