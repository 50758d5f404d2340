/** The routes that submit, poll and cancel long jobs. A job's id is random, and is all that it takes to read it. */
import type { FastifyReply, FastifyRequest } from "fastify";
import { randomUUID } from "node:crypto";
import { taskFrom } from "../bodies.js";
import type { JobState } from "../jobs.js";
import { Refusal } from "../problem.js";
import { JobSchema, RequestSchema } from "../schemas.js";
import { wrapAnswer } from "../task.js";
import { JSON_TYPE, type Route, type Service } from "./route.js";
import { EXAMPLE } from "./work.js";

const content = { "application/json": JobSchema };
const problems = { 404: "There is no such job, or it has expired.", 503: "Redis cannot be reached." };

async function sendJob(
  request: FastifyRequest,
  reply: FastifyReply,
  lookUp: (id: string) => Promise<JobState | undefined>,
): Promise<FastifyReply> {
  const { id } = request.params as { id: string };
  // Ids become parts of keys in Redis.
  const state = /^[0-9a-f-]{36}$/.test(id) ? await lookUp(id) : undefined;
  if (!state) throw new Refusal(404, "there is no such job, or it has expired");
  const job = { id, status: state.status };
  return reply.type(JSON_TYPE).send(state.answer ? wrapAnswer(job, state.answer) : job);
}

export const JOB_ROUTES: readonly Route[] = [
  {
    method: "POST",
    url: "/v1/jobs",
    id: "submitJob",
    summary: "Optimize in the background, with a longer deadline.",
    body: { schema: RequestSchema, example: EXAMPLE, takesRaw: true },
    success: { status: 202, description: "The job is accepted.", content, headers: { Location: "Where to poll it." } },
    problems: {
      503: "The queue is full, Redis cannot be reached or refuses the job, or the service is shutting down.",
    },
    handle: async (request: FastifyRequest, reply: FastifyReply, { jobs }: Service): Promise<FastifyReply> => {
      const id = randomUUID();
      await jobs.submit(id, taskFrom("optimize", request), request.id);
      return reply.code(202).header("location", `/v1/jobs/${id}`).send({ id, status: "queued" });
    },
  },
  {
    method: "GET",
    url: "/v1/jobs/:id",
    id: "pollJob",
    summary: "Get a job's status, and its result or problem once it has one.",
    success: { status: 200, description: "The job.", content },
    problems,
    handle: (request, reply, { jobs }) => sendJob(request, reply, (id) => jobs.state(id)),
  },
  {
    method: "DELETE",
    url: "/v1/jobs/:id",
    id: "cancelJob",
    summary: "Cancel a job. One that has finished stays as it is.",
    success: { status: 200, description: "The job afterwards.", content },
    problems,
    handle: (request, reply, { jobs }) => sendJob(request, reply, (id) => jobs.cancel(id)),
  },
];
