/**
 * A floating-point reduction on threads whose result depends neither on their number nor on their timing. The loop is
 * cut into parts by its length alone, and their results are combined in order after the team.
 *
 *     shared for i  s += a[i];      =>      shared for p { t = 0; for i in part p  t += a[i];  results[p] = t; }
 *                                           for p  s += results[p];
 */
import { binary, extremum, index, operandsOf, type Element, type Expression, type Local } from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import { stemOf } from "../../ir/name-hint.js";
import { INDEX } from "../../ir/types.js";
import { affine, plus } from "../../polyhedral/affine.js";
import type { Output } from "./scope.js";

const PARTS = 64;

export interface PartialResult {
  readonly local: Local;
  /** Declares it. */
  readonly start: Node;
  /** Combines it with the whole. */
  readonly end: Node;
}

function narrowed(bound: Expression, operator: "min" | "max", limit: string): Expression {
  const isFlat = bound.kind === "extremum" && bound.operator === operator;
  return extremum(operator, [index(limit), ...(isFlat ? operandsOf(bound) : [bound])]);
}

/** Where `when` fails, the team is one thread, and the loop one part. */
export function inFixedParts(
  loop: Loop,
  when: Expression | undefined,
  partials: readonly PartialResult[],
  teamOf: (parts: Loop) => Node,
  { fresh, shapes }: Output,
): Node[] {
  const { counter, lower, upper, step } = loop;
  const named = (role: string): string => fresh(`${stemOf(counter)}_${role}`);
  const [size, last, part, first, end] = [named("size"), named("parts"), named("part"), named("first"), named("last")];
  const distance = extremum("max", [binary("-", upper, lower), index(0)]);
  const each = binary("*", binary("+", binary("/", distance, index(PARTS * step)), index(1)), index(step));
  const whole = binary("+", distance, index(1));
  const results = partials.map(({ local: { name, type } }): Element => {
    const array = fresh(`${stemOf(name)}s`);
    shapes.set(array, [affine(PARTS)]);
    return { kind: "element", type, array, subscripts: [index(part)] };
  });
  const overParts = (body: Node[]): Loop => ({
    kind: "loop",
    counter: part,
    lower: index(0),
    upper: index(last),
    step: 1,
    body,
  });
  const start = binary("+", lower, binary("*", index(part), index(size)));
  return [
    ...results.map(({ array, type }): Node => ({ kind: "buffer", name: array, type, size: PARTS })),
    {
      kind: "let",
      counter: size,
      value: when ? { kind: "conditional", type: INDEX, condition: when, whenTrue: each, whenFalse: whole } : each,
    },
    { kind: "let", counter: last, value: extremum("min", [binary("/", distance, index(size)), index(PARTS - 1)]) },
    teamOf(
      overParts([
        { kind: "let", counter: first, value: start },
        { kind: "let", counter: end, value: index(plus(plus(first, size), -1)) },
        ...partials.map((partial) => partial.start),
        { ...loop, lower: narrowed(lower, "max", first), upper: narrowed(upper, "min", end) },
        ...partials.map(({ local }, at): Node => ({ kind: "assign", target: results[at]!, value: local })),
      ]),
    ),
    overParts(partials.flatMap(({ local, end: merge }, at) => [{ kind: "declare", local, value: results[at] }, merge])),
  ];
}
