/**
 * Calls in loops to small functions that store, loop or return a struct. No expression can stand for such a call, so
 * the statement becomes a block: a declaration for each parameter, then a copy of the body with variables of its own.
 * A call inside an expression moves before its statement, if it stores nothing and is sure to be evaluated.
 * All later analyses then see plain statements.
 */
import type {
  CExpression,
  CFunction,
  CStatement,
  CSymbol,
  CType,
  Declarator,
  Placed,
  TranslationUnit,
} from "../syntax/ast.js";
import {
  canShare,
  DEEPEST_CALL,
  isExpandable,
  loadsTarget,
  localsOf,
  mayStore,
  needsStatements,
  returnsIn,
} from "./callees.js";
import { withoutSwitches } from "./switches.js";
import {
  allExpressionsOf,
  hasEffects,
  isLoop,
  mapSubexpressions,
  mapSubstatements,
  statementsWithin,
  type CCall,
} from "./walk.js";

const MOST_EXPANDED = 120;

const PLAIN_LOCAL = {
  storage: "automatic",
  register: false,
  threadLocal: false,
  addressTaken: false,
  hiddenUses: false,
} as const;

type Declaration = Extract<CStatement, { kind: "declaration" }>;

/** The statement that takes the call's result. */
type Sink = (result: CExpression) => CStatement;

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

/** The call in `if (!init(&image))`. Nothing else is evaluated there, so it may move before the test even if it stores. */
function testedCallOf(statement: CStatement): CExpression | undefined {
  const tested = (node: CExpression): CExpression => {
    if (node.kind === "convert" || node.kind === "unary") return tested(node.operand);
    return node.kind === "binary" && node.right.kind === "integer" ? tested(node.left) : node;
  };
  return statement.kind === "if" ? tested(statement.condition) : undefined;
}

function placeOf({ span, cleanStart, cleanEnd }: CStatement): Placed {
  return { span, cleanStart, cleanEnd };
}

function performed(at: CStatement, expression: CExpression): CStatement {
  return { kind: "expression", expression, ...placeOf(at) };
}

function assigning(at: CStatement, symbol: CSymbol, around: (result: CExpression) => CExpression): Sink {
  const { type, span } = symbol;
  const target: CExpression = { kind: "variable", symbol, type, span };
  return (result) => performed(at, { kind: "assign", type, span: at.span, target, value: around(result) });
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
    const before: CStatement[] = [];
    const hoist = (node: CExpression): CExpression => (hasEffects(node) ? node : this.hoist(statement, node, before));
    const joined = (last: CStatement): CStatement[] => [
      before.length > 0 ? { kind: "block", body: [...before, last], ...placeOf(statement) } : last,
    ];
    switch (statement.kind) {
      case "expression": {
        const { expression } = statement;
        const stores = expression.kind === "assign" || expression.kind === "update";
        const found = callIn(stores ? expression.value : expression);
        const sink: Sink = (result) =>
          performed(statement, stores ? { ...expression, value: found!.around(result) } : result);
        const callee = found?.call.callee && this.unit.definitionOf(found.call.callee);
        // C leaves open whether the target's loads come before the call or after it.
        if (stores && callee && loadsTarget(expression) && mayStore(this.unit, callee)) return [statement];
        const block = found && this.block(statement, found.call, sink);
        if (block || !stores || hasEffects(expression.target)) return [block ?? statement];
        return joined({ ...statement, expression: { ...expression, value: hoist(expression.value) } });
      }
      case "if":
        return joined(this.inside({ ...statement, condition: hoist(statement.condition) }, true));
      case "declaration": {
        const parts = statement.declarators.flatMap((one) => this.declare({ ...statement, declarators: [one] }, one));
        return parts.length > statement.declarators.length ? parts : [statement];
      }
      default:
        return [this.inside(statement, true)];
    }
  }

  private declare(statement: Declaration, { symbol, initializer }: Declarator): CStatement[] {
    if (!initializer || symbol.storage !== "automatic") return [statement];
    const found = callIn(initializer);
    const block = found && this.block(statement, found.call, assigning(statement, symbol, found.around));
    if (block) return [{ ...statement, declarators: [{ symbol }] }, block];
    const before: CStatement[] = [];
    const value = hasEffects(initializer) ? initializer : this.hoist(statement, initializer, before);
    return [...before, { ...statement, declarators: [{ symbol, initializer: value }] }];
  }

  /** The expression, which has no effects, with variables for its calls. The statements that set them go to `before`. */
  private hoist(statement: CStatement, node: CExpression, before: CStatement[]): CExpression {
    const callee = node.kind === "call" && node.callee && this.unit.definitionOf(node.callee);
    if (callee && node.type.kind !== "void" && (node === testedCallOf(statement) || !mayStore(this.unit, callee))) {
      const { type, span } = node;
      const symbol: CSymbol = { ...PLAIN_LOCAL, id: this.nextId--, name: callee.name, type, span };
      const block = this.block(
        statement,
        node,
        assigning(statement, symbol, (result) => result),
      );
      if (block) {
        before.push(
          { kind: "declaration", declarators: [{ symbol }], declaresTypes: false, ...placeOf(statement) },
          block,
        );
        return { kind: "variable", symbol, type, span };
      }
    }
    const isChoice = node.kind === "conditional" || (node.kind === "binary" && /^(?:&&|\|\|)$/.test(node.operator));
    let position = 0;
    return mapSubexpressions(node, (operand) =>
      (isChoice || node.kind === "comma") && position++ > 0 ? operand : this.hoist(statement, operand, before),
    );
  }

  private block(statement: CStatement, call: CCall, sink: Sink): CStatement | undefined {
    const definition = call.callee && this.unit.definitionOf(call.callee);
    if (!definition || this.active.includes(definition) || this.active.length > DEEPEST_CALL) return undefined;
    const { parameters } = definition;
    const matches = parameters.every(({ type }, at) => type.kind === call.operands[at]?.type.kind);
    if (!matches || parameters.length !== call.operands.length || !isExpandable(definition)) return undefined;
    if (!needsStatements(this.unit, definition)) return undefined;

    const place = placeOf(statement);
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
    const own = withoutReturns([withoutSwitches(definition.body)], (value) =>
      value ? [sink(convertedTo(call.type, value))] : [],
    );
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
export function expandCalls(unit: TranslationUnit, definition: CFunction, body: CStatement): CStatement {
  const callsOwn = allExpressionsOf(body).some((node) => node.kind === "call" && !node.library);
  return callsOwn ? new Expander(unit, [definition]).inside(body, false) : body;
}

/** The same for the calls outside loops too. */
export function expandAllCalls(unit: TranslationUnit, definition: CFunction): CStatement {
  return new Expander(unit, [definition]).inside(definition.body, true);
}
