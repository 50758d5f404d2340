/** Builds typed nodes by C's rules. Signed arithmetic on iterators and parameters folds into `index` nodes. */
import { binary, convert, index, type BinaryOperator, type Expression } from "../../../ir/expression.js";
import { INDEX, INT, type DataModel, type ScalarType } from "../../../ir/types.js";
import * as affine from "../../../polyhedral/affine.js";
import type { Affine } from "../../../polyhedral/affine.js";
import { constrain, isEmpty, type IntegerSet } from "../../../polyhedral/set.js";
import { readCharacter, readInteger } from "../../model/literals.js";
import { commonScalar, promoted, typeOfInteger } from "../../model/scalars.js";
import { typeNamed } from "./types.js";

const FLOATING = /^((\d+\.\d*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+|0x([\da-f]+\.?[\da-f]*|\.[\da-f]+)p[+-]?\d+)([fl]?)$/;

/** Undefined for text that is no constant of C. */
export function literalOf(text: string, model: DataModel): Expression | undefined {
  if (text.startsWith("'")) {
    const code = readCharacter(text, model.charIsSigned);
    return code === undefined || /[^ -~]/.test(text) ? undefined : index(Number(code), INT);
  }
  const suffix = text.length <= 128 ? FLOATING.exec(text.toLowerCase())?.[5] : undefined;
  const real = suffix === "f" ? "float" : suffix ? "long double" : "double";
  if (suffix !== undefined) return { kind: "literal", type: typeNamed(real, model)!, text };
  const integer = /lL|Ll/.test(text) ? undefined : readInteger(text);
  const type = integer && typeOfInteger(integer, model);
  return type && { kind: "literal", type, text };
}

/** The value as an affine function, where it is exactly that. */
export function affineOf(value: Expression): Affine | undefined {
  if (value.kind === "index")
    return value.type.name === INDEX.name || isSmall(value.value, value.type) ? value.value : undefined;
  if (value.kind !== "literal" || value.type.kind !== "integer") return undefined;
  const number = Number(readInteger(value.text)?.value);
  return Number.isSafeInteger(number) ? affine.affine(number) : undefined;
}

function isSmall(value: Affine, { bits, signed }: ScalarType): boolean {
  return affine.isConstant(value) && Math.abs(value.constant) < 2 ** (bits - 1) && (signed || value.constant >= 0);
}

export function converted(value: Expression, type: ScalarType, implicit: boolean = true): Expression {
  const exact = type.kind === "integer" && type.name !== value.type.name ? affineOf(value) : undefined;
  return exact && (!implicit || type.name === INDEX.name) ? index(exact, type) : convert(value, type, implicit);
}

export function negated(value: Expression): Expression {
  const type = promoted(value.type);
  const exact = type.signed ? affineOf(value) : undefined;
  return exact
    ? index(affine.times(exact, -1), type)
    : { kind: "unary", type, operator: "-", operand: converted(value, type) };
}

/** `domain` holds the values of the iterators and parameters. Undefined where the operator needs integers. */
export function applied(
  operator: BinaryOperator,
  left: Expression,
  right: Expression,
  domain: IntegerSet,
): Expression | undefined {
  if (operator === "&&" || operator === "||") return { kind: "binary", type: INT, operator, left, right };
  const common = commonScalar(left.type, right.type);
  if (common.kind === "float" && /^([%&|^]|<<|>>)$/.test(operator)) return undefined;
  const shifts = operator === "<<" || operator === ">>";
  const type = shifts ? promoted(left.type) : common;
  const [a, b] = [affineOf(left), affineOf(right)];
  const exact = a && b && type.kind === "integer" && type.signed ? folded(operator, a, b, domain) : undefined;
  if (exact) return index(exact, type);
  return binary(operator, converted(left, type), converted(right, shifts ? promoted(right.type) : type));
}

function folded(operator: BinaryOperator, a: Affine, b: Affine, domain: IntegerSet): Affine | undefined {
  if (operator === "+") return affine.plus(a, b);
  if (operator === "-") return affine.minus(a, b);
  if (operator === "*" && affine.isConstant(a)) return affine.times(b, a.constant);
  if (!affine.isConstant(b)) return undefined;
  if (operator === "*") return affine.times(a, b.constant);
  if (operator === ">>" && b.constant >= 0 && b.constant < 31) return affine.floorDiv(a, 2 ** b.constant);
  // C rounds towards zero, which is rounding down only for a dividend that is never negative.
  if ((operator !== "/" && operator !== "%") || b.constant <= 0 || !isEmpty(constrain(domain, [affine.lessThan(a, 0)])))
    return undefined;
  return operator === "/" ? affine.floorDiv(a, b.constant) : affine.modulo(a, b.constant);
}
