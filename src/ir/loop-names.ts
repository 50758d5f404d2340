/** What messages call the loop of a generated counter. */
import { loopNameOf, type Scop } from "./scop.js";

/**
 * A counter is `@` and the name of an iterator, perhaps with more after it, as in `@p_trip_tile#2`. An iterator that
 * counts trips, or whose name was taken, has a name of ours too.
 */
export function loopNamerOf({ statements }: Pick<Scop, "statements">): (counter: string) => string {
  const names = new Map(statements.flatMap(({ iterators }) => iterators.map((one) => [one.name, loopNameOf(one)])));
  return (counter) => {
    const own = counter.replace(/^@|#.*/g, "");
    for (let stem = own, longer = ""; stem !== longer; [longer, stem] = [stem, stem.replace(/_[^_]*$|\d$/, "")])
      if (names.has(stem)) return names.get(stem)!;
    return own;
  };
}
