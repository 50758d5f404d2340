/**
 * The macros behind the operations of DSP pairing. Each has a portable form, and uses an instruction where a feature
 * macro promises it. They name builtins and instructions directly, since a header would bring its names into the
 * user's file.
 */
import { INT, SHORT, unsignedOf, type ValueType } from "../../ir/types.js";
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

export const HAS_NEON: Definition = {
  name: "has_neon",
  ifdef: "__ARM_NEON",
  text: "#define $has_neon 1",
  otherwise: "#define $has_neon 0",
};

export const SHUFFLE: Definition = macro(
  "shuffle",
  "$type, $a, $b, ...",
  [["defined __clang__", "__builtin_shufflevector($a, $b, __VA_ARGS__)"]],
  "__builtin_shuffle($a, $b, ($type){__VA_ARGS__})",
  [],
);

/** `pmaddwd`, for x86 alone. A vector that is wider than the compiler's flags allow is done in halves. */
function multiplyAdd(lanes: number): Definition {
  const [shorts, sums] = [
    { ...SHORT, lanes },
    { ...unsignedOf(INT), lanes: lanes / 2 },
  ];
  const bits = bitsOf(shorts);
  const native = (suffix: string, more: string = ""): string =>
    `((${spelled(sums)})__builtin_ia32_pmaddwd${bits}${suffix}($a, $b${more}))`;
  const name = `pmaddwd${bits}`;
  if (bits === 128) return macro(name, "$a, $b", [], native(""), typedefs(shorts, sums));
  const half = multiplyAdd(lanes / 2);
  const [halfShorts, halfSums, ints] = [
    { ...shorts, lanes: lanes / 2 },
    { ...sums, lanes: lanes / 4 },
    { ...INT, lanes: lanes / 2 },
  ];
  const [x, y, r] = ["x", "y", "r"].map((letter) => `$${letter}${bits}`);
  const feature = `defined __${X86_FEATURES[bits]}__`;
  const masked: Form[] =
    bits === 512 ? [[`${feature} && !defined __clang__`, native("_mask", `, (${spelled(ints)}){0}, -1`)]] : [];
  const halves = block(
    `const union { ${spelled(shorts)} $all; ${spelled(halfShorts)} $half[2]; } ${x} = {$a}, ${y} = {$b};`,
    `const union { ${spelled(halfSums)} $half[2]; ${spelled(sums)} $all; } ${r} =`,
    `  {{${[0, 1].map((at) => `$${half.name}(${x}.$half[${at}], ${y}.$half[${at}])`).join(", ")}}};`,
    `${r}.$all;`,
  );
  return macro(name, "$a, $b", [...masked, [feature, native("")]], halves, [half, ...typedefs(shorts, sums, ints)]);
}

/**
 * Two products add up to anything from 65536 - 2^31 to 2^31, and the last does not fit in an `int`. For a 64-bit sum
 * a bias moves that range into the unsigned numbers.
 */
function x86Form(sum: ValueType, instruction: Definition): Form {
  const pairs = `$${instruction.name}($a, $b)`;
  const wide = block(
    `const ${spelled(sum)} $biased = (${spelled(sum)})(${pairs} + 0x7fff0000u);`,
    "($sum) + (($biased & 0xffffffffu) + ($biased >> 32) - 0xfffe0000u);",
  );
  return ["defined __SSE2__", sum.bits === 32 ? `(($sum) + ${pairs})` : wide];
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
  const instruction = multiplyAdd(lanes);
  return define([x86Form(sum, instruction)], instruction);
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
