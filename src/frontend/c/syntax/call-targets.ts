/** The functions that a pointer is likely to point to, and how a guard can tell that it does. */
import type { Span } from "../../../ir/source.js";
import { isMathFunction } from "../../model/library.js";
import { conditionalsAround } from "../preprocess/trace.js";
import type { CFunction, CType, TranslationUnit } from "./ast.js";
import { isLibrary } from "./calls.js";
import type { Unit } from "./context.js";
import { contextOf } from "./index.js";
import { canAlias, canName } from "./meaning.js";
import { isSameType, libraryFunction, spell } from "./types.js";

export interface CallTarget {
  readonly name: string;
  /** Absent for a function of `math.h`. */
  readonly definition?: CFunction;
  /** C text for its address. */
  readonly address: string;
}

const mentions = new WeakMap<Unit, Map<string, number[]>>();

/** For each name, the tokens where it stands without being called. */
function uncalledIn(unit: Unit): ReadonlyMap<string, readonly number[]> {
  const { tokens } = unit;
  if (!mentions.has(unit)) {
    const found = new Map<string, number[]>();
    for (const { first, last } of unit.externals) {
      for (let at = first; at <= last; at++) {
        const text = tokens.text(at);
        if (tokens.text(at + 1) === "(" || !(unit.definedNames.has(text) || isMathFunction(text))) continue;
        (found.get(text) ?? found.set(text, []).get(text)!).push(at);
      }
    }
    mentions.set(unit, found);
  }
  return mentions.get(unit)!;
}

function hasSignature(type: CType, wanted: CType): boolean {
  if (type.kind !== "function" || wanted.kind !== "function" || !type.parameters || !wanted.parameters) return false;
  const [own, other] = [
    [type.result, ...type.parameters],
    [wanted.result, ...wanted.parameters],
  ];
  return own.length === other.length && own.every((part, at) => isSameType(part, other[at]!));
}

/** A function that is declared only after the loops is reached by an alias. */
function ownTarget(definition: CFunction, host: CFunction, span: Span): CallTarget[] {
  const { name } = definition;
  if (canName(definition, host, span)) return [{ name, definition, address: name }];
  return canAlias(definition, host) ? [{ name, definition, address: `LOOPWRIGHT_LATER_${name}` }] : [];
}

/** Whether the name at this token is an operand, and no local or field. Outside functions, it is in an initializer. */
function namesGlobal(functions: readonly CFunction[], { tokens }: Unit, token: number): boolean {
  const site = tokens.site(token);
  if (!/^(?:[=,{&(?:]|[=!]=|return)$/.test(tokens.text(token - 1)) || conditionalsAround(site).length > 0) return false;
  const user = functions.find(
    ({ span }) => span.file === site.file.path && span.start <= site.start && site.end <= span.end,
  );
  if (user) return !contextOf(user).findBefore(tokens.text(token), token + 1)?.local;
  let before = token;
  while (!/^[=;]?$/.test(tokens.text(before))) before--;
  return tokens.text(before) === "=";
}

/** Only a function whose address the file takes anyway is sure to be linked. Its header may come after the loops. */
function libraryTargets(functions: readonly CFunction[], host: CFunction, type: CType): CallTarget[] {
  const context = contextOf(host);
  const { unit } = context;
  if (type.kind !== "function" || type.parameters?.length !== 1) return [];
  return [...uncalledIn(unit)].flatMap(([name, tokens]): CallTarget[] => {
    if (!isMathFunction(name) || unit.source.macros.isEverDefined(name)) return [];
    const entity = unit.fileScope.own(name);
    const implied = !entity && unit.source.missingHeaders.has("math.h") && libraryFunction(name, unit.model);
    const own = entity?.kind === "symbol" ? entity.symbol.type : implied;
    if (!own || !hasSignature(own, type) || !isLibrary(context, { name, type: own })) return [];
    if (!tokens.some((token) => namesGlobal(functions, unit, token))) return [];
    const declaration = `extern ${spell(type.result)} (${name})(${spell(type.parameters![0]!)});`;
    return [{ name, address: `__extension__({ ${declaration} &${name}; })` }];
  });
}

/** Of this type: first those whose addresses the file takes, then those whose addresses other files can take. */
export function callTargetsOf(
  { functions, definitionOf }: TranslationUnit,
  host: CFunction,
  span: Span,
  type: CType,
): CallTarget[] {
  const { unit } = contextOf(host);
  if (host.isExternalInline) return [];
  const own = functions.filter(
    (one) => one !== host && !one.isExternalInline && hasSignature(one.symbol.type, type) && definitionOf(one.symbol),
  );
  const isTaken = ({ name }: CFunction): boolean => uncalledIn(unit).has(name);
  const isExported = ({ name }: CFunction): boolean =>
    !unit.declarations.get(name)!.some(({ storage }) => storage.has("static"));
  const reached = (some: readonly CFunction[]): CallTarget[] => some.flatMap((one) => ownTarget(one, host, span));
  return [
    ...reached(own.filter(isTaken)),
    ...libraryTargets(functions, host, type),
    ...reached(own.filter((one) => !isTaken(one) && isExported(one))),
  ];
}
