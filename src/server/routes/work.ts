/** The routes that wait for their answer: one for each operation, and the batch. */
import { Type } from "@sinclair/typebox";
import type { FastifyReply, FastifyRequest } from "fastify";
import { Buffer } from "node:buffer";
import { setMaxListeners } from "node:events";
import { checkAgainst } from "../../api/validation.js";
import { jsonFrom, taskFrom } from "../bodies.js";
import type { Waiter } from "../engine.js";
import { OPERATIONS, type OperationName } from "../operations.js";
import { BatchResultSchema, batchSchemaOf, RequestSchema, type WireResult } from "../schemas.js";
import { failureOf, taskOf, wrapAnswer, type Answer } from "../task.js";
import { JSON_TYPE, PROBLEM_TYPE, type Route, type Service } from "./route.js";

export const EXAMPLE = {
  source: [
    "void scale(int n, double a[n][n]) {",
    "  for (int j = 0; j < n; j++)",
    "    for (int i = 0; i < n; i++) a[i][j] *= 2;",
    "}\n",
  ].join("\n"),
  options: { target: "x86-64-v3" },
};

const BUSY = { 503: "The queue is full, or the service is shutting down." };

/** Its signal aborts when the client leaves. */
function waiterFor(request: FastifyRequest, reply: FastifyReply, { deadline }: Service): Waiter {
  const controller = new AbortController();
  reply.raw.once("close", () => reply.raw.writableEnded || controller.abort());
  if (request.raw.socket.destroyed) controller.abort();
  return { signal: controller.signal, deadline, requestId: request.id, isAccepted: false };
}

function wantsCodeAlone({ body, headers }: FastifyRequest): boolean {
  return Buffer.isBuffer(body) && !/\bapplication\/json\b/i.test(headers.accept ?? "");
}

function operationRoute(name: OperationName): Route {
  const { summary, request: schema, result } = OPERATIONS[name];
  const givesCode = name === "optimize";
  return {
    method: "POST",
    url: `/v1/${name}`,
    id: name,
    summary,
    body: { schema, example: EXAMPLE, takesRaw: true },
    success: {
      status: 200,
      description: "A nest that cannot be modelled is no error: its entry says why.",
      content: {
        "application/json": result,
        ...(givesCode && {
          "text/plain": Type.String({ description: "The code alone, for a raw post that does not ask for JSON." }),
        }),
      },
      headers: { "X-Cache": "hit, miss, or joined where an equal request was in flight." },
    },
    problems: { 422: "The work needs more memory than the limit.", ...BUSY, 504: "The work passed its deadline." },
    async handle(request, reply, service) {
      const task = taskFrom(name, request);
      const { status, body, cache } =
        service.engine.cached(task) ?? (await service.engine.answer(task, waiterFor(request, reply, service)));
      const json = Buffer.from(body.buffer, body.byteOffset, body.length);
      reply.code(status).header("x-cache", cache);
      if (status !== 200) return reply.type(PROBLEM_TYPE).send(json);
      if (!givesCode || !wantsCodeAlone(request)) return reply.type(JSON_TYPE).send(json);
      const { code, encoding } = JSON.parse(json.toString()) as WireResult;
      return reply.type(encoding ? "text/plain" : "text/plain; charset=utf-8").send(Buffer.from(code, encoding));
    },
  };
}

/** A faulty request fails alone, so the batch's own check leaves the requests to theirs. */
const AnyBatchSchema = batchSchemaOf(Type.Unknown());

async function answerBatch(requests: readonly unknown[], waiter: Waiter, { engine }: Service): Promise<Answer[]> {
  const answers: Answer[] = [];
  // The lanes share one iterator, so a batch never holds more places in the queue than there are threads.
  const remaining = requests.entries();
  const lane = async (): Promise<void> => {
    for (const [at, body] of remaining) {
      try {
        answers[at] = await engine.answer(taskOf("optimize", body), { ...waiter, isAccepted: true });
      } catch (error) {
        answers[at] = failureOf(error);
      }
    }
  };
  await Promise.all(Array.from({ length: engine.parts.pool.settings.workers }, lane));
  return answers;
}

const BATCH: Route = {
  method: "POST",
  url: "/v1/batch",
  id: "batch",
  summary: "Optimize several files, on all threads.",
  body: { schema: batchSchemaOf(RequestSchema), example: { requests: [EXAMPLE] } },
  success: {
    status: 200,
    description: "Each request has its own result or problem, and its own deadline.",
    content: { "application/json": BatchResultSchema },
  },
  problems: BUSY,
  async handle(request, reply, service) {
    const { requests } = checkAgainst(AnyBatchSchema, jsonFrom(request), "");
    service.engine.parts.pool.checkRoom();
    const waiter = waiterFor(request, reply, service);
    setMaxListeners(0, waiter.signal);
    const answers = await answerBatch(requests, waiter, service);
    const items = answers.flatMap((answer, at) => [Buffer.from(at === 0 ? "" : ","), wrapAnswer({}, answer)]);
    return reply.type(JSON_TYPE).send(Buffer.concat([Buffer.from('{"results":['), ...items, Buffer.from("]}")]));
  },
};

export const WORK_ROUTES: readonly Route[] = [
  ...(Object.keys(OPERATIONS) as OperationName[]).map(operationRoute),
  BATCH,
];
