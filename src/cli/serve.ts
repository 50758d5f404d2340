/** `loopwright serve` */
import { pino } from "pino";
import { createServer } from "../server/server.js";
import { systemMessage, UsageError } from "./failure.js";

export interface ServeFlags {
  readonly port: number;
  readonly host: string;
  readonly bodyLimit: number;
  readonly logLevel: string;
}

export async function runServe({ port, host, bodyLimit, logLevel }: ServeFlags): Promise<void> {
  const server = createServer({ bodyLimit, logger: pino({ level: logLevel }) });
  // Requests in progress get their answers; a second signal ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void server.close());
  try {
    await server.listen({ port, host });
  } catch (error) {
    throw new UsageError(`cannot listen on ${host}, port ${port}: ${systemMessage(error) ?? String(error)}`);
  }
}
