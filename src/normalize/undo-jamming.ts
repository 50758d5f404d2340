/**
 * Undoes unroll-and-jam by hand, where a block of results accumulates in a small local array. The loops over the block
 * move out around the whole accumulation, which leaves one scalar of the array, and join the loops that pick the block.
 *
 *     for (b = 0; b < n; b += 8) {                    for (i = 0; i < n; i++) {
 *       for (r …) t[r] = 0;                             t = 0;
 *       for (k …) for (r …) t[r] += a[b + r][k];        for (k …) t += a[i][k];
 *       for (r …) out[b + r] = t[r];                    out[i] = t;
 *     }                                               }
 *
 * The planner then picks blocks that suit the machine. Where the loops cannot be joined, nothing changes.
 */
import { factsOf, referencesTo } from "../analysis/references.js";
import { placesOf } from "../analysis/source-order.js";
import { inflowOf } from "../analysis/value-flow.js";
import { websOf } from "../analysis/webs.js";
import { mapChildren, sequenceOf, type Band, type ScheduleTree } from "../ir/schedule-tree.js";
import { type Scop, type ScopArray, type Statement } from "../ir/scop.js";
import { affine, affineKey, isConstant, mentions, minus, type Affine } from "../polyhedral/affine.js";
import { expandTemporaries } from "./expand-temporaries.js";
import { joinBlocks } from "./join-blocks.js";
import { changed, forEachLoop, freshIterator, loopOver, replaced, substituted, type Loop } from "./reindex/change.js";
import { keepsResults } from "./reindex/order.js";
import { accessAt, mapElements } from "./scop-edits.js";

/** A side of a block that was meant for registers. Up to `CHANNELS` cells side by side are rather those of a pixel. */
const LONGEST_SIDE = 64;
const CHANNELS = 4;

/** One side of the block in one statement: the subscript, and the loop that counts it. */
interface Side {
  readonly subscript: Affine;
  readonly loop: Loop;
}

/** The lengths of the array's last dimensions, as far as they are short and fixed. */
function sidesOf({ extents, layout }: ScopArray): number[] {
  const isSide = (extent: Affine | undefined): boolean =>
    extent !== undefined && isConstant(extent) && extent.constant <= LONGEST_SIDE;
  const first = extents.findLastIndex((extent) => !isSide(extent)) + 1;
  return layout.kind === "temporary" ? extents.slice(first).map((extent) => extent!.constant) : [];
}

/** The one cell of the array that the statement uses. */
function cellIn({ accesses }: Statement, { name }: ScopArray): readonly Affine[] | undefined {
  const cells = accesses.filter(({ array }) => array === name).map(({ subscripts }) => subscripts);
  if (cells.some((cell) => cell.includes(undefined))) return undefined;
  const exact = cells as (readonly Affine[])[];
  return new Set(exact.map((cell) => cell.map(affineKey).join())).size === 1 ? exact[0] : undefined;
}

/** For each statement in `outer` its sides of the block, if all use one block and each side has loops of its own. */
function blockIn(outer: Loop, array: ScopArray, count: number, loops: readonly Loop[]): Side[][] | undefined {
  const blocks = new Set<string>();
  const all: Side[][] = [];
  for (const statement of outer.statements) {
    const cell = cellIn(statement, array);
    if (!cell) return undefined;
    const inner = loops.filter(({ depth, statements }) => depth > outer.depth && statements.includes(statement));
    const moving = (subscript: Affine): Loop[] => inner.filter(({ iterator }) => mentions(subscript, iterator.name));
    const sides = cell.slice(-count).flatMap((subscript) => {
      const [loop, other] = moving(subscript);
      const isCounted = loop && !other && !mentions(minus(subscript, loop.iterator.name), loop.iterator.name);
      return isCounted ? [{ subscript, loop }] : [];
    });
    if (new Set(sides.map(({ loop }) => loop)).size < count || cell.slice(0, -count).flatMap(moving).length > 0)
      return undefined;
    blocks.add(cell.slice(0, -count).map(affineKey).join());
    all.push(sides);
  }
  const isOwn = ({ loop }: Side, at: number): boolean =>
    loop.statements.every((statement) => all[outer.statements.indexOf(statement)]![at]!.loop === loop);
  return blocks.size === 1 && all.every((sides) => sides.every(isOwn)) ? all : undefined;
}

