/**
 * A `target` attribute defines no feature macro, so the operations that test one would miss its instructions. A function
 * with such an attribute gets its own copies of them:
 *
 *     #ifdef __AVX2__                     #if (defined __AVX2__ || lw_dispatches)
 *     #define lw_min_int8(a, b) …    →    #define lw_min_int8_avx2(a, b) …
 */
import { operation } from "./embedded.js";
import type { Definition } from "./support.js";

function assuming(level: string, features: string): (definition: Definition) => Definition {
  const tests = new RegExp(`(?:defined|(?<=#if)def) (__(?:${features})__)`, "g");
  const copies = new WeakMap<Definition, Definition>();
  const copyOf = (definition: Definition): Definition => {
    const { name, text, needs = [] } = definition;
    const own = text.replace(tests, (test, macro: string) => {
      return `${test.startsWith("def ") ? " " : ""}(defined ${macro} || $dispatches)`;
    });
    const changed = needs.filter((needed) => adapt(needed) !== needed);
    if (own === text && changed.length === 0) return definition;
    const renamed = new Set([name, ...changed.map((needed) => needed.name)]);
    return {
      ...definition,
      name: `${name}_${level}`,
      text: own.replace(/(?<=\$)\w+/g, (word) => (renamed.has(word) ? `${word}_${level}` : word)),
      needs: [operation("dispatches"), ...needs.map(adapt)],
    };
  };
  const adapt = (definition: Definition): Definition =>
    copies.get(definition) ?? copies.set(definition, copyOf(definition)).get(definition)!;
  return adapt;
}

const ADAPTERS = {
  avx2: assuming("avx2", "SSE4_1|AVX|AVX2"),
  avx512: assuming("avx512", "SSE4_1|AVX|AVX2|AVX512(?:F|BW|DQ|VL)"),
};

export function assumingFeatures(level: keyof typeof ADAPTERS): (definition: Definition) => Definition {
  return ADAPTERS[level];
}
