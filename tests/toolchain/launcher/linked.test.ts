import { describe, expect, test } from "vitest";
import { readCommandLine, sourcesOf } from "../../../src/toolchain/launcher/command-line.js";
import { borrowFunctions } from "../../../src/toolchain/launcher/linked.js";
import { preprocess } from "../../../src/toolchain/launcher/unit.js";
import { usedCodeOf } from "../../../src/toolchain/launcher/used-code.js";
import { findGcc, run, scratchFolder } from "../../support/c.js";

const CALLER = "int f(int);\nvoid g(int n, int *a) { for (int i = 0; i < n; i++) a[i] = f(i); }\n";
const PLAIN = "int f(int x) { return x + 1; }";

/** Whether `f` is borrowed. If so, the text must build, and leave the symbol to the other file. */
async function isBorrowed(other: string, own = CALLER, flags = "b.c"): Promise<boolean> {
  const cwd = scratchFolder({ "a.c": own, "b.c": other, "layout.ld": "" });
  const line = readCommandLine(["gcc", "a.c", ...flags.split(" ")], cwd);
  const unit = await preprocess(line, sourcesOf(line)[0]!);
  const subject = { line, path: "a.c", unit, mayReach: true, dependOn() {}, narrow() {} };
  const linked = await borrowFunctions(subject, usedCodeOf(unit), ["b.c"]);
  if (!linked) return false;
  const input = `${linked.top}${own}\n${linked.bottom}`;
  const { stdout, stderr } = await run("gcc", ["-xc", "-w", "-O1", "-S", "-o-", "-"], { cwd, input });
  expect([stderr, stdout]).toEqual(["", expect.not.stringMatching(/\bf\b(?!")/)]);
  return true;
}

describe.skipIf(!findGcc())("a function of another source", () => {
  test.each([
    ["a table's size", "static const int t[] = {1, 2}; int f(int x) { return t[x % (sizeof t / sizeof t[0])]; }"],
    ["a local with the name of a library function", "#include <math.h>\nint f(int x) { int y1 = x; return y1; }"],
    ["a later exported function", "int h(int);\nint f(int x) { return h(x); }\nint h(int x) { return -x; }"],
    ["a private struct", "struct g { int a; }; int f(int x) { struct g one = {x}; return one.a; }"],
    ["an exported table", "int t[2] = {1, 2}; int f(int x) { return t[x & 1]; }"],
  ])("is borrowed with %s", async (_, other) => expect(await isBorrowed(other)).toBe(true));

  test.each([
    ["a static local", "int f(int x) { static int sum; return sum += x; }"],
    ["a table that may change", "static int t[2]; int f(int x) { return t[x]; }"],
    ["the address of a table", "static const int t[2]; extern const int *p; int f(int x) { return p == t; }"],
    ["a weak declaration", `int f(int) __attribute__((weak));\n${PLAIN}`],
    ["a weak pragma", `#pragma weak f\n${PLAIN}`],
    ["noinline", `__attribute__((noinline)) ${PLAIN}`],
    ["a weak callee", "__attribute__((weak)) int h(int x) { return x; } int f(int x) { return h(x); }"],
    ["a call of the unknown", "int h(int); int f(int x) { return h(x); }"],
    ["a cast of a pointer", "float v; int f(int x) { return *(int *)&v; }"],
  ])("stays a call with %s", async (_, other) => expect(await isBorrowed(other)).toBe(false));

  test.each([
    ["has a static of a name that it uses", "int t; int f(int x) { return t; }", `static int t;\n${CALLER}`],
    ["has a macro of such a name", PLAIN, `${CALLER}#define x 3\n`],
    ["waits on it", PLAIN, `${CALLER}void wait(void) { while (!f(0)); }`],
  ])("stays a call if the caller %s", async (_, other, own) => expect(await isBorrowed(other, own)).toBe(false));

  test.each([
    ["-c", PLAIN, true],
    ["-c", "int f(int x) {\n#ifdef CLAMP\nif (x > 9) x = 9;\n#endif\nreturn x; }", false],
    ["-c", `#ifndef MOCKED\n${PLAIN}\n#endif\n`, false],
    ["-c -DK=2", "int f(int x) { return K; }", false],
    ["-c -ffast-math", PLAIN, false],
    ["-c -fPIC -fvisibility=hidden", PLAIN, true],
    ["-c -fPIC -fvisibility=hidden", `__attribute__((visibility("default"))) ${PLAIN}`, false],
    ["b.c -Xlinker --defsym=f=h", PLAIN, false],
    ["b.c layout.ld", PLAIN, false],
  ])("under %s, of %j: %s", async (flags, other, expected) =>
    expect(await isBorrowed(other, CALLER, flags)).toBe(expected),
  );
});
