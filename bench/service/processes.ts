/** The processes of a deployment, each on a free port of the loopback interface. */
import { spawn, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";

const running = new Set<ChildProcess>();

/** Resolves at the first line of output that matches. Later output is read and dropped. */
async function start(command: string, args: string[], ready: RegExp, env: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("LOOPWRIGHT_"));
  const child = spawn(command, args, {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...Object.fromEntries(inherited), ...env },
  });
  running.add(child);
  child.once("exit", () => running.delete(child));
  const lines = createInterface(child.stdout);
  const match = await new Promise<string>((resolve, reject) => {
    child.once("error", reject).once("exit", (status) => reject(new Error(`${command} ended with ${status}`)));
    lines.on("line", (line) => ready.test(line) && resolve(ready.exec(line)![0]));
  });
  return { child, lines, match };
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = "SIGKILL"): Promise<number | null> {
  if (running.has(child) && child.kill(signal)) await once(child, "exit");
  return child.exitCode;
}

export async function stopAll(): Promise<void> {
  await Promise.all([...running].map((child) => stop(child)));
}

export async function serve(command: string, flags: string[] = [], env?: Record<string, string>) {
  const args = [command, "serve", "--port", "0", ...flags];
  const { child, lines, match } = await start(process.execPath, args, /http:\/\/[\d.:]+/, env);
  lines.close();
  child.stdout.resume();
  return { child, url: match };
}

export function work(command: string, redis: string, flags: string[] = []) {
  return start(process.execPath, [command, "worker", "--redis", redis, ...flags], /waiting for jobs/);
}

/** Below the ports that the system hands out, one of which any connection could take while Redis is away. */
const REDIS_PORTS = [10_000, 30_000] as const;

/** With its append-only file in `folder`. After `kill`, `restart` brings it back on the same port. */
export async function startRedis(folder: string) {
  const launch = async (port: number) => {
    // What Redis has written outlives its process without a sync, which a busy disk could hold up for seconds.
    const flags = { port, bind: "127.0.0.1", dir: folder, appendonly: "yes", appendfsync: "no", save: "" };
    const args = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]);
    return { port, child: (await start("redis-server", args, /Ready to accept connections/)).child };
  };
  const launchAnywhere = (tries: number): ReturnType<typeof launch> =>
    launch(randomInt(...REDIS_PORTS)).catch((error) => (tries > 1 ? launchAnywhere(tries - 1) : Promise.reject(error)));
  let redis = await launchAnywhere(5);
  return {
    port: redis.port,
    url: `redis://127.0.0.1:${redis.port}`,
    kill: () => stop(redis.child),
    restart: async () => void (redis = await launch(redis.port)),
  };
}
