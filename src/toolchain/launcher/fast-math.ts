/**
 * The freedoms in floating point that the compiler takes on this line. It is asked itself, by its macros and the flags
 * that its driver passes on, so negations, missing companions and wrappers count as they do for it.
 */
import { lastFlag, type CommandLine } from "./command-line.js";
import type { Unit } from "./unit.js";

/** These can give a part of the file stricter rules than the line's. */
const OWN_RULES =
  /^[ \t]*#pragma\s+(?:float_control|clang\s+fp|GCC\s+optimize|STDC\s+FENV_ACCESS)|\b_*optimize_*\s*\(\s*"/m;

function predefines({ macros }: Unit, name: string): boolean {
  return macros.get(name)?.isPredefined === true;
}

/** gcc has a macro for it from version 12 on. */
function reassociates(line: CommandLine, unit: Unit): boolean {
  if (predefines(unit, "__clang__")) return unit.flags.includes("-mreassociate");
  const isDenied = lastFlag(line, /^-f(?:no-)?associative-math$/) === "-fno-associative-math";
  return predefines(unit, "__ASSOCIATIVE_MATH__") || (predefines(unit, "__FAST_MATH__") && !isDenied);
}

export function allowsReassociation(line: CommandLine, unit: Unit): boolean {
  return reassociates(line, unit) && !unit.flags.includes("-fprotect-parens") && !OWN_RULES.test(unit.text);
}

/** clang does so by default, and has no macro for it. */
function ignoresTraps(unit: Unit): boolean {
  if (!predefines(unit, "__clang__")) return predefines(unit, "__NO_TRAPPING_MATH__");
  return !unit.flags.some((flag) => /^-ffp-exception-behavior=(strict|maytrap)$/.test(flag));
}

/** For the price of the source. */
export function floatFlags(line: CommandLine, unit: Unit): string[] {
  return [
    ...(predefines(unit, "__FAST_MATH__") ? ["-ffast-math"] : []),
    ...(reassociates(line, unit) ? ["-fassociative-math"] : []),
    ...(predefines(unit, "__NO_MATH_ERRNO__") ? ["-fno-math-errno"] : []),
    ...(ignoresTraps(unit) ? ["-fno-trapping-math"] : []),
  ];
}