/** Whether values pass through the array only within one iteration of the `depth` outer loops. */
function isPrivate(scop: Scop, { name }: ScopArray, depth: number): boolean {
  const references = referencesTo(name, placesOf(scop));
  const [writes, facts] = [references.filter((reference) => reference.writes), factsOf(scop)];
  const webs = websOf(references, (read) => inflowOf(read, writes, facts));
  return webs.every(({ exposed, privateDepth }) => !exposed && privateDepth >= depth);
}

function asScalar(scop: Scop, array: ScopArray): Scop {
  const statements = scop.statements.map((statement) => ({
    ...statement,
    body: mapElements(statement, (cell) => (cell.array === array.name ? { ...cell, subscripts: [] } : cell)),
    accesses: statement.accesses.map((own) => (own.array === array.name ? accessAt(own, own.array, []) : own)),
  }));
  return { ...scop, statements, arrays: scop.arrays.map((own) => (own === array ? { ...own, extents: [] } : own)) };
}

/** The Scop with the block's loops right inside `outer`, and a scalar for the block. */
function unjammed(scop: Scop, outer: Loop, array: ScopArray, block: readonly Side[][]): Scop | undefined {
  const removed = new Set<ScheduleTree>(block.flat().map(({ loop }) => loop.band));
  const without = (tree: ScheduleTree): ScheduleTree => {
    if (removed.has(tree)) return without((tree as Band).child);
    const node = mapChildren(tree, without);
    return node.kind === "sequence" ? sequenceOf(node.children) : node;
  };
  const iterators = block[0]!.map(({ loop: { iterator } }) => ({
    name: freshIterator(scop, `${iterator.name}_all`),
    label: iterator.source?.name ?? iterator.name,
    span: iterator.span,
  }));
  const treeOf = (timeOf: (side: Side, name: string) => Affine): ScheduleTree => {
    const child = iterators.reduceRight((inner: ScheduleTree, { name }, at) => {
      const schedule = new Map(outer.statements.map(({ id }, own) => [id, timeOf(block[own]![at]!, name)]));
      return { ...loopOver(name, affine(name), inner), members: [{ counter: `@${name}`, schedule }] };
    }, without(outer.band.child));
    return replaced(scop.schedule, outer.band, { ...outer.band, child });
  };
  const reordered = treeOf(({ subscript }) => subscript);
  if (!keepsResults(scop, outer, reordered, () => Infinity)) return undefined;

  const statements = outer.statements.map((statement, own) => {
    const moved = block[own]!.reduce((result, { subscript, loop: { iterator } }, at) => {
      const offset = minus(subscript, iterator.name);
      return substituted(result, iterator.name, minus(iterators[at]!.name, offset));
    }, statement);
    const others = moved.iterators.filter((_, depth) => block[own]!.every(({ loop }) => loop.depth !== depth));
    return { ...moved, iterators: others.toSpliced(outer.depth + 1, 0, ...iterators) };
  });
  const schedule = treeOf((_, name) => affine(name));
  const result = changed(
    scop,
    statements,
    schedule,
    `the cells of ${array.expands ?? array.name} are taken one by one`,
  );
  return isPrivate(result, array, outer.depth + 1 + iterators.length) ? asScalar(result, array) : undefined;
}

function undoJam(scop: Scop, outer: Loop, loops: readonly Loop[]): Scop | undefined {
  const others = scop.statements.filter((statement) => !outer.statements.includes(statement));
  // The block lives in the innermost loop around all its uses.
  if (outer.band.child.kind !== "sequence") return undefined;
  for (const array of scop.arrays) {
    const sides = sidesOf(array);
    if (sides.length === 0 || others.some(({ accesses }) => accesses.some((own) => own.array === array.name))) continue;
    const block = blockIn(outer, array, sides.length, loops);
    const accumulates = outer.statements.some(({ iterators }) => iterators.length > outer.depth + 1 + sides.length);
    const isPixel = sides.length === 1 && sides[0]! <= CHANNELS && outer.iterator.source === undefined;
    const plain = block && accumulates && !isPixel ? unjammed(scop, outer, array, block) : undefined;
    const joined = plain && joinBlocks(plain);
    if (joined && joined !== plain) return expandTemporaries(joined);
  }
  return undefined;
}

export function undoJamming(scop: Scop): Scop {
  return forEachLoop(scop, undoJam);
}
