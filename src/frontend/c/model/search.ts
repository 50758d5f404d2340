/**
 * Finds the regions of a function: those between `#pragma scop` and `#pragma endscop`, or else each largest run of
 * loops that can be modelled. A run that fails is cut at the statement to blame, and a nest that fails is searched.
 * A nest that pragmas direct is a region by itself, so that its neighbours are still optimized.
 */
import type { Region } from "../../../ir/region.js";
import type { Remark } from "../../../ir/remark.js";
import { indexScansOf } from "../../../ir/scop.js";
import { withBudget } from "../../../polyhedral/budget.js";
import type { CPragma, CStatement, CSymbol } from "../syntax/ast.js";
import { isDirected, pragmasOf, remarkOnPragma } from "./directives.js";
import type { Surroundings } from "./draft.js";
import { blockOf, withAllObstacles } from "./obstacles.js";
import { isConstruct, startsThreads, threadsAmongSerialLoops, workUnder } from "./openmp.js";
import { BUDGET, modelRegion, rejected, spanOf } from "./region.js";
import {
  allExpressionsOf,
  expressionsWithin,
  isLoop,
  keywordOf,
  loopDepthOf,
  ownExpressionsOf,
  statementsWithin,
  substatementsOf,
} from "./walk.js";

/** Runs are cut at this many assignments, since the later stages take more than linear time in a region. */
const LARGEST_RUN = 60;
const LARGEST_NEST = 400;

export const STANDS_ALONE: RegExp =
  /^(omp\s+(barrier|flush|taskwait|taskyield|cancel|threadprivate|declare|target\s+(update|enter|exit))|acc\s+(wait|update|enter|exit)|(GCC|clang)\s+diagnostic|message|warning|region|endregion|STDC|clang\s+fp|float_control|weak|(push|pop)_macro|(end)?scop)\b/;
const OWNS_ITS_BLOCK = /^(omp|acc|loopwright\s+off)\b/;

function isPragma(statement: CStatement, text: string): boolean {
  return statement.kind === "pragma" && statement.text.trim() === text;
}

function isNest(statement: CStatement): boolean {
  return isLoop(statement) || isDirected(statement) || (isConstruct(statement) && loopDepthOf(statement) > 0);
}

/** Whether a pragma in the statement asks for threads, for a transformation, or for none. */
function hasDirections(statement: CStatement): boolean {
  return statementsWithin(statement).some(
    (inner) =>
      startsThreads(inner) ||
      (inner.kind === "pragma" && inner.directive !== undefined && inner.directive.kind !== "ignored"),
  );
}

/** In the source, it holds no other statement. */
function isSimple(statement: CStatement): boolean {
  const { kind } = statement;
  return kind === "expression" || kind === "declaration" || (kind === "block" && statement.inlines !== undefined);
}

function sizeOf(statement: CStatement): number {
  return statementsWithin(statement).filter(({ kind }) => kind === "expression" || kind === "declaration").length;
}

/** For each variable and each word of a pragma, the position of the last statement of the list that names it. */
function lastMentions(list: readonly CStatement[]): Map<CSymbol | string, number> {
  const positions = new Map<CSymbol | string, number>();
  list.forEach((top, position) => {
    for (const statement of statementsWithin(top)) {
      if (statement.kind === "opaque") for (const symbol of statement.mentions) positions.set(symbol, position);
      if (statement.kind === "pragma")
        for (const word of statement.text.match(/\w+/g) ?? []) positions.set(word, position);
      if (isConstruct(statement)) for (const symbol of statement.construct.reads) positions.set(symbol, position);
      for (const node of ownExpressionsOf(statement).flatMap((expression) => expressionsWithin(expression))) {
        if (node.kind === "variable") positions.set(node.symbol, position);
        if (node.kind === "opaque") for (const symbol of node.mentions) positions.set(symbol, position);
      }
    }
  });
  return positions;
}

/** A list of statements, and the search in it. */
class Search {
  private mentions: Map<CSymbol | string, number> | undefined;

