/** Constant bounds on subscripts that depend on data, from their types and masks: `table[byte]`, `hist[x & 63]`. */
import type { Expression } from "../../../ir/expression.js";
import type { Draft } from "./draft.js";
import { limitsOf } from "./parameters.js";

export type Interval = readonly [number, number];

/** Wider intervals would make every overlap check fail. */
const WIDEST_TYPE = 16;

export function intervalOf(draft: Draft, value: Expression): Interval | undefined {
  if (value.type.kind === "float") return undefined;
  const ofType = value.type.bits <= WIDEST_TYPE ? limitsOf(value.type) : undefined;
  const found = computed(draft, value);
  const [least, greatest] = limitsOf(value.type) ?? [value.type.signed ? -Infinity : 0, Infinity];
  const fits = found && found[0] >= least && found[1] <= greatest && found[1] - found[0] < 2 ** (WIDEST_TYPE + 4);
  return fits && found.every(Number.isSafeInteger) ? found : ofType;
}

function computed(draft: Draft, value: Expression): Interval | undefined {
  switch (value.kind) {
    case "literal": {
      const number = Number(draft.numbers.get(value.text));
      return [number, number];
    }
    case "index":
      return value.value.terms.length === 0 ? [value.value.constant, value.value.constant] : undefined;
    case "convert":
      return intervalOf(draft, value.operand);
    case "conditional": {
      const [a, b] = [intervalOf(draft, value.whenTrue), intervalOf(draft, value.whenFalse)];
      return a && b && [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
    }
    case "binary": {
      const [a, b] = [intervalOf(draft, value.left), intervalOf(draft, value.right)];
      if (!b || b[0] < 0) return undefined;
      if (value.operator === "&") return [0, b[1]];
      if (value.operator === "%") return [value.type.signed && !(a && a[0] >= 0) ? 1 - b[1] : 0, b[1] - 1];
      if (!a) return undefined;
      if (value.operator === "+") return [a[0] + b[0], a[1] + b[1]];
      if (value.operator === "-") return [a[0] - b[1], a[1] - b[0]];
      if (a[0] < 0) return undefined;
      if (value.operator === "*") return [a[0] * b[0], a[1] * b[1]];
      if (value.operator === ">>") return [0, Math.floor(a[1] / 2 ** b[0])];
      return value.operator === "/" ? [0, Math.floor(a[1] / Math.max(b[0], 1))] : undefined;
    }
    default:
      return undefined;
  }
}
