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
  repeatable: true,
  text: `
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif`,
};

export const SIMD: Definition = {
  name: "simd",
  repeatable: true,
  needs: [QUIET_HINTS],
  text: `
#ifdef __clang__
#define $simd _Pragma("clang loop vectorize(assume_safety)")
#else
#define $simd _Pragma("GCC ivdep")
#endif`,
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

/**
 * Tiles that are larger than a fixed array are dead code, and a copy may be of a variable that no iteration reads. A
 * compiler sees neither and would warn. The original loops stay outside, so true warnings still come from there.
 */
export const QUIET: Definition = {
  name: "quiet",
  repeatable: true,
  text: `
#ifdef __clang__
#define $quiet _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \\"-Warray-bounds\\"")
#else
#define $quiet _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \\"-Warray-bounds\\"") \\
  _Pragma("GCC diagnostic ignored \\"-Wstringop-overflow\\"") _Pragma("GCC diagnostic ignored \\"-Wmaybe-uninitialized\\"") \\
  _Pragma("GCC diagnostic ignored \\"-Waggressive-loop-optimizations\\"")
#endif
#define $quiet_end _Pragma("GCC diagnostic pop")`,
};
