/**
 * Calls in loops to small functions that store, loop or return a struct. No expression can stand for such a call, so
 * the statement becomes a block: a declaration for each parameter, then a copy of the body with variables of its own.
 * All later analyses then see plain statements.
 */
import type { CExpression, CFunction, CStatement, CSymbol, CType, TranslationUnit } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import { isShared } from "./usage.js";
import {
  expressionsWithin,
  isLoop,
  mapSubexpressions,
  mapSubstatements,
  ownExpressionsOf,
  statementsWithin,
  type CCall,
} from "./walk.js";

const MOST_STATEMENTS = 40;
const MOST_RETURNS = 4;
const MOST_EXPANDED = 120;
const DEEPEST_CALL = 4;

/** The statement that takes the call's result. */
type Sink = (result: CExpression) => CStatement;

function allExpressionsOf(body: CStatement): CExpression[] {
  return statementsWithin(body).flatMap((inner) => ownExpressionsOf(inner).flatMap((own) => expressionsWithin(own)));
}

function hasVariableLength(type: CType): boolean {
  if (type.kind === "pointer") return hasVariableLength(type.target);
  if (type.kind !== "array") return false;
  return (type.length !== undefined && constantValue(type.length) === undefined) || hasVariableLength(type.element);
}

function returnsIn(statement: CStatement): number {
  return statementsWithin(statement).filter(({ kind }) => kind === "return").length;
}

function localsOf({ parameters, body }: CFunction): CSymbol[] {
  const declarators = statementsWithin(body).flatMap((inner) =>
    inner.kind === "declaration" ? inner.declarators : [],
  );
  return [...parameters, ...declarators.map(({ symbol }) => symbol)];
}

function isExpandable(definition: CFunction): boolean {
  const statements = statementsWithin(definition.body);
  return (
    statements.length <= MOST_STATEMENTS &&
    returnsIn(definition.body) <= MOST_RETURNS &&
    statements.every((inner) => !/^(opaque|goto|label|switch|pragma)$/.test(inner.kind)) &&
    statements.every((inner) => !isLoop(inner) || returnsIn(inner) === 0) &&
    allExpressionsOf(definition.body).every(({ kind }) => kind !== "opaque") &&
    localsOf(definition).every(
      ({ type, storage }) => /^(parameter|automatic)$/.test(storage) && !hasVariableLength(type),
    )
  );
}

/** Whether it does more than compute a number from variables of its own. */
function needsStatements(definition: CFunction): boolean {
  const writesOutside = (node: CExpression): boolean =>
    (node.kind === "assign" || node.kind === "update") &&
    (node.target.kind !== "variable" || node.target.symbol.storage === "global");
  return (
    statementsWithin(definition.body).some(isLoop) ||
    allExpressionsOf(definition.body).some((node) => writesOutside(node) || node.type.kind === "void")
  );
}

/** The variable that an lvalue is, or is a part of. */
function ownerOf(node: CExpression): CSymbol | undefined {
  if (node.kind === "variable") return node.symbol;
  if (node.kind === "member") return ownerOf(node.base);
  return node.kind === "subscript" && node.base.kind === "decay" ? ownerOf(node.base.operand) : undefined;
}

function mayStore({ body }: CFunction): boolean {
  return allExpressionsOf(body).some((node) => {
    if (node.kind !== "assign" && node.kind !== "update") return node.kind === "call" && !node.library;
    return (ownerOf(node.target)?.storage ?? "global") === "global";
  });
}

/** Whether finding or updating the target reads something that a function could change. */
function loadsTarget({ kind, target }: Extract<CExpression, { kind: "assign" | "update" }>): boolean {
  return expressionsWithin(target)
    .slice(kind === "assign" ? 1 : 0)
    .filter(({ type }) => type.kind === "arithmetic" || type.kind === "pointer")
    .some((node) =>
      node.kind === "variable" ? isShared(node.symbol) : /^(subscript|member|dereference|call)$/.test(node.kind),
    );
}

/** A struct need not be copied if the function can change neither the parameter nor the argument. */
function canShare(parameter: CSymbol, argument: CExpression, definition: CFunction): boolean {
  if (parameter.type.kind !== "record" || argument.kind !== "variable") return false;
  if (parameter.addressTaken || parameter.type.volatile || parameter.type.atomic) return false;
  if (isShared(argument.symbol)) return false;
  return !allExpressionsOf(definition.body).some(
    (node) => (node.kind === "assign" || node.kind === "update") && ownerOf(node.target) === parameter,
  );
}

/** What follows a branch that may return moves into both of its arms. */
function withoutReturns(list: readonly CStatement[], finish: (value?: CExpression) => CStatement[]): CStatement[] {
  const position = list.findIndex((statement) => returnsIn(statement) > 0);
  if (position < 0) return [...list];
  const [before, statement, rest] = [list.slice(0, position), list[position]!, list.slice(position + 1)];
  if (statement.kind === "return") return [...before, ...finish(statement.value)];
  if (statement.kind === "block") return [...before, ...withoutReturns([...statement.body, ...rest], finish)];
  if (statement.kind !== "if") throw new Error(`a return stands inside a ${statement.kind}`);
  const { span, cleanStart, cleanEnd } = statement;
  const arm = (first: CStatement | undefined): CStatement => {
    const body = withoutReturns(first ? [first, ...rest] : rest, finish);
    return { kind: "block", body, span, cleanStart, cleanEnd };
  };
  return [...before, { ...statement, whenTrue: arm(statement.whenTrue), whenFalse: arm(statement.whenFalse) }];
}

