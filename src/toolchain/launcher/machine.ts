/** The target and the dialect, as the compiler's predefined macros tell them. */
import type { DataModel } from "../../ir/types.js";
import { changesDialect, inEffect, isForFrontEnd } from "../../frontend/c/flags.js";
import type { Options } from "../../api/options.js";
import type { Machine } from "../../machine/target.js";
import { PRESETS, recognize, TARGETS } from "../../machine/targets.js";
import { readHostTarget } from "../host.js";
import { lastFlag, type CommandLine } from "./command-line.js";
import { flagsOf, notModelled, otherLanguage, type Cause } from "./passing.js";
import type { Unit } from "./unit.js";

function numberOf({ macros }: Unit, name: string): number {
  return parseInt(macros.get(name)?.definition.slice(name.length + 1) ?? "");
}

function dataModelOf(unit: Unit): DataModel {
  const width = (name: string): 32 | 64 => (numberOf(unit, name) === 8 ? 64 : 32);
  return {
    longBits: width("__SIZEOF_LONG__"),
    pointerBits: width("__SIZEOF_POINTER__"),
    longDoubleBits: numberOf(unit, "__SIZEOF_LONG_DOUBLE__") === 8 ? 64 : 128,
    charIsSigned: !unit.macros.has("__CHAR_UNSIGNED__"),
  };
}

const SYSTEMS = ["__unix__", "__APPLE__", "_WIN32", "__HAIKU__", "__QNX__", "_AIX", "__wasi__"];

/** Other families get the most modest preset, without what is special to x86. */
const GENERIC: Machine = { ...PRESETS["x86-64-v2"], name: "generic", pairedInstructions: [], unalignedLoads: false };

/** A flag for the processor wins over `wanted`, which only picks among x86's levels. The types are the compiler's. */
export function machineFor(line: CommandLine, unit: Unit, wanted: Options["target"] = "native"): Machine {
  const processor = lastFlag(line, /^-m(?:arch|cpu)=/);
  const own = recognize(
    (macro) => unit.macros.has(macro) || unit.macros.get(macro.split("=")[0]!)?.definition === macro,
  );
  const isFree = own !== undefined && processor === undefined && TARGETS[own].isBaseline;
  const isPicked = isFree && wanted !== "native" && TARGETS[wanted].instructionSet === TARGETS[own].instructionSet;
  const plain = own === undefined ? GENERIC : PRESETS[isPicked ? wanted : own];
  const host = processor?.endsWith("=native") ? readHostTarget() : undefined;
  const needsAlignment = unit.macros.has("__arm__") && !unit.macros.has("__ARM_FEATURE_UNALIGNED");
  // On bare metal, a call of malloc can fail to link.
  const hasSystem = SYSTEMS.some((name) => unit.macros.has(name));
  return {
    ...(host?.vectorBytes === plain.vectorBytes ? host : plain),
    ...(needsAlignment && { unalignedLoads: false }),
    ...(!hasSystem && { heap: false }),
    dataModel: dataModelOf(unit),
  };
}

/**
 * A build without AVX2 is one for any processor, also where `-march` names an old one, so it gets wider versions as far
 * as no flag rules them out. Any other has chosen its instructions.
 */
export function dispatchFor(
  line: CommandLine,
  unit: Unit,
  { dispatch = "auto", target = "native" }: Options,
): Options["dispatch"] {
  if (dispatch !== "auto") return dispatch;
  const processor = lastFlag(line, /^-march=/);
  if (unit.macros.has("__AVX2__") || processor === "-march=native") return "none";
  if (target !== "native" && !processor) return "auto";
  const flags = inEffect([...unit.flags, ...flagsOf(line).flat()].map((flag) => [flag])).flat();
  const has = (pattern: RegExp): boolean => flags.some((flag) => pattern.test(flag));
  if (has(/^-m(?:no-(?:avx2?|s?sse[34].*|xsave|popcnt)|prefer-(?:vector-width=128|avx128))$/)) return "none";
  return has(/^-m(?:no-(?:avx512(?:f|bw|dq|vl)|evex512)|prefer-vector-width=256)$/) ? "avx2" : "avx512";
}

/** The flags that bear on some nests only. The macros tell those that a compiler has by default. */
export function frontEndFlags(line: CommandLine, unit: Unit): string[] {
  const { macros } = unit;
  const flags = [
    ...(numberOf(unit, "__ARM_SIZEOF_MINIMAL_ENUM") === 1 ? ["-fshort-enums"] : []),
    ...[...unit.flags, ...flagsOf(line).flat()].filter(isForFrontEnd),
    ...(macros.has("_OPENMP") ? [] : ["-fno-openmp"]),
    ...(macros.has("_OPENACC") ? [] : ["-fno-openacc"]),
    ...(macros.has("__PIC__") && !macros.has("__PIE__") && macros.has("__ELF__") ? ["-fPIC"] : []),
  ];
  return inEffect(flags.map((flag) => [flag])).flat();
}

/** `text` is that of the source and the project's headers. */
export function causeInDialect(line: CommandLine, unit: Unit, text: string): Cause | undefined {
  const { macros } = unit;
  if (macros.has("__cplusplus")) return otherLanguage("c++");
  const hidden = inEffect(unit.flags.map((flag) => [flag]))
    .flat()
    .find(changesDialect);
  if (hidden) return notModelled(hidden);
  const hasTrigraphs = macros.has("__STRICT_ANSI__") || lastFlag(line, /^--?f?trigraphs$/) !== undefined;
  const hasExcessPrecision =
    [-1, 1, 2].includes(numberOf(unit, "__FLT_EVAL_METHOD__")) ||
    (macros.has("__i386__") && !macros.has("__SSE2_MATH__"));
  const message = [
    !macros.has("__GNUC__") && "the compiler lacks the GNU extensions",
    !(numberOf(unit, "__STDC_VERSION__") >= 199901) && "generated code needs C99",
    (numberOf(unit, "__SIZEOF_INT__") !== 4 || numberOf(unit, "__SIZEOF_DOUBLE__") !== 8) &&
      "int is not 32 bits wide, or double not 64",
    hasExcessPrecision && "excess precision makes results depend on registers",
    hasTrigraphs && /\?\?[=/'()!<>-]/.test(text) && "trigraphs are not modelled",
  ].find((one) => one !== false);
  return message === undefined ? undefined : { code: "dialect", message };
}
