/** Reads the record of a run, which codegen/runtime/profile-run.h describes. The program may still be writing it. */
import { ROW_HEAD, SIZES_KEPT, wordsOf, type Shape } from "../../codegen/c/probe-layout.js";

const MAGIC = 0x016e7572706f6f6cn;
const LINE = 8;
const KINDS = { loaded: 1, slots: 2, outside: 3 };

export interface Run {
  /** The build of each source that was loaded, by its key. */
  readonly builds: ReadonlyMap<string, string>;
  /** The words of one thread for one source. */
  readonly slots: readonly { readonly key: string; readonly words: readonly number[] }[];
  /** In no nest. */
  readonly outsideNanoseconds: number;
}

export interface Row {
  /** Calls for an outcome, and samples for sizes. */
  readonly count: number;
  readonly nanoseconds: number;
  /** In other nests that are part of this one's model, as those of a function that it calls are. */
  readonly inner: number;
  readonly sizes: readonly number[];
}

export interface Slot {
  readonly lastSizes: readonly number[];
  readonly outcomes: readonly Row[];
  readonly sampled: readonly Row[];
}

/** Gives nothing for a file that is no such record, or that is cut short. */
export function parseRun(content: Uint8Array): Run | undefined {
  const view = new DataView(content.buffer, content.byteOffset, content.byteLength);
  const size = Math.floor(content.length / 8);
  const isLittle = [true, false].find((order) => size >= LINE && view.getBigInt64(0, order) === MAGIC);
  if (isLittle === undefined || content.length < view.getUint32(12, isLittle)) return undefined;
  const word = (at: number): number => Number(view.getBigInt64(8 * at, isLittle));
  const identifier = (at: number): string =>
    view
      .getBigUint64(8 * at, isLittle)
      .toString(16)
      .padStart(16, "0");
  const builds = new Map<string, string>();
  const slots: Run["slots"][number][] = [];
  let outsideNanoseconds = 0;
  // A process that was killed may have left its record blank.
  for (let at = LINE; at + LINE <= size; at += word(at) || LINE) {
    const [length, kind] = [word(at), word(at + 1)];
    if (length < 0 || length % LINE !== 0 || at + length > size) return undefined;
    if (kind === KINDS.loaded) builds.set(identifier(at + 2), identifier(at + 3));
    if (kind === KINDS.outside && length > LINE) outsideNanoseconds += Math.max(0, word(at + LINE));
    if (kind !== KINDS.slots) continue;
    const words = Array.from({ length: Math.max(0, length - LINE) }, (_, offset) => word(at + LINE + offset));
    slots.push({ key: identifier(at + 2), words });
  }
  return { builds, slots, outsideNanoseconds };
}

/** Each slot starts with its shape, so they can be read without the notes of their source. */
export function slotsIn(words: readonly number[]): Slot[] {
  const slots: Slot[] = [];
  for (let start = 0; words[start]! >= 256 && words[start]! < 2 ** 24;) {
    const [outcomes, count] = [words[start]! >> 8, words[start]! & 255];
    const shape: Shape = { sizes: Array<unknown>(count), tests: Array<unknown>(outcomes - 1) };
    if (start + wordsOf(shape) > words.length) break;
    const rows = Array.from({ length: 1 + outcomes + (count > 0 ? SIZES_KEPT : 0) }, (_, row): Row => {
      const own = words.slice(start + row * (ROW_HEAD + count), start + (row + 1) * (ROW_HEAD + count));
      const [number = 0, nanoseconds = 0, inner = 0] = own.map((word) => Math.max(0, word));
      return { count: number, nanoseconds, inner, sizes: own.slice(ROW_HEAD) };
    });
    const sampled = rows.slice(1 + outcomes).filter((row) => row.count > 0);
    slots.push({ lastSizes: rows[0]!.sizes, outcomes: rows.slice(1, 1 + outcomes), sampled });
    start += wordsOf(shape);
  }
  return slots;
}
