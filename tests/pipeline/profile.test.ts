/** profile-v1.json is frozen: every later release must read it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { profileFor } from "../../src/cli/profile/file.js";
import { isColdSource } from "../../src/cli/profile/lookup.js";
import { optimize } from "../../src/index.js";
import { compileAndRun, findGcc, scratchFolder } from "../support/c.js";
import { announcingNests, splitAnnouncements } from "../support/fallback.js";

const [SOURCE, STORED] = ["c", "json"].map((ending) =>
  readFileSync(new URL(`profile-v1.${ending}`, import.meta.url), "utf8"),
) as [string, string];
const gcc = findGcc();

async function optimized(source: string, name = "profile-v1.c", files: Record<string, string> = {}) {
  const folder = scratchFolder({ "p.json": STORED, [name]: source, ...files });
  const profile = await profileFor(join(folder, name), Buffer.from(source), { profileUse: join(folder, "p.json") });
  const { code, report } = await optimize({ source, profile, options: { target: "x86-64-v2", runtime: "none" } });
  const states = report.regions.map(({ transformations, reasons }) => [
    ...transformations.flatMap((sentence) => /taps is \d/.exec(sentence) ?? []),
    ...reasons.flatMap(({ code: reason }) => (["cold", "stale-profile"].includes(reason) ? reason : [])),
  ]);
  return { code, regions: report.regions, states };
}

const VERSIONS = ["taps is 3", "taps is 5"];

test.skipIf(!gcc)(
  "the recorded sizes leave the original loops, others reach them, and all give the same bits",
  async () => {
    const main = `#include <stdio.h>
    static float a[3000], w[9], y[300];
    static void show(void) { for (int i = 0; i < 300; i += 23) printf("%a\\n", y[i]); }
    int main(void) {
      for (int i = 0; i < 3000; i++) a[i] = w[i % 9] = 1.0f / (float)(i + 3);
      filter(20, 3, y, a, w), show(), filter(20, 5, y + 1, y, w), show(), column_sums(40, 70, y, a), show();
      puts("others"), filter(20, 4, y, a, w), show(), column_sums(2, 2, y, a), show();
    }`;
    const { code, regions, states } = await optimized(SOURCE);
    expect(states).toEqual([VERSIONS, [], ["cold"]]);
    const output = await compileAndRun(gcc!, announcingNests(code, SOURCE, regions.slice(0, 2)) + main);
    expect(output.split("others").map((part) => splitAnnouncements(part).runs)).toEqual([[], [2, 10]]);
    expect(splitAnnouncements(output).printed).toBe(await compileAndRun(gcc!, SOURCE + main));
  },
);

test("entries survive new lines, comments, CRLF, a new name and a new folder", async () => {
  const edited = `\uFEFF/* new */\n\n${SOURCE.replace("filter", "convolve").replace("*= 2;", "*= /* twice */ 2;")}`;
  const { states } = await optimized(edited.replaceAll("\n", "\r\n"), "moved/profile-v1.c");
  expect(states).toEqual([VERSIONS, [], ["cold"]]);
});

test("a hot function takes its entry along to another source, but only if it has left the first", async () => {
  const filter = SOURCE.split("\n\n")[0]!;
  expect((await optimized(filter, "new.c", { "profile-v1.c": SOURCE.slice(filter.length) })).states).toEqual([
    VERSIONS,
  ]);
  expect((await optimized(filter, "new.c", { "profile-v1.c": SOURCE })).states).toEqual([[]]);
});

test("a nest that has changed is planned without its entry, with a remark", async () => {
  const { states, regions } = await optimized(SOURCE.replace("*= 2", "*= 3"));
  expect([states, regions[2]!.status]).toEqual([[VERSIONS, [], ["stale-profile"]], "optimized"]);
});

test("a source is cold only while its text is the recorded one", () => {
  const folder = scratchFolder({
    "p.json": STORED.replace('"cold":false', '"cold":true'),
    "profile-v1.c": `// a comment\n${SOURCE}`,
    "edited/p.json": STORED.replace('"cold":false', '"cold":true'),
    "edited/profile-v1.c": `${SOURCE}int more;\n`,
  });
  const isCold = (place: string) => isColdSource(join(place, "p.json"), join(place, "profile-v1.c"));
  expect([isCold(folder), isCold(join(folder, "edited"))]).toEqual([true, false]);
});

test.each([
  [STORED.replace('"version": 1', '"version": 2'), /needs a newer one/, 2],
  [STORED.replace('"use":"cold"', '"use":"tepid"'), /"hot", "cold" or "rejected"|hot, cold/, 7],
  [STORED.slice(0, STORED.indexOf('"share"')), /./, 5],
])("damage is refused with its line (%#)", async (content, message, line) => {
  const refused = optimized(SOURCE, "profile-v1.c", { "p.json": content });
  await expect(refused).rejects.toMatchObject({ message: expect.stringMatching(message), place: { line } });
});
