/** From the grammar's expression nodes to typed ones. */
import type { ArithmeticOperator, BinaryOperator } from "../../../ir/expression.js";
import { buildCompoundLiteral } from "./aggregates.js";
import type { CExpression } from "./ast.js";
import { buildCall, hasFlexibleCall } from "./calls.js";
import type { Context } from "./context.js";
import { readTypeName } from "./declarators.js";
import { SyntaxTrouble, type Node } from "./grammar.js";
import { ASM } from "./keywords.js";
import { buildOperand, buildSizeof, namedByMacro, noteTarget, opaque } from "./operands.js";
import {
  assigned,
  cast,
  decayed,
  expose,
  isScalar,
  promote,
  typedBinary,
  typedConditional,
  typedUpdate,
} from "./operators.js";
import { readTypeOperand } from "./specifiers.js";
import { INT_TYPE, isInteger, pointerTo, qualified, qualifiersOf, unqualified } from "./types.js";

/** Arrays and functions keep their types. */
export function buildExpression(context: Context, node: Node): CExpression {
  const expression = namedByMacro(context, node, build(context, node));
  noteTarget(context, node.first, expression.type);
  return expression;
}

/** An operand whose value is used: arrays and functions decay. */
export function buildValue(context: Context, node: Node): CExpression {
  const expression = buildExpression(context, node);
  if (expression.type.kind === "array") expose(expression);
  return decayed(expression);
}

/** An operator that can't be typed takes its cause from the first operand that can't. */
function untyped(context: Context, node: Node, operands: readonly CExpression[]): CExpression {
  const culprit = operands.find(({ type }) => type.kind === "unknown")?.type;
  return opaque(context, node, culprit?.kind === "unknown" ? culprit.cause : "the operands don't fit this operator");
}

function build(context: Context, node: Node): CExpression {
  const { tokens } = context;
  if (node.role === "operand") return buildOperand(context, node);
  if (node.role === "opaque")
    return buildCompoundLiteral(context, node) ?? opaque(context, node, describeOpaque(context, node));
  if (node.role === "sizeof-type") return buildSizeof(context, node, readTypeOperand(context, node.first + 1));
  const [first, second, third] = node.children as [Node, Node, Node];
  const span = tokens.span(node);
  switch (node.type) {
    case "parenthesized_expression": {
      const inner = buildExpression(context, second);
      // The span takes in the parentheses. A constant is known by identity, so it stays as it is.
      return inner.kind === "constant" ? inner : { ...inner, span };
    }
    case "binary_expression": {
      const [left, right] = [first, third].map((operand) => buildOperatorOperand(context, operand)) as [
        CExpression,
        CExpression,
      ];
      return (
        typedBinary(second.type as BinaryOperator, left, right, span, context.unit.model) ??
        untyped(context, node, [left, right])
      );
    }
    case "unary_expression":
    case "pointer_expression":
      return buildUnary(context, node);
    case "update_expression":
      if (first.children.length > 0 || first.role !== "token") break;
      return buildStep(context, node, second, first.first, false);
    case "assignment_expression":
      return buildAssignment(context, node);
    case "conditional_expression": {
      const operands = node.children
        .filter(({ type }) => type !== "?" && type !== ":")
        .map((operand) => buildValue(context, operand));
      if (operands.length < 3) return opaque(context, node, "?: without a middle operand is not modelled");
      return typedConditional(operands[0]!, operands[1]!, operands[2]!, span) ?? untyped(context, node, operands);
    }
    case "comma_expression": {
      const [left, right] = [buildValue(context, first), buildValue(context, third)];
      return { kind: "comma", type: unqualified(right.type), span, left, right };
    }
    case "cast_expression": {
      const type = readTypeName(context, second);
      const operand = buildOperatorOperand(context, node.children[3]!);
      return operand.kind === "constant" && isSameScalar(operand, type) ? operand : cast(operand, type, span);
    }
    case "sizeof_expression":
      if (node.children.length > 2) break;
      return buildSizeof(context, node, buildExpression(context, second).type);
    case "subscript_expression": {
      const operands = [first, third].map((operand) => decayed(buildExpression(context, operand)));
      const [base, index] = (operands[1]!.type.kind === "pointer" ? operands.toReversed() : operands) as [
        CExpression,
        CExpression,
      ];
      if (base.type.kind !== "pointer" || !isInteger(index.type)) return untyped(context, node, operands);
      return { kind: "subscript", type: base.type.target, span, base, index };
    }
    case "field_expression":
      return third.role === "postfix" ? buildStep(context, node, first, third.first, true) : buildMember(context, node);
    case "call_expression": {
      const target = buildExpression(context, first);
      const given = second.children.filter((_, index) => index % 2 === 1 && index < second.children.length - 1);
      return buildCall(
        context,
        target,
        given.map((operand) => buildValue(context, operand)),
        node.first,
        span,
      );
    }
  }
  throw new SyntaxTrouble("this expression is not understood", node.first);
}

