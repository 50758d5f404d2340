/** The types of C's operators and the conversions of their operands (C17 6.5). Undefined means ill-typed or unknown. */
import { isTruthValued, type ArithmeticOperator, type BinaryOperator } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import type { DataModel } from "../../../ir/types.js";
import type { CExpression, CSymbol, CType } from "./ast.js";
import type { Mutable } from "./scope.js";
import { commonScalar, integerOfWidth, promoted } from "../../model/scalars.js";
import { arithmetic, complexOf, INT_TYPE, isInteger, pointerTo, unqualified } from "./types.js";

const INTEGER_ONLY: ReadonlySet<string> = new Set(["%", "&", "|", "^", "<<", ">>"]);

export function isScalar({ kind }: CType): boolean {
  return kind === "arithmetic" || kind === "pointer";
}

/** Equal but for the qualifiers on top. Arrays count as equal only where they come from one declarator. */
function sameType(a: CType, b: CType): boolean {
  if (a.kind === "arithmetic" && b.kind === "arithmetic") return a.scalar.name === b.scalar.name;
  if (a.kind === "complex" && b.kind === "complex") return a.scalar.name === b.scalar.name;
  if (a.kind === "record" && b.kind === "record") return a.record === b.record;
  if (a.kind === "pointer" && b.kind === "pointer") {
    const [p, q] = [a.target, b.target];
    return p.const === q.const && p.volatile === q.volatile && p.atomic === q.atomic && sameType(p, q);
  }
  return a === b || (a.kind === "void" && b.kind === "void");
}

/** Converted as if by assignment. */
export function assigned(operand: CExpression, type: CType): CExpression {
  if (sameType(operand.type, type) || operand.kind === "opaque" || type.kind === "array") return operand;
  return { kind: "convert", type: unqualified(type), span: operand.span, operand, implicit: true };
}

export function cast(operand: CExpression, type: CType, span: Span): CExpression {
  if (type.kind === "arithmetic" && sameType(operand.type, type)) return { ...operand, span };
  return { kind: "convert", type: unqualified(type), span, operand, implicit: false };
}

export function promote(operand: CExpression): CExpression {
  return operand.type.kind === "arithmetic" ? assigned(operand, arithmetic(promoted(operand.type.scalar))) : operand;
}

/** Notes that the address of the variable in which an lvalue lies is taken. */
export function expose(lvalue: CExpression): void {
  if (lvalue.kind === "variable") (lvalue.symbol as Mutable<CSymbol>).addressTaken = true;
  else if (lvalue.kind === "member") expose(lvalue.base);
  else if (lvalue.kind === "subscript" || lvalue.kind === "dereference") {
    const pointer = lvalue.kind === "subscript" ? lvalue.base : lvalue.operand;
    if (pointer.kind === "decay") expose(pointer.operand);
  }
}

export function decayed(operand: CExpression): CExpression {
  const { type, span } = operand;
  if (type.kind !== "array" && type.kind !== "function") return operand;
  return { kind: "decay", type: pointerTo(type.kind === "array" ? type.element : type), span, operand };
}

/** The type in which an operator computes on arithmetic operands. */
function computationOf(operator: string, left: CType, right: CType): CType | undefined {
  if (left.kind !== "arithmetic" || right.kind !== "arithmetic") return undefined;
  if (INTEGER_ONLY.has(operator) && !(isInteger(left) && isInteger(right))) return undefined;
  return arithmetic(
    operator === "<<" || operator === ">>" ? promoted(left.scalar) : commonScalar(left.scalar, right.scalar),
  );
}

/** Likewise where one operand is complex. */
function complexComputationOf(operator: string, left: CType, right: CType): CType | undefined {
  if (!("scalar" in left && "scalar" in right) || !/^[-+*/]$/.test(operator)) return undefined;
  const isComplex = left.kind === "complex" || right.kind === "complex";
  return isComplex ? complexOf(arithmetic(commonScalar(left.scalar, right.scalar))) : undefined;
}

function rightOperand(operator: string, right: CExpression, computation: CType): CExpression {
  return operator === "<<" || operator === ">>" ? promote(right) : assigned(right, computation);
}

export function typedBinary(
  operator: BinaryOperator,
  left: CExpression,
  right: CExpression,
  span: Span,
  model: DataModel,
): CExpression | undefined {
  const node = (type: CType, a: CExpression, b: CExpression): CExpression => ({
    kind: "binary",
    type,
    span,
    operator,
    left: a,
    right: b,
  });
  const complex = complexComputationOf(operator, left.type, right.type);
  if (complex?.kind === "complex") return node(complex, left, right);
  if (!isScalar(left.type) || !isScalar(right.type)) return undefined;
  if (operator === "&&" || operator === "||") return node(INT_TYPE, left, right);
  const computation = computationOf(operator, left.type, right.type);
  if (computation) {
    return node(
      isTruthValued(operator) ? INT_TYPE : computation,
      assigned(left, computation),
      rightOperand(operator, right, computation),
    );
  }
  const [pointer, other] = left.type.kind === "pointer" ? [left, right] : [right, left];
  if (pointer.type.kind !== "pointer") return undefined;
  if (isTruthValued(operator)) {
    const compared = (operand: CExpression): CExpression =>
      isInteger(operand.type) ? assigned(operand, pointer.type) : operand;
    return node(INT_TYPE, compared(left), compared(right));
  }
  if (isInteger(other.type) && (operator === "+" || (operator === "-" && pointer === left)))
    return node(unqualified(pointer.type), pointer, other);
  if (operator !== "-" || other.type.kind !== "pointer") return undefined;
  return node(arithmetic(integerOfWidth(model.pointerBits, true, model)), left, right);
}

export function typedUpdate(
  operator: ArithmeticOperator,
  target: CExpression,
  operand: CExpression,
  postfix: boolean,
  span: Span,
): CExpression | undefined {
  const type = unqualified(target.type);
  const complex = type.kind === "complex" ? complexComputationOf(operator, type, operand.type) : undefined;
  if (complex?.kind === "complex")
    return { kind: "update", type, span, operator, target, value: operand, computation: complex, postfix };
  const moves = type.kind === "pointer" && isInteger(operand.type) && (operator === "+" || operator === "-");
  const computation = moves ? type : computationOf(operator, type, operand.type);
  if (!computation) return undefined;
  const value = moves ? operand : rightOperand(operator, operand, computation);
  return { kind: "update", type, span, operator, target, value, computation, postfix };
}

export function typedConditional(
  condition: CExpression,
  a: CExpression,
  b: CExpression,
  span: Span,
): CExpression | undefined {
  const isNull = (arm: CExpression): boolean =>
    isInteger(arm.type) || (arm.kind === "convert" && arm.operand.kind === "integer" && arm.operand.value === 0n);
  const addsConst = (wide: CType, narrow: CType): boolean =>
    wide.kind === "pointer" &&
    narrow.kind === "pointer" &&
    !narrow.target.volatile &&
    !!wide.target.const &&
    sameType(wide.target, narrow.target);
  const wins = (arm: CExpression, other: CExpression): boolean =>
    sameType(arm.type, other.type) ||
    (arm.type.kind === "pointer" && (isNull(other) || addsConst(arm.type, other.type)));
  const type = computationOf("?", a.type, b.type) ?? (wins(a, b) ? a.type : wins(b, a) ? b.type : undefined);
  if (!type || type.kind === "unknown" || !isScalar(condition.type)) return undefined;
  return {
    kind: "conditional",
    type: unqualified(type),
    span,
    condition,
    whenTrue: assigned(a, type),
    whenFalse: assigned(b, type),
  };
}
