/** What goes into `optimize` and what comes out, and the conversion to and from the optimizer's byte strings. */
import { Type } from "@sinclair/typebox";
import { posix } from "node:path";
import { toBytes, toByteText, toText } from "../bytes.js";
import { InputError } from "../ir/source.js";
import { resolveOptions, type Options, type ResolvedOptions } from "../api/options.js";
import { RecordedNestsSchema, RecordingSchema, type RecordedNest, type Recording } from "../api/profile.js";
import { Clock } from "./clock.js";
import type { Crew } from "./crew.js";
import { languageOf } from "./language.js";
import { MachineSchema } from "./machine-format.js";
import type { Answer } from "./stages.js";
import { checkTuning, type Tuning } from "./tuning-format.js";
import { reportRegion, type Report } from "../api/report.js";
import { underFloatFlags } from "../machine/float-flags.js";
import type { Machine, Target } from "../machine/target.js";
import { DEFAULT_TARGET, PRESETS, targetOf } from "../machine/targets.js";
import { checkAgainst, RequestError, serializeScop } from "../api/validation.js";

interface CommonRequest {
  readonly options?: Options;
  /** The machine that the target `native` stands for. Without it, that is x86-64-v3. */
  readonly machine?: Machine;
  /** The parsed contents of a file that `loopwright tune` wrote. */
  readonly tuning?: Tuning;
}

export interface SourceRequest<Source extends string | Uint8Array = string | Uint8Array> extends CommonRequest {
  /** A C file, or SCoPs as JSON, JSCoP, OpenScop or in isl notation. The content tells which. */
  readonly source: Source;
  /** Its name in messages and `#line` marks, and the starting point of its quoted includes. */
  readonly path?: string;
  /** Headers by path. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** Asked for each header that is not in `files`; gives `undefined` where there is none. */
  readonly readFile?: (path: string) => string | Uint8Array | undefined;
  /** The `nests` of this source in a file that `loopwright profile` wrote. */
  readonly profile?: readonly RecordedNest[];
  /** How `loopwright cc --profile-generate` asks for probes. */
  readonly recording?: Recording;
}

export interface ScopRequest extends CommonRequest {
  readonly scop: object;
}

export type OptimizeRequest = SourceRequest | ScopRequest;

export interface OptimizeResult<Code extends string | Uint8Array = string | Uint8Array> {
  /** Bytes where the source was bytes. */
  readonly code: Code;
  /** With LLVM IR: the C file that calls it. */
  readonly host?: Code;
  readonly report: Report;
}

export type ResultOf<Request extends OptimizeRequest> = OptimizeResult<
  Request extends SourceRequest
    ? Request["source"] extends infer S
      ? S extends string
        ? string
        : Uint8Array
      : never
    : string
>;

/** A checked request. Every string in it, paths and defines included, has one character per byte. */
export interface Job {
  readonly language: ReturnType<typeof languageOf>;
  readonly path: string;
  readonly text: string;
  readonly readFile: (path: string) => string | undefined;
  readonly options: ResolvedOptions;
  readonly target: Target;
  /** The vectors that the original loops are compiled for, where the new ones have wider. */
  readonly sourceVectorBytes?: number;
  /** Set where the code is for older processors only, so that its size counts for more. */
  readonly isFallback?: boolean;
  readonly clock: Clock;
  /** Set where the threads are OpenMP's only because the pool is ruled out. Each phase can then still run alone. */
  readonly avoidsBarriers?: boolean;
  /** Set where further threads help to plan. */
  readonly crew?: Crew;
  /** Unlike the rest, in proper text. */
  readonly tuning?: Tuning;
  readonly profile?: readonly RecordedNest[];
  readonly recording?: Recording;
  /** Set in the job for one nest, where the sizes in its options come from a profile. */
  readonly recorded?: { readonly hasConstantVersions: boolean };
}

const Content = Type.Union([Type.String(), Type.Uint8Array()], { title: "a string or bytes" });

