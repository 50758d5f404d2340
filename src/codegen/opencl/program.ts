/** The whole program of a region on a device: arguments, uploads, the host's loops with their kernels, and downloads. */
import { partsOfKernel, type Transfer } from "../../ir/device.js";
import { mapBodies, type LoopProgram, type Node } from "../../ir/loop-ast.js";
import type { Remark } from "../../ir/remark.js";
import type { ScheduleTree } from "../../ir/schedule-tree.js";
import type { Scop } from "../../ir/scop.js";
import { runPasses } from "../passes/index.js";
import type { Counts, PassSettings } from "../passes/pass.js";
import { lowerForDevice } from "./generate.js";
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

/** The launches, with the body of each work-item changed. */
function inKernels(nodes: readonly Node[], change: (body: readonly Node[]) => readonly Node[]): Node[] {
  return nodes.map((node) => {
    if (node.kind !== "team") return mapBodies(node, (body) => inKernels(body, change));
    const { grid, body } = partsOfKernel(node);
    return { ...node, body: grid.reduceRight((inner, loop) => [{ ...loop, body: inner }], change(body)) };
  });
}

/** Throws `NotForDevice` where the region needs what OpenCL lacks. */
export function deviceProgramOf(
  scop: Scop,
  tree: ScheduleTree,
  transfers: readonly Transfer[],
  settings: PassSettings,
): Omit<DeviceProgram, "summary"> & { readonly remarks: readonly Remark[]; readonly counts: Counts } {
  const storage = storageOf(scop, transfers);
  const { body, buffers, counts } = runPasses(scop, lowerForDevice(scop, tree, storage), settings);
  const lowering = new Lowering(scop, transfers, storage);
  const launches = inKernels(body, (work) => lowering.nodes(work));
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
    counts,
    remarks: [...lowering.remarks.values()],
  };
}
