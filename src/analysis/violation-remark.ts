/** The remark on a transformation that would break a dependence. */
import type { Remark } from "../ir/remark.js";
import type { Scop } from "../ir/scop.js";
import type { Span } from "../ir/source.js";
import { blockerOf, illustrate, isCertain, isFold, spell, verbOf, type End } from "./dependence-words.js";
import type { Violation } from "./violation.js";

/** `subject` is what is refused, and `span` its place. `text` is the file of `scop.span`. */
export function remarkOnViolation(
  { dependence, effect }: Violation,
  scop: Scop,
  text: string,
  { subject, span }: { subject: string; span: Span },
): Remark {
  const blocker = blockerOf(scop, dependence);
  const { source, target } = blocker;
  const named = (end: End): string => `the ${verbOf(end)} of ${spell(end, scop, text)}`;
  const when = effect === "reversed" ? "would come before" : "would run at the same time as";
  const certainty = isCertain(blocker) ? "must" : "may have to";
  const earlier = named(source) === named(target) ? "an earlier one" : named(source);
  const isRounding = isFold(blocker) && !dependence.reduction;
  return {
    code: "illegal-transformation",
    message: `${subject} is refused: ${named(target)} ${when} ${earlier}, which it ${certainty} follow`,
    span,
    related: [source.access.span, target.access.span],
    ...illustrate(scop, blocker, text),
    ...(isRounding && { suggestion: "allow another order of the floating-point operations with --fp reassociate" }),
  };
}
