/**
 * What a schedule tree says about an OpenCL device.
 *
 * A kernel is a run of work-group members, then their work-item members, then a serial body. Both kinds of member have
 * a `parallel` mark, so the certificate proves that no two work-items meet in a cell. All that lies above a kernel runs
 * on the host. A subtree of the host without any kernel runs on the device too, in a single work-item.
 */
import type { Affine } from "../polyhedral/affine.js";
import type { IntegerSet } from "../polyhedral/set.js";
import type { Loop, Node, Team } from "./loop-ast.js";
import type { Remark } from "./remark.js";
import { membersOf as allMembersOf, type Member, type ScheduleTree } from "./schedule-tree.js";
import type { ScopArray } from "./scop.js";

/** A dimension of a kernel's grid. Work-items that are neighbours on axis 0 should touch neighbouring cells. */
export type Axis =
  | { readonly level: "group"; readonly number: number }
  /** The counter takes the `size` values from `size * group` on. */
  | { readonly level: "item"; readonly number: number; readonly size: number; readonly group: string };

export interface GridLoop extends Loop {
  readonly axis?: Axis;
}

/** With `isLocal`, it belongs to the work-group, and stands at the start of the kernel. */
export type KernelBuffer = Extract<Node, { kind: "buffer" }> & { readonly isLocal?: boolean };

/** In the loop AST a kernel is a `team`: the loops of its grid, around the body of one work-item. */
export function partsOfKernel(team: Team): { grid: GridLoop[]; body: readonly Node[] } {
  const grid: GridLoop[] = [];
  let { body } = team;
  for (let loop = body[0]; loop?.kind === "loop" && (loop as GridLoop).axis; loop = body[0]) {
    grid.push(loop);
    ({ body } = loop);
  }
  return { grid, body };
}

/** A box of an array that the kernel does not write, which a work-group copies to its local memory. */
export interface Stage {
  readonly array: string;
  /** The reads that the copy serves. */
  readonly accesses: readonly string[];
  /** Each `origin` is over the parameters and the counters that all work-items of the group share. */
  readonly box: readonly { readonly origin: Affine; readonly size: number }[];
}

export interface DeviceMember extends Member {
  readonly axis?: Axis;
  /** For a wavefront on the host, the loop whose place it takes. */
  readonly replaces?: Member;
  /** Copied anew in each iteration. The member is the last work-item member, or numbers the strips of a serial loop. */
  readonly stages?: readonly Stage[];
}

/** The cells of one array that cross between host and device, as sets over the cell variables and the parameters. */
export interface Transfer {
  readonly array: ScopArray;
  /** Those whose old values the region may read. */
  readonly upload: IntegerSet;
  /** Those that the region may write, where the program can read them afterwards. */
  readonly download: IntegerSet;
  readonly isWritten: boolean;
  /** Set where data decide which cells of `download` are written. The kernels then flag each cell that they write. */
  readonly isFlagged: boolean;
}

/** The region is sound, but cannot run on a device. */
export class NotForDevice extends Error {
  constructor(readonly remark: Remark) {
    super(remark.message);
  }
}

export function membersOf(tree: ScheduleTree): DeviceMember[] {
  return allMembersOf(tree);
}

export function hasKernel(tree: ScheduleTree): boolean {
  return membersOf(tree).some(({ axis }) => axis !== undefined);
}

export function cellsOfStage({ box }: Pick<Stage, "box">): number {
  return box.reduce((product, { size }) => product * size, 1);
}
