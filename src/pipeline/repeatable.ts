/** Which results a cache may keep. */
import { solverTimeouts } from "../polyhedral/glpk.js";
import type { Report } from "../api/report.js";

/**
 * Called before a piece of work, it gives the test for afterwards: whether another run would end the same way. The
 * solver's limit on time is what a busy machine can change, and a stage that falls back leaves no trace of it.
 */
export function watchRepeatability(): (report?: Report) => boolean {
  const timeoutsBefore = solverTimeouts();
  return (report) =>
    solverTimeouts() === timeoutsBefore &&
    !report?.regions.some(({ reasons }) => reasons.some(({ code }) => code === "internal-error"));
}
