/** Choices on vectors that leave something out: an arm that no lane chooses, or the cells of the other lanes. */
import type { Expression } from "../../ir/expression.js";
import { emitExpression } from "./expression.js";
import { emitAddress } from "./memory.js";
import type { Setting } from "./setting.js";
import { integer, mangled, type Value } from "./value.js";

export function emitSkipping(
  choice: Extract<Expression, { kind: "conditional" }>,
  mask: Value,
  setting: Setting,
): Value {
  const { builder } = setting;
  const { whenTrue, skips } = choice;
  const other = emitExpression(choice.whenFalse, setting);
  const chosen = (): Value => builder.select(mask, emitExpression(whenTrue, setting), other);
  if (skips === "arm")
    return builder.either(
      builder.call("i1", `llvm.vector.reduce.or.${mangled(mask.type)}`, [mask]),
      chosen,
      () => other,
    );
  if (whenTrue.kind !== "element") return chosen();
  const operands = [emitAddress(whenTrue, setting), integer(32, whenTrue.type.bits / 8), mask, other];
  return builder.call(other.type, `llvm.masked.load.${mangled(other.type)}.p0`, operands);
}
