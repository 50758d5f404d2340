/** Proves that each instance reaches exactly one leaf, and that the counters there tell it from all others. */
import { iteratorNames, type Statement } from "../../ir/scop.js";
import {
  addScaled,
  coefficientOf,
  hasFloor,
  lessThan,
  times,
  type Affine,
  type Constraint,
} from "../../polyhedral/affine.js";
import { Refusal } from "./refusal.js";
import { branchConditions, leavesOf, onIterators, sitesBelow, type LocatedNode } from "./sites.js";
import { pairwiseEqual, type Source } from "./source.js";
import { all, EVERYTHING, isImpossible, outside, renamed, renamedValues, type Suspects } from "./suspects.js";

export function checkInstances(source: Source, root: LocatedNode): void {
  const sequences = sitesBelow(root).filter((site) => site.node.kind === "sequence");
  for (const statement of source.scop.statements) {
    const { id } = statement;
    for (const domain of source.domains.get(id)!) {
      if (lostBelow(root, id, domain, EVERYTHING).length > 0) throw new Refusal(`some instances of ${id} never run`);
      if (sequences.some((sequence) => mayRepeat(sequence, id, domain))) {
        throw new Refusal(`some instances of ${id} run twice`);
      }
    }
    if (!leavesOf(root, id).every((leaf) => isDetermined(source, statement, leaf))) {
      throw new Refusal(`the members above ${id} don't determine its instance`);
    }
  }
}

/** Non-empty sets of the instances that arrive at a site and reach no leaf. */
function lostBelow(site: LocatedNode, id: string, domain: readonly Constraint[], arriving: Suspects): Suspects[] {
  const possible = (sets: Suspects[]): Suspects[] => sets.filter((set) => !isImpossible(all(domain, set)));
  const { node, children } = site;
  const route = site.routes.get(id);
  if (!route) return possible([arriving]);
  switch (node.kind) {
    case "leaf":
      return [];
    case "choice":
      return children.flatMap((child, at) => lostBelow(child, id, domain, branchConditions(site, id, at)));
    case "sequence":
      return children
        .filter((child) => child.routes.has(id))
        .map((child) => lostBelow(child, id, domain, arriving))
        .reduce((lost, next) => possible(lost.flatMap((set) => next.map((other) => all(set, other)))));
    default: {
      const dropped =
        node.kind === "filter" ? [all(arriving, outside(onIterators(node.conditions.get(id)!, route)))] : [];
      return [...possible(dropped), ...lostBelow(children[0]!, id, domain, children[0]!.routes.get(id)!.conditions)];
    }
  }
}

function mayRepeat(sequence: LocatedNode, id: string, domain: readonly Constraint[]): boolean {
  const branches = sequence.children.map((child) => leavesOf(child, id).map((leaf) => leaf.routes.get(id)!.conditions));
  return branches.some((branch, at) =>
    branches
      .slice(at + 1)
      .flat()
      .some((other) => branch.some((conditions) => !isImpossible(all(domain, conditions, other)))),
  );
}

function isDetermined({ domains, second }: Source, statement: Statement, leaf: LocatedNode): boolean {
  const { counters, conditions } = leaf.routes.get(statement.id)!;
  const values = [...counters.values()];
  const names = iteratorNames(statement);
  if (
    hasFullRank(
      values.filter((value) => !hasFloor(value)),
      names,
    )
  )
    return true;
  const tied = pairwiseEqual(values, renamedValues(values, second));
  const instances = domains.get(statement.id)!.map((domain) => all(domain, conditions));
  return instances.every((one) =>
    instances.every((other) =>
      names.every((name) => isImpossible(all(tied, one, renamed(other, second), [lessThan(name, second(name)!)]))),
    ),
  );
}

/** Gaussian elimination. */
function hasFullRank(rows: readonly Affine[], names: readonly string[]): boolean {
  for (const name of names) {
    const pivot = rows.find((row) => coefficientOf(row, name) !== 0);
    if (!pivot) return false;
    rows = rows.map((row) => addScaled(times(row, coefficientOf(pivot, name)), pivot, -coefficientOf(row, name)));
  }
  return true;
}
