/** The bodies of the HTTP API. */
import { Type, type Static, type TSchema } from "@sinclair/typebox";
import { OptionsSchema } from "../api/options.js";
import { closed } from "../ir/schema.js";
import { DetailsSchema, PictureRequestSchema } from "../pipeline/inspection.js";
import { MachineSchema } from "../pipeline/machine-format.js";
import { RecordedNestsSchema } from "../api/profile.js";
import { TuningSchema } from "../pipeline/tuning-format.js";
import { ReportSchema } from "../api/report.js";
import { oneOf } from "../api/validation.js";
import { LIMITS } from "./limits.js";

/** The reader of SCoPs checks the rest, and words its faults better. */
export const AnyScopSchema = Type.Object({}, { additionalProperties: true });

export const RequestSchema = closed(
  {
    source: Type.Optional(Type.String({ description: "A C file, or the text of SCoPs in an exchange format." })),
    path: Type.Optional(
      Type.String({
        minLength: 1,
        maxLength: 4096,
        default: "input.c",
        description: "The name of the source in messages and #line marks. Quoted includes start from its folder.",
      }),
    ),
    files: Type.Optional(
      Type.Object(
        {},
        {
          additionalProperties: Type.String(),
          maxProperties: LIMITS.files,
          description: "Headers by path. Nothing else can be included.",
        },
      ),
    ),
    encoding: Type.Optional(
      oneOf(["text", "base64"], {
        default: "text",
        description: "With base64, source and the values of files are encoded bytes, and so are code and host.",
      }),
    ),
    scop: Type.Optional(AnyScopSchema),
    options: Type.Optional(OptionsSchema),
    machine: Type.Optional(MachineSchema),
    tuning: Type.Optional(TuningSchema),
    profile: Type.Optional(RecordedNestsSchema),
  },
  "Holds either source or scop.",
);

export const ResultSchema = Type.Object({
  code: Type.String({ description: "The output, in the language that the option emit names." }),
  host: Type.Optional(Type.String({ description: "With LLVM IR: the C file that calls it." })),
  encoding: Type.Optional(Type.Literal("base64", { description: "Present where code and host are encoded bytes." })),
  report: ReportSchema,
});

export const InspectRequestSchema = closed(
  { ...RequestSchema.properties, picture: Type.Optional(PictureRequestSchema) },
  "Holds either source or scop.",
);

export const InspectionSchema = Type.Object({ ...ResultSchema.properties, ...DetailsSchema.properties });

export const ProblemSchema = Type.Object(
  {
    type: Type.Literal("about:blank"),
    title: Type.String({ description: "The name of the HTTP status." }),
    status: Type.Integer({ description: "The HTTP status." }),
    detail: Type.String({ description: "What is wrong, and where." }),
    pointer: Type.Optional(Type.String({ description: "A JSON pointer to the faulty part of the request." })),
    file: Type.Optional(Type.String({ description: "The faulty source or header." })),
    line: Type.Optional(Type.Integer({ description: "The line in that file, from 1." })),
    column: Type.Optional(Type.Integer({ description: "The byte in that line, from 1." })),
  },
  { description: "An RFC 9457 problem." },
);

const outcome = { result: Type.Optional(ResultSchema), problem: Type.Optional(ProblemSchema) };

export function batchSchemaOf<Item extends TSchema>(item: Item): TSchema & { static: { requests: unknown[] } } {
  return closed({ requests: Type.Array(item, { maxItems: LIMITS.batchRequests }) });
}

export const BatchResultSchema = Type.Object({
  results: Type.Array(Type.Object(outcome, { description: "Holds either result or problem." }), {
    description: "One for each request, in their order.",
  }),
});

export const JobSchema = Type.Object(
  {
    id: Type.String(),
    status: oneOf(["queued", "running", "done", "failed", "cancelled"]),
    ...outcome,
  },
  { description: "A job that is done has a result, and one that has failed has a problem." },
);

export type WireRequest = Omit<Static<typeof RequestSchema>, "files"> & { files?: Record<string, string> };
export type WireResult = Static<typeof ResultSchema>;
export type Problem = Static<typeof ProblemSchema>;
export type JobStatus = Static<typeof JobSchema>["status"];
