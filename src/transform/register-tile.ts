/**
 * Register tiles (Goto and van de Geijn, "Anatomy of High-Performance Matrix Multiplication"), for any nest in which
 * some loops accumulate into a cell that others move. A block of cells stays in vector registers while the
 * accumulating loops run in their own order, so the bits stay. The loops, from the outside:
 *
 *     others, lanes tile, depth tile, [pack lane operands], rows tile, [pack row operands],
 *     group of lanes strips, rows strip, lanes strip, reductions, rows (unrolled), lanes (vectors)
 *
 * Where the nest writes its own operands, all three tile loops come before the packing. Where one side's operands are
 * the same for some of the others, as a filter's weights are for all rows of an image, these come after its packing.
 */
import { bandOf, subtreesOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Statement } from "../ir/scop.js";
import { minus } from "../polyhedral/affine.js";
import { accumulationOf, dependsOn, iteratorOf, reusedOperands } from "./accumulation.js";
import { listed, nameOf, tileOf } from "./members.js";
import { microKernel, type Kernel, type Side } from "./micro-kernel.js";
import type { RegisterStep } from "../plan/recipe.js";
import { operandFlows, settledTiles } from "./settled-tiles.js";
import { outerMembers, siteInside, threaded, type Nest, type Plan, type Site } from "./site.js";
import { frontCounter, wavefrontOf } from "./wavefront.js";
import { cutsOf, endsOf } from "./window.js";

/** The tiled members must be permutable inside the others, and the reductions keep their order. */
function isLegal({ lanes, rows, depth, reductions }: Kernel, others: readonly Member[], site: Site): boolean {
  const { order } = site.setting;
  let { open } = site;
  const passes = (member: Member): boolean => {
    const isAllowed = order.allows(open, member);
    open = order.inside(open, member);
    return isAllowed;
  };
  const tiled = [lanes.point, rows?.point, depth && reductions[0]];
  return (
    others.every(passes) && tiled.every((member) => !member || order.allows(open, member)) && reductions.every(passes)
  );
}

/** The loops among `others` that are independent, and in which the operands of one side stay the same. */
function repeatingLoops(
  own: Side,
  across: Side,
  { reductions }: Kernel,
  others: readonly Member[],
  nest: Nest,
  site: Site,
): Member[] {
  const { model, order } = site.setting;
  const statements = nest.heavy.map((id) => model.statements.get(id)!);
  const moves = (member: Member, statement: Statement): boolean => {
    const operands = reusedOperands(statement, own.point, across.point, reductions);
    return operands.length === 0 || operands.some((operand) => dependsOn(operand, iteratorOf(member, statement)));
  };
  return others.filter(
    (member) => order.isParallel(site.open, member) && !statements.some((statement) => moves(member, statement)),
  );
}

function describe({ lanes, rows, depth, reductions }: Kernel, tree: ScheduleTree): string[] {
  const tiled = [rows, lanes, depth && { point: reductions[0]!, tile: depth }].flatMap((side) => side ?? []);
  const packs = subtreesOf(tree).flatMap((node) =>
    node.kind === "promote" ? [node.buffer.slice(0, node.buffer.lastIndexOf("_packed#"))] : [],
  );
  const packed = [...new Set(packs)];
  const shape = `${rows ? `${rows.strip.tile} x ` : ""}${lanes.strip.tile}`;
  const vectors = lanes.strip.tile! > 1 ? `, in vectors along ${nameOf(lanes.point)},` : "";
  return [
    `${listed(tiled.map(({ point }) => nameOf(point)))} ${tiled.length > 1 ? "are" : "is"} tiled by ${tiled.map(({ tile }) => tile.tile).join(" x ")}`,
    `a register tile of ${shape} cells${vectors} accumulates over ${listed(reductions.map(nameOf))}`,
    ...(packed.length > 0 ? [`${listed(packed)} ${packed.length > 1 ? "are" : "is"} packed`] : []),
  ];
}

