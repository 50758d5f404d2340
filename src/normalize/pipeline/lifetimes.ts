/**
 * Settles where the values of a pipeline's arrays begin and end: which are not needed after the region, and which cells of
 * an allocation are read without a write, and so must hold its zeros.
 *
 *     t = calloc(…);                               for (…the frame around the interior…) t[y][x] = 0;
 *     for (…the interior…) t[y][x] = …;            for (…the interior…) t[y][x] = …;
 *     for (…) … = t[y - 1][x] + t[y + 1][x];       for (…) … = t[y - 1][x] + t[y + 1][x];
 */
import { factsOf } from "../../analysis/references.js";
import { rowDimensionOf } from "../../analysis/stages.js";
import { sequenceOf, statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { cellVariable, statementNamed, type Scop, type ScopArray } from "../../ir/scop.js";
import { boundsOf } from "../../ir/bounds.js";
import { TooComplex } from "../../polyhedral/budget.js";
import { shadow } from "../../polyhedral/convex.js";
import { intersect, isEmpty, piecesOf } from "../../polyhedral/set.js";
import { cellsOf, exposedAmong, inOrder, neededCells, referencesIn, sweep } from "./cells.js";

/** The region's next run may be at sizes that its guard turns away, so no assumption counts here. */
function dies({ name, laterReads }: ScopArray, scop: Scop): boolean {
  if (laterReads === undefined || laterReads === "none") return laterReads === "none";
  const references = referencesIn([scop.schedule], 0, name, scop);
  const exposed = exposedAmong(references, []);
  if (exposed.length === 0 || laterReads === "own") return exposed.length === 0;
  return isEmpty(intersect(neededCells(exposed, references), cellsOf(references.filter(({ writes }) => writes))));
}

/** Only its name leads to an array that nothing else reads, so it overlaps no other. */
export function markDeadArrays(scop: Scop): Scop {
  const dead = new Set(scop.arrays.filter((array) => dies(array, scop)).map(({ name }) => name));
  return {
    ...scop,
    arrays: scop.arrays.map((array) => (dead.has(array.name) ? { ...array, liveOut: false } : array)),
    assumptions: scop.assumptions.filter(
      (fact) => fact.kind !== "disjoint" || !fact.arrays.some((one) => dead.has(one)),
    ),
  };
}

function cleared(given: Scop, array: ScopArray): Scop {
  const references = referencesIn([given.schedule], 0, array.name, given);
  const exposed = exposedAmong(references, factsOf(given));
  if (exposed.length === 0) return given;
  const cells = neededCells(exposed, references);
  const variables = array.extents.map((_, at) => cellVariable(at));
  const isBounded = piecesOf(cells).every((piece) =>
    variables.every((name, at) => {
      const { lower, upper } = boundsOf(shadow(piece, variables.toSpliced(at, 1)), name);
      return lower.length > 0 && upper.length > 0;
    }),
  );
  if (!isBounded || variables.length === 0)
    throw new TooComplex(`the cells of ${array.name} that are read are unknown`);
  const beside = statementNamed(given, references[0]!.place.statement.id);
  const rowDimension = rowDimensionOf(array.name, given.statements, 0) ?? 0;
  const { scop, nests } = sweep(given, { cells, rank: variables.length, rowDimension, beside, depth: 0, to: array });
  const children: readonly ScheduleTree[] =
    scop.schedule.kind === "sequence" ? scop.schedule.children : [scop.schedule];
  const first = children.findIndex((child) => statementsOf(child).includes(beside.id));
  return inOrder(scop, sequenceOf(children.toSpliced(first, 0, ...nests)));
}

/** After it, no read of an allocation sees what it started with. Throws `TooComplex` where that cannot be arranged. */
export function clearAllocations(scop: Scop): Scop {
  return scop.arrays.filter(({ isAllocated }) => isAllocated).reduce(cleared, scop);
}
