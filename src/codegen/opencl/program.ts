/** The whole program of a region on a device: arguments, uploads, the host's loops with their kernels, and downloads. */
import type { Transfer } from "../../ir/device.js";
import { mapBodies, type LoopProgram, type Node } from "../../ir/loop-ast.js";
import type { Remark } from "../../ir/remark.js";
import type { ScheduleTree } from "../../ir/schedule-tree.js";
import type { Scop } from "../../ir/scop.js";
import { generateDeviceAst } from "./generate.js";
import { withSharedGuards } from "./guards.js";
import { partsOf } from "./kernels.js";
import { Lowering } from "./lower.js";
import { deviceArraysOf, downloadOf, isByValue, storageOf, uploadOf, type DeviceArray } from "./storage.js";

/** The phases of a region, in their order. Only `download` changes the user's data. */
export interface Offload {
  /** Declares the bounds of the boxes and the arguments of the kernels. */
  readonly values: readonly Node[];
  readonly arrays: readonly DeviceArray[];
  readonly upload: readonly Node[];
  /** Each `team` in it is a launch. */
  readonly launches: readonly Node[];
  readonly download: readonly Node[];
}

/** `body` lists all phases, so that the guard bounds their arithmetic. It is printed from `offload`. */
export interface DeviceProgram extends LoopProgram {
  readonly offload?: Offload;
}

/** Rewrites the body of one work-item. `items` are the counters that tell it from the others of its group. */
export type KernelPass = (body: readonly Node[], items: ReadonlySet<string>) => readonly Node[];

function inKernels(nodes: readonly Node[], change: KernelPass): Node[] {
  return nodes.map((node) => {
    if (node.kind !== "team") return mapBodies(node, (body) => inKernels(body, change));
    const { grid, body } = partsOf(node);
    const items = new Set(grid.flatMap(({ axis, counter }) => (axis!.level === "item" ? [counter] : [])));
    return {
      ...node,
      body: grid.reduceRight((inner: readonly Node[], loop) => [{ ...loop, body: inner }], change(body, items)),
    };
  });
}

/** Throws `NotForDevice` where the region needs what OpenCL lacks. */
export function deviceProgramOf(
  scop: Scop,
  tree: ScheduleTree,
  transfers: readonly Transfer[],
  improve: KernelPass,
): Omit<DeviceProgram, "summary"> & { readonly remarks: readonly Remark[] } {
  const storage = storageOf(scop, transfers);
  const { body, buffers } = generateDeviceAst(scop, tree, storage);
  const lowering = new Lowering(scop, transfers, storage);
  const launches = inKernels(body, (work, items) => lowering.nodes(improve(withSharedGuards(work), items)));
  const boxed = transfers.filter((transfer) => !isByValue(transfer));
  const offload: Offload = {
    values: [...storage.bounds, ...lowering.values],
    arrays: [...boxed.flatMap((transfer) => deviceArraysOf(transfer, storage)), ...buffers],
    upload: boxed.flatMap((transfer) => uploadOf(scop, transfer, storage)),
    launches,
    download: boxed.flatMap((transfer) => downloadOf(scop, transfer, storage)),
  };
  const sizes = offload.arrays
    .flatMap(({ size }) => size)
    .map((value): Node => ({ kind: "let", counter: "@size", value }));
  return {
    scop,
    buffers: [],
    body: [...offload.values, ...sizes, ...offload.upload, ...launches, ...offload.download],
    offload,
    remarks: [...lowering.remarks.values()],
  };
}
