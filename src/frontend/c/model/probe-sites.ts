/** Where a block with a probe can stand around a rejected nest, and which of its sizes can be read before it. */
import { groupBy } from "../../../ir/groups.js";
import type { ProbeSite, Probing } from "../../../ir/probe.js";
import type { Region } from "../../../ir/region.js";
import type { Span } from "../../../ir/source.js";
import type { CExpression, CFunction, CStatement, TranslationUnit } from "../syntax/ast.js";
import { STANDS_ALONE } from "./search.js";
import { usageOf } from "./usage.js";
import { allExpressionsOf, expressionsWithin, isLoop, statementsWithin, substatementsOf, type CLoop } from "./walk.js";

/** Any block may stand under these, so the probe goes inside. */
const TAKES_A_BLOCK =
  /^(?:omp\s+(?:section|critical|task|single|master|masked|ordered|taskgroup)\b(?!.*loop)|loopwright)/;

interface Position {
  readonly list: readonly CStatement[];
  readonly at: number;
}

/** What a jump can tell about a piece of code. */
function jumpsIn(statements: readonly CStatement[]): { labels: string[]; gotos: string[]; unknown: number } {
  const all = statements.flatMap((top) => statementsWithin(top));
  const hidden = statements.flatMap(allExpressionsOf).filter((node) => node.kind === "opaque" && node.mayJump);
  return {
    labels: all.flatMap((one) => (one.kind === "label" && one.name !== undefined ? one.name : [])),
    gotos: all.flatMap((one) => (one.kind === "goto" ? one.label : [])),
    unknown: hidden.length + all.filter((one) => one.kind === "opaque" && one.cause.includes("goto")).length,
  };
}

function hasOuterCase(statement: CStatement): boolean {
  if (statement.kind === "label") return statement.name === undefined;
  return statement.kind !== "switch" && substatementsOf(statement).some(hasOuterCase);
}

/** A jump into the block would skip the probe's start, and no compiler runs its cleanup on a computed jump out. */
function isClosed(statements: readonly CStatement[], whole: ReturnType<typeof jumpsIn>): boolean {
  const { labels, gotos, unknown } = jumpsIn(statements);
  const leadingHere = (all: readonly string[]): number => all.filter((label) => labels.includes(label)).length;
  const isComputed = statements.some((top) => statementsWithin(top).some((one) => one.kind === "opaque"));
  return (
    !statements.some(hasOuterCase) &&
    leadingHere(gotos) === leadingHere(whole.gotos) &&
    (labels.length === 0 || unknown === whole.unknown) &&
    (unknown === 0 || !isComputed || labels.length === whole.labels.length)
  );
}

function withoutConversions(node: CExpression): CExpression {
  return node.kind === "convert" ? withoutConversions(node.operand) : node;
}

/** The integers that the loop's counter is compared with. */
function limitsOf({ condition }: CLoop): CExpression[] {
  const test = condition && withoutConversions(condition);
  if (test?.kind !== "binary" || !["<", "<=", ">", ">=", "!="].includes(test.operator)) return [];
  return [test.left, test.right]
    .map(withoutConversions)
    .filter(({ type }) => type.kind === "arithmetic" && type.scalar.kind !== "float");
}

/** Whether the loop reads its limits first of all, so that a read just before it is as safe. */
function startsWithTest(loop: CLoop): boolean {
  const initial = loop.kind === "for" && loop.initial ? allExpressionsOf(loop.initial) : [];
  const acts = (node: CExpression): boolean =>
    node.kind === "call" || node.kind === "opaque" || ("target" in node && node.target.kind !== "variable");
  return loop.kind !== "do" && ![...initial, ...(loop.condition ? expressionsWithin(loop.condition) : [])].some(acts);
}

function sizesOf(unit: TranslationUnit, statement: CStatement): string[] {
  const { assigned } = usageOf(statement);
  const { start, end } = statement.span;
  const textOf = (node: CExpression, mayLoad: boolean): string | undefined => {
    if (node.type.volatile || node.type.atomic) return undefined;
    if (node.kind === "variable") {
      const { name, storage, span } = node.symbol;
      const isInside = span.file === statement.span.file && start <= span.start && span.start < end;
      const isReadable = mayLoad || storage === "parameter" || storage === "automatic";
      return isReadable && !isInside && !assigned.has(node.symbol) && !unit.mayBeMacro(name) ? name : undefined;
    }
    if (node.kind !== "member" || !mayLoad || unit.mayBeMacro(node.field.name)) return undefined;
    const [base, link] = node.base.kind === "dereference" ? [node.base.operand, "->"] : [node.base, "."];
    const text = textOf(base, mayLoad);
    return text && text + link + node.field.name;
  };
  const names = statementsWithin(statement)
    .filter(isLoop)
    .flatMap((loop) =>
      limitsOf(loop).flatMap((limit) => textOf(limit, loop === statement && startsWithTest(loop)) ?? []),
    );
  return [...new Set(names)];
}

function siteFinder(unit: TranslationUnit, { body }: CFunction): (span: Span) => ProbeSite | undefined {
  const jumps = jumpsIn([body]);
  const positions = groupBy(
    statementsWithin(body).flatMap((parent) => {
      const children = substatementsOf(parent);
      const lists = parent.kind === "block" ? [children] : children.map((child) => [child]);
      return lists.flatMap((list) => list.map((_, at): Position => ({ list, at })));
    }),
    ({ list, at }) => list[at]!.span.start,
  );
  return ({ file, start, end }) => {
    for (const { list, at } of positions.get(start) ?? []) {
      let last = at;
      while (list[last] && list[last]!.span.end < end) last++;
      const own = list.slice(at, last + 1);
      const isNest = own.some((top) => statementsWithin(top).some(isLoop));
      if (!isNest || list[last]?.span.end !== end || own[0]!.span.file !== file) continue;
      let first = at;
      const binds = (one?: CStatement): boolean =>
        one?.kind === "pragma" && ![STANDS_ALONE, TAKES_A_BLOCK].some((kind) => kind.test(one.text.trim()));
      while (binds(list[first - 1])) first--;
      const span = unit.replaceable(list[first]!, list[last]!);
      if (!span || own.some(({ kind }) => kind === "declaration") || !isClosed(own, jumps)) continue;
      const pragmas = list.slice(first, last + 1).flatMap((top) => statementsWithin(top));
      const startsTeam = pragmas.some((one) => one.kind === "pragma" && /^\s*omp\b.*\bparallel\b/.test(one.text));
      return { span, startsTeam, sizes: own.length === 1 ? sizesOf(unit, own[0]!) : [] };
    }
    return undefined;
  };
}

export function probingOf(unit: TranslationUnit): Probing {
  const own = unit.functions.filter(({ inMainFile }) => inMainFile);
  const owners = new Map(own.map((one) => [`${one.helperOffset} ${one.name}`, one]));
  const finders = new Map<CFunction, ReturnType<typeof siteFinder>>();
  return {
    siteOf({ scop, span, function: name, functionStart }: Region) {
      if (scop) return { span, startsTeam: scop.threaded === true, sizes: [] };
      const owner = owners.get(`${functionStart} ${name}`);
      if (!owner || owner.span.file !== span.file || owner.body.kind === "opaque") return undefined;
      if (!finders.has(owner)) finders.set(owner, siteFinder(unit, owner));
      return finders.get(owner)!(span);
    },
    jumpTargets: own
      .filter(({ callsSetjmp }) => callsSetjmp)
      .map(({ span, helperOffset }) => ({ start: helperOffset, end: span.end })),
  };
}
