/** Definitions for loop bounds, loop hints and rechecks of macros. */
import type { Definition } from "./support.js";

export const MIN: Definition = {
  name: "min",
  text: "FUNCTION long long $min(long long $a, long long $b) { return $a < $b ? $a : $b; }",
};

export const MAX: Definition = {
  name: "max",
  text: "FUNCTION long long $max(long long $a, long long $b) { return $a > $b ? $a : $b; }",
};

export const FLOOR_DIV: Definition = {
  name: "floor_div",
  text: "FUNCTION long long $floor_div(long long $a, long long $b) { return $a / $b - ($a % $b < 0); }",
};

export const MODULO: Definition = {
  name: "modulo",
  text: "FUNCTION long long $modulo(long long $a, long long $b) { return $a % $b + ($a % $b < 0 ? $b : 0); }",
};

/** Clang warns where it cannot follow a loop hint, at whichever function the loop was inlined into. */
export const QUIET_HINTS: Definition = {
  name: "quiet_hints",
  ifdef: "__clang__",
  text: '#pragma clang diagnostic ignored "-Wpass-failed"',
};

export const SIMD: Definition = {
  name: "simd",
  needs: [QUIET_HINTS],
  ifdef: "__clang__",
  text: '#define $simd _Pragma("clang loop vectorize(assume_safety)")',
  otherwise: '#define $simd _Pragma("GCC ivdep")',
};

export const HINT: Definition = {
  name: "hint",
  repeatable: true,
  needs: [QUIET_HINTS],
  text: "#define $hint($text) _Pragma($text)",
};

/** The front end names it in the conditions that compare a macro's expansion with the one that it saw. */
export const MACRO_TEXT: Definition = {
  name: "macro_text",
  repeatable: true,
  text: "#define LOOPWRIGHT_TEXT_(...) #__VA_ARGS__\n#define LOOPWRIGHT_TEXT(...) LOOPWRIGHT_TEXT_(__VA_ARGS__)",
};

const QUIET_PARTS: Definition = {
  name: "quiet_end",
  repeatable: true,
  text: `
#define $pragma($words) _Pragma(#$words)
#define $ignore($warning) $pragma(GCC diagnostic ignored $warning)
#define $quiet_end _Pragma("GCC diagnostic pop")`,
};

const QUIET_START = '#define $quiet _Pragma("GCC diagnostic push")';

/** gcc has no name for all warnings. One line of the macro for each list. */
const GCC_WARNINGS = [
  ["array-bounds", "stringop-overflow", "aggressive-loop-optimizations"],
  ["uninitialized", "maybe-uninitialized", "tautological-compare", "type-limits"],
  ["bool-compare", "bool-operation", "int-in-bool-context", "div-by-zero", "overflow"],
  ["shift-count-overflow", "shift-count-negative", "shift-negative-value", "shift-overflow"],
].map((names) => names.map((name) => `$ignore("-W${name}")`).join(" "));

/**
 * Tiles that are larger than a fixed array are dead code, and a copy may be of a variable that no iteration reads.
 * Inlining and unrolling put constants and comparisons where the source has variables, even into a division that is
 * never reached. A compiler would warn of each. The original loops stay outside, so true warnings still come from there.
 */
export const QUIET: Definition = {
  name: "quiet",
  needs: [QUIET_PARTS],
  ifdef: "__clang__",
  text: `${QUIET_START} $ignore("-Weverything")`,
  otherwise: [QUIET_START, ...GCC_WARNINGS].join(" \\\n  "),
};
