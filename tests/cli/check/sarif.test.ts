/** What GitHub's "SARIF support for code scanning" requires of a log. */
import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import type { Findings } from "../../../src/cli/check/findings.js";
import { asSarif } from "../../../src/cli/check/sarif.js";
import { DIRECTED_REASONS } from "../../../src/ir/reasons/directed.js";
import { EXCHANGE_REASONS } from "../../../src/ir/reasons/exchange.js";
import { FRONTEND_REASONS } from "../../../src/ir/reasons/frontend.js";
import { OPTIMIZER_REASONS } from "../../../src/ir/reasons/optimizer.js";
import { scratchFolder } from "../../support/c.js";

/** For a nest that has lost both its states, and has these reasons. */
function runFor(codes: string[], file = "absent.c") {
  const place = { file, line: 1, column: 3, start: 2, end: 5 };
  const reasons = codes.map((code) => ({ ...place, code, message: "why", notes: [], related: [] }));
  const nest = { file, function: "f", digest: "0", region: { ...place, reasons } };
  const regressions = ["optimized", "parallel"].map((lost) => ({ nest, lost }));
  return JSON.parse(asSarif({ files: [], nests: [nest], comparison: { regressions } } as unknown as Findings)).runs[0];
}

test("every rule has both descriptions, within 1,024 characters, and help", () => {
  const codes = Object.keys({ ...FRONTEND_REASONS, ...OPTIMIZER_REASONS, ...DIRECTED_REASONS, ...EXCHANGE_REASONS });
  const { tool, results } = runFor(codes);
  expect(tool.driver.rules).toHaveLength(codes.length + 2);
  const sentences = { text: expect.stringMatching(/^.{10,1023}\.$/) };
  for (const { ruleId, ruleIndex, level } of results)
    expect(tool.driver.rules[ruleIndex]).toMatchObject({
      id: ruleId,
      shortDescription: sentences,
      fullDescription: sentences,
      help: { text: expect.stringContaining("loopwright explain") },
      defaultConfiguration: { level },
    });
});

test("a region has its start and end also where the file cannot be read", () => {
  const { region } = runFor(["jump"]).results[0].locations[0].physicalLocation;
  expect(region).toEqual({ startLine: 1, startColumn: 3, endLine: 1, endColumn: 4 });
});

test("a path leads through no symbolic link", () => {
  const folder = realpathSync(scratchFolder({ "real.c": "  for" }));
  symlinkSync("real.c", join(folder, "link.c"));
  const { artifactLocation } = runFor(["jump"], join(folder, "link.c")).results[0].locations[0].physicalLocation;
  expect(new URL(artifactLocation.uri, pathToFileURL("./")).href).toBe(pathToFileURL(join(folder, "real.c")).href);
});

test("past 25,000 results, the regressions stay and a notification counts the rest", () => {
  const { results, invocations } = runFor(Array(25_000).fill("jump"));
  expect([results.length, results[1].level, results[1].relatedLocations.length]).toEqual([25_000, "error", 99]);
  expect(invocations[0].toolExecutionNotifications).toEqual([
    { level: "warning", message: { text: "only the first 25000 of 25002 results are listed" } },
  ]);
});
