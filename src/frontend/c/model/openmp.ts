/**
 * The user's OpenMP constructs. A program without races gives what a team of one thread gives, unless it depends on how
 * the iterations are dealt out. So where no value passes through a thread's own variables, the constructs are modelled
 * as the statements under them, and the pragmas stay on the original text:
 *
 *     #pragma omp parallel
 *     {
 *     #pragma omp for                        for (i = 0; i < n; i++) S(i);
 *       for (i = 0; i < n; i++) S(i);        for (i = 0; i < n; i++) T(i);
 *     #pragma omp for nowait
 *       for (i = 0; i < n; i++) T(i);
 *     }
 *
 * Elsewhere the threading stays, and what each thread runs under it is searched for regions. The same output must serve
 * a build without OpenMP, where a private variable is the outer one.
 */
import type { COpenMp, CExpression, CPragma, CStatement, CSymbol } from "../syntax/ast.js";
import type { Surroundings } from "./draft.js";
import { reject } from "./rejection.js";
import { isShared, usageOf, usageOfTrips, whyLive, type Liveness } from "./usage.js";
import {
  allExpressionsOf,
  expressionsWithin,
  isLoop,
  ownExpressionsOf,
  rowCallOf,
  statementsWithin,
  substatementsOf,
} from "./walk.js";

/** A block without braces in the source: the pragma, and the statement under it unless it is a barrier. */
export type Construct = Extract<CStatement, { kind: "block" }> & { readonly construct: COpenMp };

export function isConstruct(statement: CStatement): statement is Construct {
  return statement.kind === "block" && statement.construct !== undefined;
}

function pragmaOf({ body }: Construct): CPragma {
  return body[0] as CPragma;
}

function has({ construct }: Construct, ...parts: readonly string[]): boolean {
  return construct.parts.some((part) => parts.includes(part));
}

/** A region that holds a skipped pragma runs only under flags that skip it too. */
function isInForce(statement: CStatement): statement is Construct {
  return isConstruct(statement) && !pragmaOf(statement).skipped;
}

export function startsThreads(statement: CStatement): boolean {
  return isInForce(statement) && has(statement, "parallel");
}

/** The loops that the construct applies to, as far as they are nested directly. */
function boundLoops({ body, construct }: Construct): Extract<CStatement, { kind: "for" }>[] {
  const loops = [];
  for (let inner = body[1]; inner && loops.length < construct.loops;) {
    if (inner.kind === "for") loops.push(inner);
    inner =
      inner.kind === "for" ? inner.body : inner.kind === "block" && inner.body.length === 1 ? inner.body[0] : undefined;
  }
  return loops;
}

function countersOf(statement: Construct): CSymbol[] {
  return boundLoops(statement).flatMap(({ initial }) => [...usageOf(initial).assigned]);
}

function declaredIn(statement: CStatement): CSymbol[] {
  return statement.kind === "declaration" ? statement.declarators.map(({ symbol }) => symbol) : [];
}

function refuse(statement: Construct, cause: string, suggestion?: string): never {
  const { text, span } = pragmaOf(statement);
  reject("user-directive", `#pragma ${text} stays: ${cause}`, span, suggestion);
}

/** Whether the statement only adds to the variable, or whatever the operator says. */
function onlyAccumulates(statement: CStatement, symbol: CSymbol, operator: string): boolean {
  const isIt = (node: CExpression): boolean => node.kind === "variable" && node.symbol === symbol;
  const updates = statementsWithin(statement).filter((inner) => {
    const node = inner.kind === "expression" ? inner.expression : undefined;
    if (node?.kind !== "update" || !isIt(node.target) || node.computation.kind !== "arithmetic") return false;
    return node.computation.scalar.kind === "integer" && node.operator.replace("-", "+") === operator.replace("-", "+");
  });
  return updates.length === allExpressionsOf(statement).filter(isIt).length;
}

function checkClauses(around: Surroundings, statement: Construct): void {
  const { demand, privates, firstPrivates, reductions, reads, loops } = statement.construct;
  if (has(statement, "sections", "section", "critical", "task", "taskloop", "taskgroup"))
    refuse(statement, "such a construct is not modelled");
  if (demand) refuse(statement, `its clause ${demand} is not modelled`);
  if (boundLoops(statement).length < loops) refuse(statement, "its loops are not nested directly");
  for (const { symbol, operator } of reductions) {
    const isInteger = symbol.type.kind === "arithmetic" && symbol.type.scalar.kind === "integer";
    if (symbol.type.kind !== "arithmetic") refuse(statement, `${symbol.name} is reduced, and is no number`);
    if (!isInteger) refuse(statement, `the bits of ${symbol.name} depend on how the iterations are dealt out`);
    if (isShared(symbol)) refuse(statement, `${symbol.name} is global or static, or its address is taken`);
    if (!onlyAccumulates(statement, symbol, operator))
      refuse(statement, `${symbol.name} may be used other than by ${operator}=`);
  }
  const { assigned } = usageOf(statement);
  const changing = firstPrivates.find((symbol) => isShared(symbol) || !isScalar(symbol) || assigned.has(symbol));
  if (changing && !assigned.has(changing))
    refuse(
      statement,
      `firstprivate is modelled only for local scalars whose address is not taken, unlike ${changing.name}`,
    );
  if (changing) refuse(statement, `each thread may change its copy of ${changing.name}`);
  const counters = has(statement, "for") ? countersOf(statement).filter((symbol) => !reads.includes(symbol)) : [];
  const live = [...privates, ...counters].find((symbol) => around.isLive(symbol, statement));
  if (live)
    refuse(
      statement,
      `${live.name} is private, and ${whyLive(around.isLive, live, statement, "loop")}`,
      `declare ${live.name} inside the loop`,
    );
}

