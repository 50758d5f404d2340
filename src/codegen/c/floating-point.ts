/** What keeps floating-point code exact in C: the guard's test of the environment, and barriers against fusing. */
import { productIn, type Binary, type Side } from "../../ir/expression.js";
import { computesFloats } from "../../ir/floating-point.js";
import { call, type Code } from "./code.js";
import { embedded } from "./embedded.js";
import { partOf, type Definition } from "./support.js";
import type { Setting } from "./writer.js";

const CONTROL = embedded("fp-control.h");

/**
 * Clang folds an inexact constant unless the flags may be read: under `FENV_ACCESS`, `-ffp-model=strict` and their kin.
 * It never evaluates an operand with a side effect, so the test sets no flag itself.
 */
const IGNORES_FLAGS: Definition = {
  name: "fp_flags_ignored",
  ifdef: "__clang__",
  text: "#define $fp_flags_ignored __builtin_constant_p(1.0 / 3.0 > 0 ? 1 : (__builtin_trap(), 0))",
  otherwise: "#define $fp_flags_ignored 1",
};

/**
 * Where a trap is enabled, the original loops run: ours may compute more, in another order and on other threads. A
 * device, moreover, has only the default mode.
 */
export function printEnvironmentTests({ scop, support, backEnd }: Setting, isOnDevice: boolean): string[] {
  if (!computesFloats(scop)) return [];
  const holds = (test: string): string => `${support.use(partOf(CONTROL, test))}(${support.use(CONTROL)}())`;
  const mode = isOnDevice ? holds("fp_is_default") : `!${holds("fp_traps")}`;
  // Only C inherits the rules under which the user's file is compiled.
  return scop.readsFlags && !backEnd ? [mode] : [support.use(IGNORES_FLAGS), mode];
}

/** The square is 1 + 2^-11 + 2^-24, whose last bit survives only if the product is not rounded. */
export const CONTRACTS: Definition = {
  name: "contracts",
  text: `
/* Whether this file's compiler flags fuse a product and a sum. Loops in another language then do so too. */
FUNCTION int $contracts(void) {
  volatile float $a = 0x1.001p0f, $b = -0x1.002p0f;
  const float $x = $a, $y = $b;
  return $x * $x + $y == 0x1p-24f;
}`,
};

/** Clang fuses within one expression only. gcc pays no heed to that, so it is left to fuse what it likes. */
const ROUNDED: Definition = {
  name: "rounded",
  ifdef: "__clang__",
  text: "#define $rounded($x) __extension__({ $x; })",
  otherwise: "#define $rounded($x) ($x)",
};

const FENCE: Definition = {
  name: "fence",
  repeatable: true,
  text: `
#if __GNUC__ >= 12 && !defined __clang__
#define $fence($x) __builtin_assoc_barrier($x)
#else
#define $fence($x) ($x)
#endif`,
};

/** The code of one operand, behind the barriers that keep a compiler from fusing it. */
export function withBarriers(node: Binary, side: Side, code: Code, { support }: Setting): Code {
  if (node.operator !== "+" && node.operator !== "-") return code;
  const inside = (barrier: Definition, inner: Code): Code => call(support.use(barrier), [inner], inner.type);
  const isApart = productIn(node[side]) && node.fuses !== side && node.fuses !== "left";
  const rounded = isApart ? inside(ROUNDED, code) : code;
  return node.isFenced && (side === "left" || node.operator === "+") ? inside(FENCE, rounded) : rounded;
}
