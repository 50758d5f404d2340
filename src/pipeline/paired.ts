/**
 * The variant of a region whose time goes into sums of narrow products. The cost model knows nothing of paired
 * instructions, and would move the loops of such a sum outwards. Here they stay innermost, where pairing wants them.
 */
import { familiesOf, mayPair, pairedStatements } from "../codegen/passes/dsp/index.js";
import { expressionsOf } from "../ir/action.js";
import { bandOf, type Member } from "../ir/schedule-tree.js";
import { iteratorNames, originOf, statementNamed, type Access, type Statement } from "../ir/scop.js";
import type { Job } from "../api/request.js";
import { isConstant, mentions } from "../polyhedral/affine.js";
import { estimateCycles } from "../machine/cost.js";
import { instancesIn } from "../machine/position.js";
import { contractTemporaries } from "../transform/contract.js";
import { applyStep, draftPlan, followSteps, plannerOf, type Plan } from "../plan/planner.js";
import { hasBand, type Nest } from "../transform/site.js";
import { finish, type RegionResult } from "./finish.js";
import { mayUsePairing } from "./lowering.js";
import type { Bases } from "./search.js";
import type { PlanSite } from "../plan/site.js";
import { loopStep } from "../plan/steps/loop.js";
import { withBalance } from "../plan/balance.js";

/** Fewer instances don't pay for the guard: without and with checks for overlap. */
const LEAST_INSTANCES = { plain: 16, checked: 128 };
/** Roughly how much faster a paired loop is than the cost model thinks, so that threads pay later. */
const PAIRED_SPEED_UP = 8;

/** How an iterator moves the accesses of a statement: not at all, along their rows, or otherwise. */
function movesOf({ accesses }: Statement, iterator: string): { access: Access; move: "none" | "row" | "other" }[] {
  return accesses.map((access) => {
    const at = access.subscripts.findIndex((value) => !value || mentions(value, iterator));
    return { access, move: at < 0 ? "none" : at === access.subscripts.length - 1 ? "row" : "other" };
  });
}

/** The loop of a sum leaves the result in place, and walks along the rows of the factors. */
function isSumLoop(statement: Statement, iterator: string): boolean {
  const moving = movesOf(statement, iterator).filter(({ move }) => move !== "none");
  return moving.length > 1 && moving.every(({ access, move }) => access.kind === "read" && move === "row");
}

/** The loop of a filter moves a factor along the same row as the loop of its sum does. */
function isFilterLoop(statement: Statement, iterator: string): boolean {
  const sums = iteratorNames(statement).filter((name) => isSumLoop(statement, name));
  const slides = ({ access, move }: ReturnType<typeof movesOf>[number]): boolean =>
    move === "row" &&
    sums.some((sum) => movesOf(statement, sum).some((other) => other.access === access && other.move === "row"));
  return !sums.includes(iterator) && movesOf(statement, iterator).some(slides);
}

/** Where the loops can be interchanged, that of the sum goes innermost and that of the filter around it. */
function reordered(nest: Nest, site: PlanSite): Nest {
  const { members, body, heavy } = nest;
  const statement = site.setting.model.statements.get(heavy[0]!)!;
  const last = (test: typeof isSumLoop): Member[] =>
    members
      .filter(({ schedule }) =>
        iteratorNames(statement).some((name) => mentions(schedule.get(statement.id)!, name) && test(statement, name)),
      )
      .slice(-1);
  const inner = [...last(isFilterLoop), ...(hasBand(body) ? [] : last(isSumLoop))];
  const mayMove =
    (hasBand(body) || last(isSumLoop).length > 0) &&
    members.every((member) => site.setting.order.allows(site.open, member));
  return mayMove ? { ...nest, members: [...members.filter((member) => !inner.includes(member)), ...inner] } : nest;
}

