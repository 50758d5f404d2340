import { expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { readCommandLine, sourcesOf } from "../../../src/toolchain/launcher/command-line.js";
import { isHopeless } from "../../../src/toolchain/launcher/hopeless.js";
import { prepare } from "../../../src/toolchain/launcher/request.js";
import { preprocess } from "../../../src/toolchain/launcher/unit.js";
import { usedCodeOf } from "../../../src/toolchain/launcher/used-code.js";
import { findGcc, scratchFolder } from "../../support/c.js";

const HEAD = `int printf(const char *, ...); void show(float), other(void); float sqrtf(float);
  float fixed(float) __attribute__((const)); static float own(float x) { return x; }`;

test.skipIf(!findGcc()).each([
  ['EACH(i) show(a[i]); EACH(i) { EACH(j) printf("for ("); a[i] = 0; }', true],
  ["while (n--) { other(); }", true],
  ["EACH(i) { show(a[i]); EACH(j) a[j] *= 2; }", false],
  ["EACH(i) a[i] = 1; show(0);", false],
  ["EACH(i) a[i] = sqrtf(a[i]) + fixed(a[i]) + own(a[i]);", false],
  ["show(0); int i = 0; do { a[i] = 0; } while (++i < n);", false],
])("the search for calls agrees with the front end on %s", async (body, expected) => {
  const source = `#define EACH(i) for (int i = 0; i < n; i++)\n${HEAD}\nvoid f(int n, float *a) { ${body} }\n`;
  const line = readCommandLine(["gcc", "a.c"], scratchFolder({ "a.c": source }));
  const unit = await preprocess(line, sourcesOf(line)[0]!);
  const { regions } = (await optimize(prepare(line, "a.c", unit, {}).request)).report;
  const isAllRejected = regions.every(({ status }) => status === "rejected");
  expect([isHopeless(usedCodeOf(unit), []), isAllRejected]).toEqual([expected, expected]);
});
