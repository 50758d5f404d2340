/**
 * Which variables a piece of C reads and writes, and which are live after a statement.
 *
 * Summaries compose over the syntax tree, so no control-flow graph is needed. They err towards liveness: `exposed`
 * and `assigned` may be too large, `killed` too small.
 */
import type { CExpression, CStatement, CSymbol, CType } from "../syntax/ast.js";
import { isLoop, ownExpressionsOf, statementsWithin, subexpressionsOf, substatementsOf, type CLoop } from "./walk.js";

export interface Usage {
  /** May be read before it is assigned. Any mention of an array or struct is a read. */
  readonly exposed: ReadonlySet<CSymbol>;
  /** Assigned on every path to the end or to a `break` or `continue`. */
  readonly killed: ReadonlySet<CSymbol>;
  readonly assigned: ReadonlySet<CSymbol>;
  /** It may be left by `break` or `continue`. */
  readonly leaves: boolean;
  /** It may jump to any label, or read variables that it does not name. */
  readonly wanders: boolean;
}

const NONE: ReadonlySet<CSymbol> = new Set();
const NOTHING: Usage = { exposed: NONE, killed: NONE, assigned: NONE, leaves: false, wanders: false };

function inSequence(parts: readonly Usage[]): Usage {
  const effective = parts.filter((part) => part !== NOTHING);
  if (effective.length <= 1) return effective[0] ?? NOTHING;
  const [exposed, killed, assigned] = [new Set<CSymbol>(), new Set<CSymbol>(), new Set<CSymbol>()];
  const killedOnTheWay = new Set<CSymbol>();
  let leaves = false;
  for (const part of effective) {
    for (const symbol of part.exposed) if (!killedOnTheWay.has(symbol)) exposed.add(symbol);
    for (const symbol of part.assigned) assigned.add(symbol);
    for (const symbol of part.killed) {
      killedOnTheWay.add(symbol);
      if (!leaves) killed.add(symbol);
    }
    leaves ||= part.leaves;
  }
  return { exposed, killed, assigned, leaves, wanders: effective.some((part) => part.wanders) };
}

function optional(usage: Usage): Usage {
  return usage.killed.size === 0 ? usage : { ...usage, killed: NONE };
}

function either(a: Usage, b: Usage): Usage {
  const killed = new Set([...a.killed].filter((symbol) => b.killed.has(symbol)));
  return { ...inSequence([optional(a), optional(b)]), killed };
}

function writing(symbol: CSymbol): Usage {
  return { ...NOTHING, killed: new Set([symbol]), assigned: new Set([symbol]) };
}

const summaries = new WeakMap<CStatement | CExpression, Usage>();
const tripSummaries = new WeakMap<CLoop, Usage>();

function remembered<Key extends object>(known: WeakMap<Key, Usage>, key: Key, compute: () => Usage): Usage {
  let usage = known.get(key);
  if (!usage) known.set(key, (usage = compute()));
  return usage;
}

export function usageOfExpression(expression: CExpression | undefined): Usage {
  return expression ? remembered(summaries, expression, () => summarizeExpression(expression)) : NOTHING;
}

/** A cast to `double (*)[n]` evaluates `n`. */
function lengthsIn(type: CType): CExpression[] {
  if (type.kind === "pointer") return lengthsIn(type.target);
  return type.kind === "array" ? [...(type.length ? [type.length] : []), ...lengthsIn(type.element)] : [];
}

function summarizeExpression(expression: CExpression): Usage {
  if (expression.kind === "variable") return { ...NOTHING, exposed: new Set([expression.symbol]) };
  if (expression.kind === "opaque") {
    const mentions = new Set(expression.mentions);
    return { ...NOTHING, exposed: mentions, assigned: mentions, wanders: expression.mayJump };
  }
  const parts = subexpressionsOf(expression).map(summarizeExpression);
  if ((expression.kind === "assign" || expression.kind === "update") && expression.target.kind === "variable") {
    return inSequence([...parts.slice(expression.kind === "assign" ? 1 : 0), writing(expression.target.symbol)]);
  }
  if (expression.kind === "convert" && !expression.implicit) {
    return inSequence([...lengthsIn(expression.type).map((length) => optional(usageOfExpression(length))), ...parts]);
  }
  if (expression.kind === "conditional") return inSequence([parts[0]!, either(parts[1]!, parts[2]!)]);
  if (expression.kind === "binary" && (expression.operator === "&&" || expression.operator === "||")) {
    return inSequence([parts[0]!, optional(parts[1]!)]);
  }
  return inSequence(parts);
}

export function usageOf(statement: CStatement | undefined): Usage {
  return statement ? remembered(summaries, statement, () => summarize(statement)) : NOTHING;
}

