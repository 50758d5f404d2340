/**
 * The cost model's picture of a place in a schedule tree: a box of iterations for each statement, and how often the
 * place is reached. A member shrinks one side of the box: that of the innermost iterator in it that is still free.
 */
import type { Filter, Member } from "../ir/schedule-tree.js";
import { coefficientOf, hasFloor, mentions, type Affine } from "../polyhedral/affine.js";

/** A skewed tile moves along `iterator` by `factor` with each step of `driver`. */
interface Slide {
  readonly iterator: number;
  readonly driver: number;
  readonly factor: number;
}

export interface Box {
  readonly iterators: readonly string[];
  readonly extents: readonly number[];
  readonly slides: readonly Slide[];
  readonly runs: number;
  /** The trip count of the loop just entered, and the iterator that it advances, or -1. */
  readonly trips: number;
  readonly advanced: number;
  /** Inside a wavefront, the most tiles that a front has. */
  readonly width: number;
}

export type Position = ReadonlyMap<string, Box>;

export function instancesIn({ runs, extents }: Box): number {
  return extents.reduce((product, extent) => product * extent, runs);
}

/** The statement with the most instances; of equals, the first. */
export function heaviestIn(position: Position): string {
  return [...position].reduce((a, b) => (instancesIn(b[1]) > instancesIn(a[1]) ? b : a))[0];
}

export function leadingIterator({ iterators, extents }: Box, value: Affine): number {
  return iterators.findLastIndex((name, at) => extents[at]! > 1 && mentions(value, name));
}

function shrunk(box: Box, iterator: number, size: number): Box {
  const { iterators, extents, slides, runs, width } = box;
  const extent = extents[iterator];
  if (extent === undefined || extent <= size)
    return { iterators, extents, slides, runs, trips: 1, advanced: -1, width };
  return {
    iterators,
    extents: extents.with(iterator, size),
    slides,
    runs: (runs * extent) / size,
    trips: extent / size,
    advanced: iterator,
    width,
  };
}

function inMember(box: Box, value: Affine): Box {
  if (!hasFloor(value)) return shrunk(box, leadingIterator(box, value), 1);
  const floors = value.terms.map(({ atom }) => atom).filter((atom) => typeof atom !== "string");
  const [first, second] = [floors[0]!, floors[1]];
  const iterator = leadingIterator(box, first.numerator);
  const weight = (numerator: Affine, at: number): number => coefficientOf(numerator, box.iterators[at] ?? "");
  if (second) {
    const other = leadingIterator(box, second.numerator);
    if (other !== iterator) {
      const outer = iterator < other ? first : second;
      const inner = shrunk(box, Math.min(iterator, other), outer.denominator);
      return { ...inner, width: inner.trips };
    }
    // Diamonds: the fronts advance in time, by the height of a box with a diamond's area.
    const time = box.iterators.findIndex(
      (_, at) => at !== iterator && box.extents[at]! > 1 && weight(first.numerator, at) !== 0,
    );
    const slopes = Math.abs(weight(first.numerator, time)) + Math.abs(weight(second.numerator, time));
    return shrunk(box, time, Math.max(1, first.denominator / Math.max(1, slopes)));
  }
  const inner = shrunk(box, iterator, first.denominator);
  if (inner.advanced < 0 || box.slides.some((slide) => slide.iterator === iterator)) return inner;
  const slides = box.iterators.flatMap((_, driver) => {
    const factor = Math.abs(weight(first.numerator, driver));
    return driver !== iterator && factor > 0 ? [{ iterator, driver, factor }] : [];
  });
  return { ...inner, slides: [...box.slides, ...slides] };
}

export function positionInMember(position: Position, member: Member): Position {
  const inner = new Map<string, Box>();
  for (const [id, box] of position) {
    const value = member.schedule.get(id);
    if (value) inner.set(id, inMember(box, value));
  }
  return inner;
}

const BORDER_WIDTH = 1.1;

export function positionInFilter(
  position: Position,
  { conditions, part }: Pick<Filter, "conditions" | "part">,
): Position {
  if (part === "interior") return position;
  return new Map(
    [...position].map(([id, box]) => [
      id,
      (conditions.get(id) ?? []).slice(part ? -1 : 0).reduce((current, { kind, expression }): Box => {
        const at = leadingIterator(current, expression);
        if (at < 0) return current;
        return {
          ...current,
          extents: current.extents.with(
            at,
            kind === "zero" ? 1 : part ? BORDER_WIDTH : Math.max(1, current.extents[at]! / 2),
          ),
        };
      }, box),
    ]),
  );
}

export function positionOf(position: Position, statements: readonly string[]): Position {
  const part = new Map<string, Box>();
  for (const id of statements) if (position.has(id)) part.set(id, position.get(id)!);
  return part;
}

/** The extents of the box that the iterations sweep. */
export function sweptExtents({ extents, slides }: Box): readonly number[] {
  if (slides.length === 0) return extents;
  const swept = [...extents];
  for (const { iterator, driver, factor } of slides)
    if (extents[iterator]! > 1) swept[iterator]! += factor * (extents[driver]! - 1);
  return swept;
}

/** The cells of a box that expressions over these iterators tell apart. */
export function cellsIn(box: Box, isUsed: (iterator: string) => boolean): number {
  return box.extents.reduce((product, extent, at) => product * (isUsed(box.iterators[at]!) ? extent : 1), 1);
}
