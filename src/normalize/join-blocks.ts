/**
 * Undoes strip-mining. Where loop `b` picks a block of `size` points, an inner loop runs over that block, and the
 * statements use only the point, the inner loop takes over all points and loop `b` goes. That covers loops blocked by
 * hand (`32 b <= i < 32 b + 32`) and interleaved channels (`3 x + c`, with `0 <= c < 3`).
 *
 *     for (x = 0; x < w; x++)                        for (x_c = 0; x_c < 3 * w; x_c++)
 *       for (c = 0; c < 3; c++) a[3 * x + c] *= 2;     a[x_c] *= 2;
 *
 * The block is a floor of the point, so instances map one to one. With other loops between the two the order changes,
 * and `keepsResults` must allow that.
 */
import { expressionsOf } from "../ir/action.js";
import { boundsOf } from "../ir/bounds.js";
import { dependsOn } from "../ir/expression.js";
import type { ReindexedStatement } from "../ir/reindexed.js";
import { mapChildren, type ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames, loopNameOf, type Scop, type Statement } from "../ir/scop.js";
import * as forms from "../polyhedral/affine.js";
import { affine, affineKey, coefficientOf, mentions, minus, plus, times, type Affine } from "../polyhedral/affine.js";
import { implies, simplify } from "../polyhedral/convex.js";
import { piecesOf, variablesOfSet, type IntegerSet } from "../polyhedral/set.js";
import { changed, forEachLoop, freshIterator, isWrittenAlong, loopOver, replaced } from "./reindex/change.js";
import { substituted, timeOf, writtenWith, type Loop } from "./reindex/change.js";
import { joinDimensions, rowLengthOf } from "./reindex/dimensions.js";
import { keepsResults } from "./reindex/order.js";

/** From this many channels on, their own loop fills vectors. */
const MANY_CHANNELS = 16;

/** `0 <= point - size * block - first < size` for all instances, where `point` is the loop's iterator plus `base`. */
interface Strip {
  readonly loop: Loop;
  readonly size: number;
  /** Zero where the iterator is the point, and `size * block` where it counts from the block's start. */
  readonly base: Affine;
  /** Over the parameters. */
  readonly first: Affine;
}

export function countsUp(loop: Loop): boolean {
  return coefficientOf(timeOf(loop), loop.iterator.name) === 1;
}

/** Read off the first statement's bounds, and then proved of all. */
function stripOf(loop: Loop, block: string): Strip | undefined {
  const { iterator, statements } = loop;
  const names = iteratorNames(statements[0]!).filter((name) => name !== block);
  const { lower, upper } = boundsOf(statements[0]!.domain.pieces[0] ?? [], iterator.name);
  const holds = (start: Affine, size: number): boolean =>
    statements.every(({ domain }) =>
      domain.pieces.every(
        (piece) =>
          implies(piece, forms.atLeast(iterator.name, start)) &&
          implies(piece, forms.lessThan(iterator.name, plus(start, size))),
      ),
    );
  for (const start of lower.filter((low) => !forms.hasFloor(low) && !names.some((name) => mentions(low, name)))) {
    const step = coefficientOf(start, block);
    for (const width of upper.map((high) => minus(high, start)).filter(forms.isConstant)) {
      const size = width.constant + 1;
      if (size < 2 || (step !== 0 && step !== size) || !holds(start, size)) continue;
      return { loop, size, base: times(block, size - step), first: minus(start, times(block, step)) };
    }
  }
  return undefined;
}

function uses({ body, accesses }: Statement, name: string): boolean {
  return (
    expressionsOf(body).some((expression) => dependsOn(expression, name)) ||
    accesses.some(
      ({ cells, subscripts }) =>
        subscripts.some((each) => each && mentions(each, name)) || variablesOfSet(cells).includes(name),
    )
  );
}

/** The domain with `floor(position / size)` for `block`. A bound on the block becomes one on the position. */
export function withoutBlock(
  domain: IntegerSet,
  block: string,
  position: Affine,
  size: number,
): IntegerSet | undefined {
  const inBlock = [
    forms.atLeast(position, times(block, size)),
    forms.lessThan(position, plus(times(block, size), size)),
  ];
  const pieces: forms.Constraint[][] = [];
  for (const piece of piecesOf(domain)) {
    const bounds: forms.Constraint[] = [];
    for (const constraint of simplify(piece, inBlock) ?? []) {
      if (!mentions(constraint.expression, block)) bounds.push(constraint);
      else {
        const { lower, upper } = boundsOf(forms.inequalitiesOf(constraint), block);
        const all = [...lower, ...upper];
        if (all.length === 0 || all.some((bound) => mentions(bound, block))) return undefined;
        bounds.push(...lower.map((low) => forms.atLeast(position, times(low, size))));
        bounds.push(...upper.map((high) => forms.lessThan(position, times(plus(high, 1), size))));
      }
    }
    pieces.push(bounds);
  }
  return { pieces };
}

/** The statement over the point, or undefined where it needs the block too. */
function overPoint(statement: Statement, outer: Loop, strip: Strip, name: string): ReindexedStatement | undefined {
  const { loop, size, base, first } = strip;
  const block = outer.iterator.name;
  const moved = substituted(statement, loop.iterator.name, minus(name, base));
  const position = minus(name, first);
  const domain = uses(moved, block) ? undefined : withoutBlock(moved.domain, block, position, size);
  if (!domain) return undefined;
  const iterators = statement.iterators
    .with(loop.depth, name === loop.iterator.name ? loop.iterator : { name, span: loop.iterator.span })
    .toSpliced(outer.depth, 1);
  const floor = forms.floorDiv(position, size);
  return {
    ...moved,
    domain,
    iterators: substituted({ ...moved, iterators }, block, floor).iterators,
    written: moved.written && writtenWith(moved.written, block, floor),
  };
}

