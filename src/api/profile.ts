/**
 * The profile, version 1. Every file that fits this schema must stay readable: a later change may add an optional
 * field, and anything else needs a new version beside this one. docs/profiles.md describes the format.
 */
import { Type, type Static } from "@sinclair/typebox";
import { between, closed, oneOf } from "../ir/schema.js";

export const PROFILE_VERSION = 1;
export const LARGEST_SIZE = 2 ** 40;

const text = Type.String({ maxLength: 4096 });
const digest = Type.String({
  pattern: "^[0-9a-f]{16}$",
  title: "16 hexadecimal digits",
  description: "Of the text, without comments and white space.",
});
const share = Type.Number({ minimum: 0, maximum: 1 });

const SizesSchema = closed({
  values: Type.Record(Type.String(), between(-LARGEST_SIZE, LARGEST_SIZE), { maxProperties: 64 }),
  recurring: Type.Array(text, {
    maxItems: 64,
    description: "Those whose very value came again and again. The others stand for many.",
  }),
});

const NestSchema = closed({
  function: text,
  digest,
  use: oneOf(["hot", "cold", "rejected"], {
    description: "Of a rejected nest nothing follows: the time of what it calls was booked elsewhere.",
  }),
  plain: Type.Optional(
    oneOf(["ran", "idle"], {
      description: "Where the nest is optimized without a profile: whether those loops took most of its time.",
    }),
  ),
  share: Type.Optional(share),
  sizes: Type.Optional(Type.Array(SizesSchema, { maxItems: 16, description: "Those that took most time first." })),
});

export const RecordedNestsSchema = Type.Array(NestSchema, {
  maxItems: 100_000,
  description: "The nests that a profile holds for this source.",
});

export const ProfileSchema = closed({
  version: Type.Literal(PROFILE_VERSION),
  sources: Type.Array(closed({ file: text, digest, cold: Type.Boolean(), nests: RecordedNestsSchema })),
});

export type Profile = Static<typeof ProfileSchema>;
export type RecordedSource = Profile["sources"][number];
export type RecordedNest = Static<typeof NestSchema>;
export type RecordedSizes = Static<typeof SizesSchema>;

const identifier = Type.String({ pattern: "^[0-7][0-9a-f]{15}$" });

/** Asks for code that records its runs. */
export const RecordingSchema = closed({
  folder: Type.String({ description: "Where the runs go." }),
  /** Of the source in its project, and of this very code. */
  key: identifier,
  build: identifier,
});

export type Recording = Static<typeof RecordingSchema>;