/** A large matrix product gains more from packed register tiles than from `pmaddwd`, which a filter does not. */
function prefersRegisterTiles(heavy: readonly Statement[], root: PlanSite, { target }: Job): boolean {
  if (familiesOf(target)[0] !== "pmaddwd") return false;
  if (heavy.some((statement) => iteratorNames(statement).some((name) => isFilterLoop(statement, name)))) return false;
  const { steps } = draftPlan(root.setting.model.scop.schedule, root);
  return steps.some((step) => step.kind === "registers" && step.rows && step.pack);
}

/** Nests with a statement in `kept` stay as they are, but for threads. The others get their usual plan. */
function planAround(kept: ReadonlySet<string>, root: PlanSite, { options }: Job): Plan {
  const planner = plannerOf((given, site, plan) => {
    if (!given.statements.some((id) => kept.has(id))) return followSteps([])(bandOf(given.members, given.body), site);
    const nest = reordered(given, site);
    const plans = loopStep
      .candidates(nest, site)
      .flatMap((choice) => applyStep({ kind: "loop", ...choice }, nest, site, plan, false) ?? []);
    const { model } = site.setting;
    const slowForks = { ...model, forkCycles: options.force ? 0 : model.forkCycles * PAIRED_SPEED_UP };
    const cycles = ({ tree }: Plan): number => (plans.length > 1 ? estimateCycles(slowForks, tree, site.position) : 0);
    const best = plans.reduce((a, b) => (cycles(b) < cycles(a) ? b : a));
    const isMoved = nest.members.some((member, at) => member !== given.members[at]);
    return isMoved
      ? { ...best, notes: [`the loop order is ${nest.members.map(site.setting.nameOf).join(", ")}`, ...best.notes] }
      : best;
  });
  const plan = planner(root.setting.model.scop.schedule, root);
  return {
    ...plan,
    tree: contractTemporaries(withBalance(plan.tree, root.setting.model), root),
    notes: [...new Set(plan.notes)],
  };
}

/** Undefined unless one of the statements that take the time gets paired instructions. */
export function pairedVariant(root: PlanSite, _bases: Bases, job: Job): RegionResult | undefined {
  const { scop, extents, root: boxes } = root.setting.model;
  if (!mayUsePairing(job) || familiesOf(job.target).length === 0 || job.options.tileSizes.length > 0) return undefined;
  const most = Math.max(...[...boxes.values()].map(instancesIn));
  const depth = Math.max(...scop.statements.map(({ iterators }) => iterators.length));
  // A guess can make the inner loop of a triangle look empty, so the deepest statements count as well.
  const mayBeHeavy = ({ id, iterators }: Statement): boolean =>
    iterators.length === depth && extents.get(id)!.some(({ isGuess }) => isGuess);
  const heavy = scop.statements.filter(
    (statement) => instancesIn(boxes.get(statement.id)!) * 8 >= most || mayBeHeavy(statement),
  );
  if (!mayPair(heavy.flatMap(({ body }) => expressionsOf(body)))) return undefined;

  const hasChecks = scop.assumptions.some(({ kind }) => kind === "disjoint");
  const leastInstances = hasChecks ? LEAST_INSTANCES.checked : LEAST_INSTANCES.plain;
  // No guard turns a small nest of fixed size away. One that is written out has several products in each instance.
  const isFixed = heavy.every(({ id }) => extents.get(id)!.every(({ span }) => span && isConstant(span)));
  if (isFixed && hasChecks && most < leastInstances / 4 && !job.options.force) return undefined;
  const build = (kept: readonly string[]): RegionResult =>
    finish({ ...planAround(new Set(kept), root, job), leastInstances }, root, job);
  const all = scop.statements.map(({ id }) => id);
  const plain = build(all);
  const found = pairedStatements(plain.program!.body);
  const isPaired = (id: string): boolean => found.has(originOf(statementNamed(scop, id)));
  if (!heavy.some(({ id }) => isPaired(id)) || prefersRegisterTiles(heavy, root, job)) return undefined;
  const result = heavy.every(({ id }) => isPaired(id)) ? plain : build(all.filter(isPaired));
  const needsHeap = result.program!.buffers.length > 0 || scop.arrays.some(({ layout }) => layout.kind === "rows");
  return job.target.heap === false && needsHeap ? undefined : result;
}
