/** Arrays from outside a region that nothing but the region uses: a fresh allocation, a local array or a static one. */
import type { ScopArray } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import type { CExpression, CFunction, CStatement, CSymbol } from "../syntax/ast.js";
import { isNamedOnlyIn } from "../syntax/file-privates.js";
import { areSections } from "./aliasing.js";
import { allocates, frees } from "./allocations.js";
import type { ModelledArray } from "./arrays.js";
import type { Draft } from "./draft.js";
import type { Root } from "./places.js";
import { isLoop, ownExpressionsOf, statementsWithin, subexpressionsOf } from "./walk.js";

const known = new WeakMap<CFunction, ReadonlyMap<CSymbol, readonly Span[]>>();

function unconverted(node: CExpression): CExpression {
  return node.kind === "convert" && node.type.kind === "pointer" ? unconverted(node.operand) : node;
}

/** Where the function names each variable, other than to allocate it, test it for null or free it. */
function usesIn(definition: CFunction): ReadonlyMap<CSymbol, readonly Span[]> {
  if (known.has(definition)) return known.get(definition)!;
  const uses = new Map<CSymbol, Span[]>();
  const add = (symbol: CSymbol, span: Span): unknown => uses.get(symbol)?.push(span) ?? uses.set(symbol, [span]);
  const isNull = (node: CExpression): boolean => unconverted(node).kind === "integer";
  /** An address that `isIdle` leads to no cell. */
  const visit = (node: CExpression, isIdle: boolean): void => {
    if (node.kind === "variable" && !isIdle) add(node.symbol, node.span);
    if (node.kind === "opaque") for (const symbol of node.mentions) add(symbol, node.span);
    const isTest =
      (node.kind === "unary" && node.operator === "!") ||
      (node.kind === "binary" && /^(?:&&|\|\|)$/.test(node.operator)) ||
      (node.kind === "binary" && /^[=!]=$/.test(node.operator) && (isNull(node.left) || isNull(node.right)));
    const isSet = node.kind === "assign" && isIdle && (allocates(unconverted(node.value)) || isNull(node.value));
    const idle = isTest || isSet || frees(node) || (isIdle && node !== unconverted(node));
    for (const operand of subexpressionsOf(node)) visit(operand, idle || (isIdle && node.kind === "comma"));
  };
  for (const statement of statementsWithin(definition.body)) {
    if (statement.kind === "opaque") for (const symbol of statement.mentions) add(symbol, statement.span);
    for (const root of ownExpressionsOf(statement))
      visit(root, statement.kind === "if" || statement.kind === "expression");
  }
  known.set(definition, uses);
  return uses;
}

function symbolOf(root: Root): CSymbol | undefined {
  return root.kind === "object" || root.kind === "pointer" ? root.symbol : undefined;
}

function encloses(outer: Span, inner: Span): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

function isRegionsAlone({ around, span, assigned, inlined }: Draft, root: Root, symbol: CSymbol): boolean {
  const { function: host, provenance } = around;
  const isArray = root.kind === "object" && symbol.type.kind === "array";
  if (isArray && symbol.storage === "global") return isNamedOnlyIn(symbol, around, span, [...inlined]);
  const isOwn = isArray || (root.kind === "pointer" && provenance.isFresh(symbol) && !assigned.has(symbol));
  return isOwn && !symbol.hiddenUses && (usesIn(host).get(symbol) ?? []).every((use) => encloses(span, use));
}

/** Undefined where anything may read what the region leaves at the root. */
function laterReadsOf(draft: Draft, root: Root, last: CStatement): ScopArray["laterReads"] {
  const { around, span, assigned, declared, parameters } = draft;
  const symbol = symbolOf(root);
  if (!symbol || around.team || around.function.callsSetjmp || !isRegionsAlone(draft, root, symbol)) return undefined;
  // A pointer that the region leaves behind may lead there too.
  if ([...assigned].some((one) => one.type.kind === "pointer" && !declared.has(one) && around.isLive(one, last)))
    return undefined;
  const mayRepeat = statementsWithin(around.function.body).some((statement) => {
    if (statement.kind === "label") return statement.name !== undefined && statement.span.start < span.start;
    const isOutside = statement.span.file !== span.file || !encloses(span, statement.span);
    return (
      isLoop(statement) && isOutside && encloses(statement.span, span) && !encloses(statement.body.span, symbol.span)
    );
  });
  if (symbol.storage === "automatic" && !mayRepeat) return "none";
  const isFixed = [...parameters.values()].every(({ role }) => role === "constant" || role === "extent");
  return isFixed ? "own at the same sizes" : "own";
}

/** `last` is the region's last statement. Memory that the region sees as several arrays may pass values between them. */
export function withLaterReads(draft: Draft, arrays: readonly ModelledArray[], last: CStatement): ModelledArray[] {
  return arrays.map((own) => {
    const { root, written, array } = own;
    const isTwin = (other: ModelledArray): boolean =>
      other !== own &&
      symbolOf(other.root) === symbolOf(root) &&
      (other.root.text !== root.text || areSections(own, other));
    const laterReads = written && array.extents.length > 0 && !arrays.some(isTwin) && laterReadsOf(draft, root, last);
    return laterReads ? { ...own, array: { ...array, laterReads } } : own;
  });
}
