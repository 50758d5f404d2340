/** What keeps floating-point code exact in C: the guard's test of the environment, and barriers against fusing. */
import { productIn, type Binary, type Side } from "../../ir/expression.js";
import { computesFloats } from "../../ir/floating-point.js";
import { call, type Code } from "./code.js";
import { embedded, operation } from "./embedded.js";
import { partOf } from "./support.js";
import type { Setting } from "./writer.js";

const CONTROL = embedded("fp-control.h");

function printControlTests(test: string, { scop, support }: Setting): string[] {
  return computesFloats(scop) ? [`${support.use(partOf(CONTROL, test))}(${support.use(CONTROL)}())`] : [];
}

/** Where a trap is enabled, the original loops run: ours may compute more, in another order and on other threads. */
export function printTrapTests(setting: Setting): string[] {
  return printControlTests("fp_traps", setting);
}

/** What must hold instead. A device, moreover, has only the default mode. */
export function printModeTests(setting: Setting, isOnDevice: boolean = false): string[] {
  return isOnDevice ? printControlTests("fp_is_default", setting) : printTrapTests(setting).map((test) => `!${test}`);
}

/** For the user's function. Only C inherits the rules under which that is compiled. */
export function printFlagTests({ scop, support, foreign }: Setting): string[] {
  return !computesFloats(scop) || (scop.readsFlags && !foreign) ? [] : [support.use(operation("fp_flags_ignored"))];
}

/** The code of one operand, behind the barriers that keep a compiler from fusing it. */
export function withBarriers(node: Binary, side: Side, code: Code, { support }: Setting): Code {
  if (node.operator !== "+" && node.operator !== "-") return code;
  const inside = (barrier: string, inner: Code): Code => call(support.use(operation(barrier)), [inner], inner.type);
  const isApart = productIn(node[side]) && node.fuses !== side && node.fuses !== "left";
  const rounded = isApart ? inside("rounded", code) : code;
  return node.isFenced && (side === "left" || node.operator === "+") ? inside("fence", rounded) : rounded;
}
