/** From the bytes of a C file to its typed tree. */
import { inEffect } from "../flags.js";
import { preprocess } from "../preprocess/index.js";
import type { CInput } from "../preprocess/input.js";
import type { Token } from "../preprocess/trace.js";
import type { CFunction, CSymbol, Declarator, TranslationUnit } from "./ast.js";
import type { Attribute } from "./attributes.js";
import { Context, type Unit } from "./context.js";
import { buildDeclaration, recordDeclaration } from "./declarations.js";
import { splitExternals } from "./externals.js";
import { measureFlexibility } from "./flexibility.js";
import { readFunction, type BuiltFunction } from "./functions.js";
import { attempt, loadGrammar, SyntaxTrouble } from "./grammar.js";
import { maySpeakOfOthers, neededAmong, rangeOf } from "./needed.js";
import { namesUnderPragmas, pragmasInForce } from "./pragmas.js";
import { replaceableSpan } from "./replaceable.js";
import { BUILT_IN, Scope } from "./scope.js";
import { buildPragma } from "./statements.js";
import { TokenList, type Range } from "./token-list.js";

export type { CInput };
export type * from "./ast.js";

const contexts = new WeakMap<CFunction, Context>();

/** The record of how a function was read. */
export function contextOf(definition: CFunction): Context {
  void definition.body;
  return contexts.get(definition)!;
}

function threadPrivateIn(tokens: readonly Token[]): Set<string> {
  const lists = tokens.flatMap(
    ({ kind, text }) => (kind === "pragma" && /^omp threadprivate(.*)/.exec(text)?.[1]) || [],
  );
  return new Set(lists.join().match(/[\w$]+/g));
}

function hasUnknownResult({ symbol: { type } }: Declarator): boolean {
  return type.kind === "function" && type.result.kind === "unknown";
}

/** A macro from an unread header may hide an attribute of the functions that the declaration seems to name. */
function unreadPrototypes(tokens: TokenList, { first, last }: Range): (readonly [string, Attribute])[] {
  const label = "a declaration that is not understood";
  const found: (readonly [string, Attribute])[] = [];
  for (let token = first; token < last; token = tokens.after(token)) {
    if (tokens.isIdentifier(token) && tokens.text(token + 1) === "(")
      found.push([tokens.text(token), { name: "", operands: "", bearing: "use", label, token }]);
  }
  return found;
}

/** Throws `InputError` for input that is plainly malformed. */
export async function parseC(input: CInput): Promise<TranslationUnit> {
  const source = preprocess(input);
  const tokens = new TokenList(source.tokens);
  const externals = neededAmong(splitExternals(tokens), tokens, source);
  const unit: Unit = {
    source,
    tokens,
    externals: externals.map(rangeOf),
    model: input.dataModel,
    parse: await loadGrammar(),
    isFlexible: measureFlexibility(source),
    fileScope: new Scope(),
    implied: new Map(),
    definedNames: new Set(),
    threadPrivate: threadPrivateIn(source.tokens),
    flags: inEffect((input.compilerFlags ?? []).map((flag) => [flag])).flat(),
    pragmasAt: pragmasInForce(tokens),
    declarations: new Map(),
    constants: new Map(),
    flexibleConstants: new Set(),
    fieldOrigins: new Map(),
    recordNames: new Map(),
    symbolCount: 0,
  };
  const attach = (name: string, attribute: Attribute): void =>
    recordDeclaration(unit, name, { attributes: [attribute], storage: new Set(), origin: BUILT_IN });
  const built: BuiltFunction[] = [];
  for (const external of externals) {
    if (external.kind === "definition") built.push(readFunction(unit, external));
    else {
      const context = new Context(unit, external);
      // The names of a declaration that can't be read stay undeclared, and so have unknown types.
      const read = attempt(() => buildDeclaration(context, context.parse(external, "declaration")));
      if (read instanceof SyntaxTrouble || read.some(hasUnknownResult)) {
        for (const [name, attribute] of unreadPrototypes(tokens, external)) attach(name, attribute);
      }
    }
  }
  for (const [name, attribute] of namesUnderPragmas(tokens)) attach(name, attribute);
  const definitions = new Map<CSymbol, CFunction | undefined>();
  for (const { function: definition, context } of built) {
    contexts.set(definition, context);
    definitions.set(definition.symbol, definitions.has(definition.symbol) ? undefined : definition);
    if (definition.hasScop || maySpeakOfOthers(tokens, context.range)) void definition.body;
  }
  return {
    dataModel: input.dataModel,
    functions: built.map((one) => one.function),
    loopPragmas: source.tokens.flatMap(({ words, site }, at) =>
      words && words !== "ignored" && site.file === source.main
        ? [buildPragma(new Context(unit, { first: at, last: at }), at)]
        : [],
    ),
    hasOpenMp: source.tokens.some(
      ({ kind, text }) => kind === "pragma" && /^omp\s+(?:parallel|teams|target)\b/.test(text),
    ),
    get takenNames() {
      return source.takenNames;
    },
    mayBeMacro: (name) => source.macros.isEverDefined(name),
    isFixedMacro: (name) => source.macros.isFixed(name),
    possibleWords: (name) => source.macros.possibleWords(name),
    presumedPlace: source.presumedPlace,
    definitionOf: (symbol) => definitions.get(symbol),
    replaceable: (first, last) => replaceableSpan(unit, first, last),
    textOf: (span) => source.files.get(span.file)?.text.slice(span.start, span.end) ?? "",
  };
}
