/** All that the explorer shows of a file: the output, the report with trees and statistics, and one region's picture. */
import type { Static } from "@sinclair/typebox";
import { toText } from "../bytes.js";
import { isDirected } from "../ir/scop.js";
import { placeOf } from "../api/report.js";
import { answerRequest, type Job, type OptimizeRequest, type OptimizeResult, type ResultOf } from "./request.js";
import { checkAgainst } from "../api/validation.js";
import { dependencesIn } from "./dependence-report.js";
import { hasGivenSchedule } from "./given-schedules.js";
import { PictureRequestSchema, type DetailsSchema, type PictureRequest } from "./inspection.js";
import { pictureFor } from "./pictures.js";
import { runStages, type Answer } from "./stages.js";

/** The result of `optimize`, and what the stages knew. */
export async function optimizeKeepingStages<Request extends OptimizeRequest>(
  request: Request,
): Promise<{ result: ResultOf<Request>; answer: Answer; job: Job }> {
  let kept: { answer: Answer; job: Job } | undefined;
  const result = await answerRequest(request, async (job) => (kept = { job, answer: await runStages(job) }).answer);
  return { result, ...kept! };
}

/** Rejects as `optimize` does. */
export async function inspect(
  given: OptimizeRequest & { readonly picture?: PictureRequest },
): Promise<OptimizeResult & Static<typeof DetailsSchema>> {
  const { picture = {}, ...request } = given;
  const { region = 0, sizes = {} } = checkAgainst(PictureRequestSchema, picture, "/picture");
  const options = { ...request.options, trees: true, statistics: true };
  const { result, answer, job } = await optimizeKeepingStages({ ...request, options });
  const outcome = answer.outcomes[region];
  return {
    ...result,
    sourceMap: (answer.sourceMap ?? []).map(({ firstLine, lastLine, statement, span }) => ({
      firstLine,
      lastLine,
      statement: toText(statement),
      ...placeOf(span),
    })),
    dependences: dependencesIn(answer, job),
    directed: answer.outcomes.flatMap(({ scop }, at) =>
      scop && (isDirected(scop) || hasGivenSchedule(scop, job)) ? [at] : [],
    ),
    ...(outcome ? pictureFor(outcome, sizes) : { noPicture: "there is no such loop nest" }),
  };
}
