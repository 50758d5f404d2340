/** Hands a region's program to the interpreter: as it is, and built again with tiles that small sizes can fill. */
import type { Job } from "./request.js";
import { interpret, type Judgement } from "../check/interpreter.js";
import { guardOf } from "../codegen/guard/index.js";
import type { DeviceProgram } from "../codegen/opencl/program.js";
import type { LoopProgram } from "../ir/loop-ast.js";
import type { Scop } from "../ir/scop.js";
import { kindOf, type Recipe, type Step } from "../plan/recipe.js";
import { optimizeRegion } from "./region.js";
import type { Outcome } from "./stages.js";
import type { Planned } from "./versions.js";

function interpretProgram(source: Scop, program: DeviceProgram, { options }: Job, effort: number): Judgement {
  // The test on the sizes would keep the small ones out.
  const guard = guardOf(program.worthwhile ? { ...program, worthwhile: undefined } : program);
  return interpret(
    { source, program, guard, deviceBuffers: program.offload?.arrays, reassociates: options.fp === "reassociate" },
    effort,
  );
}

async function withSmallTiles(source: Scop, recipe: Recipe, job: Job): Promise<LoopProgram | undefined> {
  const mostLanes = Math.max(...source.arrays.map(({ type }) => (8 * job.target.vectorBytes) / type.bits));
  const steps = recipe.steps.map((step) => (kindOf(step).shrunk?.(step, mostLanes) ?? step) as Step);
  if (JSON.stringify(steps) === JSON.stringify(recipe.steps)) return undefined;
  return (await optimizeRegion(source, job, { ...recipe, steps })).program;
}

async function interpretVersion(scop: Scop, { job, result }: Planned, effort: number): Promise<Judgement> {
  const [program, recipe] = [result.program!, result.recipe];
  const small = recipe && (await withSmallTiles(scop, recipe, job));
  const whole = interpretProgram(scop, program, job, small ? effort / 4 : effort);
  if (!small || whole.outcome === "different") return whole;
  const judgement = interpretProgram(scop, small, job, effort);
  return judgement.outcome === "different"
    ? { ...judgement, message: `${judgement.message}, once the tiles are shrunk` }
    : judgement;
}

/** For an optimized region, in each of its versions. `effort` multiplies the interpreter's sizes and trials. */
export async function interpretRegion(outcome: Outcome, job: Job, effort: number = 1): Promise<Judgement> {
  const { scop, program, byLevel = [{ job, result: outcome }] } = outcome;
  if (!scop || !program) return { outcome: "undecided", message: "the nest has no statement bodies" };
  const judgements: Judgement[] = [];
  for (const version of byLevel) judgements.push(await interpretVersion(scop, version, effort));
  const first = (kind: Judgement["outcome"]): Judgement | undefined => judgements.find((one) => one.outcome === kind);
  return first("different") ?? first("undecided") ?? judgements[0]!;
}
