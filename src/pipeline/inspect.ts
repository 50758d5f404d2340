/** All that the explorer shows of a file: the output, the report with trees and statistics, and one region's picture. */
import { Type, type Static } from "@sinclair/typebox";
import { toText } from "../bytes.js";
import { MAX_PICTURE_SIZE, PictureSchema } from "../picture/picture.js";
import { placeOf, PlaceSchema } from "../report.js";
import { answerRequest, type OptimizeRequest, type OptimizeResult } from "../request.js";
import { checkAgainst } from "../validation.js";
import { DependenceReportSchema, reportDependences } from "./dependence-report.js";
import { pictureFor } from "./pictures.js";
import { runStages, type Answer } from "./stages.js";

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
  picture: Type.Optional(PictureSchema),
  noPicture: Type.Optional(Type.String({ description: "Why there is no picture." })),
});

export type PictureRequest = Static<typeof PictureRequestSchema>;
export type Inspection = OptimizeResult<string> & Static<typeof DetailsSchema>;

/** The result of `optimize`, and what the stages knew. */
export async function optimizeKeepingStages(
  request: OptimizeRequest,
): Promise<{ result: OptimizeResult; answer: Answer }> {
  let answer: Answer | undefined;
  const result = await answerRequest(request, async (job) => (answer = await runStages(job)));
  return { result, answer: answer! };
}

/** Rejects as `optimize` does. */
export async function inspect(
  given: OptimizeRequest & { readonly picture?: PictureRequest },
): Promise<OptimizeResult & Static<typeof DetailsSchema>> {
  const { picture = {}, ...request } = given;
  const { region = 0, sizes = {} } = checkAgainst(PictureRequestSchema, picture, "/picture");
  const options = { ...request.options, trees: true, statistics: true };
  const { result, answer } = await optimizeKeepingStages({ ...request, options });
  const outcome = answer.outcomes[region];
  return {
    ...result,
    sourceMap: (answer.sourceMap ?? []).map(({ firstLine, lastLine, statement, span }) => ({
      firstLine,
      lastLine,
      statement: toText(statement),
      ...placeOf(span),
    })),
    dependences: await reportDependences(request),
    ...(outcome ? pictureFor(outcome, sizes) : { noPicture: "there is no such loop nest" }),
  };
}
