import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { compile, findCompiler, run, SANITIZERS } from "../../support/c.js";
import { forDevice, markingOriginals } from "./device.js";

const MOCK = fileURLToPath(new URL("mock-opencl.c", import.meta.url));
const compiler = findCompiler(["gcc"], [...SANITIZERS, "-pthread"]);

const SOURCE = `
void update(int n, const float *a, float *b, float *c) {
  for (int i = 100; i < n; i++) { c[i] = a[i] / 3; b[i] += c[i]; }
}`;

const MAIN = `
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static void *work(void *results) {
  float a[200] = {[100] = 6}, b[200] = {[99] = 7, [100] = 1}, c[200] = {0};
  update(110, a, b, c);
  if (results) printf("%g %g %g\\n", b[99], b[100], c[100]);
  return NULL;
}
int main(int count, char **words) {
  pthread_t threads[4];
  if (count == 1) return work(&count) != NULL;
  if (words[1][0] == 'f') {
    work(NULL);
    if (fork() == 0) work(&count), fflush(stdout), _exit(0);
    return wait(NULL) < 0;
  }
  for (int at = 0; at < 4; at++) pthread_create(&threads[at], NULL, work, NULL);
  for (int at = 0; at < 4; at++) pthread_join(threads[at], NULL);
  return 0;
}`;

describe.skipIf(!compiler)("the host code, on a mock of OpenCL", () => {
  let program: string;
  beforeAll(async () => {
    const marked = `#define on_cpu() __builtin_puts("cpu")\n${markingOriginals(SOURCE, await forDevice(SOURCE))}`;
    ({ program } = await compile(compiler!, marked + MAIN, [MOCK, "-pthread", ...SANITIZERS]));
  });

  async function runWith(env: Record<string, string>, ...args: string[]) {
    const result = await run(program, args, { env: { LOOPWRIGHT_OPENCL: "", ASAN_OPTIONS: "detect_leaks=0", ...env } });
    const counts = Object.fromEntries([...result.stderr.matchAll(/(\w+)=(\d+)/g)].map(([, name, n]) => [name, +n!]));
    return { ...result, counts };
  }

  test("moves only the cells that are needed, and writes back no other", async () => {
    const { stdout, counts } = await runWith({});
    expect(stdout).toBe("7 1.46602e+13 1.46602e+13\n");
    expect(counts).toMatchObject({ uploaded: 2 * 10 * 4, downloaded: 2 * 10 * 4, alive: 0 });
  });

  test("whichever call fails, the original loop runs on untouched data, and nothing stays allocated", async () => {
    const { calls } = (await runWith({})).counts;
    expect(calls).toBeGreaterThan(25);
    for (let call = 1; call <= calls!; call++) {
      const { status, stdout, counts } = await runWith({ FAIL: String(call) });
      expect({ status, stdout, alive: counts.alive }, `call ${call}`).toEqual({
        status: 0,
        stdout: "cpu\n7 3 2\n",
        alive: 0,
      });
    }
  });

  test.for([
    ["denormal numbers", 0b11111110],
    ["a correctly rounded division", 0b01111111],
  ])("a device without %s is not used", async ([, floats]) => {
    expect(await runWith({ FLOATS: String(floats) })).toMatchObject({ stdout: "cpu\n7 3 2\n", counts: { builds: 0 } });
  });

  test("under LOOPWRIGHT_OPENCL=require a failure is an error that names the call and the place", async () => {
    const { status, stdout, stderr } = await runWith({ FAIL: "1", LOOPWRIGHT_OPENCL: "require" });
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr).toMatch(/line 3 in update .* clGetPlatformIDs failed with error -5/);
  });

  test("threads share one build", async () => {
    expect(await runWith({}, "threads")).toMatchObject({ status: 0, stdout: "", counts: { builds: 1, alive: 0 } });
  });

  test("the child of a fork leaves its parent's device alone", async () => {
    expect((await runWith({}, "fork")).stdout).toBe("cpu\n7 3 2\n");
  });
});
