/** The limits that no flag changes. They are stated in docs/service.md. */
export const MiB = 2 ** 20;

export const LIMITS = {
  files: 10_000,
  batchRequests: 256,
  /** For the bodies of the requests that wait for their answer, and again for the jobs that are unfinished. */
  queueBytes: 256 * MiB,
  /** For receiving a whole request. */
  receiveMs: 60_000,
  /** For the rest of a body whose request has had its answer. */
  discardMs: 30_000,
  discardedBytes: 256 * MiB,
  /** For all finished jobs; the oldest go first. */
  finishedJobBytes: 256 * MiB,
  finishedJobs: 100_000,
  cacheEntries: 100_000,
  sharedCacheMs: 24 * 3_600_000,
} as const;
