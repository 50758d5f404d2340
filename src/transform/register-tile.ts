/**
 * Register tiles (Goto and van de Geijn, "Anatomy of High-Performance Matrix Multiplication"), for any nest in which
 * some loops accumulate into a cell that others move. A block of cells stays in vector registers while the
 * accumulating loops run in their own order, so the bits stay. The loops, from the outside:
 *
 *     others, lanes tile, depth tile, [pack lane operands], rows tile, [pack row operands],
 *     lanes strip, rows strip, reductions, rows (unrolled), lanes (vectors)
 *
 * Cache tiles follow Low et al., "Analytical Modeling Is Enough for High-Performance BLIS": one strip of the lane
 * operands stays in the first cache, a tile of the row operands in the second, and one of the lane operands in the third.
 */
import { nodesOf, type Expression } from "../ir/expression.js";
import { bandOf, restrictTo, type Case, type Member, type Pack, type ScheduleTree } from "../ir/schedule-tree.js";
import { atLeast, atMost, gcd, mentions } from "../polyhedral/affine.js";
import { isFeasible } from "../polyhedral/convex.js";
import { accumulationOf, assignmentOf, iteratorOf, sharedOperands, type Accumulation } from "./accumulation.js";
import { coresOf, type Core, type Strip } from "./isolate.js";
import { listed, nameOf, tileOf } from "./members.js";
import { among } from "./order.js";
import { dimensionIn, mayPack, pairsInCore } from "./pack.js";
import type { Step } from "./recipe.js";
import { mayStartThreads, outerMembers, siteInside, threaded, type Nest, type Plan, type Site } from "./site.js";
import { extentOf } from "./tile.js";
import { wavefrontOf } from "./wavefront.js";

type RegisterStep = Extract<Step, { kind: "registers" }>;

const ROW_COUNTS = [12, 8, 6, 4, 3, 2];

function operandsOf(
  id: string,
  along: Member,
  across: Member | undefined,
  roles: Accumulation,
  nest: Nest,
  site: Site,
): Expression[] {
  const statement = site.setting.model.statements.get(id)!;
  const reductions = roles.reductions.map((at) => iteratorOf(nest.members[at]!, statement)!);
  return sharedOperands(
    assignmentOf(statement)!.value,
    iteratorOf(along, statement)!,
    across && iteratorOf(across, statement),
    reductions,
  );
}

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
    const count = (along: Member, across: Member | undefined): number =>
      Math.max(1, operandsOf(nest.heavy[0]!, along, across, roles, nest, site).length);
    const [laneOperands, rowOperands] = [count(lanes, rows), rows ? count(rows, lanes) : 0];
    const vectors = Math.min(
      rows ? (vectorRegisters > 16 ? 3 : 2) : 8,
      Math.floor(extent(roles.lanes) / width / (rows ? 1 : 2)),
    );
    const free = Math.floor((vectorRegisters - vectors * laneOperands - 2) / vectors);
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
    for (const [threads, rowSize, laneSize, depthSize] of shapes) {
      const given = (at: number, size: number): number => tileSizes[at] ?? tileSizes.at(-1) ?? size;
      const unit = threads === "wavefront" && tileSizes.length === 0 ? (columns * height) / gcd(columns, height) : 1;
      for (const pack of rows && roles.reductions.length === 1 ? [true, false] : [false]) {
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
          depth: roles.reductions.length > 1 ? 0 : given(roles.reductions[0]!, rows ? multipleOf(unit, depthSize) : 0),
          threads,
          pack,
        });
      }
    }
  }
  return steps;
}

/** Whether the lanes of one vector are independent, for instances in the core at one point of all other loops. */
function hasIndependentLanes(core: Core, lanes: Member, site: Site): boolean {
  const { order } = site.setting;
  const loops = outerMembers(site);
  return order.carried(among(site.open, core.statements), lanes).every((dependence) => {
    const pairs = pairsInCore(dependence, loops, loops, core, site);
    const distance = order.distance(dependence, lanes);
    return !isFeasible([...pairs, atLeast(distance, 1)]) && !isFeasible([...pairs, atMost(distance, -1)]);
  });
}

