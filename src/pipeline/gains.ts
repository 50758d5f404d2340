/** What the report says of a region's gain: the cost model's estimate, and what limits a source that stays. */
import type { Estimate } from "../api/report/gains.js";
import { usersTermsIn } from "../codegen/c/users-terms.js";
import { index } from "../ir/expression.js";
import { counted, times, type Remark } from "../ir/remark.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { indexScansOf, type Scop } from "../ir/scop.js";
import { estimateCycles } from "../machine/cost.js";
import { heaviestIn, instancesIn } from "../machine/position.js";
import type { PlanSite } from "../plan/site.js";
import { sourceCycles, type Limit } from "../plan/source.js";
import { hasThreads, serialCycles } from "../plan/variants.js";
import { REQUIRED_SHARE, type Estimate as Prices } from "../plan/verdict.js";
import { variablesOfSet } from "../polyhedral/set.js";
import { noGain } from "./unchanged.js";

/** The model is not good for more digits. */
function rounded(value: number): number {
  return Number.isFinite(value) ? Number(value.toPrecision(2)) : 1;
}

function sizesOf({ setting: { model } }: PlanSite): Pick<Estimate, "sizes" | "guessed"> {
  const { scop, sizes } = model;
  const bounding = new Set(scop.statements.flatMap(({ domain }) => variablesOfSet(domain)));
  const terms = usersTermsIn(scop);
  const shown = scop.parameters.flatMap(({ name }) => {
    const value = bounding.has(name) ? sizes.values.get(name) : undefined;
    if (value === undefined || !Number.isFinite(value)) return [];
    return { label: terms.value(index(name)), value: Math.round(value), isGuess: !sizes.known.has(name) };
  });
  return {
    sizes: Object.fromEntries(shown.map(({ label, value }) => [label, value])),
    guessed: shown.flatMap(({ label, isGuess }) => (isGuess ? label : [])),
  };
}

/** The model at `root` has the prices of the tree's steps. */
export function estimateOfPlan(tree: ScheduleTree, root: PlanSite): Estimate {
  const { model } = root.setting;
  const [source, { cores }] = [sourceCycles(root), model.target];
  const alone = rounded(source / serialCycles(tree, model));
  if (!hasThreads(tree) || cores === 1) return { speedup: alone, threads: 1, ...sizesOf(root) };
  const speedup = rounded(source / (model.scop.threaded ? cores : 1) / estimateCycles(model, tree));
  return { speedup, threads: cores, speedupOnOneThread: alone, ...sizesOf(root) };
}

export function estimateOfBest({ sourceCycles: source, planCycles, limit }: Prices, root: PlanSite): Estimate {
  const { model, options } = root.setting;
  const threads = options.threads || model.scop.threaded ? model.target.cores : 1;
  return { speedup: rounded(source / planCycles), threads, limit, ...sizesOf(root) };
}

function limitInWords(limit: Limit, { setting: { model } }: PlanSite): string {
  const instances = Math.round(instancesIn(model.root.get(heaviestIn(model.root))!));
  return {
    size: `the nest is too small, with about ${counted(instances, "iteration")}`,
    memory: "the loops wait for memory",
    chain: "each iteration waits for a chain of operations in the one before",
    vectors: "the compiler vectorizes the loops already, at least under -O3",
    scalars: "the work stays scalar in each",
  }[limit];
}

/** `wasBuilt` says that a variant promised a gain, and lost it when it was built and priced at other sizes. */
export function noGainRemark(estimate: Estimate, wasBuilt: boolean, source: Scop, root: PlanSite): Remark {
  const rival = source.threaded ? " than the nest with its own #pragma omp" : "";
  const scans = indexScansOf(source).length > 0 ? ", with the time to check its indices for overlap" : "";
  const margin = wasBuilt
    ? "but does not keep that once it is built and priced at other sizes"
    : `and would need ${1 / REQUIRED_SHARE}x`;
  const verdict = wasBuilt ? "sure" : "expected";
  return {
    ...noGain(`no variant is ${verdict} to be faster${rival}${scans}: ${limitInWords(estimate.limit!, root)}`, source),
    notes: [`the best is estimated at ${times(estimate.speedup)} the source's speed, ${margin}`],
  };
}
