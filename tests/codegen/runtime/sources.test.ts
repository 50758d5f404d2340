import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { embedded } from "../../../src/codegen/c/embedded.js";
import { printDefinitions, Support } from "../../../src/codegen/c/support.js";
import { SOURCES } from "../../../src/codegen/runtime/sources.js";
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
    for (const file of Object.keys(SOURCES)) support.use(embedded(file));
    const style = { prefix: "lw_", indentation: "  ", forExternalInline: false };
    const code = printDefinitions([...support.used.values()], style).join("\n");
    const names = new Set(code.match(/(?<=\blw_)[a-z]\w*/g));
    const macros = [...names].filter((name) => name !== "inline").map((name) => `#define ${name} (\n`);
    expect(macros.length).toBeGreaterThan(10);
    expect(await complaintsOf(macros.join("") + code)).toBe("");
  });
});
