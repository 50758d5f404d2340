/** What servers and workers keep in Redis. `v1` in each name is the version of these forms. */
import type { Redis } from "ioredis";
import { Buffer } from "node:buffer";
import type { SharedCache } from "../engine.js";
import { CANCELLED, finishedWith, type JobState } from "../jobs.js";
import { LIMITS, MiB } from "../limits.js";
import type { OperationName } from "../operations.js";
import type { Answer } from "../task.js";
import { Store } from "./store.js";

export const QUEUE = { name: "queue-v1", prefix: "loopwright" } as const;
/** Where a server adds and removes a job to see that Redis takes one, and the key that a worker writes for that. */
export const PROBE = { queue: "probe-v1", key: "loopwright:worker-probe-v1" } as const;

/** Holds no cache key: that depends on the version of whoever does the work. */
export interface QueuedJob {
  readonly operation: OperationName;
  readonly request: string;
  readonly requestId: string;
}

/** Three digits of status, then the body. */
function pack({ status, body }: Answer): Buffer {
  return Buffer.concat([Buffer.from(String(status)), body]);
}

function unpack(value: Buffer): Answer {
  return { status: Number(value.toString("latin1", 0, 3)), body: new Uint8Array(value.subarray(3)) };
}

const CANCELLED_VALUE = Buffer.from("cancelled");

export interface Endings {
  get(id: string): Promise<JobState | undefined>;
  has(id: string): Promise<boolean>;
  /** The first ending stays, which settles a race between a worker and a cancellation, or between two workers. */
  put(id: string, state: JobState): Promise<void>;
}

/** How finished jobs ended. BullMQ holds only the unfinished ones, since it bounds the rest by number, not by size. */
export function endingsIn(redis: Redis, expirySeconds: number): Endings {
  const store = new Store(redis, "job-v1", { bytes: LIMITS.finishedJobBytes, milliseconds: 1000 * expirySeconds });
  return {
    get: async (id) => {
      const value = await store.get(id);
      return value && (value.equals(CANCELLED_VALUE) ? CANCELLED : finishedWith(unpack(value)));
    },
    has: (id) => store.has(id),
    put: (id, { answer }) => store.put(id, answer ? pack(answer) : CANCELLED_VALUE),
  };
}

/** `size` is in MiB. */
export function cacheIn(redis: Redis, size: number): SharedCache | undefined {
  if (size === 0) return undefined;
  const store = new Store(redis, "cache-v1", { bytes: size * MiB, milliseconds: LIMITS.sharedCacheMs });
  return {
    get: async (key) => {
      const value = redis.status === "ready" ? await store.get(key).catch(() => undefined) : undefined;
      return value && unpack(value);
    },
    put: async (key, answer) => {
      if (redis.status === "ready") await store.put(key, pack(answer)).catch(() => undefined);
    },
  };
}
