/**
 * Bounds for subscripts that come from data, which the guard finds by a look at the index arrays (an inspector, after
 * Saltz, Mirchandaney and Crowley, "Run-time parallelization and scheduling of loops").
 *
 *     for (e = begin[r]; e < begin[r + 1]; e++)       e lies between the least begin[r] and the greatest begin[r + 1] - 1,
 *       sum += x[column[e]];                          and x is read between the least and the greatest column[e] there
 *
 * An array that the region writes gets no scan, since its stores might change the indices. Its subscripts may still have
 * bounds by way of variables, as in `int v = bytes[i]; count[v]++;`.
 */
import { expressionsOf, type Action, type While } from "../../../ir/action.js";
import { alwaysEvaluated, binary, convert, dependsOn, expressionKey, index, nodesOf } from "../../../ir/expression.js";
import { rewrite, type Element, type Expression, type Local } from "../../../ir/expression.js";
import { descendantsOf, type Node } from "../../../ir/loop-ast.js";
import { iteratorNames, type Bounds, type IndexScan, type ScannedCells, type Statement } from "../../../ir/scop.js";
import { INDEX, INT } from "../../../ir/types.js";
import { rangeOf } from "../../../ir/value-range.js";
import { affine, plus, times, ZERO } from "../../../polyhedral/affine.js";
import { isSubset, projectOut, UNIVERSE } from "../../../polyhedral/set.js";
import type { ModelledArray } from "./arrays.js";
import { blockOf } from "./blocks.js";
import { NotAffine, type Draft } from "./draft.js";
import { envelopeOf } from "./envelopes.js";
import { neverWraps } from "./expressions.js";
import { linearize } from "./parameters.js";
import { asConstant, multiply, polynomial, polynomialKey, type Polynomial } from "./polynomial.js";

/** A subscript is a sum of such terms. */
interface Term extends Bounds {
  readonly stride: Polynomial;
  readonly scans: readonly IndexScan[];
}

/** `for (counter = start; counter < end; counter++)` inside a statement. */
interface CountedLoop {
  readonly loop: While<Action>;
  readonly start: Expression;
  readonly end: Expression;
}

const ONE = polynomial(1);

function fail(): never {
  throw new NotAffine("has no bounds");
}

/** Without the conversions that cannot move an address. With `fitsInt`, the value is known to. */
function unconverted(node: Expression, fitsInt: boolean = false): Expression {
  if (node.kind !== "convert" || node.type.kind !== "integer" || node.operand.type.kind !== "integer") return node;
  const [to, from] = [node.type, node.operand.type];
  const widens = to.signed === from.signed ? to.bits >= from.bits : to.signed && to.bits > from.bits;
  const keeps = to.bits === INDEX.bits || widens || (fitsInt && to.signed && to.bits >= INT.bits);
  return keeps ? unconverted(node.operand, fitsInt) : node;
}

function isLocal(node: Expression, { name }: Local): boolean {
  const bare = unconverted(node, true);
  return bare.kind === "local" && bare.name === name;
}

function targetOf(node: Node): Local | undefined {
  const target = node.kind === "assign" ? node.target : node.kind === "declare" ? node.local : undefined;
  return target?.kind === "local" ? target : undefined;
}

function valuesGivenTo({ name }: Local, body: readonly Action[]): Expression[] {
  return descendantsOf(body).flatMap((node) => (targetOf(node)?.name === name && "value" in node && node.value) || []);
}

