/** The values of integer and character constants, which `#if` and the typed tree share. */

export interface IntegerLiteral {
  readonly value: bigint;
  readonly decimal: boolean;
  readonly unsigned: boolean;
  /** The number of `l` in the suffix. */
  readonly longs: number;
}

const INTEGER = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)$/;
const LONGEST_LITERAL = 128;

/** Undefined for anything but an integer constant that fits 64 bits. */
export function readInteger(text: string): IntegerLiteral | undefined {
  const match = text.length <= LONGEST_LITERAL ? INTEGER.exec(text.replaceAll("'", "").toLowerCase()) : null;
  if (!match) return undefined;
  const [digits, suffix] = [match[1]!, match[2]!];
  const value = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits);
  if (value >> 64n) return undefined;
  return { value, decimal: digits[0] !== "0", unsigned: suffix.includes("u"), longs: suffix.replace("u", "").length };
}

const ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The bytes between the quotes of a string or character constant. */
export function unquote(text: string): string {
  return text
    .slice(text.search(/["']/) + 1, -1)
    .replace(
      /\\(?:([0-7]{1,3})|x([\da-fA-F]+)|(.))/g,
      (_: string, octal?: string, hex?: string, other: string = "") => {
        if (octal === undefined && hex === undefined) return ESCAPES[other] ?? other;
        return String.fromCharCode(octal === undefined ? parseInt(hex!, 16) : parseInt(octal, 8));
      },
    );
}

/** Undefined for a wide or multi-character constant, whose value the compiler chooses. */
export function readCharacter(text: string, charIsSigned: boolean): bigint | undefined {
  const bytes = unquote(text);
  if (text[0] !== "'" || bytes.length !== 1 || bytes.charCodeAt(0) > 255) return undefined;
  const value = BigInt(bytes.charCodeAt(0));
  return charIsSigned ? BigInt.asIntN(8, value) : value;
}
