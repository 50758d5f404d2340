/**
 * Leaves independent iterations to the pass that runs them as lanes, where each has inner loops of the same bounds that
 * make choices by data: the maximum of a window with its place, or the nearest of many candidates.
 */
import { Type } from "@sinclair/typebox";
import { expressionsOf } from "../../ir/action.js";
import { nodesOf, readsData, type Expression } from "../../ir/expression.js";
import { maySpeculate } from "../../ir/floating-point.js";
import { placementsOf } from "../../ir/placement.js";
import { lanesAroundLoops } from "../../ir/predication.js";
import { bandOf, childrenOf, membersOf } from "../../ir/schedule-tree.js";
import { iteratorNames, type Statement } from "../../ir/scop.js";
import { hasVectorForm, INT } from "../../ir/types.js";
import { gathersIn, outerLaneCycles } from "../../machine/own-vectors.js";
import { isBorder } from "../../machine/sizes.js";
import { hasVectorUnit } from "../../machine/target.js";
import { coefficientOf, mentions, variablesOf } from "../../polyhedral/affine.js";
import { keepLoop } from "../../transform/keep-loop.js";
import { hasBand, siteInside, type Nest } from "../../transform/site.js";
import { leftToPass } from "../iteration.js";
import { prescribesSizes } from "../options.js";
import { extentOf, nestOf, partOf, type PlanSite } from "../site.js";
import { defineStep } from "../step.js";
import { loopStep } from "./loop.js";
import { searchStep } from "./search.js";

function nodesIn({ body }: Statement): Expression[] {
  return expressionsOf(body).flatMap((root) => nodesOf(root));
}

/** Whether an inner loop keeps or replaces a value by a test on data. */
function selects(statement: Statement, counter: string): boolean {
  const isInner = iteratorNames(statement).at(-1) !== counter;
  const keeps = (node: Expression, array: string): boolean =>
    node.kind === "conditional" &&
    readsData(node.condition) &&
    [node.whenTrue, node.whenFalse].some((arm) => arm.kind === "element" && arm.array === array);
  return (
    isInner &&
    statement.body.some(
      (action) =>
        action.kind === "assign" &&
        action.target.kind === "element" &&
        keeps(action.value, action.target.array) &&
        // Register tiles are better for a plain minimum or maximum.
        nodesOf(action.value).some((node) => node.kind === "index" && node.type.bits <= INT.bits),
    )
  );
}

function fitsLanes(statement: Statement, counter: string, { setting: { model } }: PlanSite): boolean {
  const names = iteratorNames(statement);
  const inner = names.slice(names.indexOf(counter) + 1);
  const hasOwnBounds = placementsOf(statement).some(({ constraints }) =>
    constraints.some(
      ({ expression }) => mentions(expression, counter) && inner.some((name) => mentions(expression, name)),
    ),
  );
  const isFit = (node: Expression): boolean => {
    if (node.kind === "call")
      return (
        /^(__builtin_)?(fabsf?|abs)$/.test(node.callee) ||
        (/popcount/.test(node.callee) && model.target.vectorBytes >= 64)
      );
    if (node.kind === "binary" && node.type.kind === "integer")
      return !"/%".includes(node.operator) || node.right.kind === "literal";
    return hasVectorForm(node.type) && node.type.bits >= INT.bits;
  };
  return (
    !hasOwnBounds &&
    !isBorder(statement) &&
    maySpeculate(statement.body, model.scop) &&
    statement.body.every(({ kind }) => kind === "assign" || kind === "declare") &&
    nodesIn(statement).every(isFit)
  );
}

/** The iterator that the nest's last loop counts up, where its iterations can be lanes. */
function counterOf(nest: Nest, site: PlanSite): string | undefined {
  const { members, body, statements } = nest;
  const { model, order } = site.setting;
  const member = members.at(-1)!;
  if (!hasBand(body) || !hasVectorUnit(model.target)) return undefined;
  const [counter, other] = variablesOf(member.schedule.get(statements[0]!)!);
  const own = statements.map((id) => site.setting.statements.get(id)!);
  if (counter === undefined || other !== undefined || !own.some((statement) => selects(statement, counter)))
    return undefined;
  const lanes = lanesOf(nest, site);
  const isFit =
    lanes >= 4 &&
    extentOf(member, nest, site) >= lanes &&
    statements.every((id) => coefficientOf(member.schedule.get(id)!, counter) === 1) &&
    membersOf(body).every(({ schedule }) => [...schedule.values()].every((value) => !mentions(value, counter))) &&
    own.every((statement) => fitsLanes(statement, counter, site)) &&
    order.isParallel(siteInside(site, ...members.slice(0, -1)).open, member);
  return isFit ? counter : undefined;
}

function lanesOf({ statements }: Nest, { setting }: PlanSite): number {
  const roots = statements.flatMap((id) => expressionsOf(setting.statements.get(id)!.body));
  return lanesAroundLoops(roots, setting.model.target.vectorBytes);
}

/** Whether an inner loop is a search, which may be better off in vectors of its own. */
function hasSearch({ body }: Nest, site: PlanSite): boolean {
  return childrenOf(body).some((child) => {
    const own = partOf(site, child);
    return (
      child.kind === "band" && searchStep.apply({}, nestOf(child, own), own, { inner: (tree) => tree, isDraft: true })
    );
  });
}

export const outerLanesStep = defineStep(
  "outer-lanes",
  { threads: Type.Boolean() },
  {
    candidates: (nest, site) => (counterOf(nest, site) === undefined ? [] : loopStep.candidates(nest, site)),
    // Other plans can win where a deeper loop computes what is compared, or where an interchange spares the gathers.
    isUnbeatable(_, nest, site) {
      const { statements, model } = site.setting;
      const counter = counterOf(nest, site)!;
      const own = nest.statements.map((id) => statements.get(id)!);
      const depth = Math.max(...own.map(({ iterators }) => iterators.length));
      return (
        own.some((statement) => statement.iterators.length === depth && selects(statement, counter)) &&
        own.some(
          (statement) => statement.iterators.length === depth && gathersIn(statement, counter, model, "unguarded") > 0,
        ) &&
        !hasSearch(nest, site)
      );
    },
    isAllowed: (_, options) => options.vectors && options.codeSize === "any" && !prescribesSizes(options),
    apply({ threads }, nest, site, { inner }) {
      const { model, statements } = site.setting;
      const counter = counterOf(nest, site);
      if (counter === undefined) return undefined;
      if (nest.members.length > 1) return keepLoop(threads, nest, site, inner);
      const kept = keepLoop(threads, nest, site, (tree) => tree);
      if (!kept) return undefined;
      const tree = threads ? kept.tree : bandOf([{ ...nest.members[0]!, mark: { kind: "simd" } }], nest.body);
      const priceOf = (id: string): number => outerLaneCycles(statements.get(id)!, counter, lanesOf(nest, site), model);
      return {
        tree: leftToPass(tree, lanesOf(nest, site), site),
        notes: kept.notes,
        prices: new Map(nest.statements.map((id) => [id, priceOf(id)])),
      };
    },
  },
);