/** Any number of trips, each of which starts with the condition, even in a `do` loop. */
export function usageOfTrips(loop: CLoop): Usage {
  return remembered(tripSummaries, loop, () => summarizeTrips(loop));
}

function summarizeTrips(loop: CLoop): Usage {
  const step = usageOfExpression(loop.kind === "for" ? loop.step : undefined);
  const trip = inSequence([{ ...usageOf(loop.body), leaves: false }, step]);
  return inSequence([usageOfExpression(loop.condition), optional(trip)]);
}

function summarize(statement: CStatement): Usage {
  const own = inSequence(isLoop(statement) ? [] : ownExpressionsOf(statement).map(usageOfExpression));
  switch (statement.kind) {
    case "declaration":
      return inSequence([{ ...NOTHING, killed: new Set(statement.declarators.map(({ symbol }) => symbol)) }, own]);
    case "block": {
      if (!statement.construct) return inSequence(statement.body.map(usageOf));
      // What is assigned under it may be a private copy, or be assigned by another thread.
      const clauses = { ...NOTHING, exposed: new Set(statement.construct.reads) };
      return optional(inSequence([clauses, ...statement.body.slice(1).map(usageOf)]));
    }
    case "if":
      return inSequence([own, either(usageOf(statement.whenTrue), usageOf(statement.whenFalse))]);
    case "for":
      return inSequence([usageOf(statement.initial), usageOfTrips(statement)]);
    case "while":
      return usageOfTrips(statement);
    case "do":
      return inSequence([{ ...optional(usageOf(statement.body)), leaves: false }, optional(usageOfTrips(statement))]);
    case "switch":
      // A case label may stand before any statement.
      return inSequence([own, ...statementsWithin(statement.body).map((inner) => optional(usageOf(inner)))]);
    case "break":
    case "continue":
      return { ...NOTHING, leaves: true };
    case "goto":
      return { ...NOTHING, wanders: true };
    case "pragma":
      // Its clauses read variables, and an assignment under it may be to a private copy.
      return !statement.directive && /^(?:omp|acc)\b/.test(statement.text) ? { ...NOTHING, wanders: true } : NOTHING;
    case "opaque":
      return { ...NOTHING, exposed: new Set(statement.mentions), assigned: new Set(statement.mentions), wanders: true };
    default:
      return own;
  }
}

/** Whether anything but the variable's name, in its own function, can reach it. */
export function isShared(symbol: CSymbol): boolean {
  return symbol.addressTaken || symbol.storage === "global" || symbol.storage === "static";
}

/** Whether the value that a variable has after a statement may be read; with `byName`, where the function names it. */
export type Liveness = (symbol: CSymbol, after: CStatement, byName?: boolean) => boolean;

/** Completes "x ..." for a live variable: with the read, or else with what keeps us from ruling one out. */
export function whyLive(isLive: Liveness, symbol: CSymbol, after: CStatement, what: string): string {
  if (isLive(symbol, after, true)) return `may be read after the ${what}`;
  const doubt = `counts as read after the ${what}, since`;
  if (symbol.storage === "global" || symbol.storage === "static") return `${doubt} it is ${symbol.storage}`;
  if (symbol.hiddenUses) return `${doubt} other flags may change a macro or an #if in its function`;
  if (symbol.addressTaken) return `${doubt} its address is taken`;
  return `${doubt} a goto, a pragma or a statement that is not understood comes later`;
}

export function livenessIn(body: CStatement): Liveness {
  const parents = new Map<CStatement, { readonly parent: CStatement; readonly position: number }>();
  for (const parent of statementsWithin(body)) {
    substatementsOf(parent).forEach((child, position) => parents.set(child, { parent, position }));
  }
  return (symbol, after, byName = false) => {
    if (!byName && (isShared(symbol) || symbol.hiddenUses)) return true;
    const reads = (usage: Usage): boolean => (usage.wanders && !byName) || usage.exposed.has(symbol);
    let straight = true;
    for (let link = parents.get(after); link; link = parents.get(link.parent)) {
      const { parent, position } = link;
      if (isLoop(parent)) {
        const step = usageOfExpression(parent.kind === "for" ? parent.step : undefined);
        if (reads(step) || reads(usageOfTrips(parent))) return true;
      }
      if (parent.kind !== "block") continue;
      for (let next = position + 1; next < parent.body.length; next++) {
        const usage = usageOf(parent.body[next]);
        if (reads(usage)) return true;
        if (straight && usage.killed.has(symbol)) return false;
        straight &&= !usage.leaves;
      }
    }
    return false;
  };
}
