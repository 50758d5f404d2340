/** `loopwright serve` */
import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { systemMessage, UsageError } from "./failure.js";
import { unreadable } from "./files.js";
import { checkRedisUrl, drainOnSignal, prepareProcess, type SharedFlags } from "./serve-process.js";

export interface ServeFlags extends SharedFlags {
  readonly port: number;
  readonly host: string;
  readonly tokenFile?: string;
  readonly corsOrigin?: readonly string[];
  readonly rateLimit: number;
  readonly bodyLimit: number;
  readonly queueLimit: number;
  readonly deadline: number;
  readonly redis?: string;
}

/** A source of tokens that holds none is an error, since the service would silently be open. */
function tokensIn(text: string, origin: string): string[] {
  const tokens = text.split(/[\r\n,]/).flatMap((line) => line.trim() || []);
  if (tokens.length === 0) throw new UsageError(`${origin} holds no token`);
  if (tokens.some((token) => !/^[!-~]+$/.test(token)))
    throw new UsageError(`${origin} holds a token with a space or a character outside ASCII`);
  return tokens;
}

function readTokenFile(file: string): string[] {
  try {
    return tokensIn(readFileSync(file, "utf8"), file);
  } catch (error) {
    throw unreadable(file, error);
  }
}

export async function runServe(flags: ServeFlags): Promise<void> {
  const { port, host, tokenFile, corsOrigin = [] } = flags;
  const variable = process.env.LOOPWRIGHT_TOKENS;
  const tokens = [
    ...(variable === undefined ? [] : tokensIn(variable, "LOOPWRIGHT_TOKENS")),
    ...(tokenFile === undefined ? [] : readTokenFile(tokenFile)),
  ];
  const redis = flags.redis ? checkRedisUrl(flags.redis) : undefined;
  const settings = { ...flags, ...prepareProcess(flags), tokens, corsOrigin, redis };
  const { createServer } = await import("../server/server.js");
  const { http, drain } = await createServer(settings);
  drainOnSignal(drain, settings.logger);
  try {
    await http.listen({ port, host });
  } catch (error) {
    await drain();
    throw new UsageError(`cannot listen on ${host}, port ${port}: ${systemMessage(error) ?? String(error)}`);
  }
  const { address } = http.server.address() as AddressInfo;
  if (tokens.length === 0 && !/^(?:127\.|::1$)/.test(address))
    settings.logger.warn("listening beyond loopback without tokens: whoever reaches the port can use the service");
}
