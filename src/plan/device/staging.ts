/**
 * Picks the tiles that a work-group copies to local memory, after Verdoolaege et al., "Polyhedral Parallel Code
 * Generation for CUDA". Reads of one array share a box where they lie close together. A box is copied where its size is
 * fixed and its cells are read several times: once for the whole group, as in a stencil, or once for each strip of a
 * serial loop, as in a product.
 *
 * Invariant: the kernel writes no array that is staged, and each box holds all cells of the reads that it serves.
 */
import { expressionsOf } from "../../ir/action.js";
import { cellsOfStage, type DeviceMember, type Stage } from "../../ir/device.js";
import { nodesOf } from "../../ir/expression.js";
import { valueIn } from "../../ir/placement.js";
import { bandOf, sequenceOf, statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed, type Access } from "../../ir/scop.js";
import { instancesIn, positionInMember } from "../../machine/position.js";
import { affineKey, hasFloor, minus, plus, substitute, times, type Affine } from "../../polyhedral/affine.js";
import { rangeOf } from "../../polyhedral/convex.js";
import { tileOf } from "../../transform/members.js";
import { outerMembers, placementsAt, siteInside, siteOf, type Site } from "../../transform/site.js";
import type { PlanSite } from "../site.js";

/** Half of the local memory that OpenCL promises. */
const LOCAL_BYTES = 16 * 1024;
const STRIP = 16;
/** A copy pays where each of its cells is read this often. */
const LEAST_REUSE = 2.5;
/** Fewer cells come from one cache line, and are not worth a barrier. */
const LEAST_CELLS = 4;

interface Read {
  readonly statement: string;
  readonly access: Access;
}

/** One run of a subtree by a whole work-group. */
interface Run {
  /** Inside all members that `firsts` names. */
  readonly site: Site;
  /** The first value of each counter that varies in the run. */
  readonly firsts: ReadonlyMap<string, Affine>;
  readonly instances: (statement: string) => number;
}

function boxOf(reads: readonly Read[], { site, firsts }: Run): Stage["box"] | undefined {
  const pieces = reads.flatMap(({ statement, access }) =>
    placementsAt(site, statement).map((placement) => ({
      placement,
      cell: access.subscripts.map((subscript) => valueIn(placement, subscript!)),
    })),
  );
  const [leader] = pieces;
  const box = leader?.cell.map((subscript, at) => {
    const corner = substitute(subscript, (name) => (leader.placement.unknowns.includes(name) ? 0 : firsts.get(name)));
    const ranges = pieces.map(
      ({ placement, cell }) => rangeOf(placement.constraints, minus(cell[at]!, corner)) ?? [Infinity, -Infinity],
    );
    const least = Math.min(...ranges.map(([low]) => low));
    const size = Math.max(...ranges.map(([, high]) => high)) - least + 1;
    return size >= 1 && size <= LOCAL_BYTES ? { origin: plus(corner, least), size } : undefined;
  });
  return box?.every((side) => side !== undefined) ? box : undefined;
}

function stagesOf(reads: readonly Read[], run: Run): Stage[] {
  const groups: { reads: Read[]; box: Stage["box"] }[] = [];
  for (const read of reads) {
    const box = boxOf([read], run);
    if (!box) continue;
    const isJoined = groups.some((group) => {
      const joined = group.reads[0]!.access.array === read.access.array && boxOf([...group.reads, read], run);
      if (!joined || cellsOfStage({ box: joined }) > cellsOfStage(group) + cellsOfStage({ box })) return false;
      group.reads.push(read);
      group.box = joined;
      return true;
    });
    if (!isJoined) groups.push({ reads: [read], box });
  }
  const uses = (served: readonly Read[]): number => {
    const keyOf = ({ statement, access }: Read): string =>
      `${statement} ${access.subscripts.map((at) => affineKey(at!))}`;
    const distinct = new Map(served.map((read) => [keyOf(read), read.statement]));
    return [...distinct.values()].reduce((sum, statement) => sum + run.instances(statement), 0);
  };
  return groups
    .filter((group) => cellsOfStage(group) >= LEAST_CELLS && uses(group.reads) >= LEAST_REUSE * cellsOfStage(group))
    .map(({ reads: served, box }) => ({
      array: served[0]!.access.array,
      accesses: served.map(({ access }) => access.id),
      box,
    }));
}

/** The work-item members around the body, with stages. `site` lies inside the work-group members. */
export function withStages(items: readonly DeviceMember[], body: ScheduleTree, site: PlanSite): ScheduleTree {
  if (items.length === 0) return body;
  const { scop, statements } = site.setting.model;
  const accessesIn = (tree: ScheduleTree): Read[] =>
    statementsOf(tree).flatMap((id) => statements.get(id)!.accesses.map((access) => ({ statement: id, access })));
  const written = new Set(accessesIn(body).flatMap(({ access }) => (access.kind === "read" ? [] : [access.array])));
  // Other accesses stand for what the host reads on the way to a cell, such as row pointers.
  const nodes = statementsOf(body).flatMap((id) =>
    expressionsOf(statements.get(id)!.body).flatMap((root) => nodesOf(root)),
  );
  const elements = new Set(nodes.flatMap((node) => (node.kind === "element" ? [node.access] : [])));
  const staged = new Set<string>();
  const isCandidate = ({ access: { id, array, subscripts } }: Read): boolean =>
    elements.has(id) &&
    !staged.has(id) &&
    !written.has(array) &&
    arrayNamed(scop, array).layout.kind !== "temporary" &&
    subscripts.length > 0 &&
    subscripts.every((subscript) => subscript && !hasFloor(subscript));

  const firsts = items.flatMap(({ counter, axis }): [string, Affine][] =>
    axis?.level === "item" ? [[counter, times(axis.group, axis.size)]] : [],
  );
  let room = LOCAL_BYTES;
  const choose = (tree: ScheduleTree, strip?: { tiles: DeviceMember; points: DeviceMember }): Stage[] => {
    const position = strip ? positionInMember(site.position, strip.tiles) : site.position;
    const run: Run = {
      site: siteInside(siteOf(site, statementsOf(tree)), ...items, ...(strip ? [strip.tiles, strip.points] : [])),
      firsts: new Map([
        ...firsts,
        ...(strip ? [[strip.points.counter, times(strip.tiles.counter, STRIP)] as const] : []),
      ]),
      instances: (id) => instancesIn(position.get(id)!) / position.get(id)!.runs,
    };
    return stagesOf(accessesIn(tree).filter(isCandidate), run).filter((stage) => {
      const bytes = (cellsOfStage(stage) * arrayNamed(scop, stage.array).type.bits) / 8;
      if (bytes > room) return false;
      room -= bytes;
      for (const id of stage.accesses) staged.add(id);
      return true;
    });
  };
  const inStrips = (tree: ScheduleTree): ScheduleTree => {
    if (tree.kind === "sequence") return sequenceOf(tree.children.map(inStrips));
    if (tree.kind !== "band") return tree;
    const points = tree.members[0]!;
    const tiles = tileOf(points, STRIP, "tile", outerMembers(site));
    const strips: DeviceMember = { ...tiles, stages: choose(tree, { tiles, points }) };
    return strips.stages!.length > 0 ? bandOf([strips], tree) : tree;
  };
  const last: DeviceMember = { ...items.at(-1)!, stages: choose(body) };
  return bandOf([...items.slice(0, -1), last], inStrips(body));
}
