/**
 * Results on disk, shared by parallel builds without locks. An entry is renamed into place and carries its own digest,
 * so a reader gets all of it or nothing. Each of sixteen folders keeps to its share of the limit by dropping what was
 * used longest ago. Any fault of the disk is a miss.
 */
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toBytes, toByteText } from "../../bytes.js";
import type { Report } from "../../api/report.js";
import type { OptimizeResult } from "../../pipeline/request.js";
import { BUILD } from "../../version.js";
import type { ClosedRequest } from "./request.js";

export interface Cache {
  readonly folder: string;
  readonly limitBytes: number;
}

const SHARDS = 16;
const ENTRY_NAME = /^[0-9a-f]{64}(?:\.[0-9a-f-]{36})?$/;

function digest(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function keyOf({ source, files, ...rest }: ClosedRequest, compiler: string): string {
  const headers = Object.entries(files).map(([path, content]) => [path, digest(content)]);
  return digest(JSON.stringify([BUILD, compiler, digest(source), headers, rest]));
}

function pathOf({ folder }: Cache, key: string): string {
  return join(folder, "v1", key[0]!, key);
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function lookUp(cache: Cache, key: string): OptimizeResult<Uint8Array> | undefined {
  return attempt(() => {
    const content = readFileSync(pathOf(cache, key), "utf8");
    const body = content.slice(content.indexOf("\n") + 1);
    if (!content.startsWith(digest(key + body))) return undefined;
    attempt(() => utimesSync(pathOf(cache, key), new Date(), new Date()));
    const { code, report } = JSON.parse(body) as { code: string; report: Report };
    return { code: toBytes(code), report };
  });
}

function trim(shard: string, limitBytes: number): void {
  const entries = readdirSync(shard)
    .filter((name) => ENTRY_NAME.test(name))
    .flatMap((name) => attempt(() => ({ path: join(shard, name), status: statSync(join(shard, name)) })) ?? [])
    .sort((a, b) => b.status.mtimeMs - a.status.mtimeMs);
  let total = 0;
  for (const { path, status } of entries) {
    total += status.size;
    if (total > limitBytes) rmSync(path, { force: true });
  }
}

export function store(cache: Cache, key: string, { code, report }: OptimizeResult<Uint8Array>): void {
  const body = JSON.stringify({ code: toByteText(code), report });
  const content = Buffer.from(`${digest(key + body)}\n${body}`);
  if (content.length > cache.limitBytes / SHARDS) return;
  const path = pathOf(cache, key);
  const partial = `${path}.${randomUUID()}`;
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(partial, content);
    renameSync(partial, path);
    trim(dirname(path), cache.limitBytes / SHARDS);
  });
  attempt(() => rmSync(partial, { force: true }));
}
