/** Runs the compilers and the programs, one at a time and without a shell. */
import { spawnSync } from "node:child_process";

export interface Output {
  readonly stdout: string;
  readonly stderr: Buffer;
}

export interface Surroundings {
  readonly folder?: string;
  /** Changes to the environment; `undefined` removes a variable. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
}

const TIME_LIMIT_MS = 600_000;
const OUTPUT_LIMIT_BYTES = 1 << 30;

/** Throws, with the end of the command's own message, unless it succeeds. */
export function execute([command, ...args]: readonly string[], { folder, environment }: Surroundings = {}): Output {
  const { error, status, signal, stdout, stderr } = spawnSync(command!, args, {
    cwd: folder,
    env: { ...process.env, ...environment },
    timeout: TIME_LIMIT_MS,
    maxBuffer: OUTPUT_LIMIT_BYTES,
  });
  if (error) throw new Error(`${command}: ${error.message}`);
  if (status !== 0) {
    throw new Error(
      `${command} ended with ${signal ?? `status ${status}`}\n${stderr.subarray(-2000).toString()}`.trim(),
    );
  }
  return { stdout: stdout.toString(), stderr };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
