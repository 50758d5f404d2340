/**
 * Indirect call promotion. A call through a pointer may do anything, but the pointer mostly leads to one of a few
 * functions that we can read. Those are inlined, and the guard checks that it leads to one of them.
 *
 *     y[i] = squash(sum);     →     y[i] = squash == relu ? (sum > 0 ? sum : 0) : tanh(sum);
 */
import { rewrite, type Expression } from "../../../ir/expression.js";
import type { Iterator, Statement } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { INT } from "../../../ir/types.js";
import { atMost, mentions } from "../../../polyhedral/affine.js";
import { constrain } from "../../../polyhedral/set.js";
import { callTargetsOf, type CallTarget } from "../syntax/call-targets.js";
import { assumeNever } from "./assumptions.js";
import { mayStore } from "./callees.js";
import { decide, type Draft } from "./draft.js";
import { evaluate } from "./evaluate.js";
import { choose, literal } from "./expressions.js";
import type { Frame } from "./frame.js";
import { parameterFor } from "./parameters.js";
import { derive, startText } from "./pointers.js";
import { quote, reject, Rejection } from "./rejection.js";
import type { CCall } from "./walk.js";

const MOST_TARGETS = 8;
/** Each one that turns out not to be inlinable costs an attempt. */
const MOST_TRIED = 24;

function isPromising({ around: { unit } }: Draft, { definition }: CallTarget): boolean {
  return !definition || (definition.firstLoop === undefined && !mayStore(unit, definition));
}

/**
 * The value of the call, or undefined where no target is known. `prepare` evaluates the operands, and gives the result
 * for each target. Parameters are read before the guard knows the target, so no target counts as sure to be called.
 */
export function promote(
  draft: Draft,
  frame: Frame,
  call: CCall,
  prepare: () => (target: CallTarget, frame: Frame) => Expression,
): Expression | undefined {
  const { unit, function: host } = draft.around;
  const { pointer: node, type } = call;
  if (node?.type.kind !== "pointer" || type.kind !== "arithmetic" || frame.head || frame.call) return undefined;
  const targets = callTargetsOf(unit, host, draft.span, node.type.target)
    .slice(0, MOST_TRIED)
    .filter((target) => !draft.decisions.unpromoted.has(target.name) && isPromising(draft, target))
    .slice(0, MOST_TARGETS);
  const pointer = targets.length > 0 ? evaluate(draft, frame, node) : undefined;
  const text = pointer?.kind === "pointer" ? startText(pointer) : undefined;
  if (pointer?.kind !== "pointer" || text === undefined) return undefined;
  const captured = (test: string): Expression => ({
    kind: "captured",
    type: INT,
    text: derive(draft, test, [pointer.place.root]),
  });
  // Without `volatile`, clang takes a function and its alias to differ.
  const tests = targets.map(
    ({ address }) => `((void (*volatile)(void)){(void (*)(void))${text}} == (void (*)(void))${address})`,
  );
  const test = `(${tests.join(" || ")})`;
  const names = targets.map(({ name }) => name).join(" or ");
  const assume = (): true | undefined => {
    const flag = parameterFor(draft, captured(test), frame, "flag", `${text} is known`);
    const unknown = constrain(frame.domain, [atMost(flag, 0)]);
    return (
      assumeNever(draft, unknown, `${quote(unit, node.span).replace(/^\(\*(.*)\)$/, "$1")} points to ${names}`) ||
      undefined
    );
  };
  // A dry run has stand-ins for its counters, and the real run follows it.
  if (!frame.demands && !draft.tentatively(assume)) return undefined;
  const resultOf = prepare();
  const results = targets.map((target) => {
    try {
      return resultOf(target, { ...frame, certain: false });
    } catch (error) {
      if (error instanceof Rejection) decide(draft.decisions.unpromoted, target.name);
      throw error;
    }
  });
  const chain = results.reduceRight((rest, result, at) => choose(captured(tests[at]!), result, rest));
  draft.record(draft.promoted, `${call.span.start} ${test}`, { test, loops: frame.iterators, span: call.span });
  return choose(captured(test), chain, literal(draft, 0, type.scalar));
}

/** Behind the guard, each pointer does lead to one of its targets. */
export function behindGuard(draft: Draft, value: Expression): Expression {
  if (draft.promoted.size === 0) return value;
  const tests = new Set([...draft.promoted.values()].map(({ test }) => test));
  return rewrite(value, (node) =>
    node.kind === "conditional" && node.condition.kind === "captured" && tests.has(node.condition.text)
      ? behindGuard(draft, node.whenTrue)
      : undefined,
  );
}

/** Whether the statement stands in or around these loops, and any loop of its own only accumulates. */
function leadsUpTo(loops: readonly Iterator[], { iterators, accesses }: Statement): boolean {
  const own = iterators.slice(loops.length);
  return (
    iterators.slice(0, loops.length).every(({ span }, at) => span.start === loops[at]!.span.start) &&
    accesses.every(
      ({ kind, subscripts }) =>
        kind === "read" || own.every(({ name }) => subscripts.every((value) => value && !mentions(value, name))),
    )
  );
}

/** The pointer may lead elsewhere. Loops that could gain by themselves must not depend on that, so they stay apart. */
export function checkPromotions(draft: Draft, statements: readonly Statement[]): void {
  const refuse = (span: Span): never =>
    reject("call-with-effects", `the call of ${quote(draft.around.unit, span)} may have side effects`, span);
  for (const { loops, span } of draft.promoted.values())
    if (!statements.every((statement) => leadsUpTo(loops, statement))) refuse(span);
}
