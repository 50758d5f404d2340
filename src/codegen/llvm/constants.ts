/**
 * C's constants as those of the IR. A floating constant is rounded once, from its exact rational value to the nearest
 * number of its own format, so `0.1f` and `0.1L` never pass through a double.
 */
import { Buffer } from "node:buffer";
import { integer, type Value } from "./value.js";

interface Format {
  /** Bits of the significand, with the leading one. */
  readonly precision: number;
  readonly exponentBits: number;
}

const FORMATS: Readonly<Record<string, Format>> = {
  float: { precision: 24, exponentBits: 8 },
  double: { precision: 53, exponentBits: 11 },
  x86_fp80: { precision: 64, exponentBits: 15 },
  fp128: { precision: 113, exponentBits: 15 },
};

const INTEGER = /^(0x[\da-f]+|0b[01]+|\d+)[ul]*$/;
const DECIMAL = /^(\d*)\.?(\d*)(?:e([+-]?\d+))?[fl]?$/;
const HEXADECIMAL = /^0x([\da-f]*)\.?([\da-f]*)p([+-]?\d+)[fl]?$/;
/** Past these, the arithmetic below would be slow. */
const LONGEST_TEXT = 2000;
const GREATEST_EXPONENT = 20000;

/** Undefined for text that only a C compiler can read, such as a wide character. */
export function constantOf(text: string, type: string): Value | undefined {
  if (text.length > LONGEST_TEXT) return undefined;
  const plain = text.toLowerCase().replace(/(?<=\w)'(?=\w)/g, "");
  const format = FORMATS[type];
  if (!format) {
    const bits = Number(type.slice(1));
    if (/^'[ -[\]-~]'$/.test(text)) return integer(bits, text.charCodeAt(1));
    const digits = /^[\w']+$/.test(text) ? INTEGER.exec(plain)?.[1] : undefined;
    return digits === undefined ? undefined : integer(bits, BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits));
  }
  if (/^(\([a-z ]+\))?__builtin_inf\(\)$/.test(text)) return infinityOf(type);
  const ratio = ratioOf(plain);
  return ratio && { type, text: spell(type, ...round(...ratio, format)) };
}

export function infinityOf(type: string): Value {
  const { precision, exponentBits } = FORMATS[type]!;
  return { type, text: spell(type, 2 ** exponentBits - 1, 1n << BigInt(precision - 1)) };
}

function ratioOf(text: string): [bigint, bigint] | undefined {
  const isHexadecimal = text.startsWith("0x");
  const [, whole = "", fraction = "", power = "0"] = (isHexadecimal ? HEXADECIMAL : DECIMAL).exec(text) ?? [];
  const exponent = Number(power) - fraction.length * (isHexadecimal ? 4 : 1);
  if (whole + fraction === "" || Math.abs(exponent) > GREATEST_EXPONENT) return undefined;
  const digits = BigInt((isHexadecimal ? "0x" : "") + whole + fraction);
  const scale = (isHexadecimal ? 2n : 10n) ** BigInt(Math.abs(exponent));
  return exponent >= 0 ? [digits * scale, 1n] : [digits, scale];
}

/** The biased exponent, and the significand with its leading bit. Ties go to even. */
function round(numerator: bigint, denominator: bigint, { precision, exponentBits }: Format): [number, bigint] {
  const bias = 2 ** (exponentBits - 1) - 1;
  const leading = 1n << BigInt(precision - 1);
  const scaled = (shift: number): [bigint, bigint] =>
    shift >= 0 ? [numerator << BigInt(shift), denominator] : [numerator, denominator << BigInt(-shift)];
  const estimate = numerator.toString(2).length - denominator.toString(2).length;
  const [above, below] = scaled(-estimate);
  let exponent = Math.max(above >= below ? estimate : estimate - 1, 1 - bias);
  const [dividend, divisor] = scaled(precision - 1 - exponent);
  let significand = dividend / divisor;
  const twiceRest = 2n * (dividend % divisor);
  if (twiceRest > divisor || (twiceRest === divisor && significand % 2n === 1n)) significand++;
  if (significand === 2n * leading) [significand, exponent] = [leading, exponent + 1];
  if (exponent > bias) return [2 * bias + 1, leading];
  return [significand < leading ? 0 : exponent + bias, significand];
}

function spell(type: string, exponent: number, significand: bigint): string {
  const hex = (value: bigint, digits: number): string => value.toString(16).toUpperCase().padStart(digits, "0");
  if (type === "x86_fp80") return `0xK${hex(BigInt(exponent), 4)}${hex(significand, 16)}`;
  const fractionBits = FORMATS[type]!.precision - 1;
  const bits = (BigInt(exponent) << BigInt(fractionBits)) | BigInt.asUintN(fractionBits, significand);
  if (type === "fp128") return `0xL${hex(BigInt.asUintN(64, bits), 16)}${hex(bits >> 64n, 16)}`;
  // A float is written as the double of the same value.
  const bytes = Buffer.from(hex(bits, 16), "hex");
  const value = type === "float" ? bytes.readFloatBE(4) : bytes.readDoubleBE();
  if (value < 2 ** 20 && Number.isInteger(value * 1024)) return Number.isInteger(value) ? `${value}.0` : `${value}`;
  bytes.writeDoubleBE(value);
  return `0x${bytes.toString("hex").toUpperCase()}`;
}