/** Joins the dimensions that the block and its strip index one each. */
function withJoinedRows(scop: Scop, block: string, strips: readonly Strip[]): Scop {
  return scop.arrays.reduce((result, array) => {
    const isSplit = ({ loop, size, base }: Strip): boolean =>
      !forms.isConstant(base) &&
      rowLengthOf(array) === size &&
      loop.statements.some(({ accesses }) =>
        accesses.some(
          ({ array: name, subscripts }) => name === array.name && mentions(subscripts.at(-2) ?? forms.ZERO, block),
        ),
      );
    return (strips.some(isSplit) && joinDimensions(result, array)) || result;
  }, scop);
}

/** Channels that are filtered recursively are independent chains, which one loop would hide. */
export function isRecursive(statements: readonly Statement[]): boolean {
  const accesses = statements.flatMap((statement) => statement.accesses);
  const keyOf = (subscripts: readonly (Affine | undefined)[]): string => affineKey(subscripts.at(-1) ?? forms.ZERO);
  return accesses.some(
    (write) =>
      write.kind !== "read" &&
      accesses.some(({ array, subscripts }) => array === write.array && keyOf(subscripts) !== keyOf(write.subscripts)),
  );
}

/** For each statement inside `outer` one strip, the outermost that it can be written over. */
function stripsOf(scop: Scop, outer: Loop, loops: readonly Loop[]): Strip[] | undefined {
  const block = outer.iterator.name;
  const strips: Strip[] = [];
  const isCovered = (statement: Statement): boolean => strips.some(({ loop }) => loop.statements.includes(statement));
  for (const loop of loops) {
    const [statement] = loop.statements as [Statement];
    if (loop.depth <= outer.depth || !outer.statements.includes(statement) || isCovered(statement)) continue;
    const strip = countsUp(loop) ? stripOf(loop, block) : undefined;
    if (!strip) continue;
    const ids = new Set(loop.statements.map(({ id }) => id));
    const joined = withJoinedRows(scop, block, [strip]).statements.filter(({ id }) => ids.has(id));
    const point = minus(loop.iterator.name, strip.base);
    if (joined.every((each) => !uses(substituted(each, loop.iterator.name, point), block))) strips.push(strip);
  }
  return outer.statements.every(isCovered) ? strips : undefined;
}

/** Whether a loop that counts from the start of its block is better off as part of a long one. */
function gains(outer: Loop, { loop, size, base }: Strip): boolean {
  if (forms.isConstant(base)) return true;
  if (loop.depth > outer.depth + 1) return loop.statements.some((each) => uses(each, outer.iterator.name));
  return size < MANY_CHANNELS && isWrittenAlong(loop.statements, loop.iterator.name);
}

function joinBlock(source: Scop, outer: Loop, loops: readonly Loop[]): Scop | undefined {
  const block = outer.iterator.name;
  const strips = countsUp(outer) ? stripsOf(source, outer, loops) : undefined;
  if (!strips?.every((strip) => gains(outer, strip))) return undefined;
  const scop = withJoinedRows(source, block, strips);
  const stripFor = ({ id }: Statement): Strip =>
    strips.find(({ loop }) => loop.statements.some((each) => each.id === id))!;
  const joinedName = ({ loop }: Strip): string => `${loopNameOf(outer.iterator)}_${loopNameOf(loop.iterator)}`;
  const nameOf = (strip: Strip): string =>
    forms.isConstant(strip.base) ? strip.loop.iterator.name : freshIterator(scop, joinedName(strip).replace(/\W/g, ""));
  const statements: Statement[] = [];
  for (const { id } of outer.statements) {
    const statement = scop.statements.find((each) => each.id === id)!;
    const moved = overPoint(statement, outer, stripFor(statement), nameOf(stripFor(statement)));
    if (!moved) return undefined;
    statements.push(moved);
  }
  const areChannels = strips.some(({ loop, base }) => loop.depth === outer.depth + 1 && !forms.isConstant(base));
  if (areChannels && isRecursive(statements)) return undefined;

  const treeOf = (timeIn: (strip: Strip) => Affine): ScheduleTree => {
    const visit = (tree: ScheduleTree): ScheduleTree => {
      const strip = strips.find(({ loop }) => loop.band === tree);
      return strip ? loopOver(nameOf(strip), timeIn(strip), strip.loop.band.child) : mapChildren(tree, visit);
    };
    return replaced(scop.schedule, outer.band, visit(outer.band.child));
  };
  const reordered = treeOf(({ loop, base }) => plus(loop.iterator.name, base));
  const isSameOrder = outer.band.child === strips[0]!.loop.band;
  if (!isSameOrder && !keepsResults(source, outer, reordered, (each) => stripFor(each).loop.depth + 1))
    return undefined;
  const inner = [...new Set(strips.map(({ loop }) => loopNameOf(loop.iterator)))].join(", ");
  const note = `loops ${loopNameOf(outer.iterator)} and ${inner} run as one`;
  return changed(
    scop,
    statements,
    treeOf((strip) => affine(nameOf(strip))),
    note,
  );
}

export function joinBlocks(scop: Scop): Scop {
  return forEachLoop(scop, joinBlock);
}
