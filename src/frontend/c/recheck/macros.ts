/**
 * Checks that the macros of a passage still mean what we read. A number is compared by value and type. Any other
 * definition is compared as text: the macro is used with made-up arguments, and its expansion must be that of the
 * body we saw. The compiler expands both sides, so the size macros inside them may change freely.
 */
import { spell, type Lexeme } from "../preprocess/lexer.js";
import { substitute, type Macro } from "../preprocess/macro.js";
import { within, type MacroUse, type SourceRange } from "../preprocess/trace.js";
import type { Checks, Passage } from "./checks.js";
import { requireDefined } from "./existence.js";

/** A cast binds tighter than any binary operator, so the size is 1 only if the name expands to one operand. */
export function operandCheck(name: string, type: string): string {
  return `__builtin_constant_p(${name}) && sizeof((char)${name}) == 1 && __builtin_types_compatible_p(__typeof__(${name}), ${type})`;
}

class InvalidProbe extends Error {}

/** The use and its replacement. Numbers make good probes: they are never macros, and paste with most tokens. */
function probe({ macro, argumentCount }: MacroUse): { use: string; replacement: readonly Lexeme[] } | undefined {
  const probes = Array.from({ length: argumentCount }, (_, index): Lexeme => ({
    kind: "number",
    text: `${7001 + index}`,
    spaced: false,
  }));
  const fail = (): never => {
    throw new InvalidProbe();
  };
  try {
    const replacement = substitute(macro, {
      arguments: probes.map((one) => [one]),
      expand: (tokens) => tokens,
      consume: () => {},
      spend: () => {},
      fail,
    });
    return {
      use: macro.parameters ? `${macro.name}(${probes.map(({ text }) => text).join(",")})` : macro.name,
      replacement,
    };
  } catch (error) {
    if (error instanceof InvalidProbe) return undefined;
    throw error;
  }
}

function isBalanced(tokens: readonly Lexeme[]): boolean {
  let depth = 0;
  return tokens.every(({ text }) => (depth += text === "(" ? 1 : text === ")" ? -1 : 0) >= 0) && depth === 0;
}

/** Zero is left to the comparison of texts, since `-0.0 == 0.0`. */
function isNumber({ parameters, body, origin }: Macro): boolean {
  const text = body.map((token) => token.text).join("");
  return (
    origin === "compiler" ||
    (!parameters &&
      body.length <= 4 &&
      text.length < 100 &&
      /^(\(?)-?[\d.]*[1-9][\w.]*\)?$/.test(text) &&
      isBalanced(body))
  );
}

export function checkUse(checks: Checks, use: MacroUse, site: SourceRange): void {
  const { macros } = checks.source;
  const { name, body } = use.macro;
  if (name === "__COUNTER__") return checks.giveUp("__COUNTER__ would count otherwise in the optimized file", site);
  if (!macros.isFlexible(use.macro) || !checks.requireUnchanged(name, site)) return;
  if (isNumber(use.macro)) {
    requireDefined(checks, use.macro, site);
    checks.conditions.add(`${operandCheck(name, `__typeof__(${spell(body)})`)} && ${name} == ${spell(body)}`);
    return;
  }
  const probed = probe(use);
  const recursive = body.some(
    ({ text }) => !use.macro.parameters?.includes(text) && macros.possibleWords(text).has(name),
  );
  // As in `#define unused __attribute__((unused))`. Its body would be expanded once more, so it is given as a string.
  const namesOnlyItself =
    !use.macro.parameters && body.every(({ text }) => text === name || !macros.isEverDefined(text));
  if (
    !probed ||
    !isBalanced(probed.replacement) ||
    (recursive && !namesOnlyItself) ||
    macros.possibleWords(name).has("_Pragma")
  ) {
    return checks.giveUp(`other flags may change the macro ${name} in a way that can't be tested`, site);
  }
  const text = spell(probed.replacement);
  const expected = recursive ? `"${text.replace(/["\\]/g, "\\$&")}"` : `LOOPWRIGHT_TEXT(${text})`;
  checks.conditions.add(`!__builtin_strcmp(LOOPWRIGHT_TEXT(${probed.use}), ${expected})`);
}

/** Generated code spells this name again, so it must be no macro there. */
function checkName(checks: Checks, name: string, called: boolean, site: SourceRange): void {
  const { macros } = checks.source;
  const macro = macros.inForceAt(name, checks.position);
  const harmless = !macro || (macro.parameters ? !called : spell(macro.body) === name);
  if (!harmless) checks.giveUp(`${name} is a macro as well, which generated code would expand again`, site);
  else if (macros.isVariableName(name) && checks.requireUnchanged(name, site)) {
    checks.configuration.add(`${macro ? "" : "!"}defined(${name})`);
  }
}

/** `named` has the first tokens of the expansions that became `constant` nodes. */
export function checkMacros(checks: Checks, { context, stretch }: Passage, named: ReadonlySet<number>): void {
  const { tokens } = context;
  for (const { site, uses } of within(checks.source.invocations, stretch, (one) => one.site.position)) {
    const distinct = new Map(uses.map((use) => [`${use.macro.name} ${use.argumentCount}`, use]));
    for (const use of distinct.values()) checkUse(checks, use, site);
  }
  const { first, last } = tokens.rangeIn(stretch);
  for (let at = first; at <= last; at++) {
    const { kind, text, mark, site } = tokens.all[at]!;
    if (mark && named.has(at)) at += mark.length - 1;
    else if (mark) for (const use of mark.uses) checkUse(checks, use, site);
    // Generated code spells no attribute again.
    else if (text === "__attribute__") at = tokens.after(at + 1) - 1;
    else if (kind === "name")
      checkName(checks, text, tokens.text(at + 1) === "(" || tokens.text(at + 1) + tokens.text(at + 2) === ")(", site);
  }
}
