/** The real thread's code, run on the test's own thread. */
import { expect, test, vi } from "vitest";
import { exploding, scaling } from "../../bench/service/inputs.js";
import { attempt, workSpent } from "../../src/polyhedral/budget.js";
import { loadSolver } from "../../src/polyhedral/glpk.js";
import { OPERATIONS } from "../../src/server/operations.js";
import { taskOf } from "../../src/server/task.js";
import { assignmentOf, STOP } from "../../src/server/thread-protocol.js";
import serve from "../../src/server/thread.js";

const solver = vi.hoisted(() => ({ isLate: false }));
vi.mock("glpk.js/node", async (original) => {
  const { default: create } = await original<typeof import("glpk.js/node")>();
  const glpk = await create();
  const solve = (...args) => (solver.isLate ? { time: 2, result: { status: 1 } } : glpk.solve(...args));
  return { default: async () => ({ ...glpk, solve }) };
});

function assignment(source: string, options = {}) {
  return assignmentOf(taskOf("optimize", { source, options }), 4096);
}

test("a task that is told to stop does so within little work, and leaves the thread sound", async () => {
  const before = await serve(assignment(scaling(1)));
  const stopped = assignment(exploding());
  stopped.flags[STOP] = 1;
  const start = workSpent();
  expect(await serve(stopped)).toMatchObject({ isRepeatable: false });
  expect(workSpent() - start).toBeLessThan(100_000);
  expect(await serve(assignment(scaling(1)))).toEqual({ ...before, isRepeatable: true, statuses: ["optimized"] });
});

test("an answer for which the solver ran out of time is not repeatable", async () => {
  const [glpk, { run }] = [await loadSolver(), OPERATIONS.optimize];
  // The presolver settles the programs of small nests, so one is put to the solver directly.
  const spy = vi.spyOn(OPERATIONS.optimize, "run").mockImplementation((request) => {
    attempt(Infinity, () => glpk.minimize({ lower: [0], upper: [9], rows: [] }, 0));
    return run(request);
  });
  for (solver.isLate of [true, false])
    expect(await serve(assignment(scaling(2)))).toMatchObject({ status: 200, isRepeatable: !solver.isLate });
  spy.mockRestore();
});