/** A copy that shares no node with the original. */
function renamed(statement: CStatement, symbols: ReadonlyMap<CSymbol, CSymbol>): CStatement {
  const inExpression = (node: CExpression): CExpression =>
    node.kind === "variable"
      ? { ...node, symbol: symbols.get(node.symbol) ?? node.symbol }
      : mapSubexpressions(node, inExpression);
  const optional = (node: CExpression | undefined): CExpression | undefined => node && inExpression(node);
  const copy = mapSubstatements(statement, (inner) => [renamed(inner, symbols)]);
  switch (copy.kind) {
    case "expression":
      return { ...copy, expression: inExpression(copy.expression) };
    case "declaration":
      return {
        ...copy,
        declarators: copy.declarators.map(({ symbol, initializer }) => ({
          symbol: symbols.get(symbol)!,
          initializer: optional(initializer),
        })),
      };
    case "for":
      return { ...copy, condition: optional(copy.condition), step: optional(copy.step) };
    case "if":
    case "while":
    case "do":
      return { ...copy, condition: inExpression(copy.condition) };
    default:
      return { ...copy };
  }
}

function convertedTo(type: CType, operand: CExpression): CExpression {
  return type.kind === "record" ? operand : { kind: "convert", type, operand, implicit: true, span: operand.span };
}

/** The call whose result the expression only converts, and the expression around another result. */
function callIn(node: CExpression): { call: CCall; around: (result: CExpression) => CExpression } | undefined {
  if (node.kind === "call") return { call: node, around: (result) => result };
  const inner = node.kind === "convert" ? callIn(node.operand) : undefined;
  return inner && { call: inner.call, around: (result) => mapSubexpressions(node, () => inner.around(result)) };
}

class Expander {
  /** The symbols of the file count upwards. */
  private nextId = -1;

  constructor(
    private readonly unit: TranslationUnit,
    /** The caller, and the functions that are being expanded. */
    private readonly active: CFunction[],
  ) {}

  inside(statement: CStatement, inLoop: boolean): CStatement {
    const repeats = inLoop || isLoop(statement);
    const initial = statement.kind === "for" ? statement.initial : undefined;
    return mapSubstatements(statement, (inner) =>
      repeats && inner !== initial ? this.replace(inner) : [this.inside(inner, inLoop)],
    );
  }

  private replace(statement: CStatement): CStatement[] {
    const { span, cleanStart, cleanEnd } = statement;
    const perform = (expression: CExpression): CStatement => ({
      kind: "expression",
      expression,
      span,
      cleanStart,
      cleanEnd,
    });
    if (statement.kind === "expression") {
      const { expression } = statement;
      const stores = expression.kind === "assign" || expression.kind === "update";
      const found = callIn(stores ? expression.value : expression);
      const sink: Sink = (result) => perform(stores ? { ...expression, value: found!.around(result) } : result);
      const callee = found?.call.callee && this.unit.definitionOf(found.call.callee);
      // C leaves open whether the target's loads come before the call or after it.
      if (stores && callee && loadsTarget(expression) && mayStore(callee)) return [statement];
      return [(found && this.block(statement, found.call, sink)) ?? statement];
    }
    if (statement.kind !== "declaration") return [this.inside(statement, true)];
    const [only, other] = statement.declarators;
    const found = only?.initializer && !other ? callIn(only.initializer) : undefined;
    if (!only || !found) return [statement];
    const { symbol } = only;
    const target: CExpression = { kind: "variable", symbol, type: symbol.type, span: symbol.span };
    const block = this.block(statement, found.call, (result) =>
      perform({ kind: "assign", type: symbol.type, span, target, value: found.around(result) }),
    );
    return block ? [{ ...statement, declarators: [{ symbol }] }, block] : [statement];
  }

  private block(statement: CStatement, call: CCall, sink: Sink): CStatement | undefined {
    const definition = call.callee && this.unit.definitionOf(call.callee);
    if (!definition || this.active.includes(definition) || this.active.length > DEEPEST_CALL) return undefined;
    const { parameters } = definition;
    const matches = parameters.every(({ type }, at) => type.kind === call.operands[at]?.type.kind);
    if (!matches || parameters.length !== call.operands.length || !isExpandable(definition)) return undefined;
    if (call.type.kind !== "record" && !needsStatements(definition)) return undefined;

    const place = { span: statement.span, cleanStart: statement.cleanStart, cleanEnd: statement.cleanEnd };
    const symbols = new Map<CSymbol, CSymbol>(
      localsOf(definition).map((symbol) => [symbol, { ...symbol, id: this.nextId--, storage: "automatic" }]),
    );
    const declarations = parameters.flatMap((parameter, at): CStatement[] => {
      const argument = call.operands[at]!;
      if (argument.kind === "variable" && canShare(parameter, argument, definition)) {
        symbols.set(parameter, argument.symbol);
        return [];
      }
      const declarator = { symbol: symbols.get(parameter)!, initializer: convertedTo(parameter.type, argument) };
      return [{ kind: "declaration", declarators: [declarator], declaresTypes: false, ...place }];
    });
    const own = withoutReturns([definition.body], (value) => (value ? [sink(convertedTo(call.type, value))] : []));
    // An argument may call the same function again, and that is no recursion.
    const body = declarations.flatMap((inner) => this.replace(inner));
    this.active.push(definition);
    body.push(...own.flatMap((inner) => this.replace(renamed(inner, symbols))));
    this.active.pop();
    const block: CStatement = { kind: "block", body, inlines: definition, ...place };
    return statementsWithin(block).length <= MOST_EXPANDED ? block : undefined;
  }
}

/** The function's body, in which those calls are blocks. */
export function expandCalls(unit: TranslationUnit, definition: CFunction): CStatement {
  const callsOwn = allExpressionsOf(definition.body).some((node) => node.kind === "call" && !node.library);
  if (!callsOwn) return definition.body;
  return new Expander(unit, [definition]).inside(definition.body, false);
}
