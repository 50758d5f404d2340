/** Runs `loopwright cc` in tests, with one cache for the test file. */
import { run, scratchFolder } from "./c.js";
import { loopwright } from "./command.js";

export const ENVIRONMENT = { LOOPWRIGHT_CACHE_DIR: scratchFolder(), NODE_EXTRA_CA_CERTS: "", LC_ALL: "C" };

/** Quick to optimize and to compile. With `-fopenmp`, its object calls the thread runtime only if it was optimized. */
export const SCALE = `void scale(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}
`;

export function cc(cwd: string, args: string[], env: Record<string, string> = {}, input?: string) {
  return loopwright(["cc", ...args], { cwd, env: { ...ENVIRONMENT, ...env }, input });
}

export async function usesThreads(cwd: string, object: string): Promise<boolean> {
  const { status, stdout, stderr } = await run("nm", [object], { cwd });
  if (status !== 0) throw new Error(stderr);
  return /lw_thrd_run|GOMP_parallel|__kmpc_fork_call/.test(stdout);
}
