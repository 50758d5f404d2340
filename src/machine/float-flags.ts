/** What the floating-point flags of gcc and clang let the compiler make of a plain loop. They only change prices. */
import type { Target } from "./target.js";

const FAST = "Ofast|ffast-math|ffp-model=(fast|aggressive)";
const SLOW = "fno-fast-math|ffp-model=(precise|strict)";
const [UNSAFE, SAFE] = [`${FAST}|funsafe-math-optimizations`, `${SLOW}|fno-unsafe-math-optimizations`];

export function underFloatFlags(target: Target, flags: readonly string[]): Target {
  const holds = (on: string, off: string): boolean =>
    new RegExp(`^-(${on})$`).test(flags.findLast((flag) => new RegExp(`^-(${on}|${off})$`).test(flag)) ?? "");
  const { compiler } = target;
  const ignoresTraps = holds(`${UNSAFE}|fno-trapping-math`, `${SAFE}|ftrapping-math`);
  return {
    ...target,
    compiler: {
      ...compiler,
      vectorizesGuardedFloats: compiler.vectorizesGuardedFloats || ignoresTraps,
      reassociates: holds(`${UNSAFE}|fassociative-math`, `${SAFE}|fno-associative-math`),
      ignoresErrno: holds(`${FAST}|fno-math-errno`, `${SLOW}|fmath-errno`),
      hasVectorLibrary: holds(FAST, `${SAFE}|fmath-errno`),
    },
  };
}
