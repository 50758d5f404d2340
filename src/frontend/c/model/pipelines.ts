/**
 * Finds the runs of statements that may be pipelines, and that are no regions otherwise: stages that are calls, or nests
 * between which the function allocates and frees. Such a run is one region, with all its calls expanded.
 *
 *     Image t = new_image(w, h);
 *     blur(in, t);
 *     sharpen(t, out);
 *     free(t.data);
 *
 * It is offered with its allocations, and else without them. It takes the place of the regions in it only if it gains.
 */
import type { Region } from "../../../ir/region.js";
import type { Span } from "../../../ir/source.js";
import type { CExpression, CFunction, CStatement, CSymbol, TranslationUnit } from "../syntax/ast.js";
import { allocates, frees } from "./allocations.js";
import { isExpandable } from "./callees.js";
import { isDirected } from "./directives.js";
import type { Surroundings } from "./draft.js";
import { expandAllCalls } from "./expand-calls.js";
import { isConstruct } from "./openmp.js";
import { modelRegion, spanOf } from "./region.js";
import { livenessIn, usageOf } from "./usage.js";
import { allExpressionsOf, isLoop, loopDepthOf, statementsWithin, substatementsOf } from "./walk.js";

const MOST_STATEMENTS = 160;
const MOST_ALLOCATIONS = 16;

/** One statement of the source, as what it expands to. */
interface Item {
  readonly statements: readonly CStatement[];
  readonly role: "nest" | "call" | "allocation" | "release" | "plain" | "obstacle";
}

