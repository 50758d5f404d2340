import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { hoistUniformWork } from "../../../../src/codegen/passes/motion/hoist.js";
import { runPasses } from "../../../../src/codegen/passes/index.js";
import type { GridLoop } from "../../../../src/ir/device.js";
import type { Scop } from "../../../../src/ir/scop.js";
import { UNIVERSE } from "../../../../src/polyhedral/set.js";
import { optimize, type Options } from "../../../../src/index.js";
import { binary, index, type Element, type Expression } from "../../../../src/ir/expression.js";
import type { Node } from "../../../../src/ir/loop-ast.js";
import { DOUBLE } from "../../../../src/ir/types.js";
import type { Passes } from "../../../../src/api/report.js";
import { compile, compileAndRun, findGcc, outputOf, SANITIZERS } from "../../../support/c.js";

const text = readFileSync(join(import.meta.dirname, "motion.c"), "utf8");
const [source, main] = text.split(/(?=#define EACH)/) as [string, string];
const gcc = findGcc(SANITIZERS);

async function moved(options: Options) {
  const { code, report } = await optimize({ source, options: { force: true, ...options } });
  const counted = (pass: keyof Passes) =>
    report.regions.filter(({ passes }) => passes[pass] > 0).map((region) => region.function);
  const constantsOf = (pattern: RegExp) => code.match(pattern)!.slice(0, 5).join(" ");
  return { code, report, counted, constantsOf };
}

const [usual, clustered] = [moved({ target: "x86-64-v3" }), moved({ target: "cortex-m4" })];

describe("code motion", () => {
  it("hoists uniform work, unless it could trap behind data or the loop changes it", async () => {
    expect((await usual).counted("hoisted")).toEqual([
      "behind_inequality",
      "behind_uniform_test",
      "through_a_scalar",
      "before_a_short_row",
    ]);
  });

  it("chooses a periodic neighbour's row before the loop along it", async () => {
    const source = `void f(int h, int w, float *restrict a, const float *b) {
      for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) a[y * w + x] = b[(y + 1) % h * w + x]; }`;
    const { code } = await optimize({ source, options: { force: true, runtime: "none" } });
    expect(code).toMatch(/long long uniform = .* \? .*;\n(.*\n){1,3}.*\[uniform \* /);
  });

  it("merges nested conditions with no store between them, and keeps a test that guards a division lazy", async () => {
    const { code, counted } = await usual;
    expect(counted("mergedConditions")).toEqual(["window", "guarded_division"]);
    expect(code).toMatch(/> 2\) [&+] \(.* < 5/);
    expect(code).toMatch(/!= 0 && 840 %/);
  });

  it("interleaves or clusters chains as the target prefers", async () => {
    expect((await usual).counted("slicedChains")).toEqual(["one_after_the_other"]);
    expect((await usual).constantsOf(/\b[12]\.[123]\b/g)).toBe("1.1 2.1 1.2 2.2 1.3");
    expect((await clustered).counted("slicedChains")).toEqual(["in_turns"]);
    expect((await clustered).constantsOf(/\b[34]\.[123]\b/g)).toBe("3.1 3.2 3.3 4.1 4.2");
  });

  it("has a switch for each pass", async () => {
    const { report } = await moved({ hoist: false, mergeConditions: false, slicing: "none" });
    for (const { passes } of report.regions) expect(Object.values(passes)).toEqual([0, 0, 0, 0]);
  });

  it.skipIf(!gcc).each(["interleave", "cluster"] as const)("keeps all bits and traps nowhere (%s)", async (slicing) => {
    const { code, report } = await (slicing === "interleave" ? usual : moved({ slicing, runtime: "none" }));
    let trapping = code;
    for (const { start, end } of report.regions)
      trapping = trapping.replace(source.slice(start, end), "__builtin_trap(); $&");
    const flags = ["-fopenmp", "-Wall", "-Wextra", "-fsanitize=float-cast-overflow", ...SANITIZERS];
    const { program, warnings } = await compile(gcc!, trapping + main, flags);
    expect(warnings).toBe("");
    expect(await outputOf(program)).toBe(await compileAndRun(gcc!, text, []));
  });

  it("hoists arithmetic but no load out of a work-item's bounds guard", () => {
    const cell = (array: string, at: string): Element => ({
      kind: "element",
      type: DOUBLE,
      array,
      subscripts: [index(at)],
    });
    const exp = (operand: Expression): Expression => ({
      kind: "call",
      type: DOUBLE,
      callee: "exp",
      operands: [operand],
    });
    const [uniform, loaded] = [exp({ kind: "captured", type: DOUBLE, text: "alpha" }), exp(cell("w", "group"))];
    const store: Node = { kind: "assign", target: cell("y", "item"), value: binary("*", uniform, loaded) };
    const guard: Node = {
      kind: "if",
      condition: binary("<", index("item"), index("n")),
      whenTrue: [store],
      whenFalse: [],
    };
    const axis = { level: "item", number: 0, size: 8, group: "group" } as const;
    const grid: GridLoop = {
      kind: "loop",
      counter: "item",
      lower: index(0),
      upper: index(7),
      step: 1,
      axis,
      body: [guard],
    };
    const lowered = { body: [{ kind: "team", body: [grid] } as const], buffers: [], shapes: new Map() };
    const scop = { context: UNIVERSE } as Scop;
    const { body, counts } = runPasses(scop, lowered, { isOnDevice: true }, [{ run: hoistUniformWork }]);
    const hoisted = [
      { kind: "declare", value: uniform },
      { kind: "if", whenTrue: [{ value: { left: { kind: "local" }, right: loaded } }] },
    ];
    expect(body).toMatchObject([{ body: [{ body: hoisted }] }]);
    expect(counts.hoisted).toBe(1);
  });
});
