/** Runs other programs, without a shell and with empty standard input. */
import { execFile } from "node:child_process";
import { toText } from "../bytes.js";
import { CannotVerify } from "./verdict.js";

const MAX_OUTPUT_BYTES = 2 ** 28;

export interface Limits {
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal;
}

export interface Invocation extends Limits {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
}

export interface Run {
  /** Completes "it …": `exits with 0`, `is killed by SIGSEGV`. */
  readonly ending: string;
  /** Absent where the program did not exit by itself. */
  readonly status?: number;
  /** It ran too long or printed too much. */
  readonly stopped?: boolean;
  /** One character per byte. */
  readonly stdout: string;
  readonly stderr: string;
  readonly seconds: number;
}

export function runProgram(command: string, args: readonly string[], invocation: Invocation): Promise<Run> {
  const { cwd, env, signal, timeoutSeconds } = invocation;
  const limits = { timeout: timeoutSeconds * 1000, maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL" } as const;
  const options = { ...limits, cwd, signal, env: { ...process.env, ...env }, encoding: "latin1" } as const;
  const started = performance.now();
  return new Promise((resolve, reject) => {
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      const run = { stdout, stderr, seconds: (performance.now() - started) / 1000 };
      const code = error ? error.code : 0;
      if (typeof code === "number") resolve({ ...run, status: code, ending: `exits with ${code}` });
      else if (signal?.aborted) reject(error);
      else if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
        resolve({ ...run, stopped: true, ending: "prints more than 256 MiB" });
      else if (code) reject(new CannotVerify(`cannot run ${command}: ${code === "ENOENT" ? "not found" : code}`));
      else if (error?.killed) resolve({ ...run, stopped: true, ending: `still runs after ${timeoutSeconds} s` });
      else resolve({ ...run, ending: `is killed by ${error?.signal}` });
    });
    child.stdin?.end();
  });
}

/** For a program that we built. If it is OpenCL output, its fallback must not stand in for the device unnoticed. */
export async function runVersion(program: string, args: readonly string[], invocation: Invocation): Promise<Run> {
  const env = { ...invocation.env, LOOPWRIGHT_OPENCL: "require" };
  const run = await runProgram(program, args, { ...invocation, env });
  const failure = run.status === 1 ? /loopwright: LOOPWRIGHT_OPENCL=require, but (.*)/s.exec(run.stderr) : null;
  if (failure) throw new CannotVerify(toText(failure[1]!).trimEnd());
  return run;
}
