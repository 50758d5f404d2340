/** The contest for one nest: where its candidates come from, and how they are checked and timed. */
import { setImmediate } from "node:timers/promises";
import { toText } from "../../bytes.js";
import type { Region, SourceModel } from "../../ir/region.js";
import type { RegionResult } from "../../pipeline/finish.js";
import { listVariants, optimizeRegion } from "../../pipeline/region.js";
import { isStorable } from "../../pipeline/tuning-format.js";
import { TooComplex } from "../../polyhedral/budget.js";
import type { Job } from "../../pipeline/request.js";
import type { Recipe } from "../../plan/recipe.js";
import type { Candidate, Field, Judge } from "./contest.js";
import { orderRecipes, type RecipeOrder } from "./order.js";
import { splicedWith, watchedCandidate, watchedSource } from "./stopwatch.js";
import type { Workload } from "./workload.js";

/** A modelled region in its file. */
export interface TunedNest {
  readonly job: Job;
  readonly model: SourceModel;
  readonly region: Region;
}

export function now(): number {
  return performance.now() / 1000;
}

async function recipesFor({ job, region }: TunedNest): Promise<RecipeOrder> {
  try {
    return orderRecipes((await listVariants(region.scop!, job)).filter(({ recipe }) => isStorable(recipe)));
  } catch (error) {
    if (error instanceof TooComplex) return orderRecipes([]);
    throw error;
  }
}

function labelOf({ transformations = [] }: RegionResult): string {
  return toText(transformations.join("; ")) || "the source order, generated anew";
}

/** Recipes that print the same code as an earlier one are passed over, until the deadline. */
export async function fieldFor(site: TunedNest, deadline: number, signal?: AbortSignal): Promise<Field> {
  const { job, model, region } = site;
  const seen = new Map<string, Candidate>();
  const times = new Map<Candidate, number>();
  let order: RecipeOrder | undefined;
  const candidateOf = async (recipe?: Recipe): Promise<Candidate | undefined> => {
    const result = await optimizeRegion(region.scop!, job, recipe);
    if (!result.program) return undefined;
    const code = splicedWith(job, model, region, result.program);
    const twin = seen.get(code);
    if (twin && recipe && times.has(twin)) order?.record(recipe, times.get(twin)!);
    if (twin) return undefined;
    const label = (recipe ? "" : "the cost model's choice: ") + labelOf(result);
    seen.set(code, { winner: recipe ?? "model", label, code });
    return seen.get(code);
  };
  return {
    source: { winner: "source", label: "the source" },
    model: await candidateOf(),
    async next() {
      order ??= await recipesFor(site);
      for (let recipe = order.next(); recipe && now() < deadline; recipe = order.next()) {
        // Lets an interrupt through.
        await setImmediate(undefined, { signal });
        const candidate = await candidateOf(recipe);
        if (candidate) return candidate;
      }
      return undefined;
    },
    record(candidate, seconds) {
      times.set(candidate, seconds);
      if (typeof candidate.winner === "object") order?.record(candidate.winner, seconds);
    },
  };
}

export function judgeFor({ job, model, region }: TunedNest, workload: Workload): Judge {
  return {
    now,
    async admit({ code }) {
      const watched = code === undefined ? watchedSource(job.text, model, [region]) : watchedCandidate(code);
      // Both end before anything is timed, also where one fails.
      const steps = [
        workload.prepareTiming(watched, 1),
        code === undefined ? undefined : workload.check(code),
      ] as const;
      await Promise.allSettled(steps);
      await steps[1];
      const time = await steps[0];
      return async () => (await time())[0]!;
    },
    async confirm({ winner }) {
      if (!workload.checkEdges) return;
      // Size guards would send small sizes to the original loops.
      const forced = { ...job, options: { ...job.options, force: true } };
      const recipe = typeof winner === "object" ? winner : undefined;
      const { program, tileSizes = [] } = await optimizeRegion(region.scop!, forced, recipe);
      if (program) await workload.checkEdges(splicedWith(job, model, region, program), tileSizes);
    },
  };
}
