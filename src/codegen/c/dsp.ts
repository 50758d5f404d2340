/** The operations of DSP pairing in C. Each is a macro that names the instruction where the compiler has it. */
import { expressionKey, type Expression } from "../../ir/expression.js";
import { exchangedPair, pairedOperationOf, shuffledLanes, type Call } from "../../ir/paired.js";
import { call, postfix, type Code } from "./code.js";
import { byteReversal, dotProduct, featureTest, repetition, SHUFFLE, total, widening } from "./dsp-support.js";
import { printExpression } from "./expression.js";
import type { Definition } from "./support.js";
import { typeName } from "./vector.js";
import type { Setting } from "./writer.js";

/** Prints an expression for which `isPaired` holds. */
export function printPaired(expression: Expression, setting: Setting): Code {
  const { type, operands } = expression as Call;
  const [first, second, third] = operands as [Expression, Expression, Expression];
  const print = (operand: Expression): Code => printExpression(operand, setting);
  const apply = (definition: Definition, ...values: Expression[]): Code =>
    call(setting.support.use(definition), values.map(print), type);
  const operation = pairedOperationOf(expression)!;
  switch (operation) {
    case "dot":
    case "spread": {
      const pair = exchangedPair(third);
      return apply(
        dotProduct(pair ? "crossed" : operation, type, second.type, third.type),
        first,
        second,
        pair ?? third,
      );
    }
    case "total":
      return apply(total(first.type), first);
    case "repeat":
      return apply(repetition(first.type, type), first);
    case "widen":
      return apply(widening(first.type, type), first);
    case "NEON":
    case "AVX2":
    case "AVX512BW":
      return postfix(setting.support.use(featureTest(operation)), type);
    case "shuffle": {
      const name = typeName(type, setting);
      const lanes = shuffledLanes(expression as Call).map(String);
      if (type.bits === 8 && lanes.join() === "3,2,1,0") return apply(byteReversal(type), first);
      const other = expressionKey(first) === expressionKey(second) ? `(${name}){0}` : print(second);
      return call(setting.support.use(SHUFFLE), [name, print(first), other, ...lanes], type);
    }
  }
}
