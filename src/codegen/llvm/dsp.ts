/**
 * The operations of DSP pairing in LLVM IR. ARM's dual multiply-accumulates are intrinsics. The vector forms are plain
 * IR in the shapes from which LLVM selects `pmaddwd`, `smlal` and `sdot`, so they compile for any processor.
 */
import type { Expression } from "../../ir/expression.js";
import { exchangedPair, pairedOperationOf, shuffledLanes, type Call } from "../../ir/paired.js";
import { emitExpression, emitTest } from "./expression.js";
import { typeOf } from "./machine.js";
import type { Setting } from "./setting.js";
import { integer, lanesOf, mangled, typed, vectorOf, type Value } from "./value.js";

function shuffle(a: Value, b: Value, lanes: readonly number[], { builder }: Setting): Value {
  const mask = `${vectorOf("i32", lanes.length)} <${lanes.map((lane) => `i32 ${lane}`).join(", ")}>`;
  const type = a.type.replace(/\d+/, String(lanes.length));
  return builder.compute("lanes", type, `shufflevector ${typed(a)}, ${typed(b)}, ${mask}`);
}

function picked(vector: Value, count: number, pick: (lane: number) => number, setting: Setting): Value {
  const lanes = Array.from({ length: count }, (_, lane) => pick(lane));
  return shuffle(vector, { type: vector.type, text: "poison" }, lanes, setting);
}

function extended(operand: Expression, bits: number, setting: Setting): Value {
  const type = vectorOf(`i${bits}`, operand.type.lanes);
  return setting.builder.cast(operand.type.signed ? "sext" : "zext", emitExpression(operand, setting), type);
}

/** One `smlad`, `smladx`, `smlald` or `smlaldx`. */
function dual(sum: Value, a: Value, b: Value, isCrossed: boolean, { builder }: Setting): Value {
  const name = `llvm.arm.${sum.type === "i32" ? "smlad" : "smlald"}${isCrossed ? "x" : ""}`;
  return builder.call(sum.type, name, [a, b, sum]);
}

function emitDual(sum: Value, left: Expression, right: Expression, setting: Setting): Value {
  const { builder } = setting;
  const pair = exchangedPair(right);
  const factors = [left, pair ?? right];
  const words = factors.map((factor) => builder.cast("bitcast", emitExpression(factor, setting), "i32"));
  if (left.type.bits === 16) return dual(sum, words[0]!, words[1]!, pair !== undefined, setting);
  // The even bytes make one pair, and the odd ones another.
  return [words, words.map((word) => builder.binary("lshr", word, integer(32, 8)))].reduce((partial, own) => {
    const [a, b] = own.map((word, at) =>
      builder.call("i32", `llvm.arm.${factors[at]!.type.signed ? "s" : "u"}xtb16`, [word]),
    );
    return dual(partial, a!, b!, false, setting);
  }, sum);
}

/** A pair of products can be 2^31, so for a 64-bit sum a bias moves the pairs into the unsigned numbers. */
function emitDot(sum: Value, products: Value, setting: Setting): Value {
  const { builder } = setting;
  const inPairs = (vector: Value): Value => {
    const [even, odd] = [0, 1].map((parity) =>
      picked(vector, lanesOf(vector)! / 2, (lane) => 2 * lane + parity, setting),
    );
    return builder.binary("add", even!, odd!);
  };
  const pairs = inPairs(products);
  if (pairs.type === sum.type) return builder.binary("add", sum, pairs);
  const all = ({ type }: Value, bits: number, value: number): Value => ({
    type,
    text: `splat (${typed(integer(bits, value))})`,
  });
  const biased = builder.cast("bitcast", builder.binary("add", pairs, all(pairs, 32, 0x7fff0000)), sum.type);
  const both = builder.binary(
    "add",
    builder.binary("and", biased, all(sum, 64, 0xffffffff)),
    builder.binary("lshr", biased, all(sum, 64, 32)),
  );
  return builder.binary("add", sum, builder.binary("sub", both, all(sum, 64, 0xfffe0000)));
}

function emitSum(call: Call, setting: Setting): Value {
  const { type, operands } = call;
  const { builder } = setting;
  const [start, left, right] = operands as [Expression, Expression, Expression];
  const sum = emitExpression(start, setting);
  if (!type.lanes) return emitDual(sum, left, right, setting);
  const isSpread = pairedOperationOf(call) === "spread";
  const bits = isSpread ? type.bits : 32;
  const products = builder.binary("mul", extended(left, bits, setting), extended(right, bits, setting));
  if (!isSpread) return emitDot(sum, products, setting);
  return builder.call(sum.type, `llvm.vector.partial.reduce.add.${mangled(sum.type)}.${mangled(products.type)}`, [
    sum,
    products,
  ]);
}

export function emitPaired(call: Call, setting: Setting): Value {
  const { builder, machine } = setting;
  const operand = (at: number): Value => emitExpression(call.operands[at]!, setting);
  switch (pairedOperationOf(call)!) {
    case "dot":
    case "spread":
      return emitSum(call, setting);
    case "total": {
      const vector = operand(0);
      return builder.call(typeOf(call.type, machine), `llvm.vector.reduce.add.${mangled(vector.type)}`, [vector]);
    }
    case "any": {
      const mask = emitTest(call.operands[0]!, setting);
      return builder.cast("zext", builder.call("i1", `llvm.vector.reduce.or.${mangled(mask.type)}`, [mask]), "i32");
    }
    case "bits": {
      const mask = emitTest(call.operands[0]!, setting);
      return builder.cast("zext", builder.cast("bitcast", mask, `i${lanesOf(mask)}`), "i32");
    }
    case "shuffle":
      return shuffle(operand(0), operand(1), shuffledLanes(call), setting);
    case "repeat": {
      const vector = operand(0);
      return picked(vector, call.type.lanes!, (lane) => lane % lanesOf(vector)!, setting);
    }
    case "widen":
      return extended(call.operands[0]!, call.type.bits, setting);
    default:
      throw new Error("IR cannot ask for the flags that will compile it");
  }
}
