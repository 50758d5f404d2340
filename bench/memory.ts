/** `npm run bench:memory`: the kernels' peak memory against the bound on scratch. README.md describes the method. */
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { Builder } from "./build.js";
import { execute, messageOf } from "./command.js";
import { bundledCommand } from "./optimizer.js";
import { HARNESS, selectPrograms, type Program } from "./programs.js";
import { layOut } from "./table.js";
import { allVariants } from "./variants.js";

const MIB = 2 ** 20;
const DATA_FACTORS = [1, 10];
const THREADS = Number(process.env.OMP_NUM_THREADS) || availableParallelism();

/** In bytes. */
interface Usage {
  readonly arrays: number;
  readonly resident: number;
  readonly heap: number;
}

function usageOf(program: Program, variantName: string, factor: number, builder: Builder): Usage {
  const variant = allVariants("gcc", "clang").find(({ name }) => name === variantName)!;
  const executable = builder.executable(
    { ...program, linked: [...program.linked, join(HARNESS, "memory.c")] },
    { ...variant, libraries: [...variant.libraries, "-Wl,--wrap=malloc,--wrap=free"] },
    "time",
  );
  const environment = { BENCH_DATA: String(factor), OMP_NUM_THREADS: String(THREADS) };
  const { stdout } = execute([executable], { environment });
  const work = /^work \S+ \d+ (\d+)/m.exec(stdout);
  const memory = /^memory (\d+) (\d+)$/m.exec(stdout);
  if (!work || !memory) throw new Error(`${program.name} does not report its arrays and its memory`);
  return { arrays: Number(work[1]), resident: Number(memory[1]), heap: Number(memory[2]) };
}

function rowOf(program: Program, factor: number, builder: Builder): { cells: string[]; holds: boolean } {
  const plain = usageOf(program, "gcc", factor, builder);
  const ours = usageOf(program, "ours-gcc", factor, builder);
  const scratch = Math.max(0, ours.resident - plain.resident, ours.heap - plain.heap);
  const bound = 16 * MIB * THREADS + plain.arrays / 2;
  const figures = [plain.resident, ours.resident, scratch, bound].map((bytes) => (bytes / MIB).toFixed(1));
  return { cells: [program.name, `${factor}×`, ...figures], holds: scratch < bound };
}

async function main(words: readonly string[], folder: string): Promise<void> {
  const programs = selectPrograms(words.length > 0 ? words : ["kernels"], []);
  const other = programs.find(({ suite }) => suite !== "kernels");
  if (other) throw new Error(`${other.name} is no kernel, so its data cannot grow`);
  const plain = { includeDirectories: [], defines: { time: [], check: [] }, compilerFlags: [], optimizerFlags: [] };
  const builder = new Builder({ ...plain, folder, loopwright: await bundledCommand() });
  const rows = programs.flatMap((program) =>
    DATA_FACTORS.map((factor) => {
      const { cells, holds } = rowOf(program, factor, builder);
      console.error(`${cells.join(" ")}${holds ? "" : ": the bound is broken"}`);
      if (!holds) process.exitCode = 1;
      return cells;
    }),
  );
  const headings = ["kernel", "data", "gcc", "ours-gcc", "scratch", "bound"];
  console.log(`Peak memory in MiB, on ${THREADS} threads:\n`);
  console.log(layOut(headings.map((heading, at) => [heading, ...rows.map((cells) => cells[at]!)])));
}

const folder = mkdtempSync(join(tmpdir(), "loopwright-bench-"));
try {
  await main(process.argv.slice(2), folder);
} catch (error) {
  console.error(`bench: ${messageOf(error)}`);
  process.exitCode = 2;
} finally {
  rmSync(folder, { recursive: true });
}
