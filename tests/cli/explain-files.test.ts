import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/c.js";
import { loopwright } from "../support/command.js";

const NESTS = `void größe(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] *= /* </pre><script>é & 🙂</script> */ 2;
}
void search(int n, int *a) {
  for (int i = 0; i < n; i++)
    report(a[i]);
}
void sum(int n, double *a) {
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}
`;
const NAME = `<b id="x">&'é.c`;
const count = (text: string, part: string) => text.split(part).length - 1;

async function filesFor(source: string) {
  const cwd = scratchFolder({ [NAME]: source });
  const flags = ["--svg", "k.svg", "--html", "k.html", "--picture-size", "n=5"];
  const result = await loopwright(["explain", NAME, ...flags], { cwd });
  const read = (name: string) => readFileSync(join(cwd, name), "utf8");
  return { ...result, svg: read("k.svg"), html: read("k.html") };
}

test("every nest is drawn or has a reason, text stays text, and CRLF and a BOM change nothing", async () => {
  const clean = await filesFor(NESTS);
  const { status, stdout, stderr, svg, html } = clean;
  expect([status, stderr]).toEqual([0, "search, line 7: no picture: the nest is not modelled\n"]);
  expect(stdout).toContain("report");
  expect(svg.match(/[^>]+, n = 5/g)).toEqual(["größe, line 2, n = 5", "sum, line 11, n = 5"]);
  expect(count(svg, "<circle")).toBe(2 * (5 * 5 + 4));

  expect([count(html, "<h2"), count(html, "<svg"), count(html, "No picture")]).toEqual([3, 2, 1]);
  expect(html).toContain("<h1>loopwright: &#60;b id=&#34;x&#34;&#62;&#38;&#39;é.c</h1>");
  expect(html).toContain("&#60;/pre&#62;&#60;script&#62;é &#38; 🙂");
  expect(html).not.toMatch(/<script|<b /);

  expect(await filesFor(`\uFEFF${NESTS.replaceAll("\n", "\r\n")}`)).toEqual(clean);
});

test("without a file, the picture alone goes to standard output, and a misspelt size gets a warning", async () => {
  const { stdout, stderr } = await loopwright(["explain", "-", "--svg", "--picture-size", "n=3,N=3"], { input: NESTS });
  expect(stderr.match(/warning.*/g)).toEqual(["warning: --picture-size: no loop nest has a size N"]);
  expect(stdout).toMatch(/^<svg .*<\/svg>\n$/s);
});

test.each([
  [["--svg", "./k.c"], "would overwrite k.c"],
  [["--svg", "out", "--html", "link.c"], "would overwrite k.c"],
  [["--svg", "out", "--html", "./out"], "different places"],
  [["--svg", "out", "--html", "missing/out"], "cannot write missing/out"],
  [["--svg", "out", "--picture-size", "n"], "--picture-size"],
  [["--svg", "out", "--picture-size", "n=65"], "--picture-size"],
  [["--svg", "out", "--picture-size", "n=-65"], "--picture-size"],
])("%j is refused, and nothing is written", async (flags, words) => {
  const cwd = scratchFolder({ "k.c": NESTS });
  symlinkSync("k.c", join(cwd, "link.c"));
  const result = await loopwright(["explain", "k.c", ...flags], { cwd });
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
  expect([readdirSync(cwd), readFileSync(join(cwd, "k.c"), "utf8")]).toEqual([["k.c", "link.c"], NESTS]);
});
