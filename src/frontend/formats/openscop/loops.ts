/** The marks of a schedule tree, as the `<loop>` extension names loops: by a dimension and the statements inside. */
import { childrenOf, statementsOf, subtreesOf, type ScheduleTree } from "../../../ir/schedule-tree.js";
import type { Model } from "../isl/model.js";

export interface MarkedLoop {
  /** Its position in the scatterings. */
  readonly dimension: number;
  readonly statements: readonly string[];
  readonly kind: "parallel" | "simd";
}

/** A statement in several pieces may have other loops at the same dimension, so its loops get no mark. */
export function markedLoops({ origins }: Model, root: ScheduleTree): MarkedLoop[] {
  const leaves = subtreesOf(root).flatMap((node) => (node.kind === "leaf" ? [origins.get(node.statement)!.name] : []));
  const visit = (tree: ScheduleTree, dimension: number): MarkedLoop[] => {
    const members = tree.kind === "band" ? tree.members : [];
    const statements = statementsOf(tree).map((id) => origins.get(id)!.name);
    const areWhole = statements.every((name) => leaves.indexOf(name) === leaves.lastIndexOf(name));
    const own = members.flatMap(({ mark }, at): MarkedLoop[] =>
      areWhole && (mark?.kind === "parallel" || mark?.kind === "simd")
        ? [{ dimension: dimension + at, statements, kind: mark.kind }]
        : [],
    );
    const taken = tree.kind === "sequence" || tree.kind === "choice" ? 1 : members.length;
    return [...own, ...childrenOf(tree).flatMap((child) => visit(child, dimension + taken))];
  };
  return visit(root, 0);
}