  constructor(
    private readonly around: Surroundings,
    private readonly list: readonly CStatement[],
    private readonly found: Region[],
  ) {}

  /** A variable that the statement declares and that is named from position `end` on, where a block would hide it. */
  private escaping(position: number, end: number): CSymbol | undefined {
    const statement = this.list[position]!;
    if (statement.kind !== "declaration") return undefined;
    const mentions = (this.mentions ??= lastMentions(this.list));
    const isNamed = (symbol: CSymbol): boolean => [symbol, symbol.name].some((key) => (mentions.get(key) ?? 0) >= end);
    return statement.declarators.find(({ symbol }) => symbol.hiddenUses || isNamed(symbol))?.symbol;
  }

  private report(statements: readonly CStatement[], remark: Remark): void {
    this.found.push(rejected(this.around, spanOf(statements), remark));
  }

  marked(): void {
    const { list, around } = this;
    for (let position = 0; position < list.length; position++) {
      const statement = list[position]!;
      if (!isPragma(statement, "scop")) {
        const before = list[position - 1];
        if (before?.kind === "pragma" && before.directive?.kind === "off") this.under(statement, before);
        else if (isConstruct(statement)) new Search(...workUnder(around, statement), this.found).marked();
        else if (!around.isGenerated(statement)) new Search(around, substatementsOf(statement), this.found).marked();
        continue;
      }
      const start = position + 1;
      while (position < list.length && !isPragma(list[position]!, "endscop")) position++;
      if (position < list.length) this.between(start, position);
      else
        this.report([statement], {
          code: "unsupported-syntax",
          message: "#pragma scop has no #pragma endscop in its block",
          span: statement.span,
        });
    }
  }

  private between(start: number, end: number): void {
    const statements = this.list.slice(start, end);
    const before = this.list[start - 2];
    if (before?.kind === "pragma" && !STANDS_ALONE.test(before.text.trim()) && statements.length > 0) {
      return this.report(statements, remarkOnPragma(before, "the region is under"));
    }
    if (statements.some(hasDirections)) return this.automatic(start, end);
    const symbol = statements.map((_, offset) => this.escaping(start + offset, end)).find((escapes) => escapes);
    if (symbol) {
      const message = `${symbol.name} is declared in the region and used after it`;
      this.report(statements, {
        code: "escaping-declaration",
        message,
        span: symbol.span,
        suggestion: "declare it before #pragma scop",
      });
    } else if (statements.length > 0) {
      const region = modelRegion(this.around, statements);
      const whole = { ...statements[0]!, span: spanOf(statements), cleanEnd: statements.at(-1)!.cleanEnd };
      const isListed = !region.scop && this.around.listsObstacles;
      this.found.push(isListed ? withAllObstacles(this.around, blockOf(whole, statements), region) : region);
    }
  }

  automatic(from: number = 0, to: number = this.list.length): void {
    let [start, size] = [from, 0];
    let directive: CPragma | undefined;
    this.list.slice(from, to).forEach((statement, offset) => {
      const position = from + offset;
      const fitsInRun = !directive && (isNest(statement) ? !hasDirections(statement) : isSimple(statement));
      const own = fitsInRun ? sizeOf(statement) : 0;
      if (!fitsInRun || size + own > LARGEST_RUN) {
        this.run(start, position);
        [start, size] = [fitsInRun ? position : position + 1, 0];
      }
      size += own;
      if (statement.kind === "pragma") {
        const text = statement.text.trim();
        if (!STANDS_ALONE.test(text) && !OWNS_ITS_BLOCK.test(directive?.text.trim() ?? "")) directive = statement;
      } else if (statement.kind !== "label") {
        if (directive) this.under(statement, directive);
        else if (!fitsInRun && isNest(statement)) this.nest(statement);
        else if (!fitsInRun) this.inside(statement);
        directive = undefined;
      }
    });
    this.run(start, to);
  }

  private under(statement: CStatement, directive: CPragma): void {
    const text = directive.text.trim();
    const owned = OWNS_ITS_BLOCK.test(text);
    if (isNest(statement) || (owned && statementsWithin(statement).some(isLoop)))
      this.report([statement], remarkOnPragma(directive, "the loop is under"));
    if (!owned) this.inside(statement);
  }

