/** Picks a step for each nest of a schedule tree: the one that the cost model likes best, or the one in a recipe. */
import { membersOf, sequenceOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { spend } from "../polyhedral/budget.js";
import { estimateCycles } from "../machine/cost.js";
import { embed, embedSteps } from "../transform/embed.js";
import { flatten, MAX_COPIES } from "../transform/flatten.js";
import { keepLoop, loopSteps } from "../transform/keep-loop.js";
import type { Step } from "./recipe.js";
import { registerSteps } from "./register-steps.js";
import { registerTile } from "../transform/register-tile.js";
import { sink, sinkSteps } from "../transform/sink.js";
import { isThreaded, nestOf, siteOf, type Nest, type Plan, type Planner, type Site } from "../transform/site.js";
import { split, splitSteps } from "../transform/split.js";
import { jamSteps, tileSteps } from "./tile-steps.js";
import { tile } from "../transform/tile.js";
import { borderSteps, splitBorders } from "../transform/window.js";
import { hasSizeForFirst, isAllowed, prescribesStrips, suitsBorder } from "./wishes.js";

/** A draft has the shape and the cost of the real thing, but lacks the conditions of its full tiles. */
function apply(step: Step, nest: Nest, site: Site, plan: Planner, isDraft: boolean): Plan | undefined {
  const rewritten = (): Plan | undefined => {
    switch (step.kind) {
      case "loop":
        return keepLoop(step, nest, site, plan);
      case "split":
        return split(nest, site, plan);
      case "borders":
        return splitBorders(nest, site, plan);
      case "flatten":
        return flatten(nest, site, MAX_COPIES, isDraft);
      case "embed":
        return embed(step, nest, site, plan);
      case "sink":
        return sink(step, nest, site, plan);
      case "tile":
        return tile(step, nest, site, isDraft);
      case "registers":
        return registerTile(step, nest, site, isDraft);
    }
  };
  const { wishes, model } = site.setting;
  const isBorder = nest.statements.every((id) => model.statements.get(id)!.isBorder);
  const result = isAllowed(step, wishes) && (!isBorder || suitsBorder(step)) ? rewritten() : undefined;
  return result && { ...result, steps: [step, ...result.steps] };
}

export function plannerOf(planNest: (nest: Nest, site: Site, plan: Planner) => Plan): Planner {
  const plan: Planner = (tree, site) => {
    if (tree.kind === "band") return planNest(nestOf(tree, site), site, plan);
    if (tree.kind !== "sequence") return { tree, steps: [], notes: [] };
    const parts = tree.children.map((child) => plan(child, siteOf(site, statementsOf(child))));
    return {
      tree: sequenceOf(parts.map((part) => part.tree)),
      steps: parts.flatMap(({ steps }) => steps),
      notes: parts.flatMap(({ notes }) => notes),
    };
  };
  return plan;
}

/** A more elaborate step must win by this factor, since the model is rough and plain code is easier on all. */
const MARGIN = 0.97;
const CANDIDATE_WORK = 300;

interface Draft {
  readonly draft: Plan;
  readonly cycles: number;
}

/** Jamming is tried on this many of the best tilings for each innermost loop. */
const JAMMED_TILINGS = 2;

function byCycles(a: Draft, b: Draft): number {
  return a.cycles - b.cycles;
}

/** A draft counts as this many times slower for each kind of loop that the user gave sizes for and that it lacks. */
const UNMET_WISH = 1e6;

function wantedLoops({ setting: { tileSizes, wishes } }: Site): string[] {
  return [
    ...(tileSizes.length > 0 ? ["_tile"] : []),
    ...(wishes.subtiles ? ["_subtile"] : []),
    ...(prescribesStrips(wishes) ? ["_strip"] : []),
  ];
}

/** Keeping the first of several loops that could be tiled together would shift the user's sizes to the inner ones. */
function skipsSize(step: Step, { members }: Nest, { setting: { tileSizes, wishes, order }, open }: Site): boolean {
  return (
    step.kind === "loop" &&
    members.length > 1 &&
    hasSizeForFirst(wishes, tileSizes) &&
    members.slice(0, 2).every((member) => order.allows(open, member))
  );
}

function draftsOf(steps: readonly Step[], nest: Nest, site: Site): Draft[] {
  const { model } = site.setting;
  const threads = isThreaded(site) ? model.target.cores : 1;
  const drafts = steps.flatMap((step) => {
    spend(CANDIDATE_WORK * nest.statements.length);
    const draft = apply(step, nest, site, draftPlan, true);
    if (!draft) return [];
    const members = membersOf(draft.tree);
    const tiles = new Set(members.flatMap(({ tile: size, counter }) => (size ? [counter] : []))).size;
    const unmet = wantedLoops(site).filter((role) => !members.some(({ counter }) => counter.includes(role)));
    const wish = UNMET_WISH ** (unmet.length + Number(skipsSize(step, nest, site)));
    return [{ draft, cycles: (estimateCycles(model, draft.tree, site.position, threads) * wish) / MARGIN ** tiles }];
  });
  return drafts.sort(byCycles);
}

/** The drafts for a nest, the best first. Unless `isThorough`, it stops at steps that nothing is known to beat. */
function rankedDrafts(nest: Nest, site: Site, isThorough: boolean): Draft[] {
  const sinks = sinkSteps(nest, site);
  const sunk = draftsOf(sinks.steps, nest, site);
  if (sinks.isObvious && sunk.length > 0 && !isThorough) return sunk;
  const registers = draftsOf(registerSteps(nest, site), nest, site);
  const isBlocked = ({ draft }: Draft): boolean =>
    draft.steps.some((step) => step.kind === "registers" && step.rows && step.pack);
  if (registers[0] && registers.some(isBlocked) && nest.members.length === 3 && !isThorough)
    return [...registers, ...sunk].sort(byCycles);

  const tilings = draftsOf(tileSteps(nest, site), nest, site);
  const steps = tilings.map(({ draft }) => draft.steps[0]!);
  const rankOf = (step: Step): number =>
    steps
      .filter((other) => other.kind === "tile" && step.kind === "tile" && other.innermost === step.innermost)
      .indexOf(step);
  const others = [
    ...loopSteps(nest, site),
    { kind: "flatten" } as const,
    ...splitSteps(nest, site),
    ...borderSteps(nest, site),
    ...embedSteps(nest, site),
    ...steps
      .filter((step) => isThorough || rankOf(step) < JAMMED_TILINGS)
      .flatMap((step) => jamSteps(step, nest, site)),
  ];
  return [...draftsOf(others, nest, site), ...sunk, ...registers, ...tilings].sort(byCycles);
}

export const draftPlan: Planner = plannerOf((nest, site) => rankedDrafts(nest, site, false)[0]!.draft);

/**
 * Builds the tree from a recipe's steps. Where one doesn't apply, as when a draft's full tiles turn out not to exist,
 * the best that does takes its place, and the rest is planned anew.
 */
export function followSteps(steps: readonly Step[]): Planner {
  let remaining = [...steps];
  return plannerOf((nest, site, plan) => {
    const given = remaining.shift();
    const planned = given && apply(given, nest, site, plan, false);
    if (planned) return planned;
    const later = given && ["tile", "registers", "flatten"].includes(given.kind) ? remaining : [];
    for (const { draft } of rankedDrafts(nest, site, true)) {
      const [step, ...inner] = draft.steps;
      remaining = inner;
      const built = apply(step!, nest, site, plan, false);
      remaining = later;
      if (built) return built;
    }
    throw new Error("a loop can always stay as it is");
  });
}

/** The recipes that differ from the best one in a single nest, with the cycles that each is expected to add. */
export function neighboursOf(
  best: readonly Step[],
  tree: ScheduleTree,
  root: Site,
): { steps: Step[]; extraCycles: number }[] {
  const found: { steps: Step[]; extraCycles: number }[] = [];
  const total = estimateCycles(root.setting.model, draftPlan(tree, root).tree);
  let at = 0;
  plannerOf((nest, site, plan) => {
    const [first] = rankedDrafts(nest, site, false);
    const [before, after] = [best.slice(0, at), best.slice(at + first!.draft.steps.length)];
    // A nest that takes no time has no neighbours worth a measurement.
    const matters = first!.cycles * 20 >= total;
    for (const { draft, cycles } of matters ? rankedDrafts(nest, site, true) : [])
      found.push({ steps: [...before, ...draft.steps, ...after], extraCycles: cycles - first!.cycles });
    return apply(best[at++]!, nest, site, plan, true)!;
  })(tree, root);
  return found;
}
