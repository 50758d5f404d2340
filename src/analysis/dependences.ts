/**
 * Memory-based dependences (Feautrier, "Dataflow analysis of array and scalar references", without the last step):
 * all pairs of instances that touch one cell, at least one by a write, split by the depth at which they part.
 *
 * Invariant: no pair is left out because others imply it. So a client may ignore the pieces of a reduction, and every
 * other access is still ordered against each of the updates.
 */
import { primed, type Dependence } from "../ir/dependence.js";
import { statementNamed, type Access, type Scop } from "../ir/scop.js";
import { constraintKey, minus, type Constraint } from "../polyhedral/affine.js";
import { implies, isFeasible, rangeOf, shadow, simplify } from "../polyhedral/convex.js";
import { isPartOf, updateOf, type ReductionOptions } from "./reductions.js";
import { factsOf, meetings, referencesTo, type Reference } from "./references.js";
import { commonDepth, placesOf, precedesAt } from "./source-order.js";

interface Piece {
  readonly depth: number;
  readonly constraints: readonly Constraint[];
}

/** One dependence for each pair of accesses, depth and convex piece. Equal pieces share their `constraints`. */
export function computeDependences(scop: Scop, options: ReductionOptions): Dependence[] {
  const places = placesOf(scop);
  const facts = factsOf(scop);
  const updates = new Map(scop.statements.map((statement) => [statement, updateOf(statement, options)]));
  const simplified = new Map<string, readonly Constraint[] | undefined>();
  const dependences: Dependence[] = [];

  const add = (first: Reference, source: Access, second: Reference, target: Access, piece: Piece): void => {
    const [before, after] = [updates.get(first.place.statement), updates.get(second.place.statement)];
    const folds = isPartOf(before, source.id) && isPartOf(after, target.id) && before.operator === after.operator;
    dependences.push({
      id: `D${dependences.length}`,
      kind: source.kind === "read" ? "anti" : target.kind === "read" ? "flow" : "output",
      array: first.array,
      source: { statement: first.place.statement.id, access: source.id },
      target: { statement: second.place.statement.id, access: target.id },
      ...piece,
      ...(folds ? { reduction: before.operator } : {}),
    });
  };

  for (const array of writtenArrays(scop)) {
    const references = referencesTo(array, places);
    for (const first of references) {
      for (const second of references) {
        if (!first.writes && !second.writes) continue;
        for (const piece of orderedMeetings(first, second, facts, simplified)) {
          for (const source of first.accesses) {
            for (const target of second.accesses) {
              if (source.kind !== "read" || target.kind !== "read") add(first, source, second, target, piece);
            }
          }
        }
      }
    }
  }
  return dependences;
}

export function writtenArrays(scop: Scop): Set<string> {
  const accesses = scop.statements.flatMap((statement) => statement.accesses);
  return new Set(accesses.filter((access) => access.kind !== "read").map((access) => access.array));
}

function orderedMeetings(
  first: Reference,
  second: Reference,
  facts: readonly Constraint[],
  simplified: Map<string, readonly Constraint[] | undefined>,
): Piece[] {
  const unknowns = [...first.unknowns, ...second.unknowns.map(primed)];
  const pieces: Piece[] = [];
  for (const meeting of meetings(first, second)) {
    const pairs = unknowns.length > 0 ? shadow(meeting, unknowns) : meeting;
    for (let depth = 0; depth <= commonDepth(first.place, second.place); depth++) {
      const order = precedesAt(first.place, second.place, depth);
      if (!order) continue;
      const all = [...order, ...pairs, ...facts];
      const key = all.map(constraintKey).join();
      if (!simplified.has(key)) simplified.set(key, isFeasible(all) ? simplify(all) : undefined);
      const constraints = simplified.get(key);
      if (constraints) pieces.push({ depth, constraints });
    }
  }
  return pieces;
}

/**
 * The same pairs of instances in fewer pieces: drops each that lies in another between the same statements. A piece of
 * a reduction stands only for pieces of that reduction.
 */
export function distinctDependences(dependences: readonly Dependence[]): Dependence[] {
  const groups = new Map<string, Dependence[]>();
  const keys = new Map<readonly Constraint[], ReadonlySet<string>>();
  const keysOf = ({ constraints }: Dependence): ReadonlySet<string> => {
    if (!keys.has(constraints)) keys.set(constraints, new Set(constraints.map(constraintKey)));
    return keys.get(constraints)!;
  };
  const includes = (wide: Dependence, narrow: Dependence): boolean => {
    if (wide.reduction && (wide.reduction !== narrow.reduction || wide.array !== narrow.array)) return false;
    if (wide.constraints === narrow.constraints) return true;
    const known = keysOf(narrow);
    return wide.constraints.every((limit) => known.has(constraintKey(limit)) || implies(narrow.constraints, limit));
  };

  const seen = new Map<readonly Constraint[], Set<string>>();
  for (const dependence of dependences) {
    const key = `${dependence.source.statement} ${dependence.target.statement} ${dependence.depth}`;
    const role = dependence.reduction ? `${key} ${dependence.reduction} ${dependence.array}` : key;
    const roles = seen.get(dependence.constraints) ?? new Set();
    if (roles.has(role)) continue;
    seen.set(dependence.constraints, roles.add(role));
    const group = groups.get(key) ?? [];
    if (group.some((other) => includes(other, dependence))) continue;
    groups.set(key, [...group.filter((other) => !includes(dependence, other)), dependence]);
  }
  const kept = new Set([...groups.values()].flat());
  return dependences.filter((dependence) => kept.has(dependence));
}

/**
 * For each source loop around both ends, outermost first, the least and the greatest difference between the target's
 * iterator and the source's. An end is infinite where the difference has no bound.
 */
export function distanceOf(dependence: Dependence, scop: Scop): (readonly [number, number])[] {
  const places = placesOf(scop);
  const [source, target] = [dependence.source, dependence.target].map((end) =>
    places.find((place) => place.statement.id === end.statement)!,
  );
  const [before, after] = [source!.statement.iterators, target!.statement.iterators];
  const depth = Math.min(commonDepth(source!, target!), before.length, after.length);
  return before
    .slice(0, depth)
    .map(({ name }, at) => rangeOf(dependence.constraints, minus(primed(after[at]!.name), name)) ?? [0, 0]);
}

/**
 * Whether a schedule may simply swap the two ends. Those of any other reduction, a signed sum or product, may part only
 * in a parallel loop that lists it.
 */
export function isReorderable(dependence: Dependence, scop: Scop): boolean {
  return (
    dependence.reduction !== undefined &&
    [dependence.source, dependence.target].every(
      (end) => updateOf(statementNamed(scop, end.statement), { reassociate: true })?.reorderable,
    )
  );
}
