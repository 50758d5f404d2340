/** Leaves a nest's first loop in place, on threads or as a vector loop where it can be, and plans the rest inside it. */
import { updateOf } from "../analysis/reductions.js";
import { valueIn } from "../ir/placement.js";
import { bandOf, type Member, type Reduction } from "../ir/schedule-tree.js";
import { affineKey, variablesOf } from "../polyhedral/affine.js";
import { listed, nameOf, straightened } from "./members.js";
import type { Step } from "../plan/recipe.js";
import {
  extentOf,
  hasBand,
  isLarge,
  mayStartThreads,
  outerMembers,
  placementsAt,
  serial,
  siteInside,
  threaded,
  type Nest,
  type Plan,
  type Planner,
  type Site,
} from "./site.js";

/** The reduction on an array, if the nest uses one cell of it, and only to update it with one operator. */
export function reductionOn(array: string, nest: Nest, site: Site): Reduction | undefined {
  const found = new Map<string, Reduction>();
  for (const id of nest.statements) {
    const statement = site.setting.model.statements.get(id)!;
    const accesses = statement.accesses.filter((access) => access.array === array);
    if (accesses.length === 0) continue;
    // Whether floats may be reordered was settled when the dependences were marked.
    const update = updateOf(statement, { reassociate: true });
    const cell = (access: (typeof accesses)[number]): string =>
      access.subscripts.map((value) => value && affineKey(value)).join();
    if (update?.write.array !== array || accesses.some((access) => cell(access) !== cell(update.write)))
      return undefined;
    for (const placement of placementsAt(site, id)) {
      const subscripts = update.write.subscripts.flatMap((value) => (value ? [valueIn(placement, value)] : []));
      const moves = subscripts.some((value) => placement.unknowns.some((name) => variablesOf(value).has(name)));
      if (moves || subscripts.length < update.write.subscripts.length) return undefined;
      found.set(update.operator + subscripts.map(affineKey).join(), { array, subscripts, operator: update.operator });
    }
  }
  return found.size === 1 ? [...found.values()][0] : undefined;
}

/** The reductions under which the member is parallel, if it is. */
function reductionsOf(member: Member, nest: Nest, site: Site): Reduction[] | undefined {
  const { order, dependences } = site.setting;
  const carried = order.carried(site.open, member);
  if (carried.some(({ reduction }) => !reduction)) return undefined;
  // An open dependence may stand for like ones on other arrays of its statements.
  const updated = dependences.filter(
    ({ source, reduction }) => reduction && carried.some((other) => other.source.statement === source.statement),
  );
  const reductions = [...new Set(updated.map(({ array }) => array))].map((array) => reductionOn(array, nest, site));
  return reductions.every((reduction) => reduction !== undefined) ? reductions : undefined;
}

export function loopSteps(nest: Nest, site: Site): Step[] {
  const mayThread = mayStartThreads(site) && reductionsOf(nest.members[0]!, nest, site) !== undefined;
  const isSure = isLarge(nest, site) && extentOf(nest.members[0]!, nest, site) >= 8 * site.setting.model.target.cores;
  return (mayThread ? (isSure ? [true] : [false, true]) : [false]).map((threads) => ({ kind: "loop", threads }));
}

export function keepLoop(
  { threads }: Extract<Step, { kind: "loop" }>,
  nest: Nest,
  site: Site,
  plan: Planner,
): Plan | undefined {
  const rest = bandOf(nest.members.slice(1), nest.body);
  let member = straightened(nest.members[0]!, outerMembers(site), nest.statements);
  const notes: string[] = [];
  if (threads) {
    const reductions = reductionsOf(member, nest, site);
    if (!reductions) return undefined;
    member = threaded(member, nest, site, reductions);
    const parts =
      reductions.length > 0 ? `, each with its own part of ${listed(reductions.map(({ array }) => array))}` : "";
    notes.push(`loop ${nameOf(member)} runs on threads${parts}`);
  } else if (site.setting.wishes.vectors && !hasBand(rest) && site.setting.order.isParallel(site.open, member)) {
    member = { ...member, mark: { kind: "simd" } };
    notes.push(`loop ${nameOf(member)} is a vector loop`);
  } else if (!hasBand(rest)) member = serial(member, nest.statements, site);
  const inner = plan(rest, siteInside(site, member));
  return { tree: bandOf([member], inner.tree), steps: inner.steps, notes: [...notes, ...inner.notes] };
}
