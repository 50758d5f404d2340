/** Builds one program for a family of nests: each nest's source, our usual output, and some of the planner's variants. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { C } from "../../src/codegen/c/index.js";
import { optimize } from "../../src/index.js";
import type { LoopProgram } from "../../src/ir/loop-ast.js";
import type { Region } from "../../src/ir/region.js";
import type { Machine } from "../../src/machine/target.js";
import { backEndOptionsOf } from "../../src/pipeline/emit.js";
import { listVariants, optimizeRegion } from "../../src/pipeline/region.js";
import type { Recipe } from "../../src/plan/recipe.js";
import { readHostTarget } from "../../src/toolchain/host.js";
import { orderRecipes } from "../../src/toolchain/tune/order.js";
import { SPEED_FLAGS } from "../build.js";
import { madeOnce } from "../cache.js";
import { execute } from "../command.js";
import { HARNESS } from "../programs.js";
import { contendersOf, contestsPath, type Contest, type Contests, type Entrant } from "./contest.js";
import { driverOf } from "./driver.js";
import { digestOf, type Nest } from "./nests.js";
import { copyOf, readNests, regionOf, textOf } from "./planning.js";
import { readTimings, timedNest, TIMINGS_FOLDER, type Timings } from "./store.js";

export interface BuildSettings {
  readonly folder: string;
  readonly cc: string;
  /** How many of the planner's variants each nest should have timings of. */
  readonly variants: number;
  /** Also builds those that have stored timings. */
  readonly again?: boolean;
  readonly timings?: string;
  /** Whether the usual output has OpenMP's threads, and not the pool's. */
  readonly openmp?: boolean;
}

const OWN_TEAM = "void own_team(void (*work)(void)) {\n#pragma omp parallel\n  work();\n}\n";

function hostOf(cc: string): Contests["host"] {
  const info = existsSync("/proc/cpuinfo") ? readFileSync("/proc/cpuinfo", "latin1") : "";
  // A virtual machine may give one name to many generations.
  const numbers = ["cpu family", "model", "CPU part"].flatMap(
    (field) => new RegExp(`^${field}\\s*: (\\w+)$`, "m").exec(info)?.[1] ?? [],
  );
  const macros = execute([cc, "-dM", "-E", "-x", "c", "/dev/null"]).stdout;
  const [clang, gcc] = ["__clang_major__", "__GNUC__"].map((name) => new RegExp(`${name} (\\d+)`).exec(macros)?.[1]);
  const processor = [cpus()[0]?.model ?? process.arch, ...numbers].join(" ");
  return { version: 1, processor, compiler: clang ? `clang ${clang}` : `gcc ${gcc}`, machine: readHostTarget() };
}

function fileFor({ processor, compiler, machine }: Contests["host"]): string {
  const words = `${processor} ${machine.cores} cores ${compiler}`.toLowerCase().match(/[a-z\d]+/g)!;
  return join(TIMINGS_FOLDER, `${words.join("-")}.json`);
}

/** A variant with threads is also timed on one, and so stands for the same loops without them. */
function loopsOf(recipe: Recipe): string {
  const isPlain = (value: unknown): boolean => value !== "wavefront" && value !== "diamond";
  return JSON.stringify(recipe, (key, value: unknown) => (key === "threads" && isPlain(value) ? undefined : value));
}

/** The model's favourite, and then those that differ most from it. */
async function recipesFor(nests: readonly Nest[], machine: Machine, count: number): Promise<Recipe[][]> {
  if (count === 0) return nests.map(() => []);
  const file = await readNests(nests, machine);
  const all: Recipe[][] = [];
  for (const nest of nests) {
    const scop = regionOf(file, nest)?.scop;
    const order = orderRecipes(scop ? await listVariants(scop, file.job) : []);
    const distinct = new Map<string, Recipe>();
    for (let recipe = order.next(); recipe && distinct.size < count; recipe = order.next())
      if (!distinct.has(loopsOf(recipe))) distinct.set(loopsOf(recipe), recipe);
    all.push([...distinct.values()]);
  }
  return all;
}

