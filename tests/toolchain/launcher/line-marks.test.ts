import { expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { pointAtOriginal } from "../../../src/toolchain/launcher/line-marks.js";
import { findGcc, run } from "../../support/c.js";

const gcc = findGcc();
const NEST = "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] *= 2;";
const SOURCE = `int at = __LINE__; void f(int n, double a[n][n]) { use(__LINE__); ${NEST} use(__LINE__); /* a
comment */ use(
  __LINE__);
#ifdef OTHER
  use(0);
#else
  ${NEST} use(
  __LINE__); ${NEST}
#endif
  use(__LINE__);
}
int last = __LINE__;`;

test.skipIf(!gcc).each([
  ["LF", SOURCE, "openmp"],
  ["CRLF", SOURCE.replaceAll("\n", "\r\n"), "gomp"],
  ["marks of its own", `#line 1\n${SOURCE}`, "openmp"],
] as const)(
  "with %s, the user's lines keep their numbers and no code lies past the end",
  async (name, source, runtime) => {
    const { code } = await optimize({ source, path: "a.c", options: { force: true, runtime } });
    expect(code).toContain("loopwright:");
    const expand = async (input: string) => (await run("gcc", ["-E", "-"], { input })).stdout;
    const numbers = (text: string) =>
      text
        .replace(/^#.*/gm, "")
        .replace(/\s/g, "")
        .match(/(?:use\(|intat=|last=)\d+/g);
    const marked = await expand(pointAtOriginal(code, source, "a.c"));
    expect(numbers(marked)).toEqual(numbers(await expand(source)));
    if (name === "marks of its own") return;
    let [line, greatest] = [0, 0];
    for (const text of marked.slice(marked.indexOf('"a.c"')).split("\n").slice(1)) {
      line = Number(/^# (\d+)/.exec(text)?.[1] ?? line + 2) - 1;
      if (/^[^#]*;/.test(text)) greatest = Math.max(greatest, line);
    }
    expect(greatest).toBe(12);
  },
);
