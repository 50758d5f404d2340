/** `assert` on counters and sizes. The guard checks it for all iterations at once; if it could fail, the source runs. */
import { complement, intersect } from "../../../polyhedral/set.js";
import type { CExpression } from "../syntax/ast.js";
import { assumeNever, isPossible } from "./assumptions.js";
import { conditionOf } from "./conditions.js";
import type { Draft } from "./draft.js";
import { evaluateCondition } from "./evaluate.js";
import type { Frame } from "./frame.js";
import { isStatic } from "./parameters.js";
import { quote, reject } from "./rejection.js";
import { hasEffects, type CCall } from "./walk.js";

export function assumeAsserted(draft: Draft, frame: Frame, call: CCall, operand: CExpression): void {
  const text = quote(draft.around.unit, call.span);
  const refuse = (why: string): never => reject("call-with-effects", `${text} ${why}`, frame.call?.span ?? call.span);
  if (hasEffects(operand)) refuse("assigns");
  if (frame.head) refuse("is part of a loop's condition");
  // Under NDEBUG the source evaluates nothing of it.
  const site = { ...frame, certain: false };
  const condition = evaluateCondition(draft, site, operand);
  if (!isStatic(draft, condition)) refuse("depends on data, so it cannot be checked before the nest");
  draft.hasAsserts = true;
  // A dry run has stand-ins for its counters, and the real run follows it.
  if (frame.demands) return;
  const holds = draft.tentatively(() => {
    const failures = intersect(frame.domain, complement(conditionOf(draft, condition, site)));
    return !isPossible(draft, failures) || assumeNever(draft, failures, `${text} holds`) || undefined;
  });
  if (!holds) refuse("cannot be checked before the nest");
}