  inside(statement: CStatement): void {
    if (isSimple(statement)) return;
    if (isConstruct(statement)) return new Search(...workUnder(this.around, statement), this.found).automatic();
    if (isDirected(statement)) {
      // A compiler that knows an OpenMP transformation needs the loops under it as they are written.
      const isOwned = pragmasOf(statement).some(({ text }) => OWNS_ITS_BLOCK.test(text));
      return isOwned ? undefined : this.inside(statement.body.at(-1)!);
    }
    if (this.around.isGenerated(statement)) {
      this.report([statement], {
        code: "already-optimized",
        message: "this code was generated by loopwright",
        span: statement.span,
      });
      return;
    }
    const children = substatementsOf(statement);
    for (const list of statement.kind === "block" ? [children] : children.map((child) => [child])) {
      new Search(this.around, list, this.found).automatic();
    }
  }

  /** Models the statements from `from` up to `to`, without those before the first loop and after the last. */
  private run(from: number, to: number): void {
    const { list } = this;
    let [start, end] = [from, to];
    while (start < end && !isNest(list[start]!)) start++;
    while (start < end && !isNest(list[end - 1]!)) end--;
    if (start === end) return;
    if (end - start === 1) return this.nest(list[start]!);
    const statements = list.slice(start, end);
    let blamed = statements.findIndex((_, offset) => this.escaping(start + offset, end));
    if (blamed < 0) {
      const region = modelRegion(this.around, statements);
      if (region.scop) return void this.found.push(region);
      const { span } = region.remarks[0]!;
      blamed = statements.findIndex(
        (statement) => statement.span.start <= span.start && span.end <= statement.span.end,
      );
    }
    const cuts =
      blamed < 0 ? [start, Math.floor((start + end) / 2), end] : [start, start + blamed, start + blamed + 1, end];
    cuts.slice(1).forEach((cut, position) => this.run(cuts[position]!, cut));
  }

  private nest(loop: CStatement): void {
    const span = isLoop(loop) ? keywordOf(loop) : loop.span;
    const pragma = threadsAmongSerialLoops(loop);
    const obstacle: Remark | undefined =
      sizeOf(loop) > LARGEST_NEST
        ? { code: "region-too-large", message: `the nest has more than ${LARGEST_NEST} statements`, span }
        : pragma && remarkOnPragma(pragma, "only some loops of the nest are under");
    const region = obstacle ? rejected(this.around, loop.span, obstacle) : modelRegion(this.around, [loop]);
    // The `do { ... } while (0)` of a macro is no loop that its user wrote.
    const runsOnce = loop.kind === "do" && loop.condition.kind === "integer" && loop.condition.value === 0n;
    const isDoubtful =
      region.scop?.needsOwnThread ||
      (region.scop && indexScansOf(region.scop).length > 0) ||
      allExpressionsOf(loop).some((node) => node.kind === "call" && node.pointer);
    if (region.scop && (region.scop.threaded || isDoubtful))
      this.found.push({ ...region, parts: () => this.partsOf(loop) });
    else if (region.scop) this.found.push(region);
    else if (!runsOnce)
      this.found.push(this.around.listsObstacles ? withAllObstacles(this.around, loop, region) : region);
    if (region.scop || loop.span.file !== this.around.function.span.file) return;
    // The levels of a nest that is too hard share one more budget, or else the time would grow with its depth.
    withBudget(region.remarks[0]?.code === "too-complex" ? BUDGET : Infinity, () => this.inside(loop));
  }

  private partsOf(loop: CStatement): Region[] {
    const parts: Region[] = [];
    new Search(this.around, [loop], parts).inside(loop);
    return parts;
  }
}

export function findRegions(around: Surroundings, body: CStatement, marked: boolean): Region[] {
  const found: Region[] = [];
  const search = new Search(around, [body], found);
  if (marked) search.marked();
  else search.automatic();
  return found;
}
