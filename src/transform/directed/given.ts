/** Checks a whole schedule that the user gave, and makes it ready for code generation. */
import { findViolation, type Violation } from "../../analysis/violation.js";
import type { Remark } from "../../ir/remark.js";
import { restrictTo, sequenceOf, statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import type { Site } from "../site.js";
import type { Followed } from "./follow.js";
import { withoutIdleMarks, withReductions, type Obstacles } from "./lower.js";

/** The copies of last values, which expansion adds and which the user cannot name, run at the end. */
export function followSchedule(
  given: ScheduleTree,
  root: Site,
  obstacles: Obstacles,
): Followed | { readonly kind: "illegal"; readonly violation: Violation } {
  const { scop, dependences } = root.setting;
  const named = new Set(statementsOf(given));
  const copies = restrictTo(scop.schedule, new Set(statementsOf(scop.schedule).filter((id) => !named.has(id))));
  const tree = withReductions(sequenceOf(copies ? [given, copies] : [given]), root);
  const violation = findViolation(scop, dependences, tree);
  if (violation) return { kind: "illegal", violation };
  const remarks: Remark[] = [];
  const final = withoutIdleMarks(tree, root, obstacles, (mark, statements, cause) => {
    const message = `the ${mark} mark above ${statements.join(", ")} has no effect: ${cause}`;
    remarks.push({ code: "directive-not-applied", message, span: scop.span });
  });
  return { kind: "followed", tree: final, notes: ["the given schedule"], remarks };
}
