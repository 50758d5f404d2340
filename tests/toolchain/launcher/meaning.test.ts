/** Programs whose meaning lies outside their loops, built plainly, by way of the launcher, and from `optimize` alone. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { readCommandLine, sourcesOf } from "../../../src/toolchain/launcher/command-line.js";
import { causeInFlags } from "../../../src/toolchain/launcher/passing.js";
import { prepare } from "../../../src/toolchain/launcher/request.js";
import { preprocess } from "../../../src/toolchain/launcher/unit.js";
import { findClang, findGcc, run, scratchFolder } from "../../support/c.js";
import { announcingNests, splitAnnouncements } from "../../support/fallback.js";

const [gcc, clang] = [findGcc(), findClang()];

interface Program {
  /** Before the function. */
  readonly head: string;
  readonly parameters?: string;
  /** Sets `a[j][i]`, where `a` and `b` hold `cell`. */
  readonly statement: string;
  readonly cell?: string;
  /** Statements of `main` before the call, which passes `a`, `b` and then `more`. */
  readonly setup?: string;
  readonly more?: string;
  readonly flags?: string;
  /** The folder `system` stands for that of the C library. */
  readonly files?: Record<string, string>;
  readonly prints: string;
  /** Whether the new loops run after the launcher. They never do after `optimize`, which cannot know. */
  readonly isFast: boolean;
}

function sourceOf(program: Omit<Program, "prints" | "isFast">): string {
  const { head, parameters = "", statement, cell = "double", setup = "", more = "" } = program;
  return `${head}
static ${cell} a[600][600], b[600][600];
__attribute__((noinline)) static ${cell} f(int n, ${cell} a[restrict n][n], ${cell} b[restrict n][n]${parameters}) {
  a[3][4] = 1;
  if (b[5][5]) return 0;
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { ${statement}; }
  return a[3][4];
}
volatile int size = 600;
int main(void) { b[3][4] = 2; ${setup} __builtin_printf("%.17g\\n", (double)f(size, a, b${more})); }
`;
}

const WEIGHT = "double weight(double x) { return x; }";
const OTHER_WEIGHT = { "main.c": "double weight(double x) { return 10 * x; }" };
const RECORD = {
  head: "struct record { int v[600][600]; } r;",
  parameters: ", struct record *restrict p",
  more: ", &r",
};

const PROGRAMS: Record<string, Program> = {
  "another int64_t": {
    head: "#include <stdint.h>",
    files: { "system/stdint.h": "typedef long long __i64;\ntypedef __i64 int64_t;" },
    cell: "int64_t",
    statement: "a[j][i] += b[j][i]",
    prints: "3",
    isFast: true,
  },
  "<tgmath.h> through a system header": {
    head: "#include <numlib.h>",
    files: { "system/numlib.h": "#include <tgmath.h>" },
    statement: "a[j][i] = sqrt((float)b[j][i])",
    prints: "1.4142135381698608",
    isFast: true,
  },
  "a system header that renames sqrt, and has its own pi": {
    head: "#include <math.h>\n#include <quick.h>",
    files: {
      "system/quick.h": `static inline double half(double x) { return x / 2; }
        #define sqrt(x) half(x)\n#undef M_PI\n#define M_PI 3.0`,
    },
    statement: "a[j][i] = sqrt(b[j][i]) * M_PI",
    prints: "3",
    isFast: true,
  },
  "a callee that is weak under a flag": {
    head: `#ifdef REPLACEABLE\ndouble weight(double) __attribute__((weak));\n#endif\n${WEIGHT}`,
    files: OTHER_WEIGHT,
    flags: "-DREPLACEABLE main.c",
    statement: "a[j][i] = weight(b[j][i])",
    prints: "20",
    isFast: false,
  },
  "an exported callee under -fPIC": {
    head: WEIGHT,
    flags: "-fPIC",
    statement: "a[j][i] = weight(b[j][i])",
    prints: "2",
    isFast: true,
  },
  "a hidden callee under -fPIC": {
    head: WEIGHT,
    flags: "-fPIC -fvisibility=hidden",
    statement: "a[j][i] = weight(b[j][i])",
    prints: "2",
    isFast: true,
  },
  "-fsso-struct": {
    ...RECORD,
    flags: "-fsso-struct=big-endian",
    setup: "r.v[3][4] = 7;",
    statement: "a[j][i] = p->v[j][i]",
    prints: "7",
    isFast: false,
  },
  "-fshort-enums": {
    head: "enum level { LOW, MIDDLE, HIGH };",
    flags: "-fshort-enums",
    cell: "enum level",
    statement: "a[j][i] = b[j][i]",
    prints: "2",
    isFast: false,
  },
};

/** What the program prints, and whether the nest's own text stayed idle. */
async function outcomeOf(cwd: string, command: string[], source: string, code: string) {
  const start = source.indexOf("for (int i");
  const nest = { file: "k.c", start, end: source.indexOf("\n  return a"), line: 1, column: 1 };
  writeFileSync(join(cwd, "out.c"), announcingNests(code, source, [nest]));
  const built = await run(command[0]!, [...command.slice(1), "-w", "out.c", "-lm"], { cwd });
  expect(built.stderr).toBe("");
  const { printed, runs } = splitAnnouncements((await run("./a.out", [], { cwd })).stdout);
  return { prints: printed.trim(), isFast: runs.length === 0 };
}

async function launched(cwd: string, command: string[]) {
  const line = readCommandLine([...command, "k.c"], cwd);
  const { request, cause } = prepare(line, "k.c", await preprocess(line, sourcesOf(line).at(-1)!), {});
  return { request, cause: causeInFlags(line) ?? cause };
}

