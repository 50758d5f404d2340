/**
 * The register tiles worth comparing for a nest. Cache tiles follow Low et al., "Analytical Modeling Is Enough for
 * High-Performance BLIS": one strip of the lane operands stays in the first cache, a tile of the row operands in the
 * second, and a tile of the lane operands in the third.
 */
import { expressionKey } from "../ir/expression.js";
import type { Member } from "../ir/schedule-tree.js";
import { gcd } from "../polyhedral/affine.js";
import { accumulationOf, reusedOperands } from "./accumulation.js";
import type { RegisterStep, Step } from "./recipe.js";
import { extentOf, isLarge, mayStartThreads, outerMembers, type Nest, type Site } from "./site.js";

/** The shortest accumulating loop that repays loading a tile for it alone. */
const MIN_DEPTH = 32;
const ROW_COUNTS = [12, 8, 6, 4, 3, 2];

function multipleOf(unit: number, size: number): number {
  return unit * Math.max(1, Math.round(size / unit));
}

export function registerSteps(nest: Nest, site: Site): Step[] {
  const roles = accumulationOf(nest, site);
  if (!roles) return [];
  const { model, tileSizes, order } = site.setting;
  const { vectorBytes, vectorRegisters, caches, cores } = model.target;
  const { members } = nest;
  const lanes = members[roles.lanes]!;
  const width = vectorBytes / roles.bytes;
  const extent = (at: number): number => extentOf(members[at]!, nest, site);
  const isParallel = (at: number | undefined): boolean => at !== undefined && order.isParallel(site.open, members[at]!);
  const steps: RegisterStep[] = [];
  for (const row of [...roles.others.slice(-3), undefined]) {
    const rows = row === undefined ? undefined : members[row];
    const reductions = roles.reductions.map((at) => members[at]!);
    const count = (along: Member, across: Member | undefined): number =>
      Math.max(
        1,
        new Set(
          roles.together
            .flatMap((statement) => reusedOperands(statement, along, across, reductions))
            .map(expressionKey),
        ).size,
      );
    const [laneOperands, rowOperands] = [count(lanes, rows), rows ? count(rows, lanes) : 0];
    // Eight independent chains keep two pipes busy; with rows, the fewest loads need a tile that is not too narrow.
    const wanted = rows
      ? roles.accumulators > 1
        ? 1
        : vectorRegisters > 16
          ? 3
          : 2
      : Math.max(1, Math.floor(8 / roles.together.length));
    const vectors = Math.min(wanted, Math.floor(extent(roles.lanes) / width / (rows ? 1 : 2)));
    const spare = vectorRegisters - vectors * laneOperands - 1 - Math.max(rowOperands, roles.together.length);
    const free = Math.floor(spare / vectors / roles.accumulators);
    const height = row === undefined ? 1 : ROW_COUNTS.find((candidate) => candidate <= Math.min(free, extent(row)));
    if (vectors < 1 || width < 2 || height === undefined) continue;
    const columns = vectors * width;
    const depth =
      2 ** Math.floor(Math.log2(caches[0] / 2 / (Math.min(columns, 2 * width) * roles.bytes * laneOperands)));
    const rowTile = (0.3 * caches[1]) / (depth * roles.bytes * Math.max(1, rowOperands));
    const laneTile = Math.min(4096, (0.25 * caches[2]) / (depth * roles.bytes * laneOperands));
    const shapes: [RegisterStep["threads"], number, number, number][] = [["none", rowTile, laneTile, depth]];
    if (mayStartThreads(site)) {
      if (isParallel(roles.others.find((at) => at !== row))) shapes.push(["outer", rowTile, laneTile, depth]);
      if (row !== undefined && isParallel(row))
        shapes.push(["rows", Math.min(rowTile, extent(row) / (2 * cores)), laneTile, depth]);
      else if (isParallel(roles.lanes))
        shapes.push(["lanes", rowTile, Math.min(rows ? 256 : 2048, extent(roles.lanes) / (3 * cores)), depth]);
      else if (rows) shapes.push(["wavefront", 2 * rowTile, 2 * rowTile, 2 * rowTile]);
    }
    if (shapes.some(([threads]) => threads === "rows") && isLarge(nest, site)) shapes.shift();
    for (const [threads, rowSize, laneSize, depthSize] of shapes) {
      const enclosing = (at: number): number | undefined =>
        outerMembers(site).find(({ counter }) => counter === `${members[at]!.counter}_tile`)?.tile;
      const given = (at: number, size: number): number =>
        tileSizes[at] ?? tileSizes.at(-1) ?? (size > 0 && enclosing(at)! <= 2 * size ? enclosing(at)! : size);
      const unit = threads === "wavefront" && tileSizes.length === 0 ? (columns * height) / gcd(columns, height) : 1;
      for (const pack of rows && (roles.reductions.length === 1 || extent(roles.reductions.at(-1)!) >= MIN_DEPTH)
        ? [true, false]
        : [false]) {
        steps.push({
          kind: "registers",
          lanes: {
            member: roles.lanes,
            count: columns,
            tile: multipleOf(columns, given(roles.lanes, multipleOf(unit, laneSize))),
          },
          rows:
            row === undefined
              ? undefined
              : { member: row, count: height, tile: multipleOf(height, given(row, multipleOf(unit, rowSize))) },
          depth:
            roles.reductions.length > 1 && !pack
              ? 0
              : given(roles.reductions.at(-1)!, rows ? multipleOf(unit, depthSize) : 0),
          threads,
          pack,
        });
      }
    }
  }
  return steps;
}
