/**
 * Lets an accumulator live in the cell that receives its result (Kruse and Grosser, "DeLICM: scalar dependence removal
 * at zero memory cost").
 *
 *     w = a[i][j];
 *     for (k …) w -= l[i][k] * u[k][j];              for (k …) a[i][j] -= l[i][k] * u[k][j];
 *     a[i][j] = w / d;                               a[i][j] = a[i][j] / d;
 *
 * Invariant: from the accumulator's first write to the final store, nothing else reads or writes that cell.
 */
import { expressionKey } from "../ir/expression.js";
import { arrayNamed, type Scop, type ScopArray, type Statement } from "../ir/scop.js";
import { accompanies, iterationScalar, mayFollow, mayTouch } from "./temporaries/iteration-scalars.js";
import { referencesTo, type Reference } from "../analysis/references.js";
import { accessAt, elementAt, forEachArray, mapElements, plainAssignment, withoutStatements } from "./scop-edits.js";
import { orderedPairs } from "../analysis/value-flow.js";

export function reuseDestinations(scop: Scop): Scop {
  return forEachArray(scop, reuseDestination);
}

/** The Scop without `array`, where that is an accumulator of an inner loop whose last use is such a store. */
function reuseDestination(scop: Scop, array: ScopArray): Scop | undefined {
  const scalar = iterationScalar(scop, array);
  if (!scalar) return undefined;
  const { depth, places, references } = scalar;
  const writes = references.filter((reference) => reference.writes);
  if (!writes.some((write) => write.place.loops.length > depth)) return undefined;
  const store = references.at(-1)!.place;
  const target = plainAssignment(store.statement)?.target;
  if (target?.kind !== "element" || target.array === array.name) return undefined;
  if (store.loops.length !== depth || store.statement.iterators.length !== depth) return undefined;
  const destination = arrayNamed(scop, target.array);
  if (destination.type.name !== array.type.name) return undefined;

  const others = referencesTo(destination.name, places);
  const final = others.find((other) => other.place === store && other.kills);
  if (!final || final.reads || final.unknowns.length > 0) return undefined;
  // A cell that the next iteration uses as well would bring the false dependences back.
  if (orderedPairs(final, final, depth - 1).length > 0 || !accompanies(scop, store, references)) return undefined;
  const isMeanwhile = ({ place }: Reference): boolean =>
    place.rank <= store.rank &&
    writes.some(
      (write) => mayFollow(place, write.place, store) || (write.place === place && !plainAssignment(place.statement)),
    );
  if (others.some((other) => other !== final && isMeanwhile(other) && mayTouch(scop, other, store, final.cell))) {
    return undefined;
  }

  const idle = new Set<string>();
  const statements = scop.statements.map((statement) => {
    if (!references.some((reference) => reference.place.statement === statement)) return statement;
    const moved: Statement = {
      ...statement,
      body: mapElements(statement, (element) =>
        element.array === array.name ? elementAt(destination, final.cell, element.access!) : element,
      ),
      accesses: statement.accesses.map((access) =>
        access.array === array.name ? accessAt(access, destination.name, final.cell) : access,
      ),
    };
    const assignment = plainAssignment(moved);
    if (assignment && expressionKey(assignment.target) === expressionKey(assignment.value)) idle.add(statement.id);
    return moved;
  });
  return withoutStatements({ ...scop, statements }, idle);
}
