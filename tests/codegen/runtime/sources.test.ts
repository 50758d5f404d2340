import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { COLLECTIONS, embedded, instance, operation } from "../../../src/codegen/c/embedded.js";
import { printDefinitions, QUIET, Support } from "../../../src/codegen/c/support.js";
import { SOURCES } from "../../../src/codegen/runtime/sources.js";
import { isKeywordOfC } from "../../../src/ir/c-names.js";
import { findClang, findGcc, run } from "../../support/c.js";

const FOLDER = fileURLToPath(new URL("../../../src/codegen/runtime", import.meta.url));
const FLAGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fopenmp", "-fsyntax-only", "-I", FOLDER];

describe.each([
  ["gcc", findGcc()],
  ["clang", findClang()],
])("under %s", (_, compiler) => {
  async function complaintsOf(source: string) {
    const { status, stderr } = await run(compiler!, [...FLAGS, "-x", "c", "-"], {
      input: `${source}\nint not_empty;\n`,
    });
    return status === 0 ? stderr : `failed: ${stderr}`;
  }

  test.skipIf(!compiler).each(Object.keys(SOURCES))("%s compiles alone", async (file) => {
    expect(await complaintsOf(`#include "${file}"`)).toBe("");
  });

  test.skipIf(!compiler)("all files compile together once embedded, where each of their names is a macro", async () => {
    const support = new Support("lw_");
    support.use(QUIET);
    for (const [file, source] of Object.entries(SOURCES).filter(([file]) => !file.startsWith("driver"))) {
      if (!COLLECTIONS.includes(file)) support.use(embedded(file));
      else
        for (const [name] of source.matchAll(/(?<=^#define |^static inline long long )\w+/gm))
          support.use(operation(name));
    }
    const style = { prefix: "lw_", indentation: "  ", linkage: "inline" } as const;
    const code = printDefinitions([...support.used.values()], style).join("\n");
    const names = new Set(code.match(/(?<=\blw_)[a-z]\w*/g));
    const macros = [...names].filter((name) => !isKeywordOfC(name)).map((name) => `#define ${name} (\n`);
    expect(macros.length).toBeGreaterThan(10);
    expect(await complaintsOf(macros.join("") + code)).toBe("");
  });
});

test.each([false, true])("an instruction never displaces its portable form (used first: %s)", (isFirst) => {
  const support = new Support("lw_");
  const both = [instance("any_int16", "any_set"), operation("any_int16")];
  for (const definition of isFirst ? both.toReversed() : both) support.use(definition);
  expect(support.used.get("any_int16")!.text).toContain("$any_set(");
});