/** Its counter must be set just twice, and be used nowhere but in the loop. */
function countedLoopOf(counter: Local, { body }: Statement): CountedLoop | undefined {
  const [start, next, other] = valuesGivenTo(counter, body);
  const step = next && unconverted(next, true);
  const amount = step?.kind === "binary" && step.operator === "+" && isLocal(step.left, counter) && rangeOf(step.right);
  const loop = descendantsOf(body).find((node) => {
    const last = node.kind === "while" ? node.body.at(-1) : undefined;
    return last?.kind === "assign" && last.value === next;
  }) as While<Action> | undefined;
  if (!start || other || !loop || !amount || amount[0] !== 1n || amount[1] !== 1n) return undefined;
  const { condition } = loop;
  const mentionsIn = (actions: readonly Action[]): number =>
    expressionsOf(actions)
      .flatMap((root) => nodesOf(root))
      .filter((node) => node.kind === "local" && node.name === counter.name).length;
  const openings = descendantsOf(body).filter((node) => targetOf(node)?.name === counter.name).length - 1;
  const isTested = condition.kind === "binary" && /^<=?$/.test(condition.operator) && isLocal(condition.left, counter);
  if (!isTested || mentionsIn(body) > mentionsIn([loop]) + openings) return undefined;
  const bound = convert(condition.right, INDEX);
  return { loop, start, end: condition.operator === "<" ? bound : binary("+", bound, index(1)) };
}

export class IndexScanner {
  private readonly scans: Map<string, IndexScan> = new Map();
  private readonly found: Map<ModelledArray, ScannedCells[] | undefined> = new Map();

  constructor(
    private readonly draft: Draft,
    private readonly arrays: readonly ModelledArray[],
    private readonly statements: readonly Statement[],
  ) {}

  /** Boxes that together hold all cells that the region touches in the array. */
  cellsOf(open: ModelledArray): ScannedCells[] | undefined {
    // A failing assertion may stand before the reads that the scans count on.
    const isFit =
      open.root.kind !== "rows" &&
      this.draft.asserting.size === 0 &&
      !this.arrays.some(({ written, table }) => written && table);
    const boxes = (): ScannedCells[] => {
      const all = this.statements.flatMap((statement) =>
        expressionsOf(statement.body)
          .flatMap((root) => nodesOf(root))
          .flatMap((node) => (node.kind === "element" && node.array === open.array.name ? [node] : []))
          .map((element) => this.boxOf(open, element, statement)),
      );
      if (open.written && all.some(({ scans }) => scans.length > 0)) fail();
      return [...new Map(all.map((cells) => [JSON.stringify([cells.array.layout, cells.box]), cells])).values()];
    };
    if (!this.found.has(open)) this.found.set(open, isFit ? this.draft.tentatively(boxes) : undefined);
    return this.found.get(open);
  }

  private boxOf({ array }: ModelledArray, { subscripts }: Element, statement: Statement): ScannedCells {
    const { layout } = array;
    const dimensions = subscripts.map((subscript) => this.termsOf(subscript, statement));
    const scans = [...new Set(dimensions.flat().flatMap((term) => term.scans))];
    const [terms, other] = dimensions;
    if (other || layout.kind !== "nested") return { array, scans, box: dimensions.map((own) => this.joined(own)) };
    const strides = terms!.map(({ stride }) => index(linearize(this.draft, stride) ?? fail()));
    const view = { kind: "flat", base: layout.base, strides, suffix: layout.suffixes[0]! } as const;
    const box = terms!.map(({ first, last }) => ({ first, last }));
    return { array: { ...array, layout: view, extents: box.map(() => undefined) }, scans, box };
  }

  private joined(terms: readonly Term[]): Bounds {
    return terms.reduce(
      (sum: Bounds, { first, last, stride }): Bounds => {
        const factor = asConstant(stride) ?? fail();
        const [low, high] = factor < 0 ? [last, first] : [first, last];
        return { first: plus(sum.first, times(low, factor)), last: plus(sum.last, times(high, factor)) };
      },
      { first: ZERO, last: ZERO },
    );
  }

  private envelopeOf(value: Expression, { domain }: Statement): readonly [Polynomial, Polynomial] | undefined {
    const isPlain = nodesOf(value).every(({ kind }) => kind !== "element" && kind !== "local");
    const [least, most] = rangeOf(value);
    if (!isPlain) return most - least < 2n ** 16n ? [polynomial(Number(least)), polynomial(Number(most))] : undefined;
    return this.draft.tentatively(() => envelopeOf(this.draft, value, { domain, certain: false }));
  }

