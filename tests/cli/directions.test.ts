import { expect, test } from "vitest";
import { scheduleIn } from "../../src/cli/schedule-flag.js";
import { optimize } from "../../src/index.js";
import { scratchFolder } from "../support/c.js";
import { loopwright } from "../support/command.js";

const SWEEP =
  "void f(int n, float a[n][n]) { for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) a[i][j] = a[i - 1][j + 1]; }";

test("a schedule comes from a file, however it was saved, and optimize says why it is refused", async () => {
  const cwd = scratchFolder({ "k.c": SWEEP, "größe.isl": "\uFEFF# café\r\n{ S0[i, j] ->\t[j, i] }" });
  expect(await loopwright(["optimize", "k.c", "--loop-schedule", "größe.isl"], { cwd })).toMatchObject({
    status: 0,
    stdout: SWEEP,
    stderr: expect.stringMatching(/^k\.c:1:32: remark: the given schedule is refused: .*\n +for example, /),
  });
});

test("explain tells of the new schedule for a JSCoP file", async () => {
  const { code } = await optimize({ source: SWEEP, options: { emit: "jscop", workBudget: 1 } });
  const { stdout } = await loopwright(["explain", "-", "--force"], { input: code });
  expect(stdout).toMatch("loops are rescheduled");
});

test("a value that names no file must look like a schedule", () => {
  const long = `{ S0[i] -> [${"0, ".repeat(2000)}i] }`;
  expect(scheduleIn(long)).toBe(long);
  expect(() => scheduleIn("missing.isl")).toThrow("missing.isl is neither");
  expect(() => scheduleIn(`${scratchFolder({ empty: "" })}/empty`)).toThrow("holds no schedule");
});
