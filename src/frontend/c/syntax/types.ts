/** The arithmetic types of a target, their conversions (C17 6.3.1), and the sizes and spellings of all types. */
import { DOUBLE, FLOAT, INT, unsignedOf, type DataModel, type ScalarType } from "../../../ir/types.js";
import { LIMITS } from "../preprocess/limits.js";
import type { IntegerLiteral } from "../preprocess/literals.js";
import type { CExpression, CField, CRecord, CType, Qualifiers } from "./ast.js";
import { constantValue } from "./constant.js";

const RANKS = ["_Bool", "char", "short", "int", "long", "long long", "float", "double", "long double"];

export const VOID: CType = { kind: "void" };
export const INT_TYPE: CType = { kind: "arithmetic", scalar: INT };

/** The type with a canonical spelling. */
export function scalarNamed(name: string, model: DataModel): ScalarType | undefined {
  const integer = (bits: number, signed: boolean = true): ScalarType => ({ kind: "integer", name, bits, signed });
  switch (name) {
    case "_Bool":
      return { kind: "bool", name, bits: 8, signed: false };
    case "char":
      return integer(8, model.charIsSigned);
    case "signed char":
      return integer(8);
    case "short":
      return integer(16);
    case "int":
      return INT;
    case "long":
      return integer(model.longBits);
    case "long long":
      return integer(64);
    case "float":
      return FLOAT;
    case "double":
      return DOUBLE;
    case "long double":
      return { kind: "float", name, bits: model.longDoubleBits, signed: true };
    default: {
      const signed = /^unsigned (char|short|int|long|long long)$/.exec(name)?.[1];
      return signed === undefined ? undefined : unsignedOf(scalarNamed(signed, model)!);
    }
  }
}

/** The type that the C library uses for integers of a width. */
export function integerOfWidth(bits: number, signed: boolean, model: DataModel): ScalarType {
  const name = { 8: "signed char", 16: "short", 32: "int" }[bits] ?? (model.longBits === 64 ? "long" : "long long");
  const scalar = scalarNamed(name, model)!;
  return signed ? scalar : unsignedOf(scalar);
}

/** The first type that the constant may have and that holds it. */
export function typeOfInteger(
  { value, unsigned, decimal, longs }: IntegerLiteral,
  model: DataModel,
): ScalarType | undefined {
  const signs = unsigned ? ["unsigned "] : decimal ? [""] : ["", "unsigned "];
  return ["int", "long", "long long"]
    .slice(longs)
    .flatMap((size) => signs.map((sign) => scalarNamed(sign + size, model)!))
    .find(({ bits, signed }) => value >> BigInt(signed ? bits - 1 : bits) === 0n);
}

export function arithmetic(scalar: ScalarType): CType {
  return scalar === INT ? INT_TYPE : { kind: "arithmetic", scalar };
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

function rank({ name }: ScalarType): number {
  return RANKS.indexOf(name.replace(/^(?:un)?signed /, ""));
}

export function promoted(scalar: ScalarType): ScalarType {
  return scalar.bits < INT.bits ? INT : scalar;
}

/** The usual arithmetic conversions. */
export function commonScalar(first: ScalarType, second: ScalarType): ScalarType {
  const [a, b] = [promoted(first), promoted(second)];
  if (a.name === b.name) return a;
  const [low, high] = rank(a) <= rank(b) ? [a, b] : [b, a];
  return high.kind === "float" || low.signed || high.bits > low.bits ? high : unsignedOf(high);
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

function layoutOfFields(fields: readonly CField[], model: DataModel, depth: number): Layout | undefined {
  const roundUp = (size: bigint, to: bigint): bigint => ((size + to - 1n) / to) * to;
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
