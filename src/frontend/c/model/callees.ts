/** What a called function does, as far as that decides whether its body can take the place of its call. */
import type { CExpression, CFunction, CStatement, CSymbol, CType, TranslationUnit } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import { isConstant } from "../syntax/types.js";
import { allocates } from "./allocations.js";
import { asBranches, hasPlainSwitches } from "./switches.js";
import { isShared } from "./usage.js";
import { allExpressionsOf, expressionsWithin, isLoop, statementsWithin } from "./walk.js";

export const MOST_STATEMENTS = 40;
export const MOST_PATHS = 64;
export const DEEPEST_CALL = 4;
const MOST_RETURNS = 4;

const needing = new WeakMap<CFunction, boolean>();
const storing = new WeakMap<CFunction, boolean>();

/** `inCycle` is the answer for a function that is met again while it is being judged. */
function remembered(
  known: WeakMap<CFunction, boolean>,
  key: CFunction,
  inCycle: boolean,
  judge: () => boolean,
): boolean {
  if (!known.has(key)) known.set(key, inCycle).set(key, judge());
  return known.get(key)!;
}

function hasVariableLength(type: CType): boolean {
  if (type.kind === "pointer") return hasVariableLength(type.target);
  if (type.kind !== "array") return false;
  return (type.length !== undefined && constantValue(type.length) === undefined) || hasVariableLength(type.element);
}

export function returnsIn(statement: CStatement): number {
  return statementsWithin(statement).filter(({ kind }) => kind === "return").length;
}

export function localsOf({ parameters, body }: CFunction): CSymbol[] {
  const declarators = statementsWithin(body).flatMap((inner) =>
    inner.kind === "declaration" ? inner.declarators : [],
  );
  return [...parameters, ...declarators.map(({ symbol }) => symbol)];
}

/** Only one case of a `switch` runs, so each adds room for its label, a statement and its jump. */
export function isTooLong({ body }: CFunction): boolean {
  const statements = statementsWithin(body);
  return statements.length > MOST_STATEMENTS + 3 * statements.filter(({ kind }) => kind === "label").length;
}

/** At most so many ways lead through the statements, of which `after` follows each that does not return. */
export function pathsThrough(list: readonly CStatement[], after: number = 1): number {
  return list.reduceRight((later, statement) => {
    if (statement.kind === "return") return 1;
    if (statement.kind === "block") return pathsThrough(statement.body, later);
    if (statement.kind === "switch") return pathsThrough([asBranches(statement)], later);
    if (statement.kind !== "if") return later;
    const { whenTrue, whenFalse } = statement;
    return pathsThrough([whenTrue], later) + (whenFalse ? pathsThrough([whenFalse], later) : later);
  }, after);
}

export function isExpandable(definition: CFunction): boolean {
  const statements = statementsWithin(definition.body);
  return (
    !isTooLong(definition) &&
    returnsIn(definition.body) <= MOST_RETURNS &&
    statements.every((inner) => !/^(opaque|goto|pragma)$/.test(inner.kind)) &&
    hasPlainSwitches(definition.body) &&
    statements.every((inner) => !isLoop(inner) || returnsIn(inner) === 0) &&
    allExpressionsOf(definition.body).every(({ kind }) => kind !== "opaque") &&
    localsOf(definition).every(
      ({ type, storage }) =>
        (/^(parameter|automatic)$/.test(storage) ||
          (storage === "static" && type.kind === "array" && isConstant(type))) &&
        !hasVariableLength(type),
    )
  );
}

/** Whether it does more than compute a number from variables of its own. */
export function needsStatements(unit: TranslationUnit, definition: CFunction): boolean {
  return remembered(needing, definition, false, () => doesMore(unit, definition));
}

function doesMore(unit: TranslationUnit, definition: CFunction): boolean {
  const callsSuch = (node: CExpression): boolean => {
    const callee = node.kind === "call" && node.callee && unit.definitionOf(node.callee);
    return !!callee && isExpandable(callee) && needsStatements(unit, callee);
  };
  const writesOutside = (node: CExpression): boolean =>
    (node.kind === "assign" || node.kind === "update") &&
    (node.target.kind !== "variable" || node.target.symbol.storage === "global");
  return (
    (definition.symbol.type.kind === "function" && definition.symbol.type.result.kind === "record") ||
    statementsWithin(definition.body).some(isLoop) ||
    localsOf(definition).some(({ type, storage }) => storage !== "parameter" && /^(array|record)$/.test(type.kind)) ||
    allExpressionsOf(definition.body).some(
      (node) => writesOutside(node) || node.type.kind === "void" || allocates(node) || callsSuch(node),
    )
  );
}

/** The variable that an lvalue is, or is a part of. */
function ownerOf(node: CExpression): CSymbol | undefined {
  if (node.kind === "variable") return node.symbol;
  if (node.kind === "member") return ownerOf(node.base);
  return node.kind === "subscript" && node.base.kind === "decay" ? ownerOf(node.base.operand) : undefined;
}

/** Whether the function, or one that it calls, may write anything but variables of its own. */
export function mayStore(unit: TranslationUnit, definition: CFunction): boolean {
  return remembered(storing, definition, true, () => stores(unit, definition));
}

function stores(unit: TranslationUnit, { body }: CFunction): boolean {
  return allExpressionsOf(body).some((node) => {
    if (node.kind === "assign" || node.kind === "update")
      return (ownerOf(node.target)?.storage ?? "global") === "global";
    if (node.kind !== "call") return node.kind === "opaque";
    if (node.library) return node.operands.some(({ type }) => type.kind === "pointer");
    const callee = node.callee && unit.definitionOf(node.callee);
    return !callee || !isExpandable(callee) || mayStore(unit, callee);
  });
}

/** Whether finding or updating the target reads something that a function could change. */
export function loadsTarget({ kind, target }: Extract<CExpression, { kind: "assign" | "update" }>): boolean {
  return expressionsWithin(target)
    .slice(kind === "assign" ? 1 : 0)
    .filter(({ type }) => type.kind === "arithmetic" || type.kind === "pointer")
    .some((node) =>
      node.kind === "variable" ? isShared(node.symbol) : /^(subscript|member|dereference|call)$/.test(node.kind),
    );
}

/** A struct need not be copied if the function can change neither the parameter nor the argument. */
export function canShare(parameter: CSymbol, argument: CExpression, definition: CFunction): boolean {
  if (parameter.type.kind !== "record" || argument.kind !== "variable") return false;
  if (parameter.addressTaken || parameter.type.volatile || parameter.type.atomic) return false;
  if (isShared(argument.symbol)) return false;
  return !allExpressionsOf(definition.body).some(
    (node) => (node.kind === "assign" || node.kind === "update") && ownerOf(node.target) === parameter,
  );
}
