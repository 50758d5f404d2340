/**
 * Locals that may have no value when a region starts: `float gain; if (scales) gain = …;`. The source reads them only
 * where they have one, but the guard and the call of the new loops read them always, and clang deletes a path on which
 * an unset variable is passed on. An empty `asm` that claims to change the variable gives it some value on all paths.
 */
import type { CStatement, CSymbol } from "../syntax/ast.js";
import type { Draft } from "./draft.js";
import { usageOf, usageOfExpression } from "./usage.js";
import { ownExpressionsOf, statementsWithin, substatementsOf } from "./walk.js";

/** Whether each way through the statement to `offset`, which lies in it, assigns the variable. */
function isSetAt(statement: CStatement, offset: number, symbol: CSymbol): boolean {
  const head = statement.kind === "if" || statement.kind === "while" ? ownExpressionsOf(statement) : [];
  let isSet = head.some((condition) => usageOfExpression(condition).killed.has(symbol));
  for (const child of substatementsOf(statement)) {
    if (child.span.file !== statement.span.file) continue;
    if (child.span.end > offset) return isSet || (child.span.start < offset && isSetAt(child, offset, symbol));
    if (child.kind === "label") isSet = false;
    else if (child.kind !== "declaration" && statement.kind !== "if") isSet ||= usageOf(child).killed.has(symbol);
  }
  return isSet;
}

/** The numbers and pointers that the region may read before anything has set them. */
export function unsetIn({ around, span, declared }: Draft, statements: readonly CStatement[]): CSymbol[] {
  const { exposed } = usageOf({ ...statements[0]!, kind: "block", body: statements, construct: undefined });
  const candidates = [...exposed].filter(
    (symbol) =>
      symbol.storage === "automatic" &&
      !symbol.addressTaken &&
      !declared.has(symbol) &&
      (symbol.type.kind === "arithmetic" || symbol.type.kind === "pointer"),
  );
  if (candidates.length === 0) return [];
  const { body } = around.function;
  const unset = statementsWithin(body)
    .flatMap((inner) => (inner.kind === "declaration" ? inner.declarators : []))
    .filter(({ symbol, initializer }) => !initializer && candidates.includes(symbol))
    .map(({ symbol }) => symbol)
    .filter((symbol) => !isSetAt(body, span.start, symbol));
  return candidates.filter((symbol) => unset.includes(symbol) || around.team?.unset.includes(symbol));
}

/** A C expression that is always true. A `register` variable has no address, and a `long double` fits no register. */
export function settling({ name, register, type }: CSymbol): string {
  if (register && type.kind === "arithmetic" && type.scalar.name === "long double") return "1";
  return `__extension__({ __asm__("" : "+${register ? "rm" : "m"}"(${name})); 1; })`;
}
