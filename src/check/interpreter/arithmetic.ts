/** C's operations on scalar values, for term and sample alike. */
import type { ArithmeticOperator, ComparisonOperator } from "../../ir/expression.js";
import type { ScalarType } from "../../ir/types.js";
import { Fault } from "./findings.js";
import { constantOf, fractionOf, hashOfNumber, hashOfText, mix, wrapped, type Value } from "./terms.js";

const [NO, YES] = [constantOf(0n), constantOf(1n)];

export function truthOf(holds: boolean): Value {
  return holds ? YES : NO;
}

/** The operations that may be regrouped, as they act on fingerprints. */
function regrouped(operator: ArithmeticOperator, left: number, right: number): number | undefined {
  switch (operator) {
    case "+":
      return (left + right) | 0;
    case "-":
      return (left - right) | 0;
    case "*":
      return Math.imul(left, right);
    case "&":
      return left & right;
    case "|":
      return left | right;
    case "^":
      return left ^ right;
    default:
      return undefined;
  }
}

const ON_INTEGERS: Readonly<Record<ArithmeticOperator, (left: bigint, right: bigint) => bigint>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
  "&": (left, right) => left & right,
  "|": (left, right) => left | right,
  "^": (left, right) => left ^ right,
  "<<": (left, right) => left << right,
  ">>": (left, right) => left >> right,
};

const COMPARISONS: Readonly<Record<ComparisonOperator, (left: Value["sample"], right: Value["sample"]) => boolean>> = {
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
  "==": (left, right) => left === right,
  "!=": (left, right) => left !== right,
};

/** Any other function gets arbitrary samples, which are the same for the same arguments. */
const LIBRARY: ReadonlyMap<string, (...operands: number[]) => number> = new Map([
  ["fabs", Math.abs],
  ...(["sqrt", "floor", "ceil", "trunc", "round", "exp", "log", "pow"] as const).map(
    (name) => [name, Math[name]] as const,
  ),
]);

/** The term of an operation that obeys no law. An integer's term ignores conversions, so its sample counts too. */
function applied(name: string, bits: number, operands: readonly Value[]): number {
  let hash = hashOfText(name) + bits;
  for (const { term, sample, isConstant } of operands) {
    if (!isConstant) hash = mix(hash, term);
    if (isConstant || typeof sample === "bigint") hash = mix(hash, hashOfNumber(Number(sample)));
  }
  return hash;
}

export class Arithmetic {
  /** Whether different terms were found equal. Code may then take one for the other, and still be right. */
  hasTie: boolean = false;
  /** Whether an operation was undefined in C. */
  wasUndefined: boolean = false;

  /** Where `isStrict`, an undefined operation is a fault. Elsewhere it wraps, or gives 0. */
  constructor(
    private readonly reassociates: boolean,
    private readonly isStrict: boolean,
  ) {}

  private undefinedIn(what: string, substitute: bigint = 0n): bigint {
    if (this.isStrict) throw new Fault(what);
    this.wasUndefined = true;
    return substitute;
  }

  private fitted(exact: bigint, type: ScalarType): bigint {
    const sample = wrapped(exact, type);
    return sample === exact || !type.signed ? sample : this.undefinedIn(`${type.name} overflows`, sample);
  }

  compare(operator: ComparisonOperator, left: Value, right: Value): boolean {
    this.hasTie ||= left.sample === right.sample && left.term !== right.term && !(left.isConstant && right.isConstant);
    return COMPARISONS[operator](left.sample, right.sample);
  }

  holds(value: Value): boolean {
    return this.compare("!=", value, typeof value.sample === "bigint" ? NO : constantOf(0));
  }

