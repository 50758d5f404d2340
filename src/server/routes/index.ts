/** Every route of the API. The server and openapi.yaml are both made from this list. */
import { Type } from "@sinclair/typebox";
import { describeApi, toYaml } from "../describe.js";
import { JOB_ROUTES } from "./jobs.js";
import type { Route } from "./route.js";
import { STATUS_ROUTES } from "./status.js";
import { WORK_ROUTES } from "./work.js";

let description: string | undefined;

export const ROUTES: readonly Route[] = [
  ...WORK_ROUTES,
  ...JOB_ROUTES,
  ...STATUS_ROUTES,
  {
    method: "GET",
    url: "/openapi.yaml",
    id: "describe",
    summary: "Get this description. /docs shows it as a page.",
    isOpen: true,
    success: { status: 200, description: "This document.", content: { "application/yaml": Type.String() } },
    handle: (_request, reply) => reply.type("application/yaml").send((description ??= toYaml(describeApi(ROUTES)))),
  },
];
