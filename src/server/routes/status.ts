/** The routes for whoever runs the service. */
import { Type } from "@sinclair/typebox";
import { VERSION } from "../../version.js";
import { Refusal } from "../problem.js";
import type { Route, Service } from "./route.js";

const ok = { "application/json": Type.Object({ status: Type.Literal("ok") }) };

async function readiness({ isDraining, jobs }: Service): Promise<object> {
  if (isDraining) throw new Refusal(503, "the service is shutting down");
  await jobs.checkReady();
  return { status: "ok" };
}

export const STATUS_ROUTES: readonly Route[] = [
  {
    method: "GET",
    url: "/healthz",
    id: "health",
    summary: "Check that the process answers.",
    isOpen: true,
    success: { status: 200, description: "It does.", content: ok },
    handle: () => ({ status: "ok" }),
  },
  {
    method: "GET",
    url: "/readyz",
    id: "readiness",
    summary: "Check that the service takes work.",
    isOpen: true,
    success: { status: 200, description: "It does.", content: ok },
    problems: { 503: "The service is shutting down, or Redis cannot be reached or refuses jobs." },
    handle: (_request, _reply, service) => readiness(service),
  },
  {
    method: "GET",
    url: "/version",
    id: "version",
    summary: "Get the version of loopwright.",
    isOpen: true,
    success: {
      status: 200,
      description: "As loopwright --version prints it.",
      content: { "application/json": Type.Object({ version: Type.String() }) },
    },
    handle: () => ({ version: VERSION }),
  },
  {
    method: "GET",
    url: "/metrics",
    id: "metrics",
    summary: "Get the metrics.",
    success: {
      status: 200,
      description: "In the text format of Prometheus.",
      content: { "text/plain": Type.String() },
    },
    handle: async (_request, reply, { metrics: { registry } }) =>
      reply.type(registry.contentType).send(await registry.metrics()),
  },
];
