/**
 * Generated code is compiled even where a condition turns it off. A name that the region spells out must exist for
 * the original to compile too, but one that comes from a macro, a declaration or an inlined function may be gone
 * under other flags. Such a name needs a test by `#if`.
 */
import type { Macro } from "../preprocess/macro.js";
import { conditionalsAround, within, type SourceRange, type Stretch } from "../preprocess/trace.js";
import type { Origin } from "../syntax/scope.js";
import type { Checks } from "./checks.js";

/** The region's source text has the name, other than in the arguments of a macro that other flags may change. */
function isSpelledOut({ source, region, hasAsserts }: Checks, name: string, site: SourceRange): boolean {
  if (hasAsserts || site.position < region.stretch.from || site.position >= region.stretch.to) return false;
  const [invocation] = within(
    source.invocations,
    { from: site.position, to: site.position + 1 },
    (one) => one.site.position,
  );
  if (!invocation || invocation.source[0]!.text === name) return true;
  return !invocation.uses.some(({ macro }) => source.macros.isFlexible(macro));
}

/** It is defined outside all conditionals but `#ifndef` of its own name. */
function isAlwaysDefined({ source }: Checks, { name, origin, position }: Macro): boolean {
  const [site] =
    origin === "file" ? within(source.directives, { from: position, to: position + 1 }, (one) => one.position) : [];
  const tests = site && conditionalsAround(site).flatMap((conditional) => conditional.tests);
  return tests?.every(({ expression, outcome }) => outcome && expression === `!defined(${name})`) ?? false;
}

/** For a macro that checks or generated code name as an operand. */
export function requireDefined(checks: Checks, macro: Macro, site: SourceRange): void {
  if (
    !checks.source.macros.isFlexible(macro) ||
    isAlwaysDefined(checks, macro) ||
    isSpelledOut(checks, macro.name, site)
  )
    return;
  checks.configuration.add(`defined(${macro.name})`);
}

/** For a variable, a type, an enumerator or a field that is used at a site. */
export function requireDeclared(checks: Checks, name: string, origin: Origin, site: SourceRange): void {
  if (!origin.flexible || isSpelledOut(checks, name, site)) return;
  const { tokens } = checks.region.context;
  const { first, last } = tokens.rangeIn(origin.stretch);
  const declared = tokens.slice({ first, last }).findLast(({ text }) => text === name.split(" ").at(-1))?.site;
  if (!declared) return;
  for (const conditional of conditionalsAround(declared).toReversed()) {
    if (!checks.encloses(conditional)) checks.requireOutcome(conditional);
  }
  const at: Stretch = { from: declared.position, to: declared.position + 1 };
  const [invocation] = within(checks.source.invocations, at, (one) => one.site.position);
  const madeUp = invocation && !invocation.source.some(({ text }) => text === name);
  if (madeUp && invocation.uses.some(({ macro }) => checks.source.macros.isFlexible(macro))) {
    checks.giveUp(`under other flags ${name} may not be declared`, site);
  }
}
