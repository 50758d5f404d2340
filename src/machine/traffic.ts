/** The cycles that data takes to reach each cache. */
import { nodesOf } from "../ir/expression.js";
import { arrayNamed } from "../ir/scop.js";
import { mentions } from "../polyhedral/affine.js";
import { footprintOf } from "./footprint.js";
import type { CostModel, Path } from "./model.js";
import { cellsIn, sweptExtents, type Position } from "./position.js";

export interface Traffic {
  /** For each cache, the cycles over all runs of a subtree. */
  readonly traffic: readonly number[];
  /** The bytes that one run touches, and the most separate rows of one array among them. */
  readonly bytes: number;
  readonly rows: number;
}

/** The bytes of one run, and the traffic if each run loads them once. */
export function touched(model: CostModel, position: Position, path: Path): Traffic {
  const arrays = new Map<string, { bytes: number; moved: number; starts: number }>();
  const { lineBytes, levels } = model.target.memory;
  let rows = 0;
  for (const [id, box] of position) {
    const extents = sweptExtents(box);
    const packed = path.packs.flatMap((pack) => (pack.statement === id ? nodesOf(pack.value) : []));
    const own = new Map<string, { bytes: number; moved: number; starts: number }>();
    for (const stream of model.streams.get(id)!) {
      const { bytes, runs } = footprintOf(stream, extents, lineBytes, model.sizes.values);
      const isPacked = packed.some((node) => node.kind === "element" && stream.accesses.includes(node.access ?? ""));
      const size = isPacked ? bytes - runs * (lineBytes - stream.bytes) : bytes;
      if (!isPacked) rows = Math.max(rows, runs);
      const sum = own.get(stream.array) ?? { bytes: 0, moved: 0, starts: 0 };
      own.set(stream.array, {
        bytes: sum.bytes + size,
        moved: sum.moved + size * box.runs * (stream.isWritten ? 1.5 : 1),
        starts: sum.starts + (isPacked ? 0 : runs * box.runs),
      });
    }
    for (const [array, sum] of own) if (sum.moved > (arrays.get(array)?.moved ?? 0)) arrays.set(array, sum);
  }
  const sums = [...arrays.values()];
  const total = (field: "bytes" | "moved" | "starts"): number => sums.reduce((sum, array) => sum + array[field], 0);
  return {
    rows,
    bytes: total("bytes"),
    traffic: levels.map(({ bandwidth, latency, scaling }, level) =>
      level >= (model.resident ?? Infinity)
        ? 0
        : (total("moved") / bandwidth + total("starts") * latency) / path.threads ** scaling,
    ),
  };
}

export function bytesOf(model: CostModel): number {
  return touched(model, model.root, { loops: [], packs: [], threads: 1 }).bytes;
}

export function fits(model: CostModel, { bytes, rows }: Traffic, level: number, { threads }: Path): boolean {
  const { caches, memory } = model.target;
  const { isShared, usable } = memory.levels[level]!;
  // Each row lies in a page of its own.
  if (level === 0 && rows > memory.nearPages) return false;
  return bytes * (isShared ? threads : 1) <= caches[level]! * usable;
}

/** A temporary whose users a sequence separates needs a buffer for all that one run of the sequence touches. */
export function bufferCost(
  model: CostModel,
  parts: readonly (readonly string[])[],
  position: Position,
  path: Path,
): number {
  // The rows of a pipeline are as wide as its pixels, and each thread has its own.
  const isStreamed = path.loops.some(({ member }) => member.folds || member.warmUp);
  const { caches, memory } = model.target;
  let cycles = 0;
  for (const [array, users] of model.temporaries) {
    if (!users.every((id) => position.has(id)) || parts.some((part) => users.every((id) => part.includes(id))))
      continue;
    const { subscripts } = model.statements.get(users[0]!)!.accesses.find((access) => access.array === array)!;
    const box = position.get(users[0]!)!;
    const bytes =
      (isStreamed ? arrayNamed(model.scop, array).type.bits / 8 : 8) *
      cellsIn(box, (iterator) => subscripts.some((subscript) => subscript && mentions(subscript, iterator)));
    const level = caches.findLastIndex((capacity) => bytes > capacity / 2);
    if (level >= 0)
      cycles +=
        (bytes * box.runs * users.length) / memory.levels[level]!.bandwidth +
        (level > 0 ? bytes * memory.freshByte : 0);
  }
  return isStreamed ? cycles / path.threads : cycles;
}
