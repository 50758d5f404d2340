/**
 * Turns a scatter into a gather. Each cell then has one iteration, and can stay in a register while it takes its terms.
 *
 *     for (i …) for (j …)                            for (k …) for (j …)
 *       c[i + j] += a[i] * b[j];                       c[k] += a[k - j] * b[j];
 *
 * The terms come in the source's order: as `i` counted up for one cell, `j` counts down.
 */
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames, loopNameOf, type Iterator, type Scop, type Statement } from "../ir/scop.js";
import {
  affine,
  affineKey,
  coefficientOf,
  hasFloor,
  mentions,
  minus,
  plus,
  times,
  type Affine,
} from "../polyhedral/affine.js";
import { maximum, minimum } from "../polyhedral/set.js";
import {
  changed,
  forEachLoop,
  freshIterator,
  loopOver,
  mostDimensions,
  replaced,
  substituted,
  timeOf,
  type Loop,
} from "./reindex/change.js";
import { keepsResults } from "./reindex/order.js";

/** Where no loop of a sum is longer, nearly all cells lie at a border, and the compiler writes the loops out. */
const SHORT_LOOP = 16;

/** A loop of the gather, with its time over the old iterators and over the new ones. */
interface Level {
  readonly iterator: Iterator;
  readonly before: Affine;
  readonly after: Affine;
}

/** The subscripts of the one cell that the statement writes, and that is all it reads of that array. */
function updatedCell({ accesses }: Statement): readonly Affine[] | undefined {
  const [write, ...others] = accesses.filter(({ kind }) => kind !== "read");
  if (!write || others.length > 0 || write.subscripts.some((each) => !each || hasFloor(each))) return undefined;
  const own = accesses.filter(({ array }) => array === write.array);
  const cells = new Set(own.map(({ subscripts }) => subscripts.map((each) => each && affineKey(each)).join()));
  return own.length > 1 && cells.size === 1 ? (write.subscripts as readonly Affine[]) : undefined;
}

function widthOf({ domain }: Statement, { iterator }: Loop): number {
  return maximum(domain, affine(iterator.name)) - minimum(domain, affine(iterator.name));
}

/** Takes the outermost loop that is around one statement alone. */
function gather(scop: Scop, outermost: Loop, loops: readonly Loop[]): Scop | undefined {
  const [statement, other] = outermost.statements as [Statement, Statement?];
  const nest = other ? [] : loops.filter(({ statements }) => statements.length === 1 && statements[0] === statement);
  const cell = nest[0] === outermost ? updatedCell(statement) : undefined;
  if (!cell) return undefined;
  const dimensions = cell.map((subscript) => nest.filter(({ iterator }) => mentions(subscript, iterator.name)));
  const isSum = (terms: readonly Loop[], at: number): boolean =>
    terms.length === 2 && terms.every(({ iterator }) => Math.abs(coefficientOf(cell[at]!, iterator.name)) === 1);
  const written = dimensions.flat();
  if (!dimensions.some(isSum) || !dimensions.every((terms, at) => terms.length < 2 || isSum(terms, at)))
    return undefined;
  if (new Set(written).size < written.length) return undefined;

  const kept = (loop: Loop, time: Affine = timeOf(loop)): Level => ({
    iterator: loop.iterator,
    before: time,
    after: time,
  });
  const sums = new Map(nest.filter((loop) => !written.includes(loop)).map((loop) => [loop, kept(loop)]));
  const cells: Level[] = [];
  let result = statement;
  for (const [at, [outer, inner]] of dimensions.entries()) {
    if (!outer) continue;
    if (!inner) {
      cells.push(kept(outer));
      continue;
    }
    // The shorter loop stays, as the taps of a filter. Where neither is known to be, that is the inner one.
    const [tap, gone] = widthOf(statement, outer) < widthOf(statement, inner) ? [outer, inner] : [inner, outer];
    if (widthOf(statement, gone) < SHORT_LOOP) return undefined;
    const sign = ({ iterator }: Loop): number => coefficientOf(cell[at]!, iterator.name);
    const stem = `${loopNameOf(outer.iterator)}_${loopNameOf(inner.iterator)}`.replace(/\W/g, "");
    const name = freshIterator(
      { ...scop, statements: [...scop.statements, { ...result, iterators: cells.map(({ iterator }) => iterator) }] },
      stem,
    );
    const step = times(tap.iterator.name, sign(tap));
    const before = plus(times(gone.iterator.name, sign(gone)), step);
    cells.push({ iterator: { name, span: gone.iterator.span }, before, after: affine(name) });
    const direction = coefficientOf(timeOf(outer), outer.iterator.name);
    sums.set(outer, tap === outer ? kept(outer) : kept(inner, times(step, -direction * sign(outer))));
    result = substituted(result, gone.iterator.name, times(minus(name, step), sign(gone)));
    if (mostDimensions([result], tap.iterator.name) > mostDimensions([statement], tap.iterator.name)) return undefined;
  }
  const levels = [...cells, ...nest.flatMap((loop) => sums.get(loop) ?? [])];
  const treeOf = (time: "before" | "after"): ScheduleTree =>
    replaced(
      scop.schedule,
      outermost.band,
      levels.reduceRight((child, level) => loopOver(level.iterator.name, level[time], child), nest.at(-1)!.band.child),
    );
  if (!keepsResults(scop, outermost, treeOf("before"), () => Infinity)) return undefined;
  const current = ({ iterator }: Level): Iterator =>
    result.iterators[iteratorNames(result).indexOf(iterator.name)] ?? iterator;
  const iterators = [...result.iterators.slice(0, outermost.depth), ...levels.map(current)];
  const array = scop.arrays.find(({ name }) => name === statement.accesses.find(({ kind }) => kind !== "read")!.array)!;
  return changed(
    scop,
    [{ ...result, iterators }],
    treeOf("after"),
    `each cell of ${array.expands ?? array.name} gathers its terms`,
  );
}

export function gatherSums(scop: Scop): Scop {
  return forEachLoop(scop, gather);
}