describe.skipIf(!gcc).each(Object.entries(PROGRAMS))("with %s", (_, program) => {
  const source = sourceOf(program);
  const { prints, isFast, flags = "" } = program;
  const cwd = scratchFolder({ "k.c": source, "system/stddef.h": "#include_next <stddef.h>", ...program.files });
  const command = [gcc!, ..."-O2 -isystem system".split(" "), ...flags.split(" ").filter(Boolean)];

  test("the launcher keeps the result", async () => {
    const { request, cause } = await launched(cwd, command);
    const code = Buffer.from((await optimize(request)).code).toString();
    expect([cause, await outcomeOf(cwd, command, source, code)]).toEqual([undefined, { prints, isFast }]);
  });

  test("the output of optimize finds out when it is compiled", async () => {
    const { code, report } = await optimize({ source, options: { runtime: "none" } });
    expect(report.regions[0]!.status).toBe("optimized");
    expect(await outcomeOf(cwd, command, source, code)).toEqual({ prints, isFast: false });
  });
});

describe.each([
  ["gcc", gcc],
  ["clang", clang],
])("with the real headers of %s", (_, compiler) => {
  const headers = "assert ctype float limits stdbool stdint stdio stdlib string tgmath unistd".split(" ");
  const source = sourceOf({
    head: `#if __has_include(<math.h>)\n${headers.map((name) => `#include <${name}.h>\n`).join("")}#endif`,
    statement: `assert(i < n); const uint_fast8_t k = j; const bool odd = k & 1;
      a[j][i] = isnan(b[j][i]) ? DBL_MAX : fabs(b[j][i]) * (RAND_MAX / INT_MAX) + odd`,
  });

  test.skipIf(!compiler)("the library's types, constants and functions are all known", async () => {
    const cwd = scratchFolder({ "k.c": source });
    const command = [compiler!, "-O2", "-D_FORTIFY_SOURCE=2", "-D_GNU_SOURCE"];
    const { request } = await launched(cwd, command);
    const forced = await optimize({ ...request, options: { ...request.options, force: true } });
    const code = Buffer.from(forced.code).toString();
    expect(await outcomeOf(cwd, command, source, code)).toEqual({ prints: "3", isFast: true });
  });
});

describe.each([
  ["gcc", gcc, []],
  ["gcc at link time", gcc, ["-flto"]],
  ["clang", clang, ["-fsemantic-interposition"]],
])("in a shared library built by %s", (_, compiler, flags) => {
  const head = `__attribute__((pure)) ${WEIGHT}`;
  const source = sourceOf({ head, statement: "a[j][i] = weight(b[j][i])" }).replace("int main", "void work");
  const caller = "void work(void); int main(void) { work(); }";

  test.skipIf(!compiler)("a callee is inlined unless the program brings its own", async () => {
    const cwd = scratchFolder({ "k.c": source, "plain.c": caller, "mock.c": OTHER_WEIGHT["main.c"] + caller });
    const command = [compiler!, "-O2", "-fPIC", ...flags];
    const code = Buffer.from((await optimize((await launched(cwd, command)).request)).code).toString();
    const nest = {
      file: "k.c",
      start: source.indexOf("for (int i"),
      end: source.indexOf("\n  return a"),
      line: 1,
      column: 1,
    };
    writeFileSync(join(cwd, "out.c"), announcingNests(code, source, [nest]));
    const built = await run(compiler!, [...command.slice(1), "-Wall", "-shared", "out.c", "-o", "libk.so"], { cwd });
    expect(built.stderr).not.toMatch(/error|alias/);
    const outcomes = [];
    for (const main of ["plain.c", "mock.c"]) {
      await run(compiler!, [main, "./libk.so"], { cwd });
      outcomes.push(splitAnnouncements((await run("./a.out", [], { cwd })).stdout));
    }
    expect(outcomes).toEqual([
      { printed: "2\n", runs: [] },
      { printed: "20\n", runs: [1] },
    ]);
  });
});

describe.skipIf(!gcc)("the launcher", () => {
  const source = sourceOf({ head: `#include <lib.h>\n${WEIGHT}`, statement: "a[j][i] = weight(b[j][i])" });
  test.each([
    ["double weight(double) __attribute__((weak));", /attribute weak/],
    ['#pragma GCC optimize("wrapv")', /wrapv/],
  ])("reads %j in a system header", async (text, reason) => {
    const cwd = scratchFolder({ "k.c": source, "system/stddef.h": "", "system/lib.h": `${text}\n` });
    const { report } = await optimize((await launched(cwd, [gcc!, "-isystem", "system"])).request);
    expect(report.regions[0]!.reasons[0]!.message).toMatch(reason);
  });

  test("sees a flag that a wrapper adds", async () => {
    const cwd = scratchFolder({ "k.c": "", wrapper: `exec ${gcc} -ftrapv "$@"` });
    expect((await launched(cwd, ["sh", "wrapper"])).cause?.message).toBe("-ftrapv is not modelled");
  });
});

test.skipIf(!gcc)("for Apple's arm64, optimize expects the int64_t of that system", async () => {
  const program = PROGRAMS["another int64_t"]!;
  const source = sourceOf(program);
  const { code } = await optimize({ source, options: { target: "apple-arm64", runtime: "none" } });
  const outcome = await outcomeOf(scratchFolder(program.files), [gcc!, "-O2", "-isystem", "system"], source, code);
  expect(outcome).toEqual({ prints: "3", isFast: true });
});