async function usualOutput(
  nests: readonly Nest[],
  machine: Machine,
  { openmp }: BuildSettings,
): Promise<{ code: string; entrants: Entrant[] }> {
  const copies = nests.map((nest) => copyOf(nest, "usual"));
  const source = textOf(copies) + (openmp ? OWN_TEAM : "");
  const { code, report } = await optimize({ source, machine, options: { target: "native" } });
  const entrants = copies.map(({ name }) => {
    const own = report.regions.filter((region) => region.function === name && region.status === "optimized");
    const plan = own.map(({ transformations = [] }) => transformations.join("; ") || "the source order").join("; ");
    return { function: name, isParallel: own.some(({ parallel }) => parallel), plan };
  });
  return { code, entrants };
}

async function variantOutput(
  nests: readonly Nest[],
  recipes: readonly Recipe[][],
  machine: Machine,
): Promise<{ code: string; entrants: Contest["variants"][] }> {
  const copies = nests.map((nest, at) => recipes[at]!.map((_, number) => copyOf(nest, `variant${number}`)));
  const file = await readNests(copies.flat(), machine, { force: true });
  const programs = new Map<Region, LoopProgram>();
  const entrants = nests.map((): Contest["variants"][number][] => []);
  for (const [at, own] of copies.entries()) {
    for (const [number, copy] of own.entries()) {
      const [region, recipe] = [regionOf(file, copy)!, recipes[at]![number]!];
      const { program, parallel = false, transformations = [] } = await optimizeRegion(region.scop!, file.job, recipe);
      if (!program) continue;
      programs.set(region, program);
      entrants[at]!.push({ function: copy.name, isParallel: parallel, plan: transformations.join("; "), recipe });
    }
  }
  return { code: C.splice(file.job.text, file.model, programs, backEndOptionsOf(file.job)).code, entrants };
}

function programOf(sources: readonly string[], { folder, cc }: BuildSettings, host: Contests["host"]): string {
  // Where a short loop happens to lie would else change its time by a fifth.
  const compiler = [cc, ...SPEED_FLAGS, "-fopenmp", "-falign-functions=64", "-falign-loops=64"];
  const [harness, header] = ["contest.c", "contest.h"].map((name) => readFileSync(join(HARNESS, name), "utf8"));
  const objects = [...sources, harness!].map((text) => {
    const made = madeOnce(folder, [host, compiler, header, text], (own) => {
      writeFileSync(join(own, "nests.c"), text);
      execute([...compiler, "-I", HARNESS, "-c", "nests.c"], { folder: own });
    });
    return join(made, "nests.o");
  });
  const link = (own: string): unknown => execute([...compiler, ...objects, "-lm", "-o", join(own, "program")]);
  return join(madeOnce(folder, objects, link), "program");
}

export async function buildFamily(family: string, nests: readonly Nest[], settings: BuildSettings): Promise<Contests> {
  const host = hostOf(settings.cc);
  const file = settings.timings ?? fileFor(host);
  const stored: Timings | undefined = !settings.again && existsSync(file) ? readTimings(file) : undefined;
  const recipes = (await recipesFor(nests, host.machine, settings.variants)).map((own, at) => {
    const known = timedNest(stored, nests[at]!)?.variants.map(({ recipe }) => JSON.stringify(recipe)) ?? [];
    return own.filter((recipe) => !known.includes(JSON.stringify(recipe)));
  });
  const usual = await usualOutput(nests, host.machine, settings);
  const others = await variantOutput(nests, recipes, host.machine);
  const contests = nests.map((nest, at): Contest => ({
    nest: nest.name,
    digest: digestOf(nest),
    usual: usual.entrants[at]!,
    variants: others.entrants[at]!,
  }));
  const driver = driverOf(new Map(nests.map((nest, at) => [nest, contendersOf(contests[at]!)])));
  const program = programOf([textOf(nests), usual.code, others.code, driver], settings, host);
  const built = { host, file, program, contests };
  writeFileSync(contestsPath(settings.folder, family), JSON.stringify(built));
  return built;
}
