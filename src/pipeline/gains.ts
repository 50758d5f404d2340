/** What the report says of a region's gain: the cost model's estimate, and the sizes that the guard asks for. */
import type { Estimate, SizeTest } from "../api/report/gains.js";
import { usersTermsIn } from "../codegen/c/users-terms.js";
import { allOf, anyOf, FALSE, TRUE } from "../ir/condition.js";
import { expressionKey, index, type Expression } from "../ir/expression.js";
import { descendantsOf, type LoopProgram } from "../ir/loop-ast.js";
import type { Remark } from "../ir/remark.js";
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
  const instances = rounded(instancesIn(model.root.get(heaviestIn(model.root))!));
  return {
    size: `the nest is too small, with about ${Math.round(instances)} iterations`,
    memory: "the loops wait for memory",
    chain: "each iteration waits for a chain of operations in the one before",
    vectors: "the compiler can vectorize the loops already",
    scalars: "the work stays scalar in each",
  }[limit];
}

/** `wasBuilt` says that a variant promised a gain, and lost it when it was built and priced at other sizes. */
export function noGainRemark(estimate: Estimate, wasBuilt: boolean, source: Scop, root: PlanSite): Remark {
  const rival = source.threaded ? " than the nest with its own #pragma omp" : "";
  const scans = indexScansOf(source).length > 0 ? ", with the time to check its indices for overlap" : "";
  const margin = wasBuilt
    ? "its gain is not sure at any size, so the source stays"
    : `one replaces the source from ${1 / REQUIRED_SHARE} times`;
  const verdict = wasBuilt ? "sure" : "expected";
  return {
    ...noGain(`no variant is ${verdict} to be faster${rival}${scans}: ${limitInWords(estimate.limit!, root)}`, source),
    notes: [`the best is estimated at ${estimate.speedup} times the source's speed, and ${margin}`],
  };
}

function conjunctsOf(condition: Expression): Expression[] {
  const isBoth = condition.kind === "binary" && condition.operator === "&&";
  return isBoth ? [condition.left, condition.right].flatMap(conjunctsOf) : [condition];
}

function numberIn(value: Expression): number | undefined {
  if (value.kind === "literal") return Number(value.text);
  return value.kind === "index" && value.value.terms.length === 0 ? value.value.constant : undefined;
}

/** For each comparison, the side that it bounds and how far the bound lies from the number. */
const BOUNDS: Readonly<Record<string, readonly ["least" | "most", number]>> = {
  ">=": ["least", 0],
  ">": ["least", 1],
  "<=": ["most", 0],
  "<": ["most", -1],
};

export function sizeTestsOf({ scop, body, worthwhile = TRUE, needsThreads, sizesFor }: LoopProgram): SizeTest[] {
  const terms = usersTermsIn(scop);
  const boundOf = (test: Expression): SizeTest["bounds"] => {
    if (test.kind !== "binary") return [];
    const [number, [side, step = 0] = []] = [numberIn(test.right), BOUNDS[test.operator]];
    return number === undefined || !side ? [] : [{ quantity: terms.value(test.left), [side]: number + step }];
  };
  const distinct = (all: readonly Expression[]): Expression[] => [
    ...new Map(all.map((one) => [expressionKey(one), one])).values(),
  ];
  const teams = descendantsOf(body).flatMap((node) => (node.kind === "team" ? (node.when ?? TRUE) : []));
  const conditions: readonly (readonly [SizeTest["kind"], Expression])[] = [
    ["runs", needsThreads ? allOf([worthwhile, sizesFor?.one ?? FALSE]) : worthwhile],
    ["runs-with-threads", needsThreads ? allOf([worthwhile, sizesFor?.several ?? TRUE]) : FALSE],
    ["starts-threads", needsThreads && !sizesFor ? FALSE : anyOf(distinct(teams))],
  ];
  return conditions.flatMap(([kind, condition]) => {
    if (condition === TRUE || condition === FALSE) return [];
    const parts = distinct(conjunctsOf(condition));
    return { kind, condition: terms.test(allOf(parts)), bounds: parts.flatMap(boundOf) };
  });
}
