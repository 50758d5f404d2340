/** The arithmetic types of C, and vectors of them. */

export interface ScalarType {
  readonly kind: "integer" | "float" | "bool";
  /** The canonical spelling: `unsigned long`, `signed char`, `char`, `long double`, `_Bool`. */
  readonly name: string;
  /** The size in memory. */
  readonly bits: number;
  readonly signed: boolean;
  /** Its arithmetic wraps by our design, where the source's need not. So no sanitizer may report that. */
  readonly wraps?: true;
}

/** With `lanes`, a vector of that many scalars. */
export interface ValueType extends ScalarType {
  readonly lanes?: number;
}

/** What the C standard leaves to the target. */
export interface DataModel {
  readonly longBits: 32 | 64;
  readonly pointerBits: 32 | 64;
  readonly longDoubleBits: 64 | 128;
  readonly charIsSigned: boolean;
  /** Even where `long` has 64 bits too. */
  readonly int64IsLongLong?: boolean;
}

export const LP64: DataModel = { longBits: 64, pointerBits: 64, longDoubleBits: 128, charIsSigned: true };

export const SHORT: ScalarType = { kind: "integer", name: "short", bits: 16, signed: true };
export const INT: ScalarType = { kind: "integer", name: "int", bits: 32, signed: true };
export const FLOAT: ScalarType = { kind: "float", name: "float", bits: 32, signed: true };
export const DOUBLE: ScalarType = { kind: "float", name: "double", bits: 64, signed: true };
/** The type of generated counters, bounds and subscripts. */
export const INDEX: ScalarType = { kind: "integer", name: "long long", bits: 64, signed: true };

export function unsignedOf(type: ScalarType): ScalarType {
  if (type.name.startsWith("unsigned")) return type;
  return { ...type, name: `unsigned ${type.name.replace("signed ", "")}`, signed: false };
}

export function wrappingOf(type: ScalarType): ScalarType {
  return { ...unsignedOf(type), wraps: true };
}

export function scalarOf({ kind, name, bits, signed }: ValueType): ScalarType {
  return { kind, name, bits, signed };
}

export function hasVectorForm(type: ScalarType): boolean {
  return type.kind !== "bool" && type.name !== "long double";
}
