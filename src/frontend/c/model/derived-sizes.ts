/**
 * Sizes that a function works out before its pipeline, as in `size_t n = w * h;` or `int w = in->width;`. Taken for
 * parameters of their own, they would hide that two stages mean the same rows. So the region computes them again, and the
 * guard checks that the variables still agree.
 */
import type { Expression } from "../../../ir/expression.js";
import { equal } from "../../../polyhedral/affine.js";
import { setOf } from "../../../polyhedral/set.js";
import type { CExpression, CStatement, CSymbol } from "../syntax/ast.js";
import { isInteger } from "../syntax/types.js";
import { localsOf } from "./callees.js";
import type { Draft } from "./draft.js";
import { evaluateNumber } from "./evaluate.js";
import { number, type Frame } from "./frame.js";
import { isFixed, parameterFor } from "./parameters.js";
import { usageOf } from "./usage.js";
import { bind } from "./variables.js";
import { expressionsWithin } from "./walk.js";

/** The guard requires the two fixed values to be equal. False where it cannot read them. */
export function assumeEqual(draft: Draft, frame: Frame, values: readonly Expression[], description: string): boolean {
  const [first, second] = draft.tentatively(() => values.map((value) => parameterFor(draft, value, frame))) ?? [];
  if (first !== second)
    draft.record(draft.assumptions, `equal ${first} ${second}`, { description, set: setOf([equal(first!, second!)]) });
  return first !== undefined;
}

export function bindDerivedSizes(draft: Draft, frame: Frame, statements: readonly CStatement[]): void {
  const { function: host, provenance, unit } = draft.around;
  const used = new Set(statements.flatMap((statement) => [...usageOf(statement).exposed]));
  const { assigned } = usageOf(host.body);
  const locals = localsOf(host);
  const isSteady = (symbol: CSymbol): boolean =>
    !(assigned.has(symbol) || symbol.addressTaken || symbol.hiddenUses || symbol.type.volatile) &&
    !draft.declared.has(symbol) &&
    locals.filter(({ name }) => name === symbol.name).length === 1;
  const isPlain = (node: CExpression): boolean => {
    // A pointer that the region uses too is still valid.
    if (node.kind === "variable") return isSteady(node.symbol) && (isInteger(node.type) || used.has(node.symbol));
    if (node.kind === "dereference") return node.operand.kind === "variable" && node.type.kind === "record";
    if (node.kind === "binary") return isInteger(node.type) && /^(?:[-+*/]|<<|>>)$/.test(node.operator);
    return /^(?:integer|convert|member)$/.test(node.kind) && isInteger(node.type) && !node.type.volatile;
  };
  const visit = (symbol: CSymbol): void => {
    const { type, name, span } = symbol;
    const initializer = symbol.storage === "automatic" && isSteady(symbol) && provenance.initializerOf(symbol);
    if (!initializer || type.kind !== "arithmetic" || frame.variables.has(symbol)) return;
    const nodes = expressionsWithin(initializer);
    const operands = nodes.flatMap((node) => (node.kind === "variable" ? [node.symbol] : []));
    if (operands.length === 0 || operands.includes(symbol) || !nodes.every(isPlain)) return;
    operands.forEach(visit);
    const value = evaluateNumber(draft, frame, initializer);
    const own: Expression = { kind: "captured", type: type.scalar, text: name };
    if (
      isFixed(draft, value) &&
      assumeEqual(draft, frame, [own, value], `${name} equals ${unit.textOf(initializer.span)}`)
    )
      bind(draft, frame, symbol, number(value), span);
  };
  used.forEach(visit);
}
