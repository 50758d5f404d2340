/** The bodies of the HTTP API. */
import { Type, type Static, type TLiteral, type TSchema, type TUnion } from "@sinclair/typebox";
import { OptionsSchema } from "../options.js";
import { DetailsSchema, PictureRequestSchema } from "../pipeline/inspection.js";
import { TuningSchema } from "../pipeline/tuning-format.js";
import { ReportSchema } from "../report.js";
import type { Target } from "../target/target.js";
import { oneOf } from "../validation.js";
import { LIMITS } from "./limits.js";

const CLOSED = { additionalProperties: false };

/** The reader of SCoPs checks the rest, and words its faults better. */
export const AnyScopSchema = Type.Object({}, { additionalProperties: true });

function among<const Value extends number>(values: readonly Value[], description: string): TUnion<TLiteral<Value>[]> {
  const literals = values.map((value) => Type.Literal(value));
  return Type.Union(literals, { description }) as unknown as TUnion<TLiteral<Value>[]>;
}

export const MachineSchema = Type.Object(
  {
    name: Type.String({ pattern: "^[\\w.+-]{1,64}$", title: "up to 64 letters, digits and . _ + -" }),
    dataModel: Type.Object(
      {
        longBits: among([32, 64], "The width of long."),
        pointerBits: among([32, 64], "The width of a pointer."),
        longDoubleBits: among([64, 128], "The size of long double in memory."),
        charIsSigned: Type.Boolean(),
      },
      CLOSED,
    ),
    vectorBytes: among([4, 8, 16, 32, 64, 128, 256], "The size of a vector register."),
    vectorRegisters: Type.Integer({ minimum: 1, maximum: 256 }),
    fusedMultiplyAdd: Type.Boolean(),
    caches: Type.Array(Type.Integer({ minimum: 1, maximum: 2 ** 40 }), {
      minItems: 3,
      maxItems: 3,
      description: "Data cache sizes in bytes: the first two levels for each core, the third for all.",
    }),
    cores: Type.Integer({ minimum: 1, maximum: 65_536 }),
    pairedInstructions: Type.Optional(
      Type.Array(oneOf(["pmaddwd", "neon", "smlad"]), {
        maxItems: 3,
        description: "Its families of instructions that add several narrow products at once, the best first.",
      }),
    ),
    unalignedLoads: Type.Optional(Type.Boolean({ description: "Whether a register can be loaded from any address." })),
    heap: Type.Optional(Type.Boolean({ description: "False where the code must not allocate memory." })),
    smallCode: Type.Optional(Type.Boolean({ description: "True where loops must not be unrolled or copied." })),
    chains: Type.Optional(
      oneOf(["cluster", "interleave"], { description: "How independent multiply-add chains are best laid out." }),
    ),
  } satisfies Record<keyof Target, TSchema>,
  { ...CLOSED, description: "The machine that the target native stands for. Without it, that is x86-64-v3." },
);

export const RequestSchema = Type.Object(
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
  },
  { ...CLOSED, description: "Holds either source or scop." },
);

export const ResultSchema = Type.Object({
  code: Type.String({ description: "The output, in the language that the option emit names." }),
  host: Type.Optional(Type.String({ description: "With LLVM IR: the C file that calls it." })),
  encoding: Type.Optional(Type.Literal("base64", { description: "Present where code and host are encoded bytes." })),
  report: ReportSchema,
});

export const InspectRequestSchema = Type.Object(
  { ...RequestSchema.properties, picture: Type.Optional(PictureRequestSchema) },
  { ...CLOSED, description: "Holds either source or scop." },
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
  return Type.Object({ requests: Type.Array(item, { maxItems: LIMITS.batchRequests }) }, CLOSED);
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
