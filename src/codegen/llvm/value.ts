/** Values of LLVM IR, and how names and text are spelled in it. */

export interface Value {
  /** Such as `i64`, `ptr` or `<4 x double>`. */
  readonly type: string;
  /** A register, a global or a constant. */
  readonly text: string;
}

export function integer(bits: number, value: number | bigint): Value {
  return { type: `i${bits}`, text: String(BigInt.asIntN(bits, BigInt(value))) };
}

export function zeroOf(type: string): Value {
  return { type, text: /^i\d+$/.test(type) ? "0" : "zeroinitializer" };
}

/** The value as an operand that needs its type. */
export function typed({ type, text }: Value): string {
  return `${type} ${text}`;
}

export function vectorOf(scalar: string, lanes: number | undefined): string {
  return lanes ? `<${lanes} x ${scalar}>` : scalar;
}

export function lanesOf({ type }: Value): number | undefined {
  const lanes = /^<(\d+) x /.exec(type)?.[1];
  return lanes === undefined ? undefined : Number(lanes);
}

const MANGLED: Readonly<Record<string, string>> = { float: "f32", double: "f64", x86_fp80: "f80", fp128: "f128" };

/** The type as it appears in the name of an intrinsic: `v4f64`. */
export function mangled(type: string): string {
  const [, lanes, scalar = type] = /^<(\d+) x (\w+)>$/.exec(type) ?? [];
  return (lanes ? `v${lanes}` : "") + (MANGLED[scalar] ?? scalar);
}

/** A string constant with exactly these bytes. */
export function quoted(byteText: string): string {
  const escape = (byte: string): string => `\\${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return `"${byteText.replace(/[^ -~]|["\\]/g, escape)}"`;
}

/** A comment that ends with its line. */
export function comment(text: string): string {
  return `; ${text.replace(/[^ -~]+/g, " ")}`;
}
