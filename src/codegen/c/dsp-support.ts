/**
 * The macros behind the operations of DSP pairing. Each has a portable form, and uses an instruction where a feature
 * macro promises it. They name builtins and instructions directly, since a header would bring its names into the
 * user's file.
 */
import type { Feature } from "../../ir/paired.js";
import { INT, unsignedOf, type ValueType } from "../../ir/types.js";
import { vectorType } from "./support-vectors.js";
import type { Definition } from "./support.js";

/** A preprocessor condition, and the macro's text where it is the first that holds. */
type Form = readonly [condition: string, text: string];

function macro(
  name: string,
  parameters: string,
  forms: readonly Form[],
  portable: string,
  needs: Definition[],
): Definition {
  const define = (text: string): string => `#define $${name}(${parameters}) ${text}`;
  const chosen = forms.flatMap(([condition, text], at) => [`#${at === 0 ? "if" : "elif"} ${condition}`, define(text)]);
  const lines = forms.length === 0 ? [define(portable)] : [...chosen, "#else", define(portable), "#endif"];
  return { name, repeatable: true, needs, text: lines.join("\n") };
}

function block(...statements: string[]): string {
  return `__extension__({ \\\n${statements.map((statement) => `  ${statement} \\\n`).join("")}})`;
}

function spelled(type: ValueType): string {
  return type.lanes ? `$${vectorType(type).name}` : type.name;
}

function typedefs(...types: ValueType[]): Definition[] {
  return types.filter(({ lanes }) => lanes).map(vectorType);
}

function bitsOf({ bits, lanes = 1 }: ValueType): number {
  return bits * lanes;
}

const X86_FEATURES: Readonly<Record<number, string>> = { 128: "SSE2", 256: "AVX2", 512: "AVX512BW" };
const ARM_DUAL = "defined __ARM_FEATURE_SIMD32 && defined __ARM_FEATURE_UNALIGNED";
const ARM_NEON = "defined __arm__ && defined __ARM_NEON";
const AARCH64 = "defined __aarch64__ && defined __ARM_NEON";

export function featureTest(feature: Feature): Definition {
  const name = `has_${feature.toLowerCase()}`;
  const ifdef = feature === "NEON" ? "__ARM_NEON" : `__${feature}__`;
  return { name, ifdef, text: `#define $${name} 1`, otherwise: `#define $${name} 0` };
}

export const SHUFFLE: Definition = macro(
  "shuffle",
  "$type, $a, $b, ...",
  [["defined __clang__", "__builtin_shufflevector($a, $b, __VA_ARGS__)"]],
  "__extension__({ $type $p = ($a), $q = ($b); __builtin_shuffle($p, $q, ($type){__VA_ARGS__}); })",
  [],
);

/**
 * Two products add up to anything from 65536 - 2^31 to 2^31, and the last does not fit in an `int`. For a 64-bit sum
 * a bias moves that range into the unsigned numbers.
 */
function x86Forms(sum: ValueType, words: ValueType): Form[] {
  const bits = bitsOf(sum);
  const text = (builtin: string): string => {
    const pairs = `(${spelled(words)})__builtin_ia32_pmaddwd${bits}${builtin}`;
    if (sum.bits === 32) return `(($sum) + ${pairs})`;
    return block(
      `const ${spelled(sum)} $biased = (${spelled(sum)})(${pairs} + 0x7fff0000u);`,
      "($sum) + (($biased & 0xffffffffu) + ($biased >> 32) - 0xfffe0000u);",
    );
  };
  const feature = `defined __${X86_FEATURES[bits]}__`;
  const masked: Form = [
    `${feature} && !defined __clang__`,
    text(`_mask($a, $b, (${spelled({ ...INT, lanes: 16 })}){0}, -1)`),
  ];
  return [...(bits === 512 ? [masked] : []), [feature, text("($a, $b)")]];
}

function dualForm(isCrossed: boolean, sum: ValueType, left: ValueType, right: ValueType): Form {
  const [builtin, signed] = sum.bits === 32 ? ["smlad", "int"] : ["smlald", "long long"];
  const add = (a: string, b: string, to: string): string =>
    `__builtin_arm_${builtin}${isCrossed ? "x" : ""}(${a}, ${b}, ${to})`;
  if (left.bits === 16) return [ARM_DUAL, `((${sum.name})${add("(int)($a)", "(int)($b)", `(${signed})($sum)`)})`];
  const bytes = (type: ValueType, word: string): string =>
    type.signed ? `__builtin_arm_sxtb16((int)(${word}))` : `(int)__builtin_arm_uxtb16(${word})`;
  const text = block(
    "const unsigned $x = (unsigned)($a), $y = (unsigned)($b);",
    `const ${signed} $even = ${add(bytes(left, "$x"), bytes(right, "$y"), `(${signed})($sum)`)};`,
    `(${sum.name})${add(bytes(left, "$x >> 8"), bytes(right, "$y >> 8"), "$even")};`,
  );
  return [ARM_DUAL, text];
}

