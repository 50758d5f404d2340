/** Quasi-affine expressions in C. Counters and parameters are `long long`, so the result is too, unless constant. */
import { INDEX, INT } from "../../ir/types.js";
import { addScaled, type Affine, type Floor, type Term } from "../../polyhedral/affine.js";
import { call, infix, postfix, prefixed, type Code } from "./code.js";
import { operation } from "./embedded.js";
import type { Setting } from "./writer.js";

interface Summand {
  readonly code: Code;
  readonly coefficient: number;
}

export function printInteger(value: number): Code {
  if (value < 0) return prefixed("-", printInteger(-value), printInteger(-value).type);
  if (value < 2 ** 31) return postfix(`${value}`, INT);
  const exponent = Math.round(Math.log2(value));
  return postfix(2 ** exponent === value ? `(1LL << ${exponent})` : `${value}LL`, INDEX);
}

export function printAffine(value: Affine, setting: Setting): Code {
  const summands: Summand[] = [];
  let rest = value;
  for (const { atom, coefficient } of value.terms) {
    if (typeof atom === "string" || !isRemainder(rest, atom, coefficient)) continue;
    const factor = -coefficient / atom.denominator;
    summands.push({ code: printRemainder(atom, setting), coefficient: factor });
    rest = addScaled(addScaled(rest, { terms: [{ atom, coefficient }], constant: 0 }, -1), atom.numerator, -factor);
  }
  for (const { atom, coefficient } of inReadingOrder(rest.terms, setting)) {
    const code =
      typeof atom === "string" ? postfix(setting.names.use("counter", atom), INDEX) : printFloor(atom, setting);
    summands.push({ code, coefficient });
  }
  const scaled = ({ code, coefficient }: Summand): Summand => ({
    code: Math.abs(coefficient) === 1 ? code : infix("*", printInteger(Math.abs(coefficient)), code, INDEX),
    coefficient,
  });
  pairUp(summands);
  const added = summands.filter(({ coefficient }) => coefficient > 0).map(scaled);
  const subtracted = summands.filter(({ coefficient }) => coefficient < 0);
  const constant =
    rest.constant === 0 ? [] : [{ code: printInteger(Math.abs(rest.constant)), coefficient: rest.constant }];
  const leadsWithConstant = added.length === 0 && rest.constant > 0;
  const [first, ...others] = leadsWithConstant
    ? [...constant, ...subtracted.map(scaled)]
    : [...added, ...subtracted.map(scaled), ...constant];
  if (!first) return printInteger(0);
  return others.reduce(
    (sum, { code, coefficient }) => infix(coefficient > 0 ? "+" : "-", sum, code, INDEX),
    first.coefficient > 0 ? first.code : negated(first.code),
  );
}

/** `8 * k - 8 * k_tile` becomes `8 * (k - k_tile)`. */
function pairUp(summands: Summand[]): void {
  for (const added of summands.filter(({ coefficient }) => coefficient > 1)) {
    const opposite = summands.findIndex(({ coefficient }) => coefficient === -added.coefficient);
    if (opposite < 0) continue;
    summands[summands.indexOf(added)] = { ...added, code: infix("-", added.code, summands[opposite]!.code, INDEX) };
    summands.splice(opposite, 1);
  }
}

function negated(code: Code): Code {
  if (code.parts?.operator !== "*") return prefixed("-", code, code.type);
  return infix("*", negated(code.parts.left), code.parts.right, code.type);
}

/** Outer counters first, then inner ones, floors and parameters: `i_tile + i + n`. */
function inReadingOrder(terms: readonly Term[], { names, scop }: Setting): Term[] {
  const rank = ({ atom }: Term): number => {
    if (typeof atom !== "string") return Number.MAX_SAFE_INTEGER - 1;
    if (scop.parameters.some(({ name }) => name === atom)) return Number.MAX_SAFE_INTEGER;
    return names.find("counter", atom)?.depth ?? 0;
  };
  return [...terms].sort((a, b) => rank(a) - rank(b));
}

/** Whether `value` contains a multiple of `x - d * floor(x / d)`. */
function isRemainder(value: Affine, floor: Floor, coefficient: number): boolean {
  const factor = -coefficient / floor.denominator;
  return (
    Number.isInteger(factor) &&
    floor.numerator.terms.every(
      (inner) =>
        typeof inner.atom === "string" &&
        value.terms.some((term) => term.atom === inner.atom && term.coefficient === factor * inner.coefficient),
    )
  );
}

function exponentOf(denominator: number): number | undefined {
  const exponent = Math.round(Math.log2(denominator));
  return 2 ** exponent === denominator ? exponent : undefined;
}

/** In GNU C, shifting a negative number right rounds down. */
function printFloor({ numerator, denominator }: Floor, setting: Setting): Code {
  const exponent = exponentOf(denominator);
  const operand = printAffine(numerator, setting);
  if (exponent !== undefined) return infix(">>", operand, printInteger(exponent), INDEX);
  return call(setting.support.use(operation("floor_div")), [operand, printInteger(denominator)], INDEX);
}

function printRemainder({ numerator, denominator }: Floor, setting: Setting): Code {
  const operand = printAffine(numerator, setting);
  if (exponentOf(denominator) !== undefined) return infix("&", operand, printInteger(denominator - 1), INDEX);
  return call(setting.support.use(operation("modulo")), [operand, printInteger(denominator)], INDEX);
}
