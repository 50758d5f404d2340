/**
 * Leaves sums of narrow products to the pass that pairs them: their loops stay plain, with that of the sum innermost.
 * The cost model knows nothing of paired instructions, so this step prices those statements itself.
 */
import { Type } from "@sinclair/typebox";
import { expressionsOf } from "../../ir/action.js";
import { nodesOf } from "../../ir/expression.js";
import {
  bandOf,
  childrenOf,
  membersOf,
  sequenceOf,
  statementsOf,
  type Member,
  type ScheduleTree,
} from "../../ir/schedule-tree.js";
import type { Access, Statement } from "../../ir/scop.js";
import { instancesIn } from "../../machine/position.js";
import { hasVectorUnit } from "../../machine/target.js";
import { isConstant } from "../../polyhedral/affine.js";
import { keepLoop } from "../../transform/keep-loop.js";
import { hasBand, orderNotes, outerMembers, sourceLoopOf, type Nest } from "../../transform/site.js";
import { isFilterLoop, isSumLoop, sumsInnermost } from "../../transform/sums-innermost.js";
import { descend, extentOf, nestOf, partOf, type PlanSite } from "../site.js";
import { defineStep } from "../step.js";
import { loopStep } from "./loop.js";

/** Fewer instances don't pay for the guard: without and with checks for overlap, and with an allocation. */
const LEAST_INSTANCES = { plain: 16, checked: 128, buffered: 2048 };
/** Cycles for a paired instruction with its loads. In a filter, several results share one of the two loads. */
const INSTRUCTION_CYCLES = { alone: 1, widening: 2, sliding: 0.6 };
/** Cycles for adding up the lanes of a sum. */
const TOTAL_CYCLES = 4;

function leastInstancesAt({ setting }: PlanSite): number {
  return setting.scop.assumptions.some(({ kind }) => kind === "disjoint")
    ? LEAST_INSTANCES.checked
    : LEAST_INSTANCES.plain;
}

/** No guard turns a small nest of fixed size away. Compilers write it out, in vectors where there are any. */
function isTiny(id: string, site: PlanSite): boolean {
  const { extents, root, target } = site.setting.model;
  const isFixed = extents.get(id)!.every(({ span }) => span && isConstant(span));
  const least = hasVectorUnit(target) ? LEAST_INSTANCES.checked : leastInstancesAt(site) / 4;
  return isFixed && instancesIn(root.get(id)!) < least;
}

/** Cycles for one instance, at the site of its innermost loop. Undefined where the loops would keep it from pairing. */
function priceOf(statement: Statement, nest: Nest, site: PlanSite): number | undefined {
  const { model, options, statements } = site.setting;
  const [inner, outer] = [nest.members[0]!, outerMembers(site)];
  const isSum = (member: Member): boolean => !member.tiling && isSumLoop(member, statement);
  const isFused = nest.statements.some((id) => sourceLoopOf(statements.get(id)!) !== sourceLoopOf(statement));
  if (isFused || (!isSum(inner) && outer.some(isSum))) return undefined;
  const { family } = options.pairing!;
  const nodes = expressionsOf(statement.body).flatMap((root) => nodesOf(root));
  const products = nodes.filter((node) => node.kind === "binary" && node.operator === "*").length;
  const isWide = nodes.some((node) => node.kind === "binary" && node.type.bits > 32);
  const lanes = model.target.vectorBytes / (isWide && family !== "smlad" ? 4 : 2);
  const slides = family === "pmaddwd" && (!isSum(inner) || outer.some((member) => isFilterLoop(member, statement)));
  const total = slides || family === "smlad" ? 0 : TOTAL_CYCLES / extentOf(inner, nest, site);
  const widens = family === "pmaddwd" && nodes.some(({ kind, type }) => kind === "element" && type.bits === 8);
  return (products * INSTRUCTION_CYCLES[slides ? "sliding" : widens ? "widening" : "alone"]) / lanes + total;
}

/** Cycles for the statements beside the sums in the nest's one loop, where pairing changes what they cost. */
function pricesBeside({ members, body, statements: all }: Nest, { setting }: PlanSite): [string, number][] {
  const { statements, options, model } = setting;
  const sums = all.filter((id) => options.pairing!.statements.has(id)).map((id) => statements.get(id)!);
  const setsSum = ({ kind, array }: Access): boolean =>
    kind !== "read" && sums.some(({ accesses }) => accesses.some((own) => own.kind !== "read" && own.array === array));
  const slides = options.pairing!.family === "pmaddwd" && sums.some((sum) => isFilterLoop(members[0]!, sum));
  const beside = hasBand(body)
    ? childrenOf(body)
        .filter((child) => !hasBand(child))
        .flatMap(statementsOf)
    : [];
  return beside.flatMap((id): [string, number][] => {
    const { accesses, body } = statements.get(id)!;
    // A sum gets its first value in a register, and the results of a filter are finished in a vector loop.
    if (accesses.every(setsSum)) return [[id, 0]];
    const operations = expressionsOf(body).flatMap((root) => nodesOf(root)).length;
    return slides && !sums.includes(statements.get(id)!) ? [[id, operations / model.target.vectorBytes]] : [];
  });
}

