/** Runs the compiler so that the build sees its exit status and its signals as the launcher's own. */
import { spawn, type ChildProcess, type StdioOptions } from "node:child_process";
import { existsSync, fstatSync, readFileSync } from "node:fs";

export interface Ending {
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
  /** Why the program did not start. */
  readonly error?: NodeJS.ErrnoException;
}

export interface Captured extends Ending {
  /** One character per byte. */
  readonly stdout: string;
  readonly stderr: string;
}

const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const OWN_ARGUMENTS = "/proc/self/cmdline";
const running = new Set<ChildProcess>();

/** From now on a signal goes to the children, and aborts the result with its name, so that files can be removed. */
export function forwardSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of FORWARDED) {
    process.on(name, () => {
      controller.abort(name);
      for (const child of running) child.kill(name);
    });
  }
  return controller.signal;
}

export function endingOf(child: ChildProcess): Promise<Ending> {
  running.add(child);
  return new Promise<Ending>((resolve) => {
    child.on("error", (error) => resolve({ status: null, signal: null, error }));
    child.on("close", (status, signal) => resolve({ status, signal }));
  }).finally(() => running.delete(child));
}

function isOpen(descriptor: number, asPipe: boolean): boolean {
  try {
    return fstatSync(descriptor).isFIFO() || !asPipe;
  } catch {
    return false;
  }
}

/** Node hands a child only the descriptors that it is told of: here those of `<(...)`, and make's job server for LTO. */
function descriptorsFor(command: readonly string[]): StdioOptions {
  const named = command.flatMap((word) => /\/(?:dev|proc\/self)\/fd\/(\d{1,3})$/.exec(word)?.[1] ?? []).map(Number);
  const tokens = /--jobserver-(?:auth|fds)=(\d{1,3}),(\d{1,3})/.exec(process.env.MAKEFLAGS ?? "")?.slice(1) ?? [];
  const hasJobServer = command.some((word) => word.startsWith("-flto")) && tokens.every((one) => isOpen(+one, true));
  const open = [0, 1, 2, ...named.filter((one) => isOpen(one, false)), ...(hasJobServer ? tokens.map(Number) : [])];
  return Array.from({ length: Math.max(...open) + 1 }, (_, one) => (open.includes(one) ? one : "ignore"));
}

/** Node turns bytes that are not UTF-8 into U+FFFD. Linux still has the real ones, and a shell can hand them on. */
function withOwnBytes(command: readonly string[]): readonly string[] {
  if (!command.some((word) => word.includes("\uFFFD")) || !existsSync(OWN_ARGUMENTS)) return command;
  const words = readFileSync(OWN_ARGUMENTS, "latin1")
    .split("\0")
    .slice(-command.length - 1, -1);
  const quoted = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const format = quoted.replace(/[%\\\x80-\xff]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return ["/bin/sh", "-c", 'eval "exec $(printf "$1")"', "sh", format];
}

/** `command` is the end of this process's own arguments. */
export async function runInherited(command: readonly string[]): Promise<Ending> {
  try {
    const [program, ...args] = withOwnBytes(command);
    return await endingOf(spawn(program!, args, { stdio: descriptorsFor(command) }));
  } catch (error) {
    return { status: null, signal: null, error: error as Error };
  }
}

/** These would make gcc write a depfile. */
const NO_DEPFILE = { DEPENDENCIES_OUTPUT: undefined, SUNPRO_DEPENDENCIES: undefined };

export async function runCaptured(command: readonly string[], cwd: string, variables = {}): Promise<Captured> {
  const env = { ...process.env, ...NO_DEPFILE, ...variables };
  const child = spawn(command[0]!, command.slice(1), { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const said = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("latin1").on("data", (chunk: string) => (said[name] += chunk));
  }
  return { ...(await endingOf(child)), ...said };
}

/** The most telling line of a failed run. */
export function complaintOf({ error, signal, status, stderr }: Captured): string {
  const line = /^.*\b(?:error|undefined reference)\b.*$/m.exec(stderr)?.[0];
  return error?.message ?? (line ? Buffer.from(line, "latin1").toString() : `it ends with ${signal ?? status}`);
}