/** By the text alone, so that no other body need be read: those with a loop, or two calls of such. */
export function possibleHostsAmong(unit: TranslationUnit, functions: readonly CFunction[]): CFunction[] {
  const looping = new Set(unit.functions.filter(({ firstLoop }) => firstLoop).map(({ name }) => name));
  const callsIn = ({ span }: CFunction): string[] =>
    (unit.textOf(span).match(/\w+(?=\s*\()/g) ?? []).filter((word) => looping.has(word));
  return functions.filter((definition) => definition.firstLoop !== undefined || callsIn(definition).length > 1);
}

/** The functions with loops that a statement calls, and whose bodies can take their place. */
function stagesCalledBy(unit: TranslationUnit, statement: CStatement): CFunction[] {
  return (statement.kind === "expression" || statement.kind === "declaration" ? allExpressionsOf(statement) : [])
    .flatMap((node) => (node.kind === "call" && node.callee && unit.definitionOf(node.callee)) || [])
    .filter((callee) => callee.firstLoop && isExpandable(callee));
}

/** A look at the unexpanded list, which spares most functions all further work. */
function mayHoldPipeline(unit: TranslationUnit, list: readonly CStatement[]): boolean {
  const stages = list.filter((one) => isLoop(one) || stagesCalledBy(unit, one).length > 0);
  if (stages.length < 2) return false;
  const mayAllocate = (node: CExpression): boolean =>
    node.kind === "call" && /^(?:pointer|record)$/.test(node.type.kind) && (allocates(node) || !node.library);
  const hasAllocation = list.some((one) => !isLoop(one) && allExpressionsOf(one).some(mayAllocate));
  if (stages.every(isLoop)) return hasAllocation;
  const isArray = (symbol: CSymbol): boolean => symbol.type.kind === "array";
  return (
    hasAllocation ||
    stages.some((stage) => [...usageOf(stage).exposed].some(isArray)) ||
    stages.flatMap((stage) => stagesCalledBy(unit, stage)).some(({ body }) => loopDepthOf(body) > 1)
  );
}

function roleOf(statements: readonly CStatement[], { isGenerated }: Surroundings): Item["role"] {
  const all = statements.flatMap((statement) => statementsWithin(statement));
  const isForeign = (one: CStatement): boolean =>
    /^(?:pragma|label|opaque)$/.test(one.kind) || isGenerated(one) || isConstruct(one) || isDirected(one);
  if (all.some(isForeign) || statements.some(({ kind }) => /^(?:return|goto|break|continue|switch)$/.test(kind)))
    return "obstacle";
  if (statements.some(isLoop)) return "nest";
  const nodes = statements.flatMap(allExpressionsOf);
  if (all.some(isLoop)) return statements.some((one) => one.kind === "block" && one.inlines) ? "call" : "obstacle";
  if (nodes.some(allocates)) return "allocation";
  return nodes.some(frees) && !all.some(({ kind }) => kind === "return" || kind === "goto") ? "release" : "plain";
}

function itemsOf(list: readonly CStatement[], around: Surroundings): Item[] {
  const groups: CStatement[][] = [];
  for (const statement of list) {
    const last = groups.at(-1)?.[0];
    // What a pragma stands before is part of it.
    const joins = last && (last.span.start === statement.span.start || groups.at(-1)!.at(-1)!.kind === "pragma");
    if (joins) groups.at(-1)!.push(statement);
    else groups.push([statement]);
  }
  return groups.map((statements) => ({ statements, role: roleOf(statements, around) }));
}

function isStage({ role }: Item): boolean {
  return role === "nest" || role === "call";
}

/** The search in one list. `regions` are those of the function that have a Scop. */
class Runs {
  constructor(
    private readonly around: Surroundings,
    private readonly items: readonly Item[],
    private readonly regions: readonly Span[],
  ) {}

  private statementsIn(start: number, end: number): CStatement[] {
    return this.items.slice(start, end).flatMap(({ statements }) => statements);
  }

  /** The position of a declaration that a block around the items would hide from those after them. */
  private escaping(start: number, end: number): number | undefined {
    const rest = this.statementsIn(end, Infinity);
    const named = new Set(rest.flatMap(allExpressionsOf).flatMap(symbolsOf));
    // `sizeof`, pragmas and `asm` leave no node for a name.
    const words = new Set(rest.flatMap(({ span }) => this.around.unit.textOf(span).match(/[\w$]+/g) ?? []));
    const escapes = (statement: CStatement): boolean =>
      statement.kind === "declaration" &&
      statement.declarators.some(({ symbol }) => symbol.hiddenUses || named.has(symbol) || words.has(symbol.name));
    const at = this.items.slice(start, end).findIndex(({ statements }) => statements.some(escapes));
    return at < 0 ? undefined : start + at;
  }

  /** The region, or the position to blame. */
  private model(start: number, end: number): Region | number {
    const statements = this.statementsIn(start, end);
    const middle = Math.floor((start + end) / 2);
    const { start: from, end: to } = spanOf(statements);
    const isCut = (other: Span): boolean =>
      other.start < to && from < other.end && (other.start < from || to < other.end);
    const size = statements.flatMap((one) => statementsWithin(one)).filter(({ kind }) => kind === "expression").length;
    if (this.regions.some(isCut) || size > MOST_STATEMENTS) return middle;
    const escaping = this.escaping(start, end);
    if (escaping !== undefined) return escaping;
    let region = modelRegion(this.around, statements);
    // Where the guess fails at run time, the stages that are calls still run their own new loops.
    const mayGuess = !this.items.slice(start, end).some(({ role }) => role === "nest");
    if (!region.scop && mayGuess && region.remarks[0]!.code === "conflicting-assumptions")
      region = modelRegion({ ...this.around, equatesFields: true }, statements);
    if (region.scop) return { ...region, scop: { ...region.scop, isPipeline: true } };
    const { span } = region.remarks[0]!;
    const holds = ({ span: own }: CStatement): boolean => own.start <= span.start && span.end <= own.end;
    const blamed = this.items.findIndex((item, at) => start <= at && at < end && item.statements.some(holds));
    return blamed < 0 ? middle : blamed;
  }

  /** The stages from `start` up to `end` with the allocations before them and the releases after, within the limits. */
  private withAllocations(start: number, end: number, [from, to]: readonly [number, number]): Region | undefined {
    const { items } = this;
    const last = items.findLastIndex(({ role }, at) => at < to && (role === "release" || at === end - 1));
    const isBare = ({ statements }: Item): boolean =>
      statements.every((one) => one.kind === "declaration" && one.declarators.every(isBareStruct));
    const firsts = items.flatMap((item, at) =>
      from <= at && at <= start && (item.role === "allocation" || at === start || isBare(item)) ? [at] : [],
    );
    for (const first of firsts.slice(-MOST_ALLOCATIONS)) {
      if (
        !this.statementsIn(first, last + 1)
          .flatMap(allExpressionsOf)
          .some(allocates)
      )
        break;
      const region = this.model(first, last + 1);
      if (typeof region !== "number") return region;
      if (region >= start && region < end && isStage(items[region]!)) break;
    }
    return undefined;
  }

  /** Those among the items from `from` up to `to`, of which none is an obstacle. */
  within(from: number, to: number): Region[] {
    const stages = this.items.flatMap((item, at) => (from <= at && at < to && isStage(item) ? [at] : []));
    if (stages.length < 2) return [];
    const [start, end] = [stages[0]!, stages.at(-1)! + 1];
    const bare = (): Region[] => {
      // Nests alone are a region anyway.
      if (!stages.some((at) => this.items[at]!.role === "call")) return [];
      const region = this.model(start, end);
      return typeof region === "number" ? [...this.within(from, region), ...this.within(region + 1, to)] : [region];
    };
    const whole = this.withAllocations(start, end, [from, to]);
    return whole ? [{ ...whole, parts: bare }] : bare();
  }
}

function isBareStruct({ symbol, initializer }: { symbol: CSymbol; initializer?: CExpression }): boolean {
  return symbol.type.kind === "record" && !initializer;
}

function symbolsOf(node: CExpression): readonly CSymbol[] {
  return node.kind === "variable" ? [node.symbol] : node.kind === "opaque" ? node.mentions : [];
}

/** The lists of statements that are not under a pragma. */
function listsIn(statement: CStatement, { isGenerated }: Pick<Surroundings, "isGenerated">): (readonly CStatement[])[] {
  if (isGenerated(statement) || isConstruct(statement) || isDirected(statement)) return [];
  if (statement.kind === "block" && statement.inlines) return [];
  const children = substatementsOf(statement);
  const free = children.filter((_, at) => children[at - 1]?.kind !== "pragma");
  return [...(statement.kind === "block" ? [children] : []), ...free.flatMap((one) => listsIn(one, { isGenerated }))];
}

/** `regions` are all that were found in the file. */
export function findPipelines(
  unit: TranslationUnit,
  host: CFunction,
  surroundings: () => Omit<Surroundings, "isLive">,
  regions: readonly Region[],
): Region[] {
  if (!statementsWithin(host.body).some((one) => one.kind === "block" && mayHoldPipeline(unit, one.body))) return [];
  const body = expandAllCalls(unit, host);
  const around: Surroundings = { ...surroundings(), isLive: livenessIn(body), followsAllocations: true };
  const taken = regions.flatMap(({ scop, span }) => (scop && span.file === host.span.file ? [span] : []));
  return listsIn(body, around).flatMap((list) => {
    const items = itemsOf(list, around);
    const obstacles = items.flatMap(({ role }, at) => (role === "obstacle" ? [at] : []));
    const runs = new Runs(around, items, taken);
    return [...obstacles, items.length].flatMap((to, at) => runs.within((obstacles[at - 1] ?? -1) + 1, to));
  });
}
