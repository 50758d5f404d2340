/**
 * A value is a term over the region's inputs, with a sample: what the term gives for one choice of those inputs.
 *
 * A term is kept as its fingerprint (Gulwani and Necula, "Discovering affine equalities using random interpretation").
 * An input is a random word. An operation that may be regrouped acts on those words, and any other is a hash of them.
 * So `(a + b) + c` and `a + (b + c)` are one term for integers, and two for floats.
 */
import type { ScalarType } from "../../ir/types.js";

export interface Value {
  readonly term: number;
  /** A bigint for an integer. Floats of all types are doubles, since their terms say where they round. */
  readonly sample: bigint | number;
  /** Whether the sample holds for all inputs that take the same branches. */
  readonly isConstant: boolean;
}

export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + Math.imul(word ^ (word >>> 16), 0xc2b2ae35);
  return (Math.imul(product ^ (product >>> 13), 0x27d4eb2f) + 0x165667b1) | 0;
}

export function hashOfText(text: string): number {
  let hash = text.length;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

const BITS = new DataView(new ArrayBuffer(8));

export function hashOfNumber(value: number): number {
  BITS.setFloat64(0, value);
  return mix(BITS.getInt32(0), BITS.getInt32(4));
}

/** In `[0, 1)`. */
export function fractionOf(hash: number): number {
  return (mix(hash, 0) >>> 0) / 2 ** 32;
}

export function wrapped(value: bigint, { kind, bits, signed }: ScalarType): bigint {
  if (kind === "bool") return value === 0n ? 0n : 1n;
  return signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
}

export function constantOf(sample: bigint | number): Value {
  const number = typeof sample === "bigint" ? Number(BigInt.asIntN(32, sample)) : sample;
  return { term: Number.isInteger(number) ? number | 0 : hashOfNumber(number), sample, isConstant: true };
}

/** Small numbers suit subscripts and meet tests for equality; large ones saturate, wrap and seldom tie. */
const SAMPLE_RANGES = [
  [0, 4],
  [-100, 100],
  [1, 3],
  [-40_000, 40_000],
  [-2, 2],
] as const;

/** The input with this identity. The seed picks its sample. */
export function inputOf(identity: number, type: ScalarType, seed: number): Value {
  const [low, high] = SAMPLE_RANGES[seed % SAMPLE_RANGES.length]!;
  const drawn = low + (high - low) * fractionOf(mix(identity, seed));
  const whole = Math.floor(type.signed ? drawn : Math.abs(drawn));
  const sample = type.kind !== "float" ? wrapped(BigInt(whole), type) : low === 0 ? whole : drawn;
  // Products of odd words never die away to zero.
  return { term: mix(identity, 1) | 1, sample, isConstant: false };
}

const ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** Undefined for a spelling that only the C compiler knows. */
export function literalOf(text: string, type: ScalarType): Value | undefined {
  const [, digits] = /^(0x[\da-f]+|0b[01]+|\d+)[ul]*$/i.exec(text) ?? [];
  const [, escape, character] = /^'(\\?)([^\d]|0)'$/.exec(text) ?? /^'()(\d)'$/.exec(text) ?? [];
  const code =
    character && (escape && character === "0" ? 0 : (escape && ESCAPES[character]) || character.charCodeAt(0));
  const whole = digits
    ? BigInt(digits.replace(/^0(?=[0-7]+$)/, "0o"))
    : typeof code === "number"
      ? BigInt(code)
      : undefined;
  if (type.kind !== "float") return whole === undefined ? undefined : constantOf(wrapped(whole, type));
  const number = /__builtin_(inf|huge_val)/.test(text) ? Infinity : Number(whole ?? text.replace(/[fl]$/i, ""));
  return Number.isNaN(number) ? undefined : constantOf(number);
}
