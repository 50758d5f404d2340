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
import { extentOf, isGuessed, isLarge, mayStartThreads, outerMembers, type Nest, type Site } from "./site.js";

/** The shortest accumulating loop that repays loading a tile for it alone. */
const MIN_DEPTH = 32;
/** So many strips of rows repay bringing the lane operands in from the last cache. */
const TASK_STRIPS = 6;
const MAX_WINDOW = 256;
const WINDOWED_LANES = 256;
const SCALAR_CHAINS = 8;
const ROW_COUNTS = [12, 8, 6, 4, 3, 2];

function multipleOf(unit: number, size: number): number {
  return unit * Math.max(1, Math.round(size / unit));
}

/** The rows of one thread's task: few, so that tasks balance and a loop far shorter than guessed still has several. */
function rowShare(rows: Member, height: number, nest: Nest, site: Site): number {
  const share = extentOf(rows, nest, site) / site.setting.model.target.cores;
  const strips = isGuessed(rows, nest, site) ? TASK_STRIPS : Math.max(TASK_STRIPS, share / height / 8);
  return Math.min(share / 2, strips * height);
}

/** The ways to pack for accumulating loops of these lengths: how many of the last stay whole, and their iterations. */
function windowsOf(extents: readonly number[]): { window: number; points: number }[] {
  return extents.flatMap((_, window) => {
    const points = extents.slice(extents.length - window).reduce((a, b) => a * b, 1);
    const isDeep =
      extents.length === 1 || points * extents.at(-1 - window)! >= MIN_DEPTH || window === extents.length - 1;
    return isDeep && points <= MAX_WINDOW ? [{ window, points }] : [];
  });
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
      : Math.max(1, Math.floor(8 / roles.together.length), roles.accumulators === 2 ? 4 : 1);
    const vectors = Math.min(wanted, Math.floor(extent(roles.lanes) / width / (rows ? 1 : 2)));
    // Where the lanes are too few for a vector, the rows still overlap their chains.
    const isScalar = rows !== undefined && vectors < 1 && reductions.length > 1;
    const spare = vectorRegisters - vectors * laneOperands - 1 - Math.max(rowOperands, roles.together.length);
    const free = Math.floor((isScalar ? SCALAR_CHAINS : spare / vectors) / roles.accumulators);
    const height = row === undefined ? 1 : ROW_COUNTS.find((candidate) => candidate <= Math.min(free, extent(row)));
    if ((vectors < 1 && !isScalar) || width < 2 || height === undefined) continue;
    const columns = isScalar ? 1 : vectors * width;
    const depth =
      2 ** Math.floor(Math.log2(caches[0] / 2 / (Math.min(columns, 2 * width) * roles.bytes * laneOperands)));
    const rowTile = (0.3 * caches[1]) / (depth * roles.bytes * Math.max(1, rowOperands));
    const laneTile = Math.min(4096, (0.25 * caches[2]) / (depth * roles.bytes * laneOperands));
    const shapes: [RegisterStep["threads"], number, number, number][] = [["none", rowTile, laneTile, depth]];
    if (mayStartThreads(site)) {
      if (isParallel(roles.others.find((at) => at !== row))) shapes.push(["outer", rowTile, laneTile, depth]);
      if (row !== undefined && isParallel(row))
        shapes.push(["rows", Math.min(rowTile, rowShare(rows!, height, nest, site)), laneTile, depth]);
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
      const sideOf = (member: number, count: number, size: number): RegisterStep["lanes"] => ({
        member,
        count,
        tile: multipleOf(count, given(member, multipleOf(unit, size))),
      });
      const plain: RegisterStep = {
        kind: "registers",
        lanes: sideOf(roles.lanes, columns, laneSize),
        rows: row === undefined ? undefined : sideOf(row, height, rowSize),
        depth: roles.reductions.length > 1 ? 0 : given(roles.reductions[0]!, rows ? multipleOf(unit, depthSize) : 0),
        threads,
        pack: false,
      };
      for (const { window, points } of rows && columns > 1 ? windowsOf(roles.reductions.map(extent)) : []) {
        const size =
          window === 0 ? multipleOf(unit, depthSize) : Math.max(2, 2 ** Math.round(Math.log2(depthSize / points)));
        const packed: RegisterStep = { ...plain, pack: true, depth: given(roles.reductions.at(-1 - window)!, size) };
        // A window may be far larger than guessed, and the panels with it.
        const step =
          window === 0
            ? packed
            : { ...packed, window, lanes: sideOf(roles.lanes, columns, Math.min(laneSize, WINDOWED_LANES)) };
        const reusing = roles.others.length > 1 && threads !== "wavefront" ? (["rows", "lanes"] as const) : [];
        steps.push(...reusing.filter((side) => side !== threads).map((reuses) => ({ ...step, reuses })), step);
      }
      steps.push(plain);
    }
  }
  return steps;
}