/** `scop`, `options` and `tuning` have checks of their own. */
const MembersSchema = Type.Partial(
  Type.Object({
    source: Content,
    scop: Type.Unknown(),
    path: Type.String(),
    files: Type.Record(Type.String(), Content),
    readFile: Type.Function([], Type.Unknown()),
    options: Type.Unknown(),
    machine: MachineSchema,
    tuning: Type.Unknown(),
    profile: RecordedNestsSchema,
    recording: RecordingSchema,
  }),
  { additionalProperties: false },
);

function hasSource(request: OptimizeRequest): request is SourceRequest {
  return (request as Partial<SourceRequest>).source !== undefined;
}

function headerReader({ files = {}, readFile }: SourceRequest): Job["readFile"] {
  const given = new Map(Object.entries(files).map(([name, content]) => [posix.normalize(name), content]));
  return (bytePath) => {
    const path = toText(bytePath);
    const content = given.get(posix.normalize(path)) ?? readFile?.(path);
    if (content === undefined) return undefined;
    if (typeof content !== "string" && !(content instanceof Uint8Array))
      throw new RequestError("/readFile", "expected it to return a string, bytes or undefined");
    return toByteText(content);
  };
}

/** Throws `RequestError`. */
export function openRequest(request: OptimizeRequest): Job {
  checkAgainst(MembersSchema, request, "");
  const resolved = resolveOptions(request.options);
  const options = {
    ...resolved,
    defines: resolved.defines.map(toByteText),
    includeDirectories: resolved.includeDirectories.map(toByteText),
    loopSchedule: resolved.loopSchedule && toByteText(resolved.loopSchedule),
  };
  const machine = options.target === "native" ? (request.machine ?? PRESETS[DEFAULT_TARGET]) : PRESETS[options.target];
  const target = underFloatFlags(targetOf(machine), options.compilerFlags);
  const tuning = request.tuning === undefined ? undefined : checkTuning(request.tuning, "/tuning");
  if (hasSource(request) === ((request as Partial<ScopRequest>).scop !== undefined))
    throw new RequestError("", "expected either source or scop");
  if (!hasSource(request)) {
    const text = toByteText(serializeScop(request.scop));
    const language = languageOf(text) === "jscop" ? "jscop" : "scop";
    return { language, path: "scop", text, readFile: () => undefined, options, target, tuning, clock: new Clock() };
  }
  const text = toByteText(request.source);
  const language = languageOf(text);
  const path = toByteText(request.path ?? (language === "scop" ? "input.json" : `input.${language}`));
  const { profile, recording } = request;
  const readFile = headerReader(request);
  return { language, path, text, readFile, options, target, tuning, profile, recording, clock: new Clock() };
}

/** The same error in proper text. */
export function decodeError(error: unknown): unknown {
  if (!(error instanceof InputError)) return error;
  const { file, line, column } = error.place;
  return new InputError(toText(error.message), { file: toText(file), line, column });
}

async function reportOf(outcomes: Answer["outcomes"], job: Job): Promise<Report> {
  const report = { regions: outcomes.map(reportRegion) };
  if (!job.options.statistics && !job.options.trees) return report;
  return (await import("./statistics.js")).withDetails(report, outcomes, job);
}

/** Runs `work` on the checked request, and turns its code, its outcomes and its errors into what callers get. */
export async function answerRequest<Request extends OptimizeRequest>(
  request: Request,
  work: (job: Job) => Promise<Answer>,
): Promise<ResultOf<Request>> {
  try {
    const job = openRequest(request);
    const { code, host, outcomes } = await work(job);
    const convert = hasSource(request) && typeof request.source !== "string" ? toBytes : toText;
    const report = await reportOf(outcomes, job);
    const result = { code: convert(code), ...(host === undefined ? {} : { host: convert(host) }), report };
    return result as ResultOf<Request>;
  } catch (error) {
    throw decodeError(error);
  }
}