  private termsOf(given: Expression, statement: Statement): Term[] {
    const envelope = this.envelopeOf(given, statement);
    if (envelope) {
      const [first, last] = envelope.map((end) => linearize(this.draft, end) ?? fail());
      return [{ first: first!, last: last!, stride: ONE, scans: [] }];
    }
    const leaf = unconverted(given, true);
    const node = leaf.kind === "element" && leaf.subscripts.length > 0 ? leaf : unconverted(given);
    if (node.kind === "local") return this.termsOfLocal(node, statement);
    if (node.kind === "element") {
      const definition = node.subscripts.length === 0 ? this.definitionOf(node, statement) : undefined;
      return definition ? this.termsOf(...definition) : [this.indicesIn(node, statement)];
    }
    if (node.kind !== "binary" || !(neverWraps(node.type) || node.type.bits === INDEX.bits)) fail();
    const { operator, left, right } = node;
    const scaled = (operand: Expression, factor: Polynomial): Term[] =>
      this.termsOf(operand, statement).map((term) => ({ ...term, stride: multiply(term.stride, factor) }));
    if (operator === "+" || operator === "-")
      return [...scaled(left, ONE), ...scaled(right, polynomial(operator === "+" ? 1 : -1))];
    const fixed = (operand: Expression): Polynomial | undefined => {
      const [least, most] = this.envelopeOf(operand, statement) ?? [];
      return least && polynomialKey(least) === polynomialKey(most!) ? least : undefined;
    };
    const factor = operator === "*" ? fixed(right) : fail();
    return factor ? scaled(left, factor) : scaled(right, fixed(left) ?? fail());
  }

  /** The value of a variable that one statement sets, earlier in the same iteration. */
  private definitionOf({ array }: Element, reader: Statement): [Expression, Statement] | undefined {
    const [writer, other] = this.statements.filter(({ accesses }) =>
      accesses.some((access) => access.array === array && access.kind !== "read"),
    );
    const [action, more] = writer?.body ?? [];
    if (!writer || other || more || action?.kind !== "assign") return undefined;
    const isEarlier =
      this.statements.indexOf(writer) < this.statements.indexOf(reader) &&
      writer.iterators.every((iterator, at) => iterator === reader.iterators[at]);
    return isEarlier && isSubset(reader.domain, writer.domain) ? [action.value, writer] : undefined;
  }

  private termsOfLocal(local: Local, statement: Statement): Term[] {
    const [value, other] = valuesGivenTo(local, statement.body);
    if (value && !other)
      return nodesOf(value).some((node) => isLocal(node, local)) ? fail() : this.termsOf(value, statement);
    const counted = countedLoopOf(local, statement) ?? fail();
    const [from, to] = [counted.start, counted.end].map((end) => this.envelopeOf(end, statement));
    if (!from || !to) return [this.termFor(this.rowsOf(counted, statement))];
    const [first, end] = [from[0], to[1]].map((one) => linearize(this.draft, one) ?? fail());
    return [{ first: first!, last: plus(end!, -1), stride: ONE, scans: [] }];
  }

  private termFor(scan: IndexScan, earlier: readonly IndexScan[] = []): Term {
    return { first: affine(scan.least), last: affine(scan.most), stride: ONE, scans: [...earlier, scan] };
  }

  /** The value over cells that the statement surely reads and nothing writes, with its variables resolved. */
  private resolved(value: Expression, statement: Statement): Expression {
    return rewrite(value, (node) => {
      if (node.kind === "call") fail();
      if (node.kind === "local") {
        const [own, other] = valuesGivenTo(node, statement.body);
        const isFirst = statement.body.some((action) => "value" in action && action.value === own);
        return own && !other && isFirst && !nodesOf(own).some((part) => isLocal(part, node))
          ? this.resolved(own, statement)
          : fail();
      }
      if (node.kind !== "element") return undefined;
      const definition = node.subscripts.length === 0 ? this.definitionOf(node, statement) : undefined;
      if (definition) return this.resolved(...definition);
      const access = statement.accesses.find(({ id }) => id === node.access)!;
      const isAffine = node.subscripts.every(({ kind }) => kind === "index");
      return isAffine && access.exact && !access.conditional && this.isReadable(node) ? node : fail();
    });
  }

