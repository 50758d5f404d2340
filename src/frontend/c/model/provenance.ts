/** Where the variables of a function get their values, and where the values of its pointers go. */
import type { Span } from "../../../ir/source.js";
import type { CExpression, CFunction, CSymbol, TranslationUnit } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import { usageOf } from "./usage.js";
import { ownExpressionsOf, statementsWithin, subexpressionsOf } from "./walk.js";

export interface Provenance {
  /** It may come to point into another object than at first. Advancing it does not count. */
  readonly isRedirected: (pointer: CSymbol) => boolean;
  /** It only ever points into allocations of its own. */
  readonly isFresh: (pointer: CSymbol) => boolean;
  /** A pointer derived from it may be stored or passed on outside the span. */
  readonly escapesOutside: (pointer: CSymbol, span: Span) => boolean;
  /** The value of a local integer that is initialized with a constant and never assigned. It is only a guess. */
  readonly likelyValueOf: (variable: CSymbol) => bigint | undefined;
  readonly initializerOf: (local: CSymbol) => CExpression | undefined;
  /** The function has a parameter or local of this name. */
  readonly declares: (name: string) => boolean;
}

const ALLOCATORS: ReadonlySet<string> = new Set(["malloc", "calloc", "aligned_alloc"]);

function isNull(value: CExpression): boolean {
  return value.kind === "convert" ? isNull(value.operand) : value.kind === "integer" && value.value === 0n;
}

export function provenanceIn(unit: TranslationUnit, definition: CFunction): Provenance {
  const redirected = new Set<CSymbol>();
  const allocated = new Set<CSymbol>();
  const assignedAllocations = new Set<CSymbol>();
  const initializers = new Map<CSymbol, CExpression>();
  const escapes = new Map<CSymbol, { start: number; end: number }>();
  const names = new Set(definition.parameters.map(({ name }) => name));

  const escape = (symbol: CSymbol, { file, start, end }: Span): void => {
    const known = escapes.get(symbol) ?? { start, end };
    const last = file === definition.span.file ? Math.max(known.end, end) : Infinity;
    escapes.set(symbol, { start: Math.min(known.start, start), end: last });
  };
  const obscure = (symbols: readonly CSymbol[]): void => symbols.forEach((symbol) => redirected.add(symbol));

  const allocates = (value: CExpression | undefined): boolean => {
    if (value?.kind === "convert") return allocates(value.operand);
    const callee = value?.kind === "call" ? value.callee : undefined;
    return callee !== undefined && ALLOCATORS.has(callee.name) && !unit.definitionOf(callee);
  };

  /** `kept` says that the address which the expression gives or names is used for more than one access. */
  const visit = (node: CExpression, kept: boolean): void => {
    if (node.kind === "variable" && kept) escape(node.symbol, node.span);
    if (node.kind === "opaque") obscure(node.mentions);
    if (node.kind === "assign" && node.target.kind === "variable") {
      const { symbol } = node.target;
      if (symbol.storage === "automatic" && allocates(node.value) && !node.hasFlexibleCall) {
        // The pointer is not used as a whole here, though the assignment's value may be.
        assignedAllocations.add(symbol);
        if (kept) escape(symbol, node.span);
        return visit(node.value, true);
      }
      redirected.add(symbol);
    }
    const isAccess = node.kind === "subscript" || node.kind === "dereference" || node.kind === "member";
    const passesOn = isAccess || node.kind === "decay" || node.kind === "update" || node.kind === "binary";
    const endsHere = node.type.kind === "arithmetic" && passesOn;
    for (const child of subexpressionsOf(node)) {
      if (node.kind === "address") subexpressionsOf(child).forEach((inner) => visitAddress(inner));
      else visit(child, passesOn ? kept && !endsHere : true);
    }
  };
  const visitAddress = (node: CExpression): void => visit(node, true);

  for (const statement of statementsWithin(definition.body)) {
    if (statement.kind === "opaque") obscure(statement.mentions);
    for (const expression of ownExpressionsOf(statement)) visit(expression, statement.kind !== "expression");
    if (statement.kind !== "declaration") continue;
    for (const { symbol, initializer, hasFlexibleCall } of statement.declarators) {
      names.add(symbol.name);
      if (initializer) initializers.set(symbol, initializer);
      if (!initializer || isNull(initializer) || (allocates(initializer) && !hasFlexibleCall)) allocated.add(symbol);
    }
  }

  const isRedirected = (pointer: CSymbol): boolean =>
    redirected.has(pointer) ||
    (assignedAllocations.has(pointer) && !allocated.has(pointer)) ||
    pointer.addressTaken ||
    pointer.hiddenUses ||
    pointer.storage === "static";
  return {
    isRedirected,
    isFresh: (pointer) => allocated.has(pointer) && pointer.storage === "automatic" && !isRedirected(pointer),
    escapesOutside: (pointer, span) => {
      const uses = escapes.get(pointer);
      return isRedirected(pointer) || (uses !== undefined && (uses.start < span.start || uses.end > span.end));
    },
    likelyValueOf: (variable) => {
      const initializer = initializers.get(variable);
      const mayChange = variable.addressTaken || usageOf(definition.body).assigned.has(variable);
      return initializer && !mayChange ? constantValue(initializer) : undefined;
    },
    initializerOf: (local) => initializers.get(local),
    declares: (name) => names.has(name),
  };
}
