/** The many ways to spell a counted loop in C. */
import { linear, part, plus, printLinear, type Linear } from "./linear.js";
import type { Loop } from "./program.js";

export interface LoopSetting {
  readonly unsigned: boolean;
  /** The counter's type and a space, where the loop declares it. */
  readonly declaration: string;
  /** The lower bound never exceeds the upper one, so that `!=` ends the loop. */
  readonly ordered: boolean;
  readonly hasContinue: boolean;
  /** The text of the loop's `fromData`. */
  readonly dataBounds?: readonly string[];
}

/** With unsigned operands, each subtracted term moves to the other side. */
export function printComparison(left: Linear, operator: string, right: Linear, unsigned: boolean): string {
  if (!unsigned) return `${printLinear(left)} ${operator} ${printLinear(right)}`;
  const side = (own: Linear, other: Linear): string => printLinear(plus(part(own, 1), part(other, -1)));
  return `${side(left, right)} ${operator} ${side(right, left)}`;
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function controlOf(
  loop: Loop,
  { unsigned, ordered, dataBounds }: LoopSetting,
): { first: string; test: string; next: string } {
  const { counter, lower, upper, atLeast, below, step, stepBy, spelling } = loop;
  if (dataBounds) return { first: dataBounds[0]!, test: `${counter} < ${dataBounds[1]}`, next: `${counter}++` };
  const compare = (left: Linear, operator: string, right: Linear): string =>
    printComparison(left, operator, right, unsigned);
  const test = (operator: string, bound: Linear, offset = 0): string =>
    compare(linear(counter), operator, plus(bound, linear(offset)));
  const choose = (a: Linear, operator: string, b: Linear | undefined): string =>
    b ? `(${compare(b, operator, a)} ? ${printLinear(b)} : ${printLinear(a)})` : printLinear(a);
  const unequal = spelling === "!=" && ordered && step === 1 && !stepBy && !atLeast && !below;
  const sign = loop.down ? "-" : "+";
  const next = step === 1 && !stepBy ? `${counter}${sign}${sign}` : `${counter} ${sign}= ${stepBy ?? step}`;
  if (!loop.down) {
    const main = unequal ? test("!=", upper) : spelling === "<=" ? test("<=", upper, -1) : test("<", upper);
    const narrowed = below && spelling === "<" && !unsigned ? `${counter} < ${choose(upper, "<", below)}` : undefined;
    return {
      first: choose(lower, ">", atLeast),
      test: narrowed ?? (below ? `${main} && ${test("<", below)}` : main),
      next,
    };
  }
  if (unsigned && printLinear(lower) === "0" && !atLeast && (spelling === "<=" || spelling === "!=")) {
    const wraps = spelling === "!=" ? `${counter} != -1` : `${counter} < ${printLinear(upper)}`;
    return { first: `${printLinear(upper)} - 1`, test: wraps, next: `${counter}--` };
  }
  if (unsigned) return { first: printLinear(upper), test: `${counter}-- > ${choose(lower, ">", atLeast)}`, next: "" };
  const main = unequal ? test("!=", lower, -1) : spelling === "<=" ? test(">", lower, -1) : test(">=", lower);
  const first = choose(plus(upper, linear(-1)), "<", below && plus(below, linear(-1)));
  return { first, test: atLeast ? `${main} && ${test(">=", atLeast)}` : main, next };
}

/** `body` holds the lines of each statement. */
export function printLoop(loop: Loop, body: readonly (readonly string[])[], setting: LoopSetting): string[] {
  const { first, test, next } = controlOf(loop, setting);
  const start = `${setting.declaration}${loop.counter} = ${first}`;
  const lines = indented(body.flat());
  if (setting.hasContinue || next === "" || (loop.spelling !== "while" && loop.spelling !== "do")) {
    const header = `for (${start}; ${test}; ${next})`;
    const simple = body.length === 1 && lines.length === 1 && !/^\s*\w+ \w+ =/.test(lines[0]!);
    return simple ? [header, ...lines] : [`${header} {`, ...lines, "}"];
  }
  const [open, close] =
    loop.spelling === "while" ? [`while (${test}) {`, "}"] : [`if (${test}) do {`, `} while (${test});`];
  const all = [`${start};`, open, ...lines, `  ${next};`, close];
  return setting.declaration === "" ? all : ["{", ...indented(all), "}"];
}
