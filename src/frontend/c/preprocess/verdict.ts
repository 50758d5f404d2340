/** Decides an `#if`, `#ifdef` or one of their kin, and finds what the outcome hangs on. */
import { evaluateCondition } from "./condition.js";
import type { Verdict } from "./conditionals.js";
import { expand, type Surroundings } from "./expander.js";
import { readHeaderName, type HeaderName } from "./files.js";
import { spell, type Lexeme } from "./lexer.js";
import { BY_UNKNOWNS, FIXED } from "./trace.js";

export interface Question {
  readonly directive: string;
  readonly operands: readonly Lexeme[];
  readonly position: number;
  readonly charIsSigned: boolean;
  readonly headerExists: (header: HeaderName) => boolean;
}

/** The operators that gcc and clang both have, and that count as defined. */
const QUERIES: ReadonlySet<string> = new Set([
  "__has_include",
  "__has_include_next",
  "__has_attribute",
  "__has_builtin",
]);

export function decide(question: Question, surroundings: Surroundings): Verdict {
  const { directive, operands, position } = question;
  const { macros, fail } = surroundings;
  const names = new Set<string>();
  const isDefined = (name: string): boolean => (names.add(name), macros.get(name) !== undefined || QUERIES.has(name));
  let expression = spell(operands);
  let outcome: boolean;
  let guessed = false;
  let repeatable = true;
  if (directive.endsWith("def")) {
    const name = operands[0]?.kind === "name" ? operands[0].text : fail(`#${directive} needs a macro name`);
    const negated = directive.endsWith("ndef");
    expression = `${negated ? "!" : ""}defined(${name})`;
    outcome = isDefined(name) !== negated;
  } else {
    const { tokens, uses } = expand(operands, surroundings);
    for (const { macro } of uses) names.add(macro.name);
    repeatable = uses.every(({ macro }) => !macro.parameters || macros.variability(macro.name) === FIXED);
    outcome = evaluateCondition(tokens, {
      isDefined,
      unknownName: (name) => names.add(name),
      query: (name, inside) => {
        guessed = true;
        repeatable = false;
        const header = name.startsWith("__has_include") ? readHeaderName(inside) : undefined;
        return header ? question.headerExists(header) : QUERIES.has(name);
      },
      charIsSigned: question.charIsSigned,
      fail,
    });
  }
  let variability = guessed ? BY_UNKNOWNS : FIXED;
  for (const name of names) variability = Math.max(variability, macros.variability(name));
  return {
    expression,
    outcome,
    position,
    variability,
    names: repeatable && !names.has("__LINE__") ? [...names] : undefined,
  };
}
