/**
 * Counts a window from the point that it moves with. Neighbouring points then run the same offsets, and can share a
 * vector or a register tile.
 *
 *     for (yy = y - r; yy <= y + r; yy++)            for (offset = -r; offset <= r; offset++)
 *       b[y] += a[yy];                                 b[y] += a[y + offset];
 *
 * The shift is a function of outer iterators, so the order of the instances stays, whichever shift is chosen.
 */
import { boundsOf } from "../ir/bounds.js";
import { iteratorNames, loopNameOf, type Scop } from "../ir/scop.js";
import {
  affine,
  affineKey,
  coefficientOf,
  hasFloor,
  isConstant,
  mentions,
  minus,
  plus,
  times,
  variablesOf,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { piecesOf } from "../polyhedral/set.js";
import {
  changed,
  forEachLoop,
  freshIterator,
  isWrittenAlong,
  mostDimensions,
  loopOver,
  replaced,
  substituted,
  timeOf,
  type Loop,
} from "./reindex/change.js";

/** The distance between a lower and an upper bound that move alike with `shift`, a sum of outer iterators. */
interface Width {
  readonly shift: Affine;
  readonly width: Affine;
}

function widthsOf(piece: readonly Constraint[], names: readonly string[], depth: number): Width[] {
  const own = piece.filter(({ expression }) => !names.slice(depth + 1).some((name) => mentions(expression, name)));
  const { lower, upper } = boundsOf(own, names[depth]!);
  const shiftOf = (bound: Affine): Affine => plus(...names.map((name) => times(name, coefficientOf(bound, name))));
  return lower.flatMap((low) =>
    upper
      .filter((high) => !hasFloor(low) && !hasFloor(high) && affineKey(shiftOf(low)) === affineKey(shiftOf(high)))
      .map((high) => ({ shift: shiftOf(low), width: minus(high, low) })),
  );
}

/**
 * A clipped loop has fixed bounds and moving ones, whether it counts pixels or offsets. It counts pixels where the
 * moving ones are the closer: a constant apart, or by another size than that of the loops that they move with.
 */
function isNarrower({ shift, width }: Width, fixed: Affine, outer: readonly Constraint[]): boolean {
  if (isConstant(fixed)) return isConstant(width) && width.constant < fixed.constant;
  const bounds = outer.filter(({ expression }) => [...variablesOf(shift)].some((name) => mentions(expression, name)));
  const sizes = (value: Affine): boolean =>
    [...variablesOf(value)].some((name) => bounds.some(({ expression }) => mentions(expression, name)));
  return isConstant(width) || (sizes(fixed) && !sizes(width));
}

function shiftIn(piece: readonly Constraint[], names: readonly string[], depth: number): Affine | undefined {
  const widths = widthsOf(piece, names, depth);
  const outer = piece.filter(({ expression }) => !names.slice(depth).some((name) => mentions(expression, name)));
  const fixed = widths.filter(({ shift }) => isConstant(shift));
  return widths.find((each) => !isConstant(each.shift) && fixed.every(({ width }) => isNarrower(each, width, outer)))
    ?.shift;
}

/** Only a loop that gathers into the cells of the loops that it moves with is a window. */
function shiftWindow(scop: Scop, loop: Loop, loops: readonly Loop[]): Scop | undefined {
  const { band, depth, iterator, statements } = loop;
  if (depth === 0 || isWrittenAlong(statements, iterator.name)) return undefined;
  const slides = ({ expression }: Constraint): boolean =>
    mentions(expression, iterator.name) &&
    statements[0]!.iterators.slice(0, depth).some(({ name }) => mentions(expression, name));
  if (!statements.every(({ domain }) => domain.pieces.some((piece) => piece.filter(slides).length > 1)))
    return undefined;
  const shifts = statements.flatMap((statement) =>
    piecesOf(statement.domain).map((piece) => shiftIn(piece, iteratorNames(statement), depth)),
  );
  const shift = shifts.find((each) => each !== undefined);
  if (!shift || shifts.some((other) => other && affineKey(other) !== affineKey(shift))) return undefined;
  const drivers = loops.filter(
    (outer) => outer.statements.includes(statements[0]!) && mentions(shift, outer.iterator.name),
  );
  if (!drivers.every((outer) => isWrittenAlong(outer.statements, outer.iterator.name))) return undefined;

  const name = freshIterator(scop, `${iterator.name}_offset`);
  const source = iterator.source ?? { name: loopNameOf(iterator), value: affine(iterator.name) };
  const shifted = statements.map((statement) => {
    const iterators = statement.iterators.with(depth, { ...iterator, name, source });
    return substituted({ ...statement, iterators }, iterator.name, plus(shift, name));
  });
  const makesDiagonal = ({ iterator: driver }: Loop): boolean =>
    mostDimensions(shifted, driver.name) > mostDimensions(statements, driver.name);
  if (drivers.some(makesDiagonal)) return undefined;
  const time = times(name, coefficientOf(timeOf(loop), iterator.name));
  const schedule = replaced(scop.schedule, band, loopOver(name, time, band.child));
  const around = drivers.map((outer) => loopNameOf(outer.iterator)).join(" and ");
  return changed(scop, shifted, schedule, `loop ${loopNameOf(iterator)} counts from ${around}`);
}

export function shiftWindows(scop: Scop): Scop {
  return forEachLoop(scop, shiftWindow);
}
