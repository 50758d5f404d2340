/** Long jobs: what the routes need of a place that runs and keeps them. */
import type { JobStatus } from "./schemas.js";
import type { Answer, Task } from "./task.js";

export interface JobState {
  readonly status: JobStatus;
  /** Where it is done or has failed. */
  readonly answer?: Answer;
}

export const CANCELLED: JobState = { status: "cancelled" };

export function finishedWith({ status, body }: Answer): JobState {
  return { status: status === 200 ? "done" : "failed", answer: { status, body } };
}

export interface JobSettings {
  /** In seconds, for the work on one job. */
  readonly jobDeadline: number;
  /** In seconds from its end, after which a job is forgotten. */
  readonly jobExpiry: number;
}

/** The methods reject with `Refusal` where the queue is full or cannot be reached. */
export interface Jobs {
  submit(id: string, task: Task, requestId: string): Promise<void>;
  /** `undefined` for a job that never was, or has expired. */
  state(id: string): Promise<JobState | undefined>;
  /** Gives the state afterwards. A finished job stays as it is. */
  cancel(id: string): Promise<JobState | undefined>;
  /** How many are queued or running. */
  unfinished(): Promise<number>;
  /** Rejects where no job could be submitted now. */
  checkReady(): Promise<void>;
  /** Whether ending this process would lose work. */
  holdsWork(): boolean;
  close(): Promise<void>;
}
