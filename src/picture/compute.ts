/** Computes a region's picture from its domains, its accesses and its trees. */
import type { DependenceExample, ExampleInstance } from "../ir/remark.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { loopNameOf, type Scop } from "../ir/scop.js";
import { evaluate } from "../polyhedral/affine.js";
import { arrowsOf } from "./arrows.js";
import { instancesOf, sizeParametersOf, type Instance } from "./instances.js";
import { MAX_PICTURE_SIZE, type Picture } from "./picture.js";
import { withSmallTiles } from "./small-tiles.js";
import { timelineOf } from "./timeline.js";

/** By the depth of the nest. */
const DEFAULT_SIZES = [16, 16, 12, 6, 4, 3];

type Coordinates = readonly { readonly name: string; readonly value: number }[];

/** The deepest point's loops are the axes. Another's loop joins the one of its name, or else the first that is free. */
function onAxes(points: readonly Coordinates[]): { axes: string[]; rows: number[][] } {
  const axes = points.reduce((a, b) => (b.length > a.length ? b : a), []).map(({ name }) => name);
  const sparse = points.map((point) => {
    const others = point.filter(({ name }) => !axes.includes(name));
    const named = [...point];
    return axes.map((axis) => {
      const at = named.findIndex(({ name }) => name === axis);
      return (at < 0 ? others.shift() : named.splice(at, 1)[0])?.value;
    });
  });
  const least = axes.map((_, at) => Math.min(...sparse.map((row) => row[at] ?? Infinity)));
  return { axes, rows: sparse.map((row) => row.map((value, at) => value ?? least[at]!)) };
}

function indexOf(instances: readonly Instance[], { statement, iterators }: ExampleInstance): number {
  return instances.findIndex(
    (instance) =>
      instance.statement.id === statement &&
      Object.entries(iterators).every(([name, value]) => instance.valueOf(name) === value),
  );
}

/** The given sizes, and for the rest small ones at which the nest runs and the example exists. */
function sample(
  scop: Scop,
  given: Readonly<Record<string, number>>,
  example: DependenceExample | undefined,
): ReturnType<typeof instancesOf> & { sizes: Map<string, number> } {
  const usual = DEFAULT_SIZES[Math.max(...scop.statements.map(({ iterators }) => iterators.length))] ?? 2;
  const at = (values: Readonly<Record<string, number>>, size: number): ReturnType<typeof sample> => {
    const chosen = new Map(Object.entries({ ...values, ...given }));
    const sizes = new Map(sizeParametersOf(scop).map((name) => [name, chosen.get(name) ?? size]));
    const longest = Math.min(MAX_PICTURE_SIZE, Math.max(usual, ...sizes.values()) + 1);
    return { ...instancesOf(scop, sizes, longest), sizes };
  };
  let result = at({}, usual);
  if (example && [example.source, example.sink].some((end) => indexOf(result.instances, end) < 0))
    result = at(example.parameters, usual);
  for (let size = usual + 2; result.instances.length === 0 && size <= MAX_PICTURE_SIZE; size += 4)
    result = at({}, size);
  return result;
}

/** Throws `TooComplex` where the sizes give too many points. */
export function pictureOf(
  scop: Scop,
  final: ScheduleTree,
  given: Readonly<Record<string, number>>,
  example?: DependenceExample,
): Picture {
  const { instances, isPart, sizes } = sample(scop, given, example);
  const before = timelineOf(scop.schedule, instances);
  const inOrder = instances.toSorted((a, b) => before.get(a)!.step - before.get(b)!.step);
  const { tree, isShrunk } = withSmallTiles(final, inOrder);
  const after = timelineOf(tree, inOrder);
  const placed = inOrder.map((instance) => after.get(instance)!);
  const source = onAxes(
    inOrder.map(({ statement, valueOf }) =>
      statement.iterators.map((iterator) => ({
        name: loopNameOf(iterator),
        value: iterator.source ? evaluate(iterator.source.value, valueOf) : valueOf(iterator.name),
      })),
    ),
  );
  const scheduled = onAxes(
    placed.map(({ loops }) =>
      loops.flatMap(({ member, value }) =>
        member.tile === undefined ? [{ name: member.counter.slice(1), value }] : [],
      ),
    ),
  );
  const tiles = new Map([...new Set(placed.flatMap(({ tile }) => tile ?? []))].map((tile, at) => [tile, at]));
  const [from = -1, to = -1] = example ? [example.source, example.sink].map((end) => indexOf(inOrder, end)) : [];
  return {
    sizes: Object.fromEntries(sizes),
    isPart,
    statements: scop.statements.map(({ id }) => id),
    axes: { source: source.axes, scheduled: scheduled.axes },
    points: placed.map(({ step, tile }, at) => ({
      statement: scop.statements.indexOf(inOrder[at]!.statement),
      source: source.rows[at]!,
      scheduled: scheduled.rows[at]!,
      step,
      tile: tile === undefined ? -1 : tiles.get(tile)!,
    })),
    steps: Math.max(-1, ...placed.map(({ step }) => step)) + 1,
    arrows: arrowsOf(scop, inOrder),
    ...(example && from >= 0 && to >= 0 && { broken: { from, to, kind: example.kind } }),
    shrunkTiles: isShrunk,
  };
}