/** On x86, a sum that has its lanes to itself and fills less of them takes longer to add up than to compute. */
const LEAST_FILL = 0.75;

function withLeastTrips(tree: ScheduleTree, statement: Statement, site: PlanSite): ScheduleTree {
  const { options, model } = site.setting;
  if (tree.kind !== "band" || options.pairing!.family !== "pmaddwd") return tree;
  const [member] = tree.members as [Member];
  if (!isSumLoop(member, statement) || outerMembers(site).some((outer) => isFilterLoop(outer, statement))) return tree;
  return { ...tree, members: [{ ...member, leastTrips: (LEAST_FILL * model.target.vectorBytes) / 2 }] };
}

export const pairStep = defineStep(
  "pair",
  { threads: Type.Boolean() },
  {
    candidates(nest, site) {
      const isWorthwhile = (id: string): boolean =>
        site.setting.options.pairing?.statements.has(id) === true && !isTiny(id, site);
      if (!nest.statements.some(isWorthwhile)) return [];
      return loopStep.candidates({ ...nest, members: sumsInnermost(nest, site) }, site);
    },
    // Register tiles multiply whole words. They can win only by their use of the caches, in x86's matrix products,
    // and only those that are known to be large are worth the risk.
    isUnbeatable(_, nest, site) {
      const { statements, options, model } = site.setting;
      const loops = [...outerMembers(site), ...membersOf(bandOf(nest.members, nest.body))];
      const walksRows = (id: string): boolean => {
        const kinds = model.extents.get(id)!.some(({ isGuess }) => isGuess)
          ? [isFilterLoop, isSumLoop]
          : [isFilterLoop];
        return loops.some((member) => member.schedule.has(id) && kinds.some((is) => is(member, statements.get(id)!)));
      };
      const { family, statements: paired } = options.pairing!;
      const depthOf = (id: string): number => statements.get(id)!.iterators.length;
      const deepest = nest.heavy.filter((id) => depthOf(id) === Math.max(...nest.heavy.map(depthOf)));
      return deepest.every((id) => paired.has(id) && (family !== "pmaddwd" || walksRows(id)));
    },
    isAllowed: (_, { pairing, reorders }) => pairing !== undefined && reorders,
    apply({ threads }, outermost, root, { inner }) {
      const paired = root.setting.options.pairing!.statements;
      const notes: string[] = [];
      const prices = new Map<string, number>();
      const keep = (onThreads: boolean, given: Nest, site: PlanSite): ScheduleTree | undefined => {
        const nest = { ...given, members: sumsInnermost(given, site) };
        const isInnermost = nest.members.length === 1 && !hasBand(nest.body);
        for (const id of isInnermost ? nest.statements.filter((id) => paired.has(id)) : []) {
          const price = priceOf(site.setting.statements.get(id)!, nest, site);
          if (price !== undefined) prices.set(id, price);
        }
        if (nest.members.length === 1) for (const [id, price] of pricesBeside(nest, site)) prices.set(id, price);
        const at = notes.push(...orderNotes(nest.members, given, site));
        const kept = keepLoop(onThreads, nest, site, (tree, below) => rest(tree, descend(site, below)));
        notes.splice(at, 0, ...(kept?.notes ?? []));
        const [sum] = isInnermost ? nest.statements.filter((id) => prices.has(id)) : [];
        return (
          kept && (sum === undefined ? kept.tree : withLeastTrips(kept.tree, site.setting.statements.get(sum)!, site))
        );
      };
      const rest = (tree: ScheduleTree, site: PlanSite): ScheduleTree => {
        if (!statementsOf(tree).some((id) => paired.has(id))) return inner(tree, site);
        if (tree.kind === "sequence") return sequenceOf(tree.children.map((child) => rest(child, partOf(site, child))));
        return tree.kind === "band" ? keep(false, nestOf(tree, site), site)! : tree;
      };
      const tree = keep(threads, outermost, root);
      return (
        tree && {
          tree,
          notes,
          prices,
          leastInstances:
            prices.size > 0 ? { plain: leastInstancesAt(root), buffered: LEAST_INSTANCES.buffered } : undefined,
        }
      );
    },
  },
);
