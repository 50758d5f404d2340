/**
 * Loops under the user's `#pragma omp parallel for`. Without a race, such a loop gives what it gives on one thread, so
 * it is modelled as a plain loop, and the pragma stays on the original text. Only its private variables differ: their
 * last values are lost with OpenMP and kept without, so nothing may read them afterwards.
 */
import type { CPragma, CStatement, CSymbol, TranslationUnit } from "../syntax/ast.js";
import type { Draft } from "./draft.js";
import { reject } from "./rejection.js";
import { isShared, usageOf } from "./usage.js";
import { allExpressionsOf, isLoop, mapSubstatements, statementsWithin } from "./walk.js";

/** A block without braces in the source, whose body is the loop alone. */
export type Team = Extract<CStatement, { kind: "block" }> & {
  readonly team: NonNullable<Extract<CStatement, { kind: "block" }>["team"]>;
};

const HEAD = /^omp\s+parallel\s+for(?:\s+simd)?\b/;
const CLAUSE = /^[\s,]*(\w+)\s*\(([\w\s,]*)\)/;
/** What these say bears on speed alone. A chunk must be a number, since a variable would count as read. */
const HARMLESS = /^(?:default (?:shared|none)|schedule (?:static|dynamic|guided|auto|runtime)(?: \d+)?)$/;

export function isTeam(statement: CStatement): statement is Team {
  return statement.kind === "block" && statement.team !== undefined;
}

/** The variables that the heads of the first `count` loops assign. */
function countersOf(loop: CStatement, count: number): CSymbol[] {
  const loops = statementsWithin(loop).filter(isLoop).slice(0, count);
  return loops.flatMap((inner) => (inner.kind === "for" ? [...usageOf(inner.initial).assigned] : []));
}

/** Undefined where a clause asks for more than threads, as `reduction`, `lastprivate` and `num_threads` do. */
function privatesOf(unit: TranslationUnit, pragma: CPragma, loop: CStatement): CSymbol[] | undefined {
  const head = HEAD.exec(pragma.text.trim());
  if (!head || pragma.skipped || pragma.text.match(/\w+/g)!.some(unit.mayBeMacro)) return undefined;
  const mentioned = allExpressionsOf(loop).flatMap((node) => (node.kind === "variable" ? [node.symbol] : []));
  const isFixed = (symbol: CSymbol): boolean =>
    !isShared(symbol) && !usageOf(loop).assigned.has(symbol) && /^(?:arithmetic|pointer)$/.test(symbol.type.kind);
  const privates = countersOf(loop, 1);
  for (let rest = head.input.slice(head[0].length); rest !== "";) {
    const [text, name, operands = ""] = CLAUSE.exec(rest) ?? [];
    if (text === undefined) return undefined;
    const words: string[] = operands.match(/\w+/g) ?? [];
    const named = mentioned.filter((symbol) => words.includes(symbol.name));
    if (name === "private") privates.push(...named);
    else if (name === "collapse" && /^\d$/.test(words.join())) privates.push(...countersOf(loop, Number(words[0])));
    else if (
      name === "firstprivate" ? !named.every(isFixed) : name !== "shared" && !HARMLESS.test([name, ...words].join(" "))
    )
      return undefined;
    rest = rest.slice(text.length);
  }
  return [...new Set(privates)];
}

/** The same statement, in which each such pragma and its loop are one block. */
export function bindTeams(unit: TranslationUnit, statement: CStatement): CStatement {
  const mapped = mapSubstatements(statement, (inner) => [bindTeams(unit, inner)]);
  if (mapped.kind !== "block" || mapped.directed) return mapped;
  const body: CStatement[] = [];
  for (const loop of mapped.body) {
    const pragma = body.at(-1);
    const isHead = pragma?.kind === "pragma" && loop.kind === "for" && pragma.span.file === loop.span.file;
    const privates = isHead ? privatesOf(unit, pragma, loop) : undefined;
    if (!isHead || !privates) {
      body.push(loop);
      continue;
    }
    const place = {
      span: { ...pragma.span, end: loop.span.end },
      cleanStart: pragma.cleanStart,
      cleanEnd: loop.cleanEnd,
    };
    body.splice(-1, 1, { kind: "block", body: [loop], team: { pragma, privates }, ...place });
  }
  return { ...mapped, body };
}

export function enterTeam(draft: Draft, statement: Team): void {
  const { pragma, privates } = statement.team;
  const live = privates.find((symbol) => !draft.declared.has(symbol) && draft.around.isLive(symbol, statement));
  if (live) {
    const message = `${live.name} is private under #pragma ${pragma.text}, and may be read after the loop`;
    reject("user-directive", message, pragma.span, `declare ${live.name} inside the loop`);
  }
  draft.isThreaded = true;
}

/** A pragma in a nest that also has loops on one thread. Those are better judged apart from the others. */
export function teamAmongSerialLoops(statement: CStatement): CPragma | undefined {
  const hasTeam = (inner: CStatement): boolean => statementsWithin(inner).some(isTeam);
  const all = statementsWithin(statement);
  const teams = all.filter(isTeam);
  if (teams.length === 0) return undefined;
  const shared = new Set(teams.flatMap((team) => statementsWithin(team)));
  return all.some((inner) => isLoop(inner) && !shared.has(inner) && !hasTeam(inner))
    ? teams[0]!.team.pragma
    : undefined;
}
