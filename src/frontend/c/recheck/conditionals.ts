/** Checks on the directives in and around a passage. */
import type { Lexeme } from "../preprocess/lexer.js";
import { isLoopHint } from "../preprocess/loop-pragmas.js";
import { conditionalsAround, within, type Conditional, type SourceRange, type Stretch } from "../preprocess/trace.js";
import { bearingOf, plainName } from "../syntax/attributes.js";
import { declaresSomething } from "../syntax/hidden-uses.js";
import { isSpecifierKeyword, THREAD_LOCAL } from "../syntax/keywords.js";
import type { Origin } from "../syntax/scope.js";
import type { Checks, Passage } from "./checks.js";
import { checkUse } from "./macros.js";

function conditionalsIn({ source }: Checks, stretch: Stretch): Conditional[] {
  return within(source.conditionals, stretch, ({ opening }) => opening.position);
}

/** Those in the stretch, and those around it that don't enclose the region too. */
function governing(checks: Checks, stretch: Stretch): Conditional[] {
  const { tokens } = checks.region.context;
  const around = conditionalsAround(tokens.site(tokens.rangeIn(stretch).first)).toReversed();
  return [...around.filter((conditional) => !checks.encloses(conditional)), ...conditionalsIn(checks, stretch)];
}

/** Such a conditional hides pragmas from compilers that don't know them. The loops compute the same either way. */
function holdsOnlyDirectives(checks: Checks, { opening, endPosition, alternatives }: Conditional): boolean {
  const { tokens } = checks.region.context;
  const inside = tokens.slice(tokens.rangeIn({ from: opening.position, to: endPosition }));
  const hasText = alternatives.some((text) => text.length > 0);
  return !hasText && inside.length > 0 && inside.every((token) => token.words !== undefined || isLoopHint(token));
}

export function checkConditionals(checks: Checks, { stretch }: Passage): void {
  for (const conditional of governing(checks, stretch))
    if (!holdsOnlyDirectives(checks, conditional)) checks.requireOutcome(conditional);
}

/** What a comparison of types can't see: which object a name stands for, and whether fields overlap. */
const STORAGE_WORDS = [...THREAD_LOCAL, "union", "register"];
const LOCAL_STORAGE_WORDS = [...STORAGE_WORDS, "static", "extern"];

/** Those that may be attributes which bear on loops. */
function bindingWords(words: ReadonlySet<string>): string[] {
  if (!words.has("__attribute__") && !words.has("__declspec") && !words.has("gnu")) return [];
  return [...words].filter((word) => !/^(?:none|unknown)$/.test(bearingOf(plainName(word))));
}

export function checkStorage(checks: Checks, { stretch }: Origin, local: boolean): void {
  const { macros, invocations } = checks.source;
  const words = local ? LOCAL_STORAGE_WORDS : STORAGE_WORDS;
  const { tokens } = checks.region.context;
  const present = new Set(tokens.slice(tokens.rangeIn(stretch)).map(({ text }) => text));
  const adds = (possible: ReadonlySet<string>): boolean =>
    words.some((word) => possible.has(word) && !present.has(word)) ||
    bindingWords(possible).some((word) => !present.has(word));
  for (const conditional of governing(checks, stretch)) {
    if (adds(new Set(conditional.alternatives.flat().map(({ text }) => text)))) checks.requireOutcome(conditional);
  }
  for (const { site, uses, result } of within(invocations, stretch, (one) => one.site.position)) {
    // A flag may turn an empty macro into `static`, though no definition in the file does.
    const mayBeStorage = local && result.length === 0;
    for (const use of uses) if (mayBeStorage || adds(macros.possibleWords(use.macro.name))) checkUse(checks, use, site);
  }
}

