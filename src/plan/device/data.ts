/**
 * Which cells must cross to a device and back. A cell goes there if some read may see its old value, and comes back if
 * the region writes it.
 *
 * Invariant: the host loads no cell that may not exist. A read that data can skip proves nothing about its cell. That
 * exists if it lies in the declared bounds of its array, or between cells that the source is sure to touch. Otherwise
 * the region stays on the host.
 */
import { writtenArrays } from "../../analysis/dependences.js";
import { meetings, referencesTo, type Reference } from "../../analysis/references.js";
import { commonDepth, placesOf, precedesAt } from "../../analysis/source-order.js";
import { expressionsOf } from "../../ir/action.js";
import { primed } from "../../ir/dependence.js";
import { NotForDevice, type Transfer } from "../../ir/device.js";
import { nodesOf } from "../../ir/expression.js";
import { cellVariable, type Scop, type ScopArray } from "../../ir/scop.js";
import { atLeast, atMost, equal, lessThan, type Constraint } from "../../polyhedral/affine.js";
import { attempt } from "../../polyhedral/budget.js";
import { isFeasible } from "../../polyhedral/convex.js";
import * as sets from "../../polyhedral/set.js";
import type { IntegerSet } from "../../polyhedral/set.js";

/** For the exact flow into one array. Past it, all cells that are read go to the device. */
const FLOW_BUDGET = 300_000;

function unionOf(pieces: readonly (readonly Constraint[])[]): IntegerSet {
  return sets.unite(...pieces.map((piece) => sets.setOf(piece)));
}

function withinExtent({ extents }: ScopArray, dimension: number): Constraint[] {
  const [cell, extent] = [cellVariable(dimension), extents[dimension]];
  return extent ? [atLeast(cell, 0), lessThan(cell, extent)] : [];
}

/** The cells that the references touch, each at the instances that `instancesOf` gives. */
function cellsOf(
  array: ScopArray,
  references: readonly Reference[],
  instancesOf: (reference: Reference) => IntegerSet = ({ pieces }) => unionOf(pieces),
): IntegerSet {
  const parts = references.map((reference) => {
    const { cell, unknowns, variables } = reference;
    const ties = cell.flatMap((value, at) =>
      unknowns.includes(cellVariable(at)) ? withinExtent(array, at) : [equal(cellVariable(at), value)],
    );
    const iterators = variables.filter((name) => !unknowns.includes(name));
    return sets.projectOut(sets.constrain(instancesOf(reference), ties), iterators);
  });
  return sets.coalesce(sets.unite(...parts));
}

/** The instances of a read before which no write is sure to have set the cell. */
function exposedInstances(read: Reference, killers: readonly Reference[]): IntegerSet {
  const unprimed = new Map(read.variables.map((name) => [primed(name), name]));
  let exposed = unionOf(read.pieces);
  for (const killer of killers) {
    for (const meeting of meetings(killer, read)) {
      for (let depth = 0; depth <= commonDepth(killer.place, read.place); depth++) {
        const order = precedesAt(killer.place, read.place, depth);
        if (!order || !isFeasible([...order, ...meeting])) continue;
        const covered = sets.projectOut(sets.setOf([...order, ...meeting]), killer.variables);
        exposed = sets.subtract(
          exposed,
          sets.substituteSet(covered, (name) => unprimed.get(name)),
        );
      }
    }
  }
  return exposed;
}

/** Whether the array's base, or the scalar itself, is reached without following a pointer. */
function startsAtVariable({ layout }: ScopArray): boolean {
  return layout.kind !== "temporary" && /^\w+(\.\w+)*$/.test(layout.kind === "scalar" ? layout.place : layout.base);
}

/** The cells that exist if those in `certain` do: whole rows of a known length, and the gaps in one row. */
function existingCells(array: ScopArray, certain: IntegerSet): IntegerSet {
  const { extents } = array;
  const open = extents.findLastIndex((extent) => !extent);
  const sized = [...extents.keys()].filter((at) => at > open);
  const bounds = sized.flatMap((at) => withinExtent(array, at));
  const rows = sets.projectOut(certain, sized.map(cellVariable));
  if (open < 0) {
    return sets.unite(certain, startsAtVariable(array) ? sets.setOf(bounds) : sets.constrain(rows, bounds));
  }
  const [cell, other] = [cellVariable(open), "$other"];
  const renamed = sets.substituteSet(rows, (name) => (name === cell ? other : undefined));
  const beside = (order: Constraint): IntegerSet => sets.projectOut(sets.constrain(renamed, [order]), [other]);
  const between = sets.intersect(beside(atMost(other, cell)), beside(atLeast(other, cell)));
  return sets.unite(certain, sets.constrain(between, bounds));
}

/** Throws `NotForDevice` where a cell of `upload` may not exist. */
function checkUpload(
  array: ScopArray,
  references: readonly Reference[],
  upload: IntegerSet,
  guaranteed: IntegerSet,
): void {
  const isCertain = ({ kills, accesses }: Reference): boolean =>
    kills || accesses.some(({ exact, conditional }) => exact && !conditional);
  const doubtful = references.find((reference) => reference.reads && !isCertain(reference));
  if (!doubtful) return;
  const existing = existingCells(array, cellsOf(array, references.filter(isCertain)));
  if (sets.isSubset(sets.intersect(upload, guaranteed), existing)) return;
  throw new NotForDevice({
    code: "unknown-footprint",
    message: `data decide which cells of ${array.name} are read, so it is not known which can be copied to a device`,
    span: doubtful.accesses[0]!.span,
    suggestion: "read the cell outside the condition, or use an array whose size is part of its type",
  });
}

export function transfersOf(scop: Scop): Transfer[] {
  const places = placesOf(scop);
  const written = writtenArrays(scop);
  const facts = scop.assumptions.flatMap((fact) => (fact.kind === "parameters" ? [fact.set] : []));
  const guaranteed = sets.intersect(scop.context, ...facts.filter(({ pieces }) => pieces.length === 1));
  // Other arrays stand for what the host reads on the way to a cell, such as row pointers.
  const nodes = scop.statements.flatMap(({ body }) => expressionsOf(body)).flatMap((root) => nodesOf(root));
  const named = new Set(nodes.flatMap((node) => (node.kind === "element" ? [node.array] : [])));
  return scop.arrays.flatMap((array) => {
    if (array.layout.kind === "temporary" || !named.has(array.name)) return [];
    const references = referencesTo(array.name, places);
    const reads = references.filter((reference) => reference.reads);
    const killers = references.filter(({ kills }) => kills);
    const upload =
      attempt(FLOW_BUDGET, () => cellsOf(array, reads, (read) => exposedInstances(read, killers))) ??
      cellsOf(array, reads);
    checkUpload(array, references, upload, guaranteed);
    const writes = array.liveOut ? references.filter((reference) => reference.writes) : [];
    const download = cellsOf(array, writes);
    const isFlagged = writes.some(({ kills }) => !kills) && !sets.isSubset(download, cellsOf(array, killers));
    return [{ array, upload, download, isWritten: written.has(array.name), isFlagged }];
  });
}