function isSameScalar({ type }: CExpression, other: CExpression["type"]): boolean {
  return type.kind === "arithmetic" && other.kind === "arithmetic" && type.scalar.name === other.scalar.name;
}

/** The grammar lets an assignment stand bare after an operator, which C does not. */
function buildOperatorOperand(context: Context, node: Node): CExpression {
  if (node.type === "assignment_expression")
    throw new SyntaxTrouble("this assigns to something that is no variable", node.first);
  return buildValue(context, node);
}

export function describeOpaque({ tokens }: Context, node: Node): string {
  const text = tokens.text(node.first);
  if (text === "{") return "a braced initializer is not modelled";
  if (text === "(" && tokens.text(node.first + 1) === "{") return "a statement expression is not modelled";
  if (text === "(") return "a compound literal is modelled only for a struct of a few numbers";
  if (ASM.has(text) && tokens.find("goto", node) >= 0) return "an asm goto is not modelled";
  return `${text === "goto" || text === "&&" ? "a computed goto" : text} is not modelled`;
}

function buildUnary(context: Context, node: Node): CExpression {
  const [{ type: operator }, inner] = node.children as [Node, Node];
  const span = context.tokens.span(node);
  if (inner.type === "assignment_expression") throw new SyntaxTrouble("this assignment is not understood", node.first);
  if (operator === "&") {
    const operand = buildExpression(context, inner);
    expose(operand);
    return { kind: "address", type: pointerTo(operand.type), span, operand };
  }
  const operand = decayed(buildExpression(context, inner));
  const { type } = operand;
  if (operator === "*" && type.kind === "pointer") return { kind: "dereference", type: type.target, span, operand };
  if (operator === "!" && isScalar(type)) return { kind: "unary", type: INT_TYPE, span, operator, operand };
  if ((operator === "-" || operator === "~") && type.kind === "complex")
    return { kind: "unary", type: unqualified(type), span, operator, operand };
  if (operator === "+" && type.kind === "arithmetic") return promote(operand);
  if ((operator === "-" && type.kind === "arithmetic") || (operator === "~" && isInteger(type))) {
    const wide = promote(operand);
    return { kind: "unary", type: unqualified(wide.type), span, operator, operand: wide };
  }
  return untyped(context, node, [operand]);
}

function isLvalue({ kind }: CExpression): boolean {
  return kind === "variable" || kind === "subscript" || kind === "member" || kind === "dereference";
}

function buildStep(context: Context, node: Node, operand: Node, operatorToken: number, postfix: boolean): CExpression {
  const span = context.tokens.span(node);
  const target = buildExpression(context, operand);
  const one: CExpression = { kind: "integer", type: INT_TYPE, span, value: 1n, text: "1" };
  const operator = context.tokens.text(operatorToken) === "++" ? "+" : "-";
  return (
    (isLvalue(target) ? typedUpdate(operator, target, one, postfix, span) : undefined) ??
    untyped(context, node, [target])
  );
}

function buildAssignment(context: Context, node: Node): CExpression {
  const [left, { type: operator }, right] = node.children as [Node, Node, Node];
  const span = context.tokens.span(node);
  const [target, value] = [buildExpression(context, left), buildValue(context, right)];
  if (!isLvalue(target) || target.type.kind === "unknown" || target.type.kind === "array")
    return untyped(context, node, [target]);
  if (operator === "=") {
    const type = unqualified(target.type);
    const call = type.kind === "pointer" && { hasFlexibleCall: hasFlexibleCall(context, right) };
    return { kind: "assign", type, span, target, value: assigned(value, target.type), ...call };
  }
  return (
    typedUpdate(operator.slice(0, -1) as ArithmeticOperator, target, value, false, span) ??
    untyped(context, node, [value])
  );
}

function buildMember(context: Context, node: Node): CExpression {
  const [left, operator, name] = node.children as [Node, Node, Node];
  let base = buildExpression(context, left);
  if (operator.type === "->") {
    const operand = decayed(base);
    if (operand.type.kind !== "pointer") return untyped(context, node, [operand]);
    base = { kind: "dereference", type: operand.type.target, span: operand.span, operand };
  }
  if (base.type.kind !== "record") return untyped(context, node, [base]);
  const wanted = context.tokens.text(name.first);
  const field = base.type.record.fields?.find((candidate) => candidate.name === wanted);
  if (!field) return opaque(context, node, `the field ${wanted} is declared in no file that was read`);
  if (context.unit.fieldOrigins.get(field)?.flexible) context.flexibleReferences++;
  const type = qualified(field.type, qualifiersOf(base.type));
  const expression = { kind: "member", type, span: context.tokens.span(node), base, field } as const;
  context.notes.push({ kind: "member", token: name.first, expression });
  return expression;
}
