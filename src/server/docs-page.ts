/** Swagger UI at /docs, from files in the installed packages. Its policy lets the browser ask no other host. */
import swagger, { type StaticDocumentSpec } from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance } from "fastify";

const POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

export async function addDocsPage(server: FastifyInstance, document: object): Promise<void> {
  await server.register(swagger, { mode: "static", specification: { document } as StaticDocumentSpec });
  await server.register(swaggerUi, {
    routePrefix: "/docs",
    staticCSP: POLICY,
    theme: { title: "loopwright API" },
    uiConfig: { layout: "BaseLayout" },
  });
}
