/** Typical values for the parameters of which nothing is known, from the roles of the loops that they bound. */
import { expressionsOf } from "../ir/action.js";
import { boundsOf } from "../ir/bounds.js";
import { nodesOf } from "../ir/expression.js";
import { iteratorNames, type Statement } from "../ir/scop.js";
import { coefficientOf, evaluate, mentions, minus, type Affine, type Constraint } from "../polyhedral/affine.js";
import { shadow } from "../polyhedral/convex.js";

/** One loop of a statement. */
interface Loop {
  readonly statement: Statement;
  readonly name: string;
  readonly outer: readonly string[];
  readonly inner: readonly string[];
  readonly lower: readonly Affine[];
  readonly upper: readonly Affine[];
}

/** The size of a window in one or two dimensions, and in a deeper nest. */
const WINDOW = { shallow: 16, deep: 3 };
/** A loop of known length up to this does not count towards the depth of its nest. */
const SHORT_LOOP = 8;
/** A batch often holds one item, so no plan should count on its loop. */
const BATCH = 1.5;
const BATCHED_DEPTH = 4;
/** No guess gives an array more cells. */
const LARGEST_ARRAY = 2 ** 24;

/** Deeper nests have shorter loops. */
export function defaultSize(depth: number): number {
  return [1_000_000, 1_000_000, 2000, 1000, 200][depth] ?? 64;
}

function subscriptsWith({ accesses }: Statement, name: string, isWritten?: boolean): Affine[] {
  return accesses
    .filter(({ kind }) => !isWritten || kind !== "read")
    .flatMap(({ subscripts }) =>
      subscripts.flatMap((subscript) => (subscript && mentions(subscript, name) ? [subscript] : [])),
    );
}

/** Like `k` in `x[i + k]` or in `i - r <= k <= i + r`, and unlike `i` in `x[i - lag]` for `i >= lag`. */
function isWindow({ statement, name, outer, lower, upper }: Loop): boolean {
  const moves = (value: Affine): boolean => outer.some((other) => mentions(value, other));
  if (subscriptsWith(statement, name, true).length > 0) return false;
  if (lower.some((low) => moves(low) && upper.some((high) => !moves(minus(high, low))))) return true;
  const indices = expressionsOf(statement.body).flatMap((root) =>
    nodesOf(root).filter((node) => node.kind === "index"),
  );
  return (
    indices.some(({ value }) => mentions(value, name) && moves(value)) && !lower.every(moves) && !upper.every(moves)
  );
}

/** An outermost loop that slides along nothing and picks parts of just the arrays that an inner loop walks through. */
function isBatch({ statement, name, outer, inner }: Loop): boolean {
  const arraysWith = (iterator: string): string =>
    statement.accesses
      .map(({ subscripts }) => subscripts.some((subscript) => subscript && mentions(subscript, iterator)))
      .join();
  const slides = subscriptsWith(statement, name).some((subscript) => inner.some((other) => mentions(subscript, other)));
  return outer.length === 0 && !slides && inner.some((other) => arraysWith(other) === arraysWith(name));
}

/** A loop without an end of its own, like that over the cells of a gather, ends where its inner loops run empty. */
function rangeIn(hull: readonly Constraint[], name: string, inner: readonly string[]): Pick<Loop, "lower" | "upper"> {
  const isOwn = ({ expression }: Constraint): boolean => !inner.some((other) => mentions(expression, other));
  const own = boundsOf(hull.filter(isOwn), name);
  return own.upper.length > 0 ? own : boundsOf(shadow(hull, inner), name);
}

export function guessedValues(
  hulls: ReadonlyMap<Statement, readonly Constraint[]>,
  known: ReadonlyMap<string, number>,
): Map<string, number> {
  const nests = [...hulls].map(([statement, hull]) =>
    iteratorNames(statement).map((name, at, names): Loop => ({
      statement,
      name,
      outer: names.slice(0, at),
      inner: names.slice(at + 1),
      ...rangeIn(hull, name, names.slice(at + 1)),
    })),
  );
  const isShort = ({ lower, upper }: Loop): boolean =>
    lower.some((low) =>
      upper.some((high) => evaluate(minus(high, low), (name) => known.get(name) ?? NaN) < SHORT_LOOP),
    );
  const long = new Set(nests.flat().filter((loop) => !isWindow(loop) && !isShort(loop)));
  const isLong = (loop: Loop): boolean => long.has(loop);
  const depthOf = (nest: readonly Loop[]): number => nest.filter(isLong).length;
  const deepest = nests.toSorted((a, b) => depthOf(b) - depthOf(a));
  const depth = depthOf(deepest[0] ?? []);
  const dimensionsOf = (nest: readonly Loop[]): number[] =>
    (nest[0]?.statement.accesses ?? []).map(
      ({ subscripts }) =>
        subscripts.filter(
          (subscript) => subscript && nest.some((loop) => isLong(loop) && mentions(subscript, loop.name)),
        ).length,
    );
  const dimensions = Math.max(1, ...nests.flatMap(dimensionsOf));
  // The layers of a network, which are the deep nests with windows, work on small images.
  const size = Math.min(
    defaultSize(depth >= BATCHED_DEPTH && nests.flat().some(isWindow) ? depth + 1 : depth),
    Math.round(LARGEST_ARRAY ** (1 / dimensions)),
  );
  const values = new Map(known);
  for (const loop of deepest.flat()) {
    // A parameter that raises the end of a loop is a size, unless it raises the start too.
    for (const { atom, coefficient } of loop.upper.flatMap(({ terms }) => terms)) {
      if (typeof atom !== "string" || coefficient < 0 || loop.outer.includes(atom) || values.has(atom)) continue;
      if (loop.lower.some((bound) => coefficientOf(bound, atom) > 0)) continue;
      const isShared = nests
        .flat()
        .some(({ name, upper }) => name !== loop.name && upper.some((bound) => mentions(bound, atom)));
      if (isWindow(loop)) values.set(atom, loop.outer.length + loop.inner.length > 2 ? WINDOW.deep : WINDOW.shallow);
      else values.set(atom, depth >= BATCHED_DEPTH && isBatch(loop) && !isShared ? BATCH : size);
    }
  }
  return values;
}
