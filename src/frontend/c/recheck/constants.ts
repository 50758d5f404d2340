/** Checks that a named constant can be printed by its name at the region. Its value may change. */
import type { SourceRange } from "../preprocess/trace.js";
import type { CExpression } from "../syntax/ast.js";
import type { ConstantNode } from "../syntax/context.js";
import type { Entity } from "../syntax/scope.js";
import { spell } from "../syntax/types.js";
import type { Checks } from "./checks.js";
import { requireDeclared, requireDefined } from "./existence.js";
import { operandCheck } from "./macros.js";

/** Whether its name means this entity at the start of the region. */
export function isVisible({ region: { context, stretch } }: Checks, entity: Entity): boolean {
  const found = context.findBefore(entity.name, context.tokens.rangeIn(stretch).first);
  return found === entity || (found?.kind === "symbol" && entity.kind === "symbol" && found.symbol === entity.symbol);
}

export function checkConstant(checks: Checks, constant: ConstantNode, site: SourceRange): void {
  const { unit } = checks.region.context;
  const source = unit.constants.get(constant)!;
  const unclear = (name: string): void => checks.giveUp(`${name} may mean something else where the loops stand`, site);
  if ("entity" in source) {
    if (!isVisible(checks, source.entity)) unclear(source.entity.name);
    requireDeclared(checks, source.entity.name, source.entity.origin, site);
  } else {
    requireDefined(checks, source.mark.macro, site);
    for (const macro of source.mark.macros) {
      if (unit.source.macros.inForceAt(macro.name, checks.position) !== macro) unclear(macro.name);
    }
    for (const entity of source.entities) if (!isVisible(checks, entity)) unclear(entity.name);
  }
  if (constant.flexible && !constant.name.startsWith("sizeof("))
    checks.conditions.add(operandCheck(constant.name, spell(constant.type)));
}

export function valueCheck(name: string, value: bigint): string {
  if (value === -(1n << 63n)) return `${name} == ${value + 1n} - 1`;
  return `${name} == ${value}${value >> 63n > 0n ? "ULL" : ""}`;
}

/** An array's length as C text, or undefined if evaluating it again could have an effect. */
export function spellLength(checks: Checks, length: CExpression, site: SourceRange): string | undefined {
  const format = (template: (...texts: string[]) => string, ...operands: CExpression[]): string | undefined => {
    const texts = operands.map((operand) => spellLength(checks, operand, site));
    return texts.includes(undefined) ? undefined : template(...(texts as string[]));
  };
  switch (length.kind) {
    case "integer":
      return length.text;
    case "constant":
      checkConstant(checks, length, site);
      return length.name;
    case "variable": {
      const { context, stretch } = checks.region;
      const found = context.findBefore(length.symbol.name, context.tokens.rangeIn(stretch).first);
      if (found?.kind !== "symbol" || found.symbol !== length.symbol || length.type.volatile) return undefined;
      requireDeclared(checks, found.name, found.origin, site);
      return found.name;
    }
    case "convert":
      return format((operand) => (length.implicit ? operand : `(${spell(length.type)})${operand}`), length.operand);
    case "unary":
      return format((operand) => `(${length.operator}${operand})`, length.operand);
    case "binary":
      return format((left, right) => `(${left} ${length.operator} ${right})`, length.left, length.right);
    case "conditional":
      return format((a, b, c) => `(${a} ? ${b} : ${c})`, length.condition, length.whenTrue, length.whenFalse);
    default:
      return undefined;
  }
}
