/** One iteration of an innermost loop as the passes will meet it, for the steps that leave a loop to a pass. */
import { dependsOn, expressionKey, rewrite, type Local } from "../ir/expression.js";
import type { Node } from "../ir/loop-ast.js";
import { mapExpressions } from "../ir/nodes.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { hasVectorUnit } from "../machine/target.js";
import { coefficientOf } from "../polyhedral/affine.js";
import { hasBand, type Nest } from "../transform/site.js";
import type { PlanSite } from "./site.js";

export interface Iteration {
  readonly counter: string;
  /** A temporary that only this iteration uses is a local. */
  readonly body: readonly Node[];
}

/** Undefined unless the nest is one loop that counts upwards, on a target with vectors. */
export function iterationOf(nest: Nest, site: PlanSite): Iteration | undefined {
  return hasBand(nest.body) ? undefined : unrolledIterationOf(nest, site);
}

/** Likewise, where the loop may have others inside it. Their statements count once. */
export function unrolledIterationOf({ members, statements }: Nest, { setting }: PlanSite): Iteration | undefined {
  const { model } = setting;
  if (members.length > 1 || !hasVectorUnit(model.target)) return undefined;
  const own = statements.map((id) => setting.statements.get(id)!);
  const counter = own.reduce((a, b) => (b.iterators.length < a.iterators.length ? b : a)).iterators.at(-1)?.name;
  const counts = (id: string): boolean => coefficientOf(members[0]!.schedule.get(id)!, counter!) === 1;
  if (counter === undefined || !statements.every(counts)) return undefined;
  const locals = new Map<string, Local>();
  const actions = mapExpressions(
    own.flatMap((statement) => statement.body),
    (root) =>
      rewrite(root, (node) => {
        const users = node.kind === "element" ? model.temporaries.get(node.array) : undefined;
        if (!users?.every((id) => statements.includes(id)) || !dependsOn(node, counter)) return undefined;
        const name = expressionKey(node);
        return locals.set(name, { kind: "local", type: node.type, name }).get(name);
      }),
  );
  return { counter, body: [...[...locals.values()].map((local): Node => ({ kind: "declare", local })), ...actions] };
}

/** The tree, whose first loop a pass is to write in vectors. */
export function leftToPass(tree: ScheduleTree, leastTrips: number, { setting }: PlanSite): ScheduleTree {
  if (tree.kind !== "band") return tree;
  const [first, ...others] = tree.members;
  return { ...tree, members: [{ ...first!, vectorBytes: setting.model.target.vectorBytes, leastTrips }, ...others] };
}
