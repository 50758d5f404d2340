/** Adds counts, times and schedule trees to a report. */
import { toText } from "../bytes.js";
import { printIslTree } from "../frontend/formats/isl/print-tree.js";
import { descendantsOf } from "../ir/loop-ast.js";
import { statementsOf, subtreesOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { attempt } from "../polyhedral/budget.js";
import type { RegionReport, Report } from "../api/report.js";
import { CountsSchema, TreeCountsSchema, type Counts, type Totals, type TreeCounts } from "../api/report/statistics.js";
import type { Job } from "./request.js";
import { withBandFlags } from "../transform/band-flags.js";
import { orderOf } from "../transform/order.js";
import { budgetsOf } from "./budgets.js";
import type { Stages } from "./finish.js";
import { openDependences } from "./prepare.js";
import type { Outcome } from "./stages.js";

type ByStage<Value> = Readonly<Record<"original" | "rescheduled" | "final", Value>>;

function mapStages<From, To>(values: ByStage<From>, change: (value: From) => To): ByStage<To> {
  return { original: change(values.original), rescheduled: change(values.rescheduled), final: change(values.final) };
}

function countsIn(tree: ScheduleTree): TreeCounts {
  const nodes = subtreesOf(tree);
  const bands = nodes.filter((node) => node.kind === "band");
  const members = bands.flatMap((band) => band.members);
  const filtersIn = (node: ScheduleTree): number => {
    if (node.kind === "sequence") return node.children.filter(({ kind }) => kind !== "filter").length;
    return node.kind === "choice" ? node.cases.length + 1 : Number(node.kind === "filter");
  };
  return {
    bands: bands.length,
    members: members.length,
    coincident: members.filter(({ coincident }) => coincident).length,
    permutable: bands.filter(({ permutable }) => permutable).length,
    filters: nodes.reduce((sum, node) => sum + filtersIn(node), 0),
    extensions: nodes.filter((node) => node.kind === "promote" && node.role === "pack").length,
  };
}

/** The copies of a nest for full and for partial tiles count as one. */
function nestsWith(tree: ScheduleTree, isWanted: (member: Member) => boolean): number {
  const bands = subtreesOf(tree).filter((node) => node.kind === "band" && node.members.some(isWanted));
  return new Set(bands.map((band) => statementsOf(band).sort().join())).size;
}

function countsOf({ scop, final }: Stages, trees: ByStage<ScheduleTree>, dependences: number): Counts {
  const loops = scop.statements.flatMap(({ iterators }) => iterators.map(({ name, span }) => `${name} ${span.start}`));
  return {
    ...mapStages(trees, countsIn),
    dependences,
    affineLoops: new Set(loops).size,
    overApproximatedLoops: descendantsOf(scop.statements.flatMap(({ body }) => body)).filter(
      ({ kind }) => kind === "while",
    ).length,
    firstLevelTilings: nestsWith(final, ({ tiling }) => tiling?.level === "tile"),
    secondLevelTilings: nestsWith(final, ({ tiling }) => tiling?.level === "subtile"),
    registerTilings: nestsWith(final, ({ mark }) => mark?.kind === "unroll"),
    prevectorizations: nestsWith(final, ({ mark }) => mark?.kind === "simd" || mark?.kind === "vector"),
    productKernels: nestsWith(final, ({ mark }) => mark?.kind === "vector" && mark.strip !== undefined),
  };
}

function detailsOf(stages: Stages, job: Job): Pick<RegionReport, "statistics" | "trees"> {
  const { scop, original, rescheduled = original, final } = stages;
  const open = openDependences(stages.dependences, job);
  const order = orderOf(scop);
  const budget = budgetsOf(job).analysis;
  const trees = mapStages(
    { original, rescheduled, final },
    (tree) => attempt(budget, () => withBandFlags(tree, open, order)) ?? tree,
  );
  const print = (tree: ScheduleTree): string =>
    toText(attempt(budget, () => printIslTree(scop, tree)) ?? "# too complex to print\n");
  return {
    ...(job.options.statistics && { statistics: countsOf(stages, trees, open.length) }),
    ...(job.options.trees && { trees: mapStages(trees, print) }),
  };
}

function totalsOf(all: readonly Counts[], outcomes: readonly Outcome[], { clock }: Job): Totals {
  const sum = (value: (counts: Counts) => number): number => all.reduce((total, counts) => total + value(counts), 0);
  const treeFields = Object.keys(TreeCountsSchema.properties) as (keyof TreeCounts)[];
  const sums = (Object.keys(CountsSchema.properties) as (keyof Counts)[]).map((name) => [
    name,
    name === "original" || name === "rescheduled" || name === "final"
      ? Object.fromEntries(treeFields.map((field) => [field, sum((counts) => counts[name][field])]))
      : sum((counts) => counts[name]),
  ]);
  const times = Object.entries(clock.milliseconds).map(([stage, value]) => [stage, Math.round(value * 10) / 10]);
  return {
    scopsProcessed: outcomes.filter(({ status }) => status !== "rejected").length,
    scopsRescheduled: outcomes.filter(({ stages }) => stages?.rescheduled).length,
    scopsOptimized: outcomes.filter(({ status }) => status === "optimized").length,
    ...(Object.fromEntries(sums) as Counts),
    milliseconds: Object.fromEntries(times) as Totals["milliseconds"],
  };
}

/** The report's regions are the outcomes, in order. */
export function withDetails(report: Report, outcomes: readonly Outcome[], job: Job): Report {
  const regions = report.regions.map((region, at): RegionReport => {
    const { stages } = outcomes[at]!;
    return { ...region, ...(stages && detailsOf(stages, job)) };
  });
  const all = regions.flatMap(({ statistics }) => statistics ?? []);
  return { regions, ...(job.options.statistics && { statistics: totalsOf(all, outcomes, job) }) };
}
