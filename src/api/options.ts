/** The options, declared once. This schema gives the flags, the request validation, openapi.yaml and the reference. */
import { Type, type Static, type TSchema } from "@sinclair/typebox";
import { BACK_END_OPTIONS } from "./options/back-ends.js";
import { GENERAL_OPTIONS } from "./options/general.js";
import { SCHEDULER_OPTIONS } from "./options/scheduler.js";
import { TRANSFORMATION_OPTIONS } from "./options/transformations.js";
import { LARGEST_COUNT } from "../ir/directive.js";
import { outputOf } from "./outputs.js";
import { checkAgainst, RequestError } from "./validation.js";

export const OPTION_GROUPS = {
  General: GENERAL_OPTIONS,
  "Back ends": BACK_END_OPTIONS,
  Scheduler: SCHEDULER_OPTIONS,
  Transformations: TRANSFORMATION_OPTIONS,
};

export const OptionsSchema = Type.Partial(
  Type.Object({ ...GENERAL_OPTIONS, ...BACK_END_OPTIONS, ...SCHEDULER_OPTIONS, ...TRANSFORMATION_OPTIONS }),
  { additionalProperties: false },
);

export type Options = Static<typeof OptionsSchema>;

type WithoutDefault =
  "schedule" | "chunkSize" | "threads" | "loopSchedule" | "tileSize" | "registerTileSize" | "prevectorWidth";

/** An empty list of sizes leaves them to the cost model. `size` has no prototype, so any name can be looked up. */
export type ResolvedOptions = Readonly<Required<Omit<Options, WithoutDefault>> & Pick<Options, WithoutDefault>>;

function checkTogether(options: ResolvedOptions): void {
  const { runtime, schedule, chunkSize, maxCoefficient, prevectorWidth = 2, registerTileSizes } = options;
  const refuse = (name: keyof Options, problem: string): never => {
    throw new RequestError(`/options/${name}`, problem);
  };
  if (outputOf(options).hasHost && runtime === "openmp")
    refuse("runtime", "LLVM IR has no directives; use gomp, kmp or thrd");
  if (runtime === "thrd" && schedule !== undefined && schedule !== "static")
    refuse("schedule", "the runtime thrd has no schedule but static; use openmp, gomp or kmp");
  if (chunkSize !== undefined && (runtime === "thrd" || schedule === "static" || schedule === "runtime"))
    refuse("chunkSize", "only the schedules static-chunked, dynamic and guided have chunks");
  if (maxCoefficient === 0) refuse("maxCoefficient", "expected -1 or at least 1");
  if (!Number.isInteger(Math.log2(prevectorWidth))) refuse("prevectorWidth", "expected a power of two");
  if (registerTileSizes.reduce((product, size) => product * size, 1) > LARGEST_COUNT)
    refuse("registerTileSizes", `expected sizes whose product is at most ${LARGEST_COUNT}`);
}

/** Validates the options and fills in the defaults. Throws `RequestError`. */
export function resolveOptions(given: unknown = {}): ResolvedOptions {
  const options: Readonly<Record<string, unknown>> & Options = checkAgainst(OptionsSchema, given, "/options");
  const values = Object.entries<TSchema>(OptionsSchema.properties).map(([name, schema]) => [
    name,
    options[name] ?? (schema.type === "array" ? [] : (schema.default as unknown)),
  ]);
  const resolved = {
    ...Object.fromEntries(values.filter(([, value]) => value !== undefined)),
    size: Object.assign(Object.create(null) as Record<string, number>, options.size),
  } as ResolvedOptions;
  checkTogether(resolved);
  const hasOpenMpSchedule = resolved.chunkSize !== undefined || (resolved.schedule ?? "static") !== "static";
  return hasOpenMpSchedule ? sharingOpenMp(resolved) : resolved;
}

/** The options where `auto` cannot mean our pool. */
export function sharingOpenMp(options: ResolvedOptions): ResolvedOptions {
  return options.runtime === "auto" ? { ...options, runtime: outputOf(options).hasHost ? "gomp" : "openmp" } : options;
}