function isScalar({ type }: CSymbol): boolean {
  return type.kind === "arithmetic" || type.kind === "pointer";
}

/** Whether one thread runs each instance of the statements under it. */
function sharesWork(statement: CStatement): statement is Construct {
  return isInForce(statement) && has(statement, "for", "single", "master", "masked");
}

/** The statements down to the constructs that share work, and without what is under those. */
function replicatedIn(statement: CStatement): CStatement[] {
  return [statement, ...(sharesWork(statement) ? [] : substatementsOf(statement).flatMap(replicatedIn))];
}

/** All threads run what is under no other construct. It may only set their own variables, and all alike. */
function checkTeam(around: Surroundings, team: Construct): void {
  const statements = replicatedIn(team);
  const own = new Set([...team.construct.privates, ...statements.flatMap(declaredIn)]);
  const set = new Set<CSymbol>();
  for (const statement of statements) {
    if (rowCallOf(statement)) refuse(team, "each thread runs a statement that stores");
    for (const { symbol, initializer } of statement.kind === "declaration" ? statement.declarators : [])
      if (initializer) set.add(symbol);
    for (const node of ownExpressionsOf(statement).flatMap((one) => expressionsWithin(one))) {
      if (node.kind !== "assign" && node.kind !== "update") continue;
      if (node.target.kind !== "variable" || !own.has(node.target.symbol))
        refuse(team, "each thread runs a statement that stores");
      set.add(node.target.symbol);
    }
  }
  for (const work of statements.filter(sharesWork)) {
    const { assigned } = usageOf(work);
    const loop = boundLoops(work).at(-1);
    const { exposed } = loop ? usageOfTrips(loop) : usageOf(work);
    const mentioned = new Set(
      allExpressionsOf(work).flatMap((node) => (node.kind === "variable" ? [node.symbol] : [])),
    );
    const counters = countersOf(work);
    for (const symbol of own) {
      const mayChange = isShared(symbol) || (isScalar(symbol) ? assigned : mentioned).has(symbol);
      const isCarried = set.has(symbol) && exposed.has(symbol) && !counters.includes(symbol);
      if (!mayChange || !(isCarried || around.isLive(symbol, work))) continue;
      const use = isCarried ? "" : `, and it ${whyLive(around.isLive, symbol, work, "loop")}`;
      refuse(team, `what each thread leaves in ${symbol.name} depends on its iterations${use}`);
    }
  }
}

/** Rejects the statement of a region unless each construct in it means what the statement under it does. */
export function checkConstructs(
  around: Surroundings,
  statement: CStatement,
  place: "outside" | "team" | "work" = "outside",
): void {
  let inner = place;
  if (isInForce(statement)) {
    checkClauses(around, statement);
    const starts = has(statement, "parallel");
    const needsTeam = !starts && (sharesWork(statement) || has(statement, "barrier"));
    if (needsTeam && place !== "team") refuse(statement, "it belongs to a team that starts outside the nest");
    if (sharesWork(statement)) inner = "work";
    else if (starts) inner = "team";
    if (starts && inner === "team") checkTeam(around, statement);
  }
  for (const child of substatementsOf(statement)) checkConstructs(around, child, inner);
}

/** A pragma in a nest that also has loops on one thread. Those are better judged apart from the others. */
export function threadsAmongSerialLoops(statement: CStatement): CPragma | undefined {
  const isSharedLoop = (inner: CStatement): inner is Construct => isInForce(inner) && has(inner, "for");
  const holdsNone = (inner: CStatement): boolean => !statementsWithin(inner).some(isSharedLoop);
  const hasSerialLoop = (inner: CStatement): boolean =>
    !isSharedLoop(inner) && ((isLoop(inner) && holdsNone(inner)) || substatementsOf(inner).some(hasSerialLoop));
  const first = statementsWithin(statement).find(isSharedLoop);
  return first && hasSerialLoop(statement) ? pragmaOf(first) : undefined;
}

/**
 * What each thread runs where the construct stays, and what surrounds the regions in it. Other threads may read a shared
 * variable at any time. Nothing under `simd` is searched, since no directive of ours may stand there.
 */
export function workUnder(around: Surroundings, statement: Construct): [Surroundings, CStatement[]] {
  const { privates, firstPrivates, reads, loops, listsAllVariables } = statement.construct;
  const bound = boundLoops(statement);
  const work =
    has(statement, "simd") || bound.length < loops ? [] : loops > 0 ? [bound.at(-1)!.body] : statement.body.slice(1);
  const counters = countersOf(statement);
  const own = new Set([...privates, ...firstPrivates, ...counters, ...statementsWithin(statement).flatMap(declaredIn)]);
  const outer = around.team;
  const forks = has(statement, "parallel", "task", "taskloop");
  const team = {
    inSequence: outer?.inSequence ?? around.isLive,
    unset: [...(outer?.unset ?? []), ...privates].filter((symbol) => !counters.includes(symbol)),
    listsAllVariables: listsAllVariables || (outer?.listsAllVariables ?? false),
  };
  const isLive: Liveness = (symbol, after) =>
    reads.includes(symbol) ||
    (own.has(symbol) ? team.inSequence(symbol, after) : forks || around.isLive(symbol, after));
  return [{ ...around, team, isLive }, work];
}