function neonForms(sum: ValueType, factor: ValueType): Form[] {
  const sign = factor.signed ? "s" : "u";
  const start = `${spelled(sum)} $r = ($sum);`;
  const accumulating = (...code: string[]): string =>
    block(start, `__asm__("${code.join("\\n\\t")}" : "+&w"($r) : "w"($a), "w"($b));`, "$r;");
  /** The products of each half at twice their width, which are then added in pairs at four times. */
  const pairwise = (low: string, high: string, add: (products: string) => string): string =>
    block(
      `${start.slice(0, -1)}, $low, $high;`,
      `__asm__("${low}\\n\\t${high}" : "=&w"($low), "=&w"($high) : "w"($a), "w"($b));`,
      ...["$low", "$high"].map((half) => `__asm__("${add("1")}" : "+w"($r) : "w"(${half}));`),
      "$r;",
    );
  if (sum.bits === 2 * factor.bits) {
    return [
      [AARCH64, accumulating("smlal %0.4s, %1.4h, %2.4h", "smlal2 %0.4s, %1.8h, %2.8h")],
      [ARM_NEON, accumulating("vmlal.s16 %q0, %e1, %e2", "vmlal.s16 %q0, %f1, %f2")],
    ];
  }
  const [half, whole, products, sums] = factor.bits === 8 ? ["8b", "16b", "8h", "4s"] : ["4h", "8h", "4s", "2d"];
  const dot: Form = [`${AARCH64} && defined __ARM_FEATURE_DOTPROD`, accumulating(`${sign}dot %0.4s, %1.16b, %2.16b`)];
  const multiply = `vmull.${sign}${factor.bits}`;
  return [
    ...(factor.bits === 8 ? [dot] : []),
    [
      AARCH64,
      pairwise(
        `${sign}mull %0.${products}, %2.${half}, %3.${half}`,
        `${sign}mull2 %1.${products}, %2.${whole}, %3.${whole}`,
        (operand) => `${sign}adalp %0.${sums}, %${operand}.${products}`,
      ),
    ],
    [
      ARM_NEON,
      pairwise(
        `${multiply} %q0, %e2, %e3`,
        `${multiply} %q1, %f2, %f3`,
        (operand) => `vpadal.${sign}${2 * factor.bits} %q0, %q${operand}`,
      ),
    ],
  ];
}

/** `crossed` is a `dot` of two pairs, the second of them backwards. */
export function dotProduct(
  kind: "dot" | "spread" | "crossed",
  sum: ValueType,
  left: ValueType,
  right: ValueType,
): Definition {
  const lanes = left.lanes!;
  const factors = [...new Set([left, right].map((type) => vectorType(type).name))];
  const portable = block(
    `${spelled(sum)} $r = ($sum);`,
    `const ${spelled(left)} $x = ($a);`,
    `const ${spelled(right)} $y = ($b);`,
    `for (int $i = 0; $i < ${lanes}; $i++)`,
    `  $r${sum.lanes ? `[$i / ${lanes / sum.lanes}]` : ""} += (${sum.name})($x[$i] * $y[${kind === "crossed" ? "1 - " : ""}$i]);`,
    "$r;",
  );
  const define = (forms: Form[], ...needs: Definition[]): Definition =>
    macro(`${kind}${sum.bits}_${factors.join("_")}`, "$sum, $a, $b", forms, portable, [
      ...typedefs(sum, left, right),
      ...needs,
    ]);
  if (!sum.lanes) return define([dualForm(kind === "crossed", sum, left, right)]);
  if (kind === "spread") return define(neonForms(sum, left));
  const words = { ...unsignedOf(INT), lanes: lanes / 2 };
  return define(x86Forms(sum, words), ...typedefs(words, ...(lanes === 32 ? [{ ...INT, lanes: 16 }] : [])));
}

/** Each step adds the upper half of what is left to the lower. */
export function total(type: ValueType): Definition {
  const lanes = type.lanes!;
  const steps: string[] = [];
  for (let distance = lanes / 2; distance >= 1; distance /= 2) {
    const partners = Array.from({ length: lanes }, (_, lane) => lane ^ distance);
    steps.push(`$t += $shuffle(${spelled(type)}, $t, $t, ${partners.join(", ")});`);
  }
  const text = block(`${spelled(type)} $t = ($a);`, ...steps, "$t[0];");
  return macro(`total_${vectorType(type).name}`, "$a", [], text, [vectorType(type), SHUFFLE]);
}

/** The few lanes are one integer, and that fills a vector. */
export function repetition(from: ValueType, to: ValueType): Definition {
  const bits = bitsOf(from);
  const words = { ...INT, name: { 16: "short", 32: "int", 64: "long long" }[bits]!, bits, lanes: bitsOf(to) / bits };
  const text = `((${spelled(to)})((${words.name})($a) - (${spelled(words)}){0}))`;
  return macro(`repeat${from.lanes}_${vectorType(to).name}`, "$a", [], text, typedefs(from, to, words));
}

/** gcc converts a vector in two halves unless the instruction is named. */
export function widening(from: ValueType, to: ValueType): Definition {
  const bits = bitsOf(to);
  const bytes = { ...from, name: "char" };
  const builtin = `__builtin_ia32_pmov${from.signed ? "s" : "z"}xbw${bits}`;
  const operand = `(${spelled(bytes)})($a)`;
  const native = bits === 512 ? `${builtin}_mask(${operand}, (${spelled(to)}){0}, -1)` : `${builtin}(${operand})`;
  const forms: Form[] = bits > 128 ? [[`defined __${X86_FEATURES[bits]}__ && !defined __clang__`, native]] : [];
  const portable = `__builtin_convertvector($a, ${spelled(to)})`;
  return macro(`widen_${vectorType(from).name}`, "$a", forms, portable, typedefs(from, to, bytes));
}

/** Four bytes in the opposite order. gcc would shuffle them one by one. */
export function byteReversal(type: ValueType): Definition {
  const text = `((${spelled(type)})__builtin_bswap32((unsigned)($a)))`;
  return macro(`reverse_${vectorType(type).name}`, "$a", [], text, typedefs(type));
}
