/** Builds IR and its host into one program. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { optimize, type Options } from "../../../src/index.js";
import { compile, findClang, findGcc, run, scratchFolder } from "../../support/c.js";
import { MACHINE } from "../../support/machine.js";

/** The first of the programs that is installed. */
export function findTool(...names: string[]): string | undefined {
  const found = names.find((name) => spawnSync(name, ["--version"]).status === 0);
  if (!found && process.env.LOOPWRIGHT_REQUIRE_TOOLS) throw new Error(`needs ${names.join(" or ")}`);
  return found;
}

export const [gcc, clang, opt] = [findGcc(), findClang(), findTool("opt-22")];
export const hasTools = Boolean(gcc && clang && opt);
export const NATIVE = process.arch === "x64" ? ["-march=native"] : [];

/** Every nest must be optimized. Its original text traps in the host, so a result can only come from the IR. */
export async function emitIr(source: string, options: Options = {}, path = "a.c") {
  const { code, host, report } = await optimize({
    source,
    path,
    machine: MACHINE,
    options: { emit: "llvm", force: true, ...options },
  });
  expect(
    report.regions.flatMap(({ status, reasons }) => (status === "optimized" ? [] : [reasons[0]?.message])),
  ).toEqual([]);
  let [trapping, from] = [host!, 0];
  for (const { start, end } of report.regions) {
    const at = trapping.indexOf(source.slice(start, end), from);
    expect(at).toBeGreaterThan(0);
    trapping = `${trapping.slice(0, at)}__builtin_trap(); ${trapping.slice(at)}`;
    from = at + end - start;
  }
  return { code, host: trapping, report };
}

/** The path of the object file. The IR must pass LLVM's verifier and draw no warning. */
export async function compileIr(ir: string, flags = ["-O2", ...NATIVE]): Promise<string> {
  const cwd = scratchFolder({ "loops.ll": ir });
  const silent = { status: 0, stdout: "", stderr: "" };
  expect(await run(opt!, ["-passes=verify", "-disable-output", "loops.ll"], { cwd })).toEqual(silent);
  expect(await run(clang!, [...flags, "-c", "loops.ll"], { cwd })).toEqual(silent);
  return join(cwd, "loops.o");
}

/** The path of the program. `flags` are for the host, and name the libraries. */
export async function buildWithIr({ code, host }: { code: string; host: string }, compiler: string, flags: string[]) {
  const { program, warnings } = await compile(compiler, host, [await compileIr(code), "-Wall", "-Wextra", ...flags]);
  expect(warnings).toBe("");
  return program;
}