export function registerTile(step: RegisterStep, nest: Nest, site: Site, isDraft: boolean): Plan | undefined {
  const roles = accumulationOf(nest, site);
  if (roles?.lanes !== step.lanes.member || (step.rows && !roles.others.includes(step.rows.member))) return undefined;
  const { order, model } = site.setting;
  const { members } = nest;
  const sideOf = ({ member, count, tile }: RegisterStep["lanes"]): Side => ({
    point: members[member]!,
    strip: tileOf(members[member]!, count, "strip", outerMembers(site)),
    tile: tileOf(members[member]!, tile, "tile", outerMembers(site)),
  });
  // Only one accumulating loop can be tiled; those before it then stand outside the tiles.
  const outerCount = step.depth > 1 ? roles.reductions.length - 1 - (step.window ?? 0) : 0;
  if (outerCount < 0) return undefined;
  const reductions = roles.reductions.slice(outerCount).map((at) => members[at]!);
  const others = [
    ...roles.others.filter((at) => at !== step.rows?.member),
    ...roles.reductions.slice(0, outerCount),
  ].map((at) => members[at]!);
  const lanes = sideOf(step.lanes);
  const tileNumber = step.threads === "wavefront" ? minus(frontCounter(site), lanes.tile.counter) : undefined;
  const window = reductions.slice(1);
  const isBoxed = window.every((member) => nest.heavy.every((id) => endsOf(member, model.statements.get(id)!)));
  const points = [step.lanes, step.rows].flatMap((side) => (side && side.count > 1 ? members[side.member]! : []));
  const kernel: Kernel = {
    lanes,
    rows: step.rows && { ...sideOf(step.rows), tileNumber },
    depth: step.depth > 1 ? tileOf(reductions[0]!, step.depth, "tile", outerMembers(site)) : undefined,
    reductions,
    lanesPerVector: step.lanes.count === 1 ? 1 : model.target.vectorBytes / roles.bytes,
    packs: step.pack && isBoxed ? "all" : "none",
    isCut: window.length > 0 && cutsOf(points, window, nest, site).length > 0,
    isDraft,
  };
  const { rows, depth } = kernel;
  const isWhole =
    step.lanes.count % kernel.lanesPerVector === 0 &&
    [step.lanes, step.rows].every((side) => !side || side.tile % side.count === 0);
  if (!isWhole || !isLegal(kernel, others, site)) return undefined;

  const flows = step.pack ? operandFlows(kernel, nest, site) : [];
  const [reused, other] = step.reuses === "rows" ? [rows, lanes] : [lanes, rows];
  const repeating = step.reuses && reused && other ? repeatingLoops(reused, other, kernel, others, nest, site) : [];
  if (step.reuses && (repeating.length === 0 || flows.length > 0 || step.threads === "wavefront")) return undefined;
  const leading = repeating[0] ?? others[0];
  const outside = siteInside(site, ...others);
  const shared = {
    none: undefined,
    wavefront: undefined,
    outer: leading && { point: leading, tile: leading },
    rows,
    lanes,
  }[step.threads];
  if (shared && !order.isParallel(step.threads === "outer" ? site.open : outside.open, shared.point)) return undefined;
  const tiles =
    step.threads === "wavefront" && rows
      ? [...wavefrontOf(rows.tile, lanes.tile, nest, outside), depth]
      : flows.length > 0
        ? [lanes.tile, rows?.tile, depth]
        : [reused?.tile, depth, ...repeating, other?.tile];
  const loops: Member[] = [];
  for (const loop of [...others.filter((member) => !repeating.includes(member)), ...tiles]) {
    if (loop) loops.push(loop === shared?.tile ? threaded(loop, nest, siteInside(site, ...loops)) : loop);
  }

  const inTile = siteInside(site, ...loops);
  const settled = flows.length > 0 && !isDraft ? settledTiles(kernel, flows, nest, inTile) : undefined;
  const rest = settled && microKernel({ ...kernel, packs: "lanes" }, [], nest, inTile);
  const tree =
    settled && rest
      ? bandOf(loops, { kind: "choice", cases: [settled], otherwise: rest })
      : microKernel(kernel, loops, nest, site);
  const threads = shared
    ? [`loop ${nameOf(shared.point)} runs on threads`]
    : step.threads === "wavefront"
      ? ["tiles run on threads in wavefronts"]
      : [];
  return tree && { tree, steps: [], notes: [...describe(kernel, tree), ...threads] };
}
