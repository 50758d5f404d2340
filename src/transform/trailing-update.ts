/**
 * The trailing update of a blocked factorization. The operands of an update are results of the same nest, but most cache
 * tiles write none of their own operands. There each statement runs by itself, as a plain product with packed operands.
 *
 *     a[i][j] -= a[i][k] * a[k][j]   →   if (the tile of k lies before those of i and j) a packed product else as before
 */
import { primed, type Dependence } from "../ir/dependence.js";
import { nodesOf } from "../ir/expression.js";
import { shadowOf } from "../ir/placement.js";
import { bandOf, restrictTo, sequenceOf, type Case } from "../ir/schedule-tree.js";
import { arrayNamed, iteratorNames } from "../ir/scop.js";
import type { Constraint } from "../polyhedral/affine.js";
import { isFeasible, shadow, simplify } from "../polyhedral/convex.js";
import { reusedOperands } from "./accumulation.js";
import { escapeFrom } from "./isolate.js";
import { microKernel, type Kernel } from "./micro-kernel.js";
import { among, separableGroups } from "./order.js";
import { pairsWhere } from "./pack.js";
import { outerMembers, placementsAt, siteOf, type Nest, type Site } from "./site.js";

/** The dependences through which the nest feeds its own operands. */
export function operandFlows({ lanes, rows, reductions }: Kernel, nest: Nest, { setting }: Site): Dependence[] {
  if (!rows) return [];
  const reads = nest.heavy
    .map((id) => setting.statements.get(id)!)
    .flatMap((statement) => [
      ...reusedOperands(statement, lanes.point, rows.point, reductions),
      ...reusedOperands(statement, rows.point, lanes.point, reductions),
    ])
    .flatMap((value) => nodesOf(value).flatMap((node) => (node.kind === "element" ? [node.access] : [])));
  return among(setting.dependences, nest.statements).filter(
    ({ kind, target }) => kind === "flow" && reads.includes(target.access),
  );
}

/** The site lies inside the cache tiles. */
export function trailingTiles(kernel: Kernel, flows: readonly Dependence[], nest: Nest, site: Site): Case | undefined {
  const { scop, label } = site.setting;
  const tiles = outerMembers(site);
  const [leader] = placementsAt(site, nest.heavy[0]!);
  if (!leader || !kernel.depth) return undefined;
  const condition: Constraint[] = [];
  for (const flow of flows) {
    const pairs = pairsWhere(flow, tiles, tiles, condition, site);
    if (!isFeasible(pairs)) continue;
    const [source, target] = [flow.source, flow.target].map(({ statement }) =>
      iteratorNames(site.setting.statements.get(statement)!),
    );
    const present = [...(placementsAt(site, flow.target.statement).map(shadowOf)[0] ?? []), ...condition];
    const conflict = simplify(shadow(pairs, [...source!, ...target!.map(primed)]), present) ?? [];
    const escape = escapeFrom(conflict, present, kernel.depth.counter);
    if (!escape) return undefined;
    condition.push(escape);
  }

  const conditions = new Map(nest.statements.map((id) => [id, condition]));
  const open = site.open.filter((dependence) => isFeasible(pairsWhere(dependence, tiles, tiles, condition, site)));
  const inside: Site = { ...site, open, path: [...site.path, { conditions }] };
  const present = nest.statements.filter((id) =>
    placementsAt(inside, id).some(({ constraints }) => isFeasible(constraints)),
  );
  // Apart from its user, a temporary of the innermost loop would need a cell for each point of the tile.
  const passesTemporary = among(open, nest.heavy).some(
    ({ kind, array, source, target }) =>
      kind === "flow" && source.statement !== target.statement && arrayNamed(scop, array).layout.kind === "temporary",
  );
  const parts = (passesTemporary ? [present] : separableGroups(open, present)).map((statements) => {
    const body = restrictTo(nest.body, new Set(statements))!;
    const heavy = nest.heavy.filter((id) => statements.includes(id));
    const plain = bandOf([kernel.rows!.point, kernel.lanes.point, ...kernel.reductions], body);
    return (
      (heavy.length > 0 && microKernel(kernel, [], { ...nest, body, statements, heavy }, siteOf(inside, statements))) ||
      plain
    );
  });
  return { label: label(), condition, child: sequenceOf(parts) };
}
