/**
 * What must hold when the output is compiled, perhaps with other flags, for our reading of a region to stand. Only
 * what flags can change is checked, and sizes may change freely. docs/preprocessing.md lists the checks.
 */
import type { Span } from "../../../ir/source.js";
import type { DataModel } from "../../../ir/types.js";
import { countBefore } from "../../model/source-file.js";
import type { CExpression, CFunction, TranslationUnit } from "../syntax/ast.js";
import type { Note } from "../syntax/context.js";
import { contextOf } from "../syntax/index.js";
import { headerOf, isTypeGeneric } from "../../model/library.js";
import { isInterposable, mayBeReplaced } from "../syntax/meaning.js";
import type { Entity } from "../syntax/scope.js";
import { Checks, type Doubt, type Passage } from "./checks.js";
import { checkConditionals, checkDeclarations, checkEdges, checkPromises, checkStorage } from "./conditionals.js";
import { checkConstant, isVisible, valueCheck } from "./constants.js";
import { requireDeclared } from "./existence.js";
import { checkMacros } from "./macros.js";
import { checkCopy, checkEntity, checkMember } from "./types.js";

export interface Reliance {
  readonly function: CFunction;
  /** From `TranslationUnit.replaceable`. The symbols, types, fields and macros that it uses are found from it. */
  readonly span: Span;
  /** Functions whose bodies were inlined or judged pure, directly or not. */
  readonly inlined: readonly CFunction[];
  /**
   * The `constant` nodes whose present value was relied on, by name. All others must be printed by name, or not
   * matter. The lengths of the arrays that the region names count as printed by name, or as `sizeof` quotients.
   */
  readonly fixedConstants: ReadonlyMap<string, bigint>;
  /** Functions whose attributes were relied on. */
  readonly called?: readonly string[];
  /** Structs that are copied field by field. */
  readonly copied?: readonly CExpression[];
  /** The operands of `assert` were relied on, which `NDEBUG` takes away. */
  readonly hasAsserts?: boolean;
}

export interface Recheck {
  /** An `#if` expression, to be evaluated just before the region. */
  readonly configuration?: string;
  /**
   * C conditions, valid just before the region, that may be joined by `&&` as they are. They fold to constants, save
   * for the row lengths of variable-length arrays. They may mention `LOOPWRIGHT_TEXT`.
   */
  readonly conditions: readonly string[];
  /** For a type, the typedefs of the C library that we took for it. A pointer to the one must not stand for the other. */
  readonly typedefs: ReadonlyMap<string, readonly string[]>;
  /** Something that can't be rechecked: the region must be rejected. */
  readonly doubt?: Doubt;
}

function notesOf({ context, stretch }: Passage): Note[] {
  const { first, last } = context.tokens.rangeIn(stretch);
  const before = (limit: number): number => countBefore(context.notes, ({ token }) => token < limit);
  return context.notes.slice(before(first), before(last + 1));
}

/** Fails under `-fsso-struct`. */
const NATIVE_ORDER = "(union { short lw_s; char lw_c; }){1}.lw_c == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)";
const NO_INTERPOSITION = "!(defined(__PIC__) && !defined(__PIE__) && defined(__ELF__))";

function targetCheck(type: Extract<Note, { kind: "target" }>["type"], model: DataModel): string {
  if (type === "enum") return "sizeof(enum { LOOPWRIGHT_ENUMERATOR }) == 4";
  if (type === "bool") return "(bool)2 == 1";
  if (type === "true" || type === "false") return `${type} == ${Number(type === "true")}`;
  if (type === "char") return `(char)-1 ${model.charIsSigned ? "== -1" : "== 255"}`;
  return `sizeof(${type}) == ${(type === "long" ? model.longBits : model.longDoubleBits) / 8}`;
}

/** A header that we did not read may include `<tgmath.h>`, or give the name to another function. */
function checkMathFunction(checks: Checks, { name, token }: Entity): void {
  const { macros, missingHeaders } = checks.source;
  const hasTgmath = missingHeaders.has("tgmath.h") && isTypeGeneric(name);
  const isGeneric = hasTgmath && token < 0;
  if (headerOf(name) === "math.h" && (hasTgmath || macros.sawUnknownHeader))
    checks.configuration.add(`${isGeneric ? "" : "!"}defined(${name})`);
}

