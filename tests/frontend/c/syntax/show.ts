import { parseC, type CExpression, type CStatement } from "../../../../src/frontend/c/syntax/index.js";
import { spell } from "../../../../src/frontend/c/syntax/types.js";
import { inputOf } from "../preprocess/input.js";

/** Fully parenthesized, with `<type>` for an implicit conversion and `{name=value}` for a named constant. */
export function show(node: CExpression): string {
  switch (node.kind) {
    case "integer":
    case "float":
      return node.text;
    case "constant":
      return `{${node.name}${node.flexible ? "~" : "="}${node.value}}`;
    case "variable":
      return node.symbol.name;
    case "subscript":
      return `${show(node.base)}[${show(node.index)}]`;
    case "member":
      return `${show(node.base)}.${node.field.name}`;
    case "dereference":
      return `(*${show(node.operand)})`;
    case "address":
      return `(&${show(node.operand)})`;
    case "decay":
      return show(node.operand);
    case "convert":
      return (node.implicit ? `<${spell(node.type)}>` : `(${spell(node.type)})`) + show(node.operand);
    case "unary":
      return `(${node.operator}${show(node.operand)})`;
    case "binary":
      return `(${show(node.left)} ${node.operator} ${show(node.right)})`;
    case "conditional":
      return `(${show(node.condition)} ? ${show(node.whenTrue)} : ${show(node.whenFalse)})`;
    case "assign":
      return `(${show(node.target)} = ${show(node.value)})`;
    case "update":
      return `(${show(node.target)} ${node.operator}=${node.postfix ? "post" : ""} ${show(node.value)})`;
    case "comma":
      return `(${show(node.left)}, ${show(node.right)})`;
    case "call":
      return `${node.library ? "library " : ""}${node.callee?.name ?? show(node.pointer!)}(${node.operands.map(show).join(", ")})`;
    default:
      return node.kind;
  }
}

/** The statements of the last function. */
export async function statementsOf(...given: Parameters<typeof inputOf>): Promise<readonly CStatement[]> {
  const { body } = (await parseC(inputOf(...given))).functions.at(-1)!;
  return body.kind === "block" ? body.body : [body];
}

export async function lastExpression(text: string): Promise<CExpression> {
  const last = (await statementsOf(text)).at(-1)!;
  if (last.kind !== "expression") throw new Error(last.kind === "opaque" ? last.cause : `found a ${last.kind}`);
  return last.expression;
}
