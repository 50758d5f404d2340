import { ESLint } from "eslint";
import { fileURLToPath } from "node:url";
import typescript from "typescript-eslint";
import { expect, test } from "vitest";

/** The project's own configuration, without the rules that need types. */
const eslint = new ESLint({
  cwd: fileURLToPath(new URL("..", import.meta.url)),
  overrideConfig: typescript.configs.disableTypeChecked,
  ruleFilter: ({ ruleId }) => ruleId === "loopwright/import-table",
});

async function complaintsOf(filePath: string, code: string): Promise<string[]> {
  const [result] = await eslint.lintText(code, { filePath: `src/${filePath}` });
  return result!.messages.map(({ message }) => message.split(";")[0]!);
}

test.each([
  ["api/a.ts", 'import { b } from "../pipeline/b.js";', "api may not import pipeline"],
  ["api/a.ts", 'import type { B } from "../machine/cost.js";', "api may not import machine"],
  ["check/a/a.ts", 'export * from "../../analysis/b.js";', "check may not import analysis"],
  ["server/a.ts", 'await import("../toolchain/b.js");', "server may not import toolchain"],
  ["ir/a.ts", 'type B = import("../plan/b.js").B;', "ir may not import plan"],
  ["codegen/lower/a.ts", 'export { b } from "../passes/b.js";', "codegen/lower may not import codegen/passes"],
  ["cli/a.ts", 'import "../../tests/b.js";', "cli may not import ../../tests/b.js"],
  ["utilities/a.ts", "", "this file's folder is not in scripts/import-table.js"],
])("the linter refuses in %s: %s", async (file, code, complaint) => {
  expect(await complaintsOf(file, code)).toEqual([complaint]);
});

test("a folder may import its own files, packages, and what its imports may", async () => {
  const paths = ["./b.js", "node:path", "../transform/b.js", "../analysis/b.js", "../polyhedral/b.js"];
  expect(await complaintsOf("plan/a.ts", paths.map((path) => `import "${path}";`).join("\n"))).toEqual([]);
});
