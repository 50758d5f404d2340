/** Proves that another order of a loop's instances computes the same, since no two that conflict change places. */
import { priming } from "../../ir/dependence.js";
import type { ScheduleTree } from "../../ir/schedule-tree.js";
import { iteratorNames, type Scop, type Statement } from "../../ir/scop.js";
import { isFeasible } from "../../polyhedral/convex.js";
import { equal, lessThan, substitute } from "../../polyhedral/affine.js";
import { computeDependences } from "../../analysis/dependences.js";
import { factsOf, referencesTo } from "../../analysis/references.js";
import { withoutStatements } from "../scop-edits.js";
import { commonDepth, placesOf } from "../../analysis/source-order.js";
import { inflowOf } from "../../analysis/value-flow.js";
import { websOf } from "../../analysis/webs.js";
import type { Loop } from "./change.js";

/** The scalars that pass values only inside one iteration of the `depthOf` outer loops, as far as the loop uses them. */
function privateScalars(scop: Scop, { statements }: Loop, depthOf: (statement: Statement) => number): Set<string> {
  const [places, facts] = [placesOf(scop), factsOf(scop)];
  const used = new Set(statements.flatMap(({ accesses }) => accesses.map(({ array }) => array)));
  const isPrivate = (array: string): boolean => {
    const references = referencesTo(array, places);
    const writes = references.filter((reference) => reference.writes);
    return websOf(references, (read) => inflowOf(read, writes, facts)).every((web) =>
      web.references.every(
        ({ place: { statement } }) =>
          !statements.includes(statement) || (!web.exposed && web.privateDepth >= depthOf(statement)),
      ),
    );
  };
  const scalars = scop.arrays.filter(
    ({ name, extents, liveOut }) => used.has(name) && extents.length === 0 && !liveOut,
  );
  return new Set(scalars.map(({ name }) => name).filter(isPrivate));
}

/**
 * `schedule` is the Scop's with other loops in place of `loop`, over the same iterators. It must run the iterations of
 * a statement's `wholeDepth` outer loops each in one piece and as they were: scalars may be reused between those.
 */
export function keepsResults(
  scop: Scop,
  loop: Loop,
  schedule: ScheduleTree,
  wholeDepth: (statement: Statement) => number,
): boolean {
  const reused = privateScalars(scop, loop, wholeDepth);
  const others = scop.statements.filter((statement) => !loop.statements.includes(statement));
  const nest = withoutStatements(scop, new Set(others.map(({ id }) => id)));
  const statements = nest.statements.map((statement) => ({
    ...statement,
    accesses: statement.accesses.filter(({ array }) => !reused.has(array)),
  }));
  const places = new Map(placesOf({ ...scop, schedule }).map((place) => [place.statement.id, place]));
  return computeDependences({ ...nest, statements }, { reassociate: false }).every((dependence) => {
    const [source, target] = [places.get(dependence.source.statement)!, places.get(dependence.target.statement)!];
    const tied = [...dependence.constraints];
    for (let depth = 0; depth < commonDepth(source, target); depth++) {
      const [before, after] = [
        source.times[depth]!,
        substitute(target.times[depth]!, priming(iteratorNames(target.statement))),
      ];
      if (isFeasible([...tied, lessThan(after, before)])) return false;
      tied.push(equal(after, before));
    }
    return source.rank < target.rank || !isFeasible(tied);
  });
}
