/** Random nests that hand their sums to a function pointer, which leads to harmless functions and to harmful ones. */
import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { regionsOf } from "../frontend/c/model/read.js";
import { compileAndRun, findGcc } from "../support/c.js";
import { announcingNests, splitAnnouncements } from "../support/fallback.js";
import { MACHINE } from "../support/machine.js";
import { Dice } from "./dice.js";

const gcc = findGcc();
const [first = 0, count = 3] = (process.env.LOOPWRIGHT_SEEDS ?? "0 3").split(" ").map(Number);

const HARMLESS = [
  "return x > 0 ? x : 0;",
  "return x / (net->inputs + 1);",
  "if (x < -1) return 0; return tanh(x);",
  "return x * table[(int)fabs(x) & 7];",
];
const HARMFUL = [
  "return w[5 * net->inputs] += x;",
  "return ((Net *)net)->outputs--;",
  "if (++calls == 21) longjmp(back, 1); return x;",
  "return in[2] = x / 64;",
];

/** The assertion fails in the second round, and the handler of `SIGABRT` goes on to print what was stored until then. */
function programOf(seed: number): { source: string; harmful: number } {
  const dice = new Dice(seed);
  const type = dice.pick(["float", "double"]);
  const asserts = seed % 3 === 0;
  const [harmless, harmful] = [dice.shuffled(HARMLESS).slice(dice.between(1, 3)), dice.shuffled(HARMFUL).slice(2)];
  const bodies = [...(asserts ? ["assert(!isnan(x)); return x - net->outputs;"] : []), ...harmless, ...harmful];
  const functions = bodies.map((body, at) => `static ${type} f${at}(const Net *net, ${type} x) { ${body} }`);
  const early = dice.between(asserts ? 1 : 0, bodies.length);
  const call = `${dice.pick(["net->f", "(*net->f)", "f"])}(net, ${dice.pick(["sum", "sum - *in", "-sum"])})`;
  const row = `${type} sum = 0; for (int i = 0; i < net->inputs; i++) sum += w[o * net->inputs + i] * in[i];`;
  const store = asserts
    ? `out[o] = ${call};`
    : dice.pick(["out[o] = $;", "out[o] += $;", "*out++ = 2 * $;", "if (sum > 0) out[o] = $;"]);
  const source = `#include <assert.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
typedef struct Net { int inputs, outputs; ${type} (*f)(const struct Net *, ${type}); } Net;
static ${type} w[37 * 19], in[19], result[37], table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static int calls;
static sigjmp_buf stopped;
static jmp_buf back;
static void stop(int signal) { siglongjmp(stopped, signal); }
${functions.slice(0, early).join("\n")}
void layer(const Net *net, const ${type} *w, const ${type} *in, ${type} *out, ${type} (*f)(const Net *, ${type})) {
  for (int o = 0; o < net->outputs; o++) { ${row} ${store.replace("$", call)} }
}
${functions.slice(early).join("\n")}
int main(void) {
  ${type} (*const all[])(const Net *, ${type}) = {${bodies.map((_, at) => `f${at}`).join(", ")}};
  signal(SIGABRT, stop);
  for (volatile int at = 0; at < ${2 * bodies.length}; at++) {
    Net net = {19, 37, all[at / 2]};
    for (volatile int k = 0; k < 37 * 19; k++) w[k] = k % 11 / 7.0f - 0.7f, in[k % 19] = k % 5, result[k % 37] = at;
    if (at == ${asserts ? 1 : -1}) w[${dice.between(0, 36)} * 19] = NAN;
    calls = 0;
    if (sigsetjmp(stopped, 1)) puts("aborted");
    else if (!setjmp(back)) layer(&net, w, in, result, net.f);
    for (volatile int k = 0; k < 37; k++) printf("%a\\n", (double)result[k]);
  }
}
`;
  return { source, harmful: harmful.length };
}

test.skipIf(!gcc).each(Array.from({ length: count }, (_, at) => first + at))(
  "nest %i with a callback keeps its bits, and falls back for the harmful functions alone",
  async (seed) => {
    const { source, harmful } = programOf(seed);
    const { code, report } = await optimize({ source, options: { force: true, runtime: "none" }, machine: MACHINE });
    expect(report.regions[0]!.status, source).toBe("optimized");
    const announcing = announcingNests(code, source, [(await regionsOf(source))[0]!.span]);
    const [actual, expected] = await Promise.all(
      [announcing, source].map((text) => compileAndRun(gcc!, text, ["-O1"])),
    );
    const { printed, runs } = splitAnnouncements(actual!);
    expect(printed, source).toBe(expected);
    expect(printed.includes("aborted"), source).toBe(source.includes("assert("));
    expect(runs.length, source).toBe(2 * harmful);
  },
);
