/** The bodies of the HTTP API. */
import { Type, type Static } from "@sinclair/typebox";
import { OptionsSchema } from "../options.js";
import { TuningSchema } from "../pipeline/tuning-format.js";
import { ReportSchema } from "../report.js";

/** The reader of SCoPs checks the rest, and words its faults better. */
export const AnyScopSchema = Type.Object({}, { additionalProperties: true });

export const RequestSchema = Type.Object(
  {
    source: Type.Optional(Type.String({ description: "A C file, or the text of a JSON SCoP." })),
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
        { additionalProperties: Type.String(), description: "Headers by path. Nothing else can be included." },
      ),
    ),
    scop: Type.Optional(AnyScopSchema),
    options: Type.Optional(OptionsSchema),
    tuning: Type.Optional(TuningSchema),
  },
  { additionalProperties: false, description: "Holds either source or scop." },
);

export const ResultSchema = Type.Object({
  code: Type.String({ description: "The output, in the language that the option emit names." }),
  report: ReportSchema,
});

export const ProblemSchema = Type.Object(
  {
    title: Type.String({ description: "The name of the HTTP status." }),
    status: Type.Integer({ description: "The HTTP status." }),
    detail: Type.String({ description: "What is wrong, and where." }),
    pointer: Type.Optional(Type.String({ description: "A JSON pointer to the faulty part of the request." })),
    file: Type.Optional(Type.String({ description: "The faulty source or header." })),
    line: Type.Optional(Type.Integer({ description: "The line in that file, from 1." })),
    column: Type.Optional(Type.Integer({ description: "The byte in that line, from 1." })),
  },
  { description: "An RFC 9457 problem of the type about:blank." },
);

export type Problem = Static<typeof ProblemSchema>;
