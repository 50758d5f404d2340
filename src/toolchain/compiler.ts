/** Builds programs with the user's compiler, in a temporary folder. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toBytes, toText } from "../bytes.js";
import { runProgram, type Limits } from "./process.js";
import { CannotVerify } from "./verdict.js";

export interface Compiler {
  /** The program and the flags that every build has. */
  readonly command: readonly string[];
  /** The user's flags, files and libraries. They come last, so they win. */
  readonly trailing: readonly string[];
  readonly folder: string;
  readonly limits: Limits;
}

export type Build = { readonly program: string } | { readonly program?: undefined; readonly complaint: string };

/** What only unused functions need does not have to exist, so one file of a larger project links. */
const DROP_UNUSED = [
  "-ffunction-sections",
  "-fdata-sections",
  process.platform === "darwin" ? "-Wl,-dead_strip" : "-Wl,--gc-sections",
];
const BASE_FLAGS = ["-O3", "-ffp-contract=off", ...DROP_UNUSED];
/** The first set that the compiler can build with is used. */
const OPTIONAL_FLAGS = [["-march=native", "-fopenmp"], ["-fopenmp"], ["-march=native"], []];
const PROBE = "#ifdef _OPENMP\n#include <omp.h>\n#endif\nint main(void) { return 0; }\n";
const COMPLAINT_LINES = 20;

export function complaintIn(stderr: string): string {
  return toText(stderr).trimEnd().split("\n").slice(0, COMPLAINT_LINES).join("\n");
}

/** `sources` have one character per byte. */
export async function build(
  compiler: Compiler,
  name: string,
  sources: readonly string[],
  flags: readonly string[] = [],
): Promise<Build> {
  const folder = join(compiler.folder, name);
  mkdirSync(folder, { recursive: true });
  const files = sources.map((source, index) => {
    const file = join(folder, `loopwright-${index}.c`);
    writeFileSync(file, toBytes(source));
    return file;
  });
  const program = join(folder, "program");
  const [command, ...leading] = compiler.command;
  const args = [...leading, ...flags, ...files, ...compiler.trailing, "-o", program, "-lm"];
  const { status, ending, stderr } = await runProgram(command!, args, compiler.limits);
  if (status === 0 && existsSync(program)) return { program };
  return { complaint: complaintIn(stderr) || `the compiler ${ending}, and leaves no program` };
}

/** As in make, `cc` may hold several words, such as `ccache gcc`; the path of a file is one word. */
export async function findCompiler(cc: string, folder: string, limits: Limits): Promise<Compiler> {
  const words = existsSync(cc) ? [cc] : cc.split(/\s+/).filter((word) => word !== "");
  if (words.length === 0) throw new CannotVerify("--cc or CC names no compiler");
  let complaint = "";
  for (const flags of OPTIONAL_FLAGS) {
    const compiler = { command: [...words, ...BASE_FLAGS, ...flags], trailing: [], folder, limits };
    const built = await build(compiler, "probe", [PROBE]);
    if (built.program !== undefined) return compiler;
    complaint = built.complaint;
  }
  throw new CannotVerify(`${cc} cannot build an empty program:\n${complaint}`);
}
