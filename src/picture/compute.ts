/** Computes a region's picture from its domains, its accesses and its trees. */
import type { DependenceExample, ExampleInstance } from "../ir/remark.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { arrowsOf } from "./arrows.js";
import { onAxes } from "./axes.js";
import { instancesOf, sizeParametersOf, type Instance } from "./instances.js";
import { MAX_PICTURE_SIZE } from "./limits.js";
import type { Picture } from "./picture.js";
import { withSmallTiles } from "./small-tiles.js";
import { timelineOf } from "./timeline.js";
import { countersOf, inWrittenOrder } from "./written.js";

/** By the depth of the nest. */
const DEFAULT_SIZES = [16, 16, 12, 6, 4, 3];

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
  const inOrder = inWrittenOrder(instances.toSorted((a, b) => before.get(a)!.step - before.get(b)!.step));
  const { tree, isShrunk } = withSmallTiles(final, inOrder);
  const after = timelineOf(tree, inOrder);
  const placed = inOrder.map((instance) => after.get(instance)!);
  const source = onAxes(inOrder.map(countersOf), [...inOrder.keys()]);
  const scheduled = onAxes(
    placed.map(({ loops }) =>
      loops.flatMap(({ member, value }) =>
        member.tile === undefined ? [{ name: member.counter.slice(1), value }] : [],
      ),
    ),
    placed.map(({ step }) => step),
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
      ...(source.outside[at]!.length + scheduled.outside[at]!.length > 0 && {
        outside: { source: source.outside[at]!, scheduled: scheduled.outside[at]! },
      }),
      step,
      tile: tile === undefined ? -1 : tiles.get(tile)!,
    })),
    steps: Math.max(-1, ...placed.map(({ step }) => step)) + 1,
    arrows: arrowsOf(scop, inOrder),
    ...(example && from >= 0 && to >= 0 && { broken: { from, to, kind: example.kind } }),
    shrunkTiles: isShrunk,
  };
}