/** Under other flags, a function must get no attribute that would have kept it from being inlined. */
export function checkDeclarations(checks: Checks, name: string): void {
  const { conditionals, macros } = checks.source;
  for (const { origin } of checks.region.context.unit.declarations.get(name) ?? [])
    if (origin.flexible) checkStorage(checks, origin, true);
  for (const conditional of conditionals) {
    const declares = (text: readonly Lexeme[]): boolean =>
      text.some((one) => one.text === name) &&
      bindingWords(new Set(text.flatMap((one) => [...macros.possibleWords(one.text)]))).length > 0;
    if (!checks.encloses(conditional) && conditional.alternatives.some(declares)) checks.requireOutcome(conditional);
  }
}

/** Under other flags, a function must keep the attribute that lets its calls move. */
export function checkPromises(checks: Checks, name: string): void {
  checkDeclarations(checks, name);
  for (const { origin } of checks.region.context.unit.declarations.get(name) ?? []) {
    for (const conditional of governing(checks, origin.stretch)) checks.requireOutcome(conditional);
    for (const { site, uses } of within(checks.source.invocations, origin.stretch, (one) => one.site.position))
      for (const use of uses) checkUse(checks, use, site);
  }
}

/**
 * A failed check selects the original text, but that text then stands in a block. So under no flags may it declare a
 * name for later code, or be joined to the text before or after it.
 */
export function checkEdges(checks: Checks): void {
  const { context, stretch } = checks.region;
  const { tokens } = context;
  const { macros, invocations, directives } = checks.source;
  const range = tokens.rangeIn(stretch);
  const [directive] = within(directives, stretch, ({ position }) => position);
  if (directive) checks.giveUp("a #define, #undef, #include or #line stands among the loops", directive);

  const outermost = new Set<number>();
  for (let at = range.first; at <= range.last + 1; at = tokens.after(at)) outermost.add(at);
  const statementEnds = [...outermost].filter((at) => at <= range.last && /^[;{]$/.test(tokens.text(at)));
  const isOneStatement = statementEnds.length <= 1;
  const before = { from: tokens.stretch({ first: range.first - 1, last: range.first - 1 }).to, to: stretch.from };
  const after = { from: stretch.to, to: tokens.site(range.last + 1).position };
  const betweenStatements = (site: SourceRange): boolean => {
    const next = tokens.rangeIn({ from: site.position, to: site.position }).first;
    return outermost.has(next) && (next === range.first || /^(?:[;}]|#pragma)$/.test(tokens.text(next - 1)));
  };
  const emptyUses = (part: Stretch): { site: SourceRange; words: ReadonlySet<string> }[] =>
    within(invocations, part, ({ site }) => site.position)
      .filter(({ result, uses }) => result.length === 0 && uses.some(({ macro }) => macros.isFlexible(macro)))
      .map(({ site, source }) => ({ site, words: macros.possibleWords(source[0]!.text) }));

  const declares = "under other flags this may declare a name that is used after the loops";
  for (const { opening, alternatives } of conditionalsIn(checks, stretch)) {
    if (alternatives.some(declaresSomething) && betweenStatements(opening)) checks.giveUp(declares, opening);
  }
  for (const { site, words } of emptyUses(stretch)) {
    if ([...words].some(isSpecifierKeyword) && !words.has("do") && betweenStatements(site))
      checks.giveUp(declares, site);
  }
  const joins = "under other flags this text and the loops next to it form one statement";
  for (const { opening, alternatives } of isOneStatement ? [] : conditionalsIn(checks, before)) {
    if (alternatives.some((text) => /^(?:\)|else|do)$/.test(text.at(-1)?.text ?? ""))) checks.giveUp(joins, opening);
  }
  for (const { site, words } of isOneStatement ? [] : emptyUses(before)) {
    if (["if", "else", "for", "while"].some((word) => words.has(word))) checks.giveUp(joins, site);
  }
  for (const { opening, alternatives } of conditionalsIn(checks, after)) {
    if (alternatives.some((text) => text[0]?.text === "else")) checks.giveUp(joins, opening);
  }
}
