/**
 * The explorer at `/`, from the files that the build left beside the bundle. It needs no token, since it is where one
 * is typed. Its policy lets the browser run only those files and ask no other host.
 */
import fastifyStatic from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { Refusal } from "./problem.js";

/** As seen from a chunk of the bundle, and from the sources. */
const FOLDERS = ["../web/", "../../dist/web/"].map((path) => new URL(path, import.meta.url));
/** Stands in index.html. The editor writes a style element, which the nonce admits. */
const NONCE_MARK = "STYLE-NONCE";

function policyWith(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

export async function addExplorerPage(server: FastifyInstance): Promise<void> {
  const folder = FOLDERS.find((candidate) => existsSync(new URL("index.html", candidate)));
  const page = folder && (await readFile(new URL("index.html", folder), "utf8"));
  server.get("/", (_request, reply) => {
    if (page === undefined) throw new Refusal(404, "the explorer is not built; run npm run build");
    const nonce = randomBytes(16).toString("base64");
    return reply
      .type("text/html; charset=utf-8")
      .header("content-security-policy", policyWith(nonce))
      .header("referrer-policy", "no-referrer")
      .header("cache-control", "no-cache")
      .send(page.replace(NONCE_MARK, nonce));
  });
  if (!folder) return;
  // Each name holds a hash of the file's content.
  await server.register(fastifyStatic, {
    root: fileURLToPath(new URL("assets", folder)),
    prefix: "/assets/",
    wildcard: false,
    decorateReply: false,
    preCompressed: true,
    globIgnore: ["*.br", "*.gz"],
    immutable: true,
    maxAge: "1y",
  });
}
