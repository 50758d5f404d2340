import { expect, test } from "vitest";
import { binary, constant, convert, index, type BinaryOperator, type Expression } from "../../src/ir/expression.js";
import { INT, SHORT, unsignedOf, type ScalarType } from "../../src/ir/types.js";
import { isExact, rangeOf, rangeOfType } from "../../src/ir/value-range.js";
import { floorDiv, minus, times } from "../../src/polyhedral/affine.js";
import { chooser } from "../frontend/c/preprocess/input.js";

const BYTE: ScalarType = { kind: "integer", name: "unsigned char", bits: 8, signed: false };
const variable = (type: ScalarType): Expression => convert({ kind: "local", type, name: type.name }, INT);
const literal = (text: string): Expression => ({ kind: "literal", type: INT, text });

test.each<[string, Expression, bigint, bigint]>([
  ["a byte plus a mask", binary("+", variable(BYTE), binary("&", variable(INT), literal("0xf"))), 0n, 270n],
  ["a remainder", binary("%", variable(INT), literal("010")), -7n, 7n],
  ["a letter's place", binary("-", variable(BYTE), literal("'a'")), -97n, 158n],
  ["a sum that may overflow", binary("+", variable(INT), literal("1")), -(2n ** 31n), 2n ** 31n - 1n],
  ["a floor of known variables", index(minus(times("i", 2), floorDiv("i", 4))), -8n, 19n],
])("the range of %s", (_, expression, least, greatest) => {
  expect(rangeOf(expression, (name) => (name === "i" ? [-3n, 9n] : undefined))).toEqual([least, greatest]);
});

test("a product of two shorts is exact, and one of three is not", () => {
  const square = binary("*", variable(SHORT), variable(SHORT));
  expect([isExact(square), isExact(binary("*", square, variable(SHORT)))]).toEqual([true, false]);
});

const OPERATIONS: Partial<Record<BinaryOperator, (a: bigint, b: bigint) => bigint>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  ">>": (a, b) => a >> b,
  "<": (a, b) => BigInt(a < b),
};

test("holds the value of each random expression, with wrapping arithmetic", () => {
  const { below, pick } = chooser(1);
  const types = [BYTE, SHORT, INT, unsignedOf(INT)];
  const wrapped = (value: bigint, { bits, signed }: ScalarType) =>
    (signed ? BigInt.asIntN : BigInt.asUintN)(bits, value);
  let narrowed = 0;
  function sample(depth: number): [Expression, bigint] {
    const type = pick(types);
    const [least, greatest] = rangeOfType(type);
    if (depth === 0) {
      const small = below(40);
      if (below(3) === 0) return [constant(small, INT), BigInt(small)];
      return [{ kind: "local", type, name: "x" }, pick([least, greatest, wrapped(BigInt(small - 20), type)])];
    }
    const operand = (): [Expression, bigint] => {
      const [node, value] = sample(below(depth));
      return [convert(node, type), wrapped(value, type)];
    };
    const [[left, a], [right, b]] = [operand(), operand()];
    const operator = pick(Object.keys(OPERATIONS) as BinaryOperator[]);
    const isDefined = operator === ">>" ? b >= 0n && b < type.bits : b !== 0n || !"/%".includes(operator);
    const node: Expression = isDefined
      ? binary(operator, left, right)
      : { kind: "unary", type, operator: "-", operand: left };
    const value = wrapped(isDefined ? OPERATIONS[operator]!(a, b) : -a, node.type);
    const [low, high] = rangeOf(node);
    if (value < low || value > high) throw new Error(`${value} is outside [${low}, ${high}]: ${JSON.stringify(node)}`);
    narrowed += Number(high - low < greatest - least);
    return [node, value];
  }
  for (let round = 0; round < 5000; round++) sample(4);
  expect(narrowed).toBeGreaterThan(2000);
});
