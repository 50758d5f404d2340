/** Proves that a private buffer can stand for a temporary array. Whether values stay inside a run is a matter of order. */
import type { BufferDimension, Promote } from "../../ir/schedule-tree.js";
import { cellVariable } from "../../ir/scop.js";
import { atLeast, lessThan, minus, substitute, ZERO, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { isEmpty, projectOut, setOf, subtract, variablesOfSet } from "../../polyhedral/set.js";
import type { Conflict } from "./conflicts.js";
import { Refusal } from "./refusal.js";
import { slidingLoopOf } from "./rings.js";
import { holdsBelow, leavesOf, pathTo, requireScope, sitesBelow, type LocatedNode } from "./sites.js";
import { pairwiseEqual, runsBefore, sameCell, type Source, type Touch } from "./source.js";
import { all, isImpossible, renamed, renamedValues, satisfy, setOfSuspects, type Suspects } from "./suspects.js";

/** Gives the arrays that live in private buffers. */
export function checkPrivates(source: Source, root: LocatedNode): Set<string> {
  const privatized = new Set<string>();
  for (const site of sitesBelow(root)) {
    if (site.node.kind !== "promote" || site.node.role !== "private") continue;
    privatized.add(site.node.array);
    checkLayout(source, site, site.node);
  }
  for (const { array, statement } of source.touches.filter((touch) => privatized.has(touch.array))) {
    for (const leaf of leavesOf(root, statement)) {
      const count = pathTo(leaf).filter((site) => isBufferOf(site, array)).length;
      if (count !== 1) throw new Refusal(`${statement} uses ${array} under ${count} of its private buffers`);
    }
  }
  return privatized;
}

export function isBufferOf({ node }: LocatedNode, array: string): boolean {
  return node.kind === "promote" && node.role === "private" && node.array === array;
}

/** Each position lies in `[0, size)`. */
export function withinSize(positions: readonly Affine[], dimensions: readonly BufferDimension[]): Constraint[] {
  return positions.flatMap((position, at) => [atLeast(position, 0), lessThan(position, dimensions[at]!.size)]);
}

/** The instances of two statements are in one run of the site's subtree; the second is renamed. */
export function sameRun({ second }: Source, site: LocatedNode, one: string, other: string): Constraint[] {
  const countersOf = (id: string): Affine[] => [...site.routes.get(id)!.counters.values()];
  return pairwiseEqual(countersOf(one), renamedValues(countersOf(other), second));
}

export function requireFixedSize({ scop }: Source, { buffer, dimensions }: Promote): void {
  const parameters = new Set(scop.parameters.map((parameter) => parameter.name));
  requireScope(
    dimensions.map((dimension) => dimension.size),
    parameters,
    [],
    `the size of ${buffer}`,
  );
}

function checkLayout(source: Source, site: LocatedNode, promote: Promote & { role: "private" }): void {
  const { array: name, buffer, dimensions } = promote;
  const array = source.scop.arrays.find((candidate) => candidate.name === name);
  if (array?.layout.kind !== "temporary") throw new Refusal(`${name} is no temporary, so it can't be private`);
  const variables = array.extents.map((_, at) => cellVariable(at));
  requireFixedSize(source, promote);
  requireScope(
    dimensions.map((dimension) => dimension.position),
    site.scope,
    variables,
    `the layout of ${buffer}`,
  );

  const positionsOf = ({ statement, cell }: Touch): Affine[] => {
    const { counters } = site.routes.get(statement)!;
    const valueOf = (variable: string): Affine | undefined =>
      counters.get(variable) ?? cell[variables.indexOf(variable)];
    return dimensions.map(({ position }) => substitute(position, valueOf));
  };
  const touches = source.touches.filter((touch) => touch.array === name && site.routes.has(touch.statement));
  const loop = slidingLoopOf(site, promote);
  const inWindows = (touch: Touch): Affine[] => {
    const counters = new Map(site.routes.get(touch.statement)!.counters);
    if (loop) counters.set(loop.counter, loop.schedule.get(touch.statement)!);
    const starts = dimensions.map(({ window = ZERO }) => substitute(window, (counter) => counters.get(counter)));
    return positionsOf(touch).map((position, at) => minus(position, starts[at]!));
  };
  touches.forEach((touch, at) => {
    const bounds = withinSize(inWindows(touch), dimensions);
    if (!holdsBelow(site, touch.statement, ({ conditions }) => satisfy(all(touch.constraints, conditions), bounds))) {
      throw new Refusal(`${touch.statement} reaches outside the buffer ${buffer}`);
    }
    for (const other of touches.slice(at)) {
      const collision = all(
        sameRun(source, site, touch.statement, other.statement),
        pairwiseEqual(positionsOf(touch), renamedValues(positionsOf(other), source.second)),
      );
      const isOneCell = pairwiseEqual(touch.cell, renamedValues(other.cell, source.second));
      const isInjective =
        satisfy(collision, isOneCell) ||
        holdsBelow(site, touch.statement, (first) =>
          holdsBelow(site, other.statement, (second) => {
            const others = renamed(all(other.constraints, second.conditions), source.second);
            return satisfy(all(collision, touch.constraints, first.conditions, others), isOneCell);
          }),
        );
      if (!isInjective) throw new Refusal(`two cells of ${name} share a position in ${buffer}`);
    }
  });
}

/** Whether, in each of these pairs of a write and a read, the source is sure to overwrite the cell in between. */
export function isOverwritten(source: Source, { earlier, later }: Conflict, pairs: Suspects): boolean {
  const { second, third } = source;
  let open = setOfSuspects(pairs);
  for (const killer of source.touches) {
    if (killer.array !== earlier.array || !killer.accesses.some((access) => access.kind === "must-write")) continue;
    const meeting = sameCell(earlier, killer, third);
    for (const after of runsBefore(source, [earlier.statement], [killer.statement, third])) {
      for (const before of runsBefore(source, [killer.statement, third], [later.statement, second])) {
        const between = [...after, ...before, ...meeting];
        if (isImpossible(all(pairs.constraints, between))) continue;
        const triples = setOf(between);
        open = subtract(
          open,
          projectOut(
            triples,
            variablesOfSet(triples).filter((name) => name.endsWith("''")),
          ),
        );
        if (isEmpty(open)) return true;
      }
    }
  }
  return false;
}