/** Gives whether anything that the passage names has a type that flags can change. */
function checkEntities(checks: Checks, passage: Passage, notes: readonly Note[]): boolean {
  const { context, stretch } = passage;
  const { first } = context.tokens.rangeIn(stretch);
  const seen = new Set<Entity>();
  let anyFlexible = false;
  for (const note of notes) {
    if (note.kind !== "entity" || seen.has(note.entity)) continue;
    const { entity } = note;
    seen.add(entity);

    const flexible = entity.origin.flexible || context.redeclarable.has(entity.name);
    anyFlexible ||= flexible;
    // The checks on the passage's own text cover what it declares.
    if (entity.local && entity.token >= first) continue;
    const site = context.tokens.site(note.token);
    const isFunction = entity.kind === "symbol" && entity.symbol.type.kind === "function";
    if (isFunction && context.unit.definedNames.has(entity.name)) continue;
    if (entity.kind === "symbol" && passage.context !== checks.region.context && !isVisible(checks, entity)) {
      checks.giveUp(`${entity.name} means something else where the loops stand`, site);
    }
    if (isFunction) {
      checkMathFunction(checks, entity);
      continue;
    }
    requireDeclared(checks, entity.name, entity.origin, site);
    checkEntity(checks, entity, flexible, site);
    if (flexible && entity.kind === "symbol") checkStorage(checks, entity.origin, entity.local);
  }
  return anyFlexible;
}

export function recheck(unit: TranslationUnit, reliance: Reliance): Recheck {
  const context = contextOf(reliance.function);
  const { source, tokens, constants, fieldOrigins } = context.unit;
  const region = { context, stretch: source.stretchIn(reliance.span) };
  const inlined = reliance.inlined
    .map(contextOf)
    .map((inner) => ({ context: inner, stretch: tokens.stretch(inner.range) }));
  const passages = [region, ...inlined];
  const checks = new Checks(source, region, reliance.hasAsserts ?? false);
  checkEdges(checks);

  const regionStart = tokens.rangeIn(region.stretch).first;
  const outer = new Set(
    notesOf(region).flatMap((note) =>
      note.kind === "entity" && note.entity.kind === "symbol" && (!note.entity.local || note.entity.token < regionStart)
        ? [note.entity.symbol]
        : [],
    ),
  );
  for (const callee of reliance.inlined) {
    checkDeclarations(checks, callee.name);
    if (isInterposable(callee) && !mayBeReplaced(callee)) checks.configuration.add(NO_INTERPOSITION);
  }
  for (const name of reliance.called ?? []) checkPromises(checks, name);
  const typedefs = new Map<string, string[]>();
  let anyFlexible = false;
  for (const passage of passages) {
    const notes = notesOf(passage);
    const named = new Set<number>();
    checkConditionals(checks, passage);
    anyFlexible = checkEntities(checks, passage, notes) || anyFlexible;
    for (const note of notes) {
      const site = tokens.site(note.token);
      if (note.kind === "target") checks.conditions.add(targetCheck(note.type, unit.dataModel));
      else if (note.kind === "typedef") typedefs.set(note.type, [...new Set(typedefs.get(note.type)).add(note.name)]);
      else if (note.kind === "constant") {
        checkConstant(checks, note.expression, site);
        if ("mark" in constants.get(note.expression)!) named.add(note.token);
      } else if (note.kind === "member") {
        const origin = fieldOrigins.get(note.expression.field);
        if (origin && origin.stretch.from > checks.position)
          checks.giveUp(`the field ${note.expression.field.name} is declared only after the loops`, site);
        if (note.expression.type.kind !== "pointer") checks.conditions.add(NATIVE_ORDER);
        checkMember(checks, note.expression, anyFlexible || !!origin?.flexible, outer, site);
        if (origin?.flexible) {
          requireDeclared(checks, note.expression.field.name, origin, site);
          checkStorage(checks, origin, false);
        }
      }
    }
    checkMacros(checks, passage, named);
  }
  for (const struct of reliance.copied ?? []) checkCopy(checks, struct, anyFlexible, outer, tokens.site(regionStart));
  // Elsewhere `size_t` may be `unsigned int` or `unsigned long long`, and then its width follows the pointer's.
  if (unit.dataModel.longBits !== 64) checks.conditions.add(`sizeof(void *) == ${unit.dataModel.pointerBits / 8}`);
  for (const [name, value] of reliance.fixedConstants) {
    if (context.unit.flexibleConstants.has(name)) checks.conditions.add(valueCheck(name, value));
  }
  const configuration = [...checks.configuration].join(" && ");
  return {
    ...(configuration && { configuration }),
    conditions: [...checks.conditions],
    typedefs,
    ...(checks.doubt && { doubt: checks.doubt }),
  };
}