  /** `fused` names the operand whose product a sum takes unrounded. */
  binary(operator: ArithmeticOperator, type: ScalarType, left: Value, right: Value, fused: string = ""): Value {
    const law = type.kind !== "float" || this.reassociates ? regrouped(operator, left.term, right.term) : undefined;
    const term = law ?? applied(operator + fused, type.bits, [left, right]);
    if (type.kind === "float") {
      const [a, b] = [left.sample as number, right.sample as number];
      const sample = operator === "+" ? a + b : operator === "-" ? a - b : operator === "*" ? a * b : a / b;
      return { term, sample, isConstant: false };
    }
    const [a, b] = [left.sample as bigint, right.sample as bigint];
    const isConstant = left.isConstant && right.isConstant;
    let sample: bigint;
    if ((operator === "/" || operator === "%") && b === 0n) sample = this.undefinedIn("it divides by zero");
    else if ((operator === "<<" || operator === ">>") && (b < 0 || b >= type.bits))
      sample = this.undefinedIn(`it shifts by ${b}`);
    else sample = this.fitted(ON_INTEGERS[operator](a, b), type);
    return isConstant && law === undefined ? constantOf(sample) : { term, sample, isConstant };
  }

  unary(operator: "-" | "~" | "!", type: ScalarType, operand: Value): Value {
    if (operator === "!") return truthOf(!this.holds(operand));
    const { term, sample, isConstant } = operand;
    if (typeof sample === "number") return { term: -term | 0, sample: -sample, isConstant };
    if (operator === "-") return this.binary("-", type, NO, operand);
    return { term: ~term, sample: wrapped(~sample, type), isConstant };
  }

  convert(operand: Value, from: ScalarType, type: ScalarType): Value {
    const { term, sample, isConstant } = operand;
    if (type.kind === "bool") return truthOf(this.holds(operand));
    if (type.kind === "float") {
      if (typeof sample === "number" && (this.reassociates || type.bits >= from.bits)) return operand;
      if (typeof sample === "bigint" && isConstant) return constantOf(Number(sample));
      return { term: applied("round", type.bits, [operand]), sample: Number(sample), isConstant: false };
    }
    if (typeof sample === "bigint") return { term, sample: wrapped(sample, type), isConstant };
    const exact = Number.isFinite(sample) ? BigInt(Math.trunc(sample)) : undefined;
    const fitting =
      exact === wrapped(exact ?? 0n, type) ? exact : this.undefinedIn(`${sample} is converted to ${type.name}`);
    return isConstant ? constantOf(fitting) : { term: applied("truncate", 0, [operand]), sample: fitting, isConstant };
  }

  call(callee: string, type: ScalarType, operands: readonly Value[]): Value {
    const [first = NO, second = NO] = operands;
    const name = callee.replace(/^__builtin_/, "");
    if (name === "constant_p") return NO;
    if (/^powf?$/.test(name) && second.isConstant && second.sample === 2) return this.binary("*", type, first, first);
    if ((name === "ctz" || name === "popcount") && first.isConstant && first.sample > 0) {
      const digits = first.sample.toString(2);
      return constantOf(BigInt(name === "ctz" ? /0*$/.exec(digits)![0].length : digits.replaceAll("0", "").length));
    }
    if (/^l{0,2}abs$/.test(name)) return first.sample < 0 ? this.unary("-", type, first) : first;
    if (/^fm(in|ax)[fl]?$/.test(name))
      return Number.isNaN(first.sample) || this.compare(name.startsWith("fmin") ? "<" : ">", second, first)
        ? second
        : first;
    const term = applied(name, type.bits, operands);
    const samples = operands.map(({ sample }) => Number(sample));
    const known = LIBRARY.get(name) ?? LIBRARY.get(name.slice(0, -1));
    // Rounding first keeps the last bits of a regrouped sum from deciding the sample.
    const sample = known?.(...samples) ?? 4 * fractionOf(samples.map(Math.fround).map(hashOfNumber).reduce(mix, 0));
    return {
      term,
      sample: type.kind === "float" ? sample : wrapped(BigInt(Math.floor(sample)), type),
      isConstant: false,
    };
  }
}
