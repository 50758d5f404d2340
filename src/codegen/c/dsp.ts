/** The operations of DSP pairing in C. Each is a macro of runtime/dsp.h. */
import { expressionKey, type Expression } from "../../ir/expression.js";
import { exchangedPair, pairedOperationOf, shuffledLanes, type Call } from "../../ir/paired.js";
import type { ValueType } from "../../ir/types.js";
import { call, postfix, type Code } from "./code.js";
import { instance, operation } from "./embedded.js";
import { printExpression } from "./expression.js";
import type { Definition } from "./support.js";
import { laneBits, maskTypeOf } from "./vector-operations.js";
import { vectorType } from "./vector-type.js";
import { printAny, typeName } from "./vector.js";
import type { Setting } from "./writer.js";

/** An instruction goes by the sign, which the name `char` does not tell. */
function factorType(type: ValueType): Definition {
  return vectorType(type.bits === 8 ? { ...type, name: type.signed ? "signed char" : "unsigned char" } : type);
}

/** `crossed` is a `dot` of two pairs, the second of them backwards. */
function dotProduct(kind: "dot" | "spread" | "crossed", sum: ValueType, ...factors: ValueType[]): Definition {
  const types = factors.map(factorType);
  const name = [`${kind}${sum.bits}`, ...new Set(types.map((type) => type.name))].join("_");
  const [whole, lane] = sum.lanes ? [vectorType(sum), "lane_of_sum"] : [sum.name, "scalar_sum"];
  return instance(name, "dot_of", whole, sum.name, operation(lane), ...types, kind === "crossed" ? "1" : "0");
}

function repetition(from: ValueType, to: ValueType): Definition {
  const word = maskTypeOf({ ...from, bits: from.bits * from.lanes!, lanes: to.lanes! / from.lanes! });
  const vector = vectorType(to);
  return instance(`repeat${from.lanes}_${vector.name}`, "repeated", vector, word.name, vectorType(word));
}

/** Prints an expression for which `isPaired` holds. */
export function printPaired(expression: Expression, setting: Setting): Code {
  const { type, operands } = expression as Call;
  const [first, second, third] = operands as [Expression, Expression, Expression];
  const print = (operand: Expression): Code => printExpression(operand, setting);
  const apply = (definition: Definition, ...values: (Expression | string)[]): Code =>
    call(
      setting.support.use(definition),
      values.map((value) => (typeof value === "string" ? value : print(value))),
      type,
    );
  const kind = pairedOperationOf(expression)!;
  switch (kind) {
    case "dot":
    case "spread": {
      const pair = exchangedPair(third);
      return apply(dotProduct(pair ? "crossed" : kind, type, second.type, third.type), first, second, pair ?? third);
    }
    case "total":
      return apply(operation(`total${first.type.lanes}`), typeName(first.type, setting), first);
    case "any":
      return printAny(first, setting);
    case "bits":
      return apply(laneBits(first.type), first);
    case "repeat":
      return apply(repetition(first.type, type), first);
    case "widen": {
      const bytes = factorType(first.type);
      return apply(instance(`widen_${bytes.name}`, "widened", vectorType(type), bytes), first);
    }
    case "NEON":
    case "AVX2":
    case "AVX512BW":
      return postfix(setting.support.use(operation(`has_${kind.toLowerCase()}`)), type);
    case "shuffle": {
      const name = typeName(type, setting);
      const lanes = shuffledLanes(expression as Call).map(String);
      if (type.bits === 8 && lanes.join() === "3,2,1,0") return apply(operation("reversed"), name, first);
      const other = expressionKey(first) === expressionKey(second) ? `(${name}){0}` : second;
      if (type.kind === "float")
        return apply(operation("shuffle_floats"), typeName(maskTypeOf(type), setting), first, other, ...lanes);
      return apply(operation("shuffle"), name, first, other, ...lanes);
    }
  }
}
