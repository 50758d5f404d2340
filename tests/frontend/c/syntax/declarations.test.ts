import { describe, expect, it } from "vitest";
import { spell } from "../../../../src/frontend/c/syntax/types.js";
import { lastExpression } from "./show.js";

async function symbolX(text: string) {
  const found = await lastExpression(text);
  const expression = found.kind === "decay" ? found.operand : found;
  if (expression.kind !== "variable") throw new Error(`found a ${expression.kind}`);
  return expression.symbol;
}

describe("declared types", () => {
  it.each([
    ["long unsigned const long x;", "const unsigned long long"],
    ["double typedef real; static volatile real *const x[2][3];", "volatile double *const [2][3]"],
    ["typedef int row[4]; const row *x;", "const int (*)[4]"],
    ["int a, *b, (*x)[5], (*g)(int x);", "int (*)[5]"],
    ["static auto x = 1.5;", "unknown type"],
    ["typedef float loose __attribute__((aligned(1))); loose x;", "unknown type"],
    ["typedef double __attribute__((__aligned__(4))) loose; loose x;", "unknown type"],
    ["typedef float exact __attribute__((aligned(4))); exact x;", "float"],
    ["__attribute__((aligned(64))) float * __restrict__ x __attribute__((unused));", "float *__restrict"],
    ["_Atomic(int) x;", "_Atomic int"],
    ["short y; __typeof__(y + y) x;", "int"],
    ["enum e { A } x;", "unsigned int"],
    ["extern uint16_t x[]; uint16_t x[7];", "unsigned short [7]"],
    ["int x[] = { [9] = 1 };", "int []"],
    ["typedef float v4 __attribute__((vector_size(16))); v4 x;", "unknown type"],
    ["__attribute__((mode(QI))) int x;", "unknown type"],
    ['int x __asm__("y");', "unknown type"],
    ["#include <complex.h>\ndouble complex x;", "double _Complex"],
    ["long double _Complex x;", "unknown type"],
    ["FILE *x;", "unknown type *"],
    ["EXPORTED int x;", "unknown type"],
    ["int broken(; ); char x;", "char"],
  ])("after %j", async (text, expected) => {
    expect(spell((await symbolX(`${text}\nvoid f(void) { x; }`)).type)).toBe(expected);
  });

  it.each([
    ["void f(int n, double x[const restrict static n][8])", "double (*const __restrict)[8]"],
    ["int f(n, x) float *x; int n;", "float *"],
    ["typedef int x; void f(long x)", "long"],
    ["API void *f(handle h, char x)", "char"],
    ["int (*f(short x))(long x)", "short"],
  ])("of the parameter in %j", async (header, expected) => {
    expect(spell((await symbolX(`${header} { x; }`)).type)).toBe(expected);
  });

  it.each([
    ["s->plain", "int", false],
    ["s->shared", "float", true],
    ["s->next->inner.deep", "volatile long", false],
    ["s->bits", "unknown type", false],
    ["packed.i", "unknown type", false],
  ])("of the field %s", async (text, type, overlaps) => {
    const member =
      await lastExpression(`typedef struct node node; struct __attribute__((packed)) { char c; int i; } packed;
      struct node { int plain; union { float shared; int other; }; unsigned bits : 3; node *next; volatile struct { long deep; } inner; };
      void f(node *s) { ${text}; }`);
    expect([spell(member.type), member.kind === "member" && member.field.overlaps]).toEqual([type, overlaps]);
  });
});

describe("symbols", () => {
  it.each([
    ["struct { int a[4]; } x; x.a[1] = *x.a;", { addressTaken: false, hiddenUses: false, storage: "automatic" }],
    ["struct { int a[4][4]; } x; g(x.a[1]);", { addressTaken: true }],
    ["struct { int a; } x; g(&x.a);", { addressTaken: true }],
    ["int *x; g(&x[1]);", { addressTaken: false }],
    ['int x; __asm__("" : "=m"(x));', { addressTaken: true }],
    ["static __thread int x;", { storage: "static", threadLocal: true }],
    ["static int x;\n#pragma omp threadprivate(x)\n", { threadLocal: true }],
    ["int x; { extern int x; }", { storage: "automatic" }],
    ["int x;\n#ifdef DEBUG\ng(x);\n#endif\n", { hiddenUses: true, addressTaken: false }],
    ["int x;\n#ifdef DEBUG\ng(&x);\n#endif\n", { addressTaken: true }],
    ["int x;\n#if 0\ng(&x);\n#endif\n", { hiddenUses: false, addressTaken: false }],
    ["int x;\n#ifndef KEEP\nreturn;\n#endif\n", { hiddenUses: true }],
    ["int x;\n#ifndef LOG\n#define LOG(v)\n#endif\nLOG(x);", { hiddenUses: true }],
    ["int x;\n#ifdef DEBUG\n#define DUMP g(x)\n#else\n#define DUMP\n#endif\nDUMP;", { hiddenUses: true }],
  ])("in %j", async (text, expected) => {
    expect(await symbolX(`void f(void) { ${text} x; }`)).toMatchObject(expected);
  });

  it("does not see a global that is declared after the function", async () => {
    expect((await symbolX("void f(void) { x; } int x;")).type.kind).toBe("unknown");
  });
});