export function registerTile(step: RegisterStep, nest: Nest, site: Site, isDraft: boolean): Plan | undefined {
  const roles = accumulationOf(nest, site);
  if (roles?.lanes !== step.lanes.member || (step.rows && !roles.others.includes(step.rows.member))) return undefined;
  const { order, model } = site.setting;
  const { members } = nest;
  const stripOf = ({ member, count, tile }: RegisterStep["lanes"]): Strip & { tile: Member } => ({
    point: members[member]!,
    strip: tileOf(members[member]!, count, "strip", outerMembers(site)),
    tile: tileOf(members[member]!, tile, "tile", outerMembers(site)),
  });
  const [lanes, rows] = [stripOf(step.lanes), step.rows && stripOf(step.rows)];
  const reductions = roles.reductions.map((at) => members[at]!);
  const others = roles.others.filter((at) => at !== step.rows?.member).map((at) => members[at]!);
  const depth = step.depth > 1 ? tileOf(reductions[0]!, step.depth, "tile", outerMembers(site)) : undefined;

  let open = site.open;
  for (const member of [...others, undefined, ...reductions]) {
    const tiled = [lanes.point, ...(rows ? [rows.point] : []), ...(depth ? [reductions[0]!] : [])];
    if (!(member ? [member] : tiled).every((each) => order.allows(open, each))) return undefined;
    if (member) open = order.inside(open, member);
  }

  const outside = siteInside(site, ...others);
  const shared = { none: undefined, wavefront: undefined, outer: others[0], rows: rows?.point, lanes: lanes.point }[
    step.threads
  ];
  if (shared && !order.isParallel(step.threads === "outer" ? site.open : outside.open, shared)) return undefined;
  const tiles =
    step.threads === "wavefront" && rows
      ? [...wavefrontOf(rows.tile, lanes.tile, nest, outside), depth]
      : [lanes.tile, depth, rows?.tile];
  const loops: Member[] = [];
  for (const loop of [...others, ...tiles, lanes.strip, rows?.strip, ...reductions]) {
    const isShared = shared && loop === { outer: shared, rows: rows?.tile, lanes: lanes.tile }[step.threads as "outer"];
    if (loop) loops.push(isShared ? threaded(loop, nest, siteInside(site, ...loops)) : loop);
  }

  const inner = siteInside(site, ...loops);
  const strips = rows ? [rows, lanes] : [lanes];
  const found = isDraft
    ? nest.heavy.map((id) => ({ statements: [id], condition: [] }))
    : coresOf(nest, strips, inner, reductions.at(-1)!.counter);
  const cores = found.filter(
    (core) => isDraft || hasIndependentLanes(core, lanes.point, rows ? siteInside(inner, rows.point) : inner),
  );
  if (cores.length === 0) return undefined;
  const points: Member[] = [
    ...(rows ? [{ ...rows.point, mark: { kind: "unroll", count: rows.strip.tile! } } as const] : []),
    {
      ...lanes.point,
      mark: { kind: "vector", count: step.lanes.count, lanes: model.target.vectorBytes / roles.bytes },
    },
  ];
  const cases = cores.map(({ statements, condition }): Case => ({
    label: site.setting.label(),
    condition,
    child: restrictTo(nest.body, new Set(statements))!,
  }));

  // Each operand is packed at the outermost place where nothing that it reads is still to be written.
  const packs = new Map<number, Omit<Pack, "child">[]>();
  const after = (...some: (Member | undefined)[]): number =>
    1 + loops.findLastIndex(({ counter }) => some.some((member) => member?.counter === counter));
  for (const [at, core] of rows && depth && step.pack ? cores.entries() : []) {
    const sides = [
      { own: lanes, across: rows!, levels: [after(lanes.tile, depth), after(lanes.strip)] },
      { own: rows!, across: lanes, levels: [after(rows!.tile, lanes.tile, depth)] },
    ];
    for (const id of core.statements) {
      for (const { own, across, levels } of sides) {
        for (const value of operandsOf(id, own.point, across.point, roles, nest, site)) {
          const level = levels.find(
            (count) => isDraft || mayPack(id, value, core, nest, siteInside(site, ...loops.slice(0, count)), inner),
          );
          if (level === undefined) continue;
          const isWholeTile = level < after(own.strip);
          const array = nodesOf(value).find((node) => node.kind === "element")!.array;
          const isBeforeThreads = loops.slice(level).some(({ mark }) => mark?.kind === "parallel");
          const pack = {
            kind: "promote",
            role: "pack",
            buffer: `${array}_packed#${cases[at]!.label}_${[...packs.values()].flat().length}`,
            statement: id,
            value,
            within: cases[at]!.label,
            copying: isBeforeThreads ? { kind: "parallel", balance: "even", reductions: [] } : undefined,
            dimensions: [
              ...(isWholeTile ? [dimensionIn(own.tile, own.strip)] : []),
              dimensionIn(depth!, reductions[0]!),
              dimensionIn(own.strip, own.point),
            ],
          } as const;
          packs.set(level, [...(packs.get(level) ?? []), pack]);
        }
      }
    }
  }

  // The choice stands right inside the last loop that its conditions name, so that accumulators outlive the others.
  const isNamed = ({ counter }: Member): boolean =>
    cases.some(({ condition }) => condition.some(({ expression }) => mentions(expression, counter)));
  const cut = Math.max(loops.findLastIndex(isNamed) + 1, loops.length - reductions.length + 1);
  const rest = loops.slice(cut);
  let tree: ScheduleTree = {
    kind: "choice",
    cases: cases.map((branch) => ({ ...branch, child: bandOf([...rest, ...points], branch.child) })),
    otherwise: bandOf([...rest, ...strips.map(({ point }) => point)], nest.body),
  };
  for (let level = cut; level > 0; level--) {
    for (const pack of packs.get(level) ?? []) tree = { ...pack, child: tree };
    tree = bandOf([loops[level - 1]!], tree);
  }

  const tiled = [rows, lanes].flatMap((side) => (side ? [{ name: nameOf(side.point), size: side.tile.tile! }] : []));
  if (depth) tiled.push({ name: nameOf(reductions[0]!), size: step.depth });
  const packed = [
    ...new Set([...packs.values()].flat().map(({ buffer }) => buffer.slice(0, buffer.indexOf("_packed#")))),
  ];
  const notes = [
    `${listed(tiled.map(({ name }) => name))} ${tiled.length > 1 ? "are" : "is"} tiled by ${tiled.map(({ size }) => size).join(" x ")}`,
    `a register tile of ${rows ? `${rows.strip.tile} x ` : ""}${step.lanes.count} cells, in vectors along ${nameOf(lanes.point)}, accumulates over ${listed(reductions.map(nameOf))}`,
    ...(packed.length > 0 ? [`${listed(packed)} ${packed.length > 1 ? "are" : "is"} packed`] : []),
    ...(shared
      ? [`loop ${nameOf(shared)} runs on threads`]
      : step.threads === "wavefront"
        ? ["tiles run on threads in wavefronts"]
        : []),
  ];
  return { tree, steps: [], notes };
}
