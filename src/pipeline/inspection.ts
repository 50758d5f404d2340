/** What an inspection is asked, and what it answers. Apart from `inspect`, so that the service need not load the stages. */
import { Type, type Static } from "@sinclair/typebox";
import { MAX_PICTURE_SIZE } from "../picture/limits.js";
import { PictureSchema } from "../picture/picture.js";
import { PlaceSchema } from "../api/report.js";
import type { OptimizeResult } from "./request.js";
import { DependenceReportSchema } from "./dependence-report.js";

export const PictureRequestSchema = Type.Object(
  {
    region: Type.Optional(
      Type.Integer({ minimum: 0, description: "An index into the report's regions; 0 by default." }),
    ),
    sizes: Type.Optional(
      Type.Record(Type.String(), Type.Integer({ minimum: -MAX_PICTURE_SIZE, maximum: MAX_PICTURE_SIZE }), {
        maxProperties: 64,
        description: "Values of the region's parameters. The others get small defaults.",
      }),
    ),
  },
  { additionalProperties: false, description: "Which picture to compute." },
);

/** What an inspection has beside the result of `optimize`. */
export const DetailsSchema = Type.Object({
  sourceMap: Type.Array(
    Type.Object({
      firstLine: Type.Integer({ description: "The first line in code, from 1, whatever its #line marks say." }),
      lastLine: Type.Integer(),
      statement: Type.String({ description: "The statement's id." }),
      ...PlaceSchema.properties,
    }),
    { description: "Runs of lines in code, each with the place of the statement that it computes." },
  ),
  dependences: DependenceReportSchema,
  directed: Type.Array(Type.Integer(), {
    description: "The indices of the regions that have pragmas or a given schedule.",
  }),
  picture: Type.Optional(PictureSchema),
  noPicture: Type.Optional(Type.String({ description: "Why there is no picture." })),
});

export type PictureRequest = Static<typeof PictureRequestSchema>;
export type Inspection = OptimizeResult<string> & Static<typeof DetailsSchema>;