  private isReadable({ array }: Element): boolean {
    const { written, root } = this.arrays.find((own) => own.array.name === array)!;
    return !written && (root.kind === "object" || root.kind === "pointer");
  }

  /** Over all instances of the statement. */
  private overInstances(low: Expression, high: Expression | undefined, statement: Statement): IndexScan {
    const all = iteratorNames(statement);
    const iterators = all.filter((name) => dependsOn(low, name) || (high && dependsOn(high, name)));
    const points = projectOut(
      statement.domain,
      all.filter((name) => !iterators.includes(name)),
    );
    const { when, box } = blockOf(this.draft, points, points, iterators) ?? fail();
    const loops = box.map((bounds, at) => ({ ...bounds, counter: iterators[at]! }));
    return this.scanOf({ when, loops, low, high, cost: { statement: statement.id, iterators, isInRows: false } });
  }

  private rowsOf({ loop, start, end }: CountedLoop, statement: Statement): IndexScan {
    if (!statement.body.includes(loop) || !statement.body.some((action) => "value" in action && action.value === start))
      fail();
    const [low, limit] = [convert(start, INDEX), end].map((own) => this.resolved(own, statement));
    return this.overInstances(low!, binary("-", limit!, index(1)), statement);
  }

  /** The values of an index array, which the statement reads in each instance, or in each trip along a sparse row. */
  private indicesIn(element: Element, statement: Statement): Term {
    const locals = element.subscripts.flatMap((root) => nodesOf(root)).filter((node) => node.kind === "local");
    if (element.type.kind !== "integer") fail();
    if (locals.length === 0)
      return this.termFor(this.overInstances(this.resolved(element, statement), undefined, statement));
    const counted = countedLoopOf(locals[0]!, statement) ?? fail();
    const rows = this.rowsOf(counted, statement);
    const [subscript, other] = element.subscripts;
    const isSure = counted.loop.body
      .flatMap((action) => ("condition" in action ? [action.condition] : expressionsOf([action])))
      .some((root) => alwaysEvaluated(root).some((node) => expressionKey(node) === expressionKey(element)));
    const { first, last } = this.joined(this.termsOf(subscript!, statement));
    const shift = first.constant;
    const isShifted = (end: Bounds["first"], name: string): boolean =>
      JSON.stringify(end) === JSON.stringify(plus(name, shift));
    if (other || !isSure || !this.isReadable(element) || !isShifted(first, rows.least) || !isShifted(last, rows.most))
      fail();
    const counter = "entry";
    const low = { ...element, subscripts: [index(counter)] };
    const cost = { ...rows.cost, isInRows: true };
    return this.termFor(this.scanOf({ when: UNIVERSE, loops: [{ counter, first, last }], low, cost }), [rows]);
  }

  private scanOf(scan: Omit<IndexScan, "least" | "most" | "arrays">): IndexScan {
    const values = [scan.low, scan.high ?? scan.low];
    const key = JSON.stringify([scan.when, scan.loops, values.map(expressionKey)]);
    const read = values
      .flatMap((root) => nodesOf(root))
      .flatMap((node) => (node.kind === "element" ? [node.array] : []));
    const arrays = this.arrays.map(({ array }) => array).filter(({ name }) => read.includes(name));
    const [least, most] = ["least", "most"].map((role) => `${read[0] ?? "index"}_${role}#scan${this.scans.size}`);
    if (!this.scans.has(key)) this.scans.set(key, { ...scan, least: least!, most: most!, arrays });
    return this.scans.get(key)!;
  }
}
