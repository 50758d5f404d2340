/** From the bytes of a C file to its typed tree. */
import { preprocess } from "../preprocess/index.js";
import type { CInput } from "../preprocess/input.js";
import type { Token } from "../preprocess/trace.js";
import type { CFunction, CSymbol, TranslationUnit } from "./ast.js";
import { Context, type Unit } from "./context.js";
import { buildDeclaration } from "./declarations.js";
import { splitExternals } from "./externals.js";
import { measureFlexibility } from "./flexibility.js";
import { readFunction, type BuiltFunction } from "./functions.js";
import { attempt, loadGrammar } from "./grammar.js";
import { replaceableSpan } from "./replaceable.js";
import { Scope } from "./scope.js";
import { buildPragma } from "./statements.js";
import { TokenList } from "./token-list.js";

export type { CInput };
export type * from "./ast.js";

const contexts = new WeakMap<CFunction, Context>();

/** The record of how a function was read. */
export function contextOf(definition: CFunction): Context {
  void definition.body;
  return contexts.get(definition)!;
}

function namesInPragmas(tokens: readonly Token[], verb: string): Set<string> {
  const pragmas = tokens.filter(({ kind, text }) => kind === "pragma" && text.startsWith(verb));
  return new Set(pragmas.flatMap(({ text }) => text.slice(verb.length).match(/[\w$]+/g) ?? []));
}

/** Throws `InputError` for input that is plainly malformed. */
export async function parseC(input: CInput): Promise<TranslationUnit> {
  const source = preprocess(input);
  const tokens = new TokenList(source.tokens);
  const externals = splitExternals(tokens);
  const unit: Unit = {
    source,
    tokens,
    model: input.dataModel,
    parse: await loadGrammar(),
    isFlexible: measureFlexibility(source),
    fileScope: new Scope(),
    implied: new Map(),
    definedNames: new Set(),
    threadPrivate: namesInPragmas(source.tokens, "omp threadprivate"),
    weakNames: namesInPragmas(source.tokens, "weak"),
    constants: new Map(),
    flexibleConstants: new Set(),
    fieldOrigins: new Map(),
    recordNames: new Map(),
    symbolCount: 0,
  };
  const built: BuiltFunction[] = [];
  for (const external of externals) {
    if (external.kind === "definition") built.push(readFunction(unit, external));
    else {
      const context = new Context(unit, external);
      // The names of a declaration that can't be read stay undeclared, and so have unknown types.
      attempt(() => buildDeclaration(context, context.parse(external, "declaration")));
    }
  }
  const definitions = new Map<CSymbol, CFunction | undefined>();
  for (const { function: definition, context, replaceable } of built) {
    contexts.set(definition, context);
    definitions.set(definition.symbol, replaceable || definitions.has(definition.symbol) ? undefined : definition);
    if (definition.hasScop) void definition.body;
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
    takenNames: source.takenNames,
    mayBeMacro: (name) => source.macros.isEverDefined(name),
    presumedPlace: source.presumedPlace,
    definitionOf: (symbol) => definitions.get(symbol),
    replaceable: (first, last) => replaceableSpan(unit, first, last),
    textOf: (span) => source.files.get(span.file)?.text.slice(span.start, span.end) ?? "",
  };
}
