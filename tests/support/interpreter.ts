import { optimizeKeepingStages } from "../../src/pipeline/inspect.js";
import { interpretRegion } from "../../src/pipeline/interpretation.js";

/** Like `optimize`. `interpret` then judges the optimized regions: those of one function, or all. */
export async function optimizeAndInterpret<Request extends Parameters<typeof optimizeKeepingStages>[0]>(
  request: Request,
) {
  const { result, answer, job } = await optimizeKeepingStages(request);
  const interpret = (name?: string) =>
    Promise.all(
      answer.outcomes
        .filter((region) => region.status === "optimized" && region.function === (name ?? region.function))
        .map(async (region) => ({ function: region.function, ...(await interpretRegion(region, job)) })),
    );
  return { ...result, outcomes: answer.outcomes, interpret };
}

/** Those that are different or undecided. */
export async function doubtsOf(interpret: Awaited<ReturnType<typeof optimizeAndInterpret>>["interpret"]) {
  const judgements = await interpret();
  if (judgements.length === 0) throw new Error("no region was optimized");
  return judgements.filter(({ outcome }) => outcome !== "same");
}
