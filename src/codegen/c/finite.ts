/** The guard's look at all cells of a box, for infinities and NaNs. */
import { conditionOfSet, TRUE } from "../../ir/condition.js";
import { index } from "../../ir/expression.js";
import type { Finiteness } from "../../ir/scop.js";
import { printCell } from "./cell.js";
import { printCountingHead } from "./code.js";
import { printAssigned, printTest } from "./expression.js";
import { watched } from "./guard-watch.js";
import type { Setting } from "./writer.js";

/** The loops have no exit, so that a compiler can vectorize them. */
export function printFiniteTest({ array, when, box }: Finiteness, setting: Setting): string {
  const { names } = setting;
  return names.scoped(() => {
    const special = names.declare("own", "special").identifier;
    const counters = box.map((_, at) => `cell#finite${at}`);
    const heads = box.map(({ first, last }, at) => {
      const { identifier } = names.declare("counter", counters[at]!);
      return printCountingHead(identifier, printAssigned(first, setting), printAssigned(last, setting));
    });
    const subscripts = counters.map((counter) => index(counter));
    const element = { kind: "element", type: array.type, array: array.name, subscripts } as const;
    const cell = printCell(element, { ...setting, scop: { ...setting.scop, arrays: [array] } }).text;
    const reached = conditionOfSet(when);
    const test = reached === TRUE ? "" : `if (${printTest(reached, setting).text}) `;
    const scan = `${test}${heads.join("")}${special} |= !__builtin_isfinite(${cell});`;
    const code = `__extension__({ int ${special} = 0; ${scan} !${special}; })`;
    return watched(code, "assumption", `${array.name} holds no infinity and no NaN`, setting);
  });
}
