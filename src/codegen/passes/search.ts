/**
 * Runs a search (`ir/searches.ts`) in vectors, exactly. The vectors only find the winning iteration; its own scalar code
 * then stores the results, so ties, NaNs and the signs of zeros come out as in the source.
 *
 *     for (i = 0; i < n; i++)                  for each block: top = the greatest a[i], found in vectors;
 *       if (a[i] > best)                =>       if (top > record) record = top, w = the block's start;
 *         best = a[i], at = i;                 while (a[w] != record) w++;       first by vectors, then by cells
 *                                              if (a[w] > best) best = a[w], at = w;
 *
 * Nothing is stored until all winners are known. So where the loop is short, or NaNs leave a doubt, it runs in order.
 */
import { allOf, anyOf, FALSE, TRUE } from "../../ir/condition.js";
import {
  alwaysEvaluated,
  binary,
  constant,
  convert,
  expressionKey,
  extremum,
  index,
  nodesOf,
  readsData,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { netEffectOf, not, type Update } from "../../ir/net-effect.js";
import { indexSum, mapExpressions, withValue } from "../../ir/nodes.js";
import { paired } from "../../ir/paired.js";
import { lanesFor, leastTripsFor, searchesIn, type Ranking, type Search } from "../../ir/searches.js";
import { isCostly, mayTrap } from "../../ir/traps.js";
import { INDEX, INT, scalarOf, type ValueType } from "../../ir/types.js";
import { affine, minus, plus, type AffineLike } from "../../polyhedral/affine.js";
import { inInstance } from "./actions.js";
import type { PassContext } from "./pass.js";
import { isOwnMemory } from "./registers.js";
import { isLaneByLane, vectorized } from "./vectorize/index.js";
import { mapLoops } from "./walk.js";

/** The vectors of a block. The winner's block is read twice, and each block ends with work across the lanes. */
const BLOCK = 64;
/** Enough vectors under way to hide the latency of a comparison. */
const CHAINS = 4;

interface Setting {
  /** Its bounds are counters. */
  readonly loop: Loop;
  readonly first: string;
  readonly last: string;
  readonly lanes: number;
  readonly local: (hint: string, type: ValueType) => Local;
  readonly fresh: PassContext["fresh"];
  /** The values of the iterations from `from` on. */
  readonly widened: (root: Expression, from: AffineLike) => Expression;
}

interface Finding {
  readonly search: Search;
  /** Where the look for the winner starts, and in the end the winner or a number outside the loop. */
  readonly at: Local;
  /** The best key. */
  readonly record?: Local;
}

const declare = (local: Local, value: Expression): Node => ({ kind: "declare", local, value });
const assign = (target: Local, value: Expression): Node => ({ kind: "assign", target, value });
const when = (condition: Expression, whenTrue: Node[], whenFalse: Node[] = []): Node => ({
  kind: "if",
  condition,
  whenTrue,
  whenFalse,
});

function pick(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  return { kind: "conditional", type: whenTrue.type, condition, whenTrue, whenFalse };
}

/** A finite key that beats no other. */
function worstOf({ key: { type }, beats }: Ranking): Expression {
  if (type.kind === "float") {
    const operand: Expression = {
      kind: "literal",
      type,
      text: type.bits > 32 ? "1.7976931348623157e308" : "3.40282347e38f",
    };
    return beats === "<" ? operand : { kind: "unary", type, operator: "-", operand };
  }
  const operand: Expression = {
    kind: "literal",
    type: INDEX,
    text: `${type.signed ? 2n ** BigInt(type.bits - 1) - 1n : 0}LL`,
  };
  return convert(
    type.signed === (beats === "<") ? operand : { kind: "unary", type: INDEX, operator: "~", operand },
    type,
  );
}

function better({ beats }: Ranking, key: Expression, best: Expression): Expression {
  return pick({ ...binary(beats, key, best), type: { ...INT, lanes: key.type.lanes } }, key, best);
}

function filtered({ filters }: Search, value: Expression, otherwise: Expression): Expression {
  return filters.reduceRight((inner, filter) => pick(filter, inner, otherwise), value);
}

/** The code before a block, for one vector of it in one of the chains, and after it. */
function partsOf({ search, at, record }: Finding, chains: number, doubt: Local, setting: Setting) {
  const { lanes, local, widened } = setting;
  const ranking = search.ranking!;
  const [worst, type] = [worstOf(ranking), { ...ranking.key.type, lanes }];
  const tops = Array.from({ length: chains }, () => local("top", type));
  const top = tops[0]!;
  const isNaN = (node: Expression): Expression => ({ ...binary("!=", node, node), type: { ...INT, lanes } });
  const step = (chain: number, from: AffineLike): Node[] => {
    const key = local("key", type);
    return [
      declare(key, widened(filtered(search, ranking.key, worst), from)),
      assign(tops[chain]!, better(ranking, key, tops[chain]!)),
      ...(ranking.takesNaN ? [when(paired("any", INT, isNaN(key)), [assign(doubt, TRUE)])] : []),
    ];
  };
  const close = (start: Expression, end: Expression): Node[] => {
    const nodes = tops.slice(1).map((other) => assign(top, better(ranking, other, top)));
    for (let half = lanes / 2; half >= 1; half /= 2) {
      const [other, order] = [local("other", type), Array.from({ length: lanes }, (_, lane) => lane ^ half)];
      nodes.push(declare(other, paired("shuffle", type, top, top, ...order.map((lane) => constant(lane, INT)))));
      nodes.push(assign(top, better(ranking, other, top)));
    }
    const best: Expression = { kind: "lane", type: scalarOf(type), operand: top, lane: 0 };
    const isFirst = search.winner === "first";
    const wins = binary(isFirst ? ranking.beats : `${ranking.beats}=`, best, record!);
    return [...nodes, when(wins, [assign(record!, best), assign(at, isFirst ? start : end)])];
  };
  return { open: tops.map((own) => declare(own, { kind: "splat", type, operand: worst })), step, close };
}

/** Finds each record and its block. The loop's last vector overlaps the one before it. */
function scan(findings: readonly Finding[], doubt: Local, setting: Setting): Node[] {
  if (findings.length === 0) return [];
  const { loop, last, lanes, fresh } = setting;
  const { counter } = loop;
  const chains = findings.length > 2 ? 1 : CHAINS / findings.length;
  const parts = findings.map((finding) => partsOf(finding, chains, doubt, setting));
  const [block, end, rest, from] = ["block", "end", "rest", "from"].map((role) => fresh(`${counter}_${role}`)) as [
    string,
    string,
    string,
    string,
  ];
  const steps = (chain: number, start: AffineLike): Node[] => parts.flatMap(({ step }) => step(chain, start));
  const round = chains * lanes;
  const body: Node[] = [
    { kind: "let", counter: end, value: extremum("min", [index(plus(block, BLOCK * lanes - 1)), index(last)]) },
    {
      kind: "let",
      counter: rest,
      value: binary("-", index(plus(end, 1)), binary("%", index(plus(minus(end, block), 1)), index(round))),
    },
    ...parts.flatMap(({ open }) => open),
    {
      ...loop,
      lower: index(block),
      upper: index(plus(rest, -round)),
      step: round,
      body: Array.from({ length: chains }, (_, chain) => steps(chain, plus(counter, chain * lanes))).flat(),
    },
    {
      ...loop,
      lower: index(rest),
      upper: index(end),
      step: lanes,
      body: [
        { kind: "let", counter: from, value: extremum("min", [index(counter), index(plus(last, 1 - lanes))]) },
        ...steps(0, from),
      ],
    },
    ...parts.flatMap(({ close }) => close(index(block), index(end))),
  ];
  return [{ ...loop, counter: block, step: BLOCK * lanes, body }];
}

/** Whether the iteration exists, which lies so many steps further on the way. */
function isInside({ search, at }: Finding, ahead: number, { first, last }: Setting): Expression {
  return search.winner === "first"
    ? binary("<=", at, index(plus(last, -ahead)))
    : binary(">=", at, index(plus(first, ahead)));
}

/** Sets the loop's counter. The bounds change no value, and let the check for overflow know its range. */
function atWinner({ at }: Finding, { loop }: Setting): Node {
  return {
    kind: "let",
    counter: loop.counter,
    value: extremum("max", [loop.lower, extremum("min", [at, loop.upper])]),
  };
}

/** Moves to the first iteration on the way that passes the filters and has the record. */
function locate(finding: Finding, setting: Setting): Node[] {
  const { search, at, record } = finding;
  const { loop, lanes, local, widened } = setting;
  const { counter } = loop;
  const tests = [...search.filters, ...(record ? [binary("==", search.ranking!.key, record)] : [])];
  if (tests.length === 0) return [];
  const sign = search.winner === "first" ? 1 : -1;
  const walk = (count: number, test: Expression): Node[] => {
    const going = local("searching", INT);
    const move = assign(at, binary("+", at, index(sign * count)));
    const body: Node[] = [atWinner(finding, setting), when(test, [assign(going, FALSE)], [move])];
    const condition = allOf([going, isInside(finding, count - 1, setting)]);
    return [declare(going, TRUE), { kind: "while", condition, body }];
  };
  const passes = filtered({ ...search, filters: tests.slice(0, -1) }, not(not(tests.at(-1)!)), FALSE);
  const byVectors = (count: number): Node[] => {
    const start = sign > 0 ? 0 : 1 - count * lanes;
    const masks = Array.from({ length: count }, (_, at) => widened(passes, plus(counter, start + at * lanes)));
    const some = masks.reduce((left, right) => ({ ...binary("||", left, right), type: left.type }));
    return walk(count * lanes, paired("any", INT, some));
  };
  // Without a record to point out a block, the way may be as long as the loop.
  return [...(record ? [] : byVectors(CHAINS)), ...byVectors(1), ...walk(1, allOf(tests))];
}

function statementIn({ body }: Loop): string | undefined {
  return descendantsOf(body).findLast((node) => node.kind === "instance")?.statement;
}

function storeWinner(finding: Finding, setting: Setting): Node {
  const { loop } = setting;
  const { search } = finding;
  const stores = search.stores.map(({ place, value }): Node => ({ kind: "assign", target: place, value }));
  return when(isInside(finding, 0, setting), [
    atWinner(finding, setting),
    ...inInstance(statementIn(loop), search.ranking ? [when(search.ranking.test, stores)] : stores),
  ]);
}

/** No processor predicts which iterations of a short search win, so one best value and its companions get choices. */
function inOrder(given: Loop, context: PassContext): Loop {
  const updates = netEffectOf(given.body)!.filter(({ isNew }) => !isNew);
  const isRead = ({ place }: Update, roots: readonly Expression[]): boolean =>
    roots.some((root) => nodesOf(root).some((node) => expressionKey(node) === expressionKey(place)));
  const isFree = ({ place, value }: Update): boolean => {
    if (value.kind !== "conditional" || (place.kind === "element" && !isOwnMemory(place, context))) return false;
    const evaluated = new Set([place, ...alwaysEvaluated(value.condition)].map(expressionKey));
    // Where the best is a subscript, each load would wait for the choice before it.
    const waits = nodesOf(value).some((node) => node.kind === "element" && node.subscripts.some(readsData));
    return (
      !waits &&
      !nodesOf(value).some(isCostly) &&
      [value.whenTrue, value.whenFalse].every((arm) => !mayTrap(arm, evaluated))
    );
  };
  const best = updates.filter((update) =>
    isRead(
      update,
      updates.filter((other) => other !== update).map(({ value }) => value),
    ),
  );
  if (best.length !== 1 || !updates.every(isFree)) return given;
  const choices = [...updates.filter((update) => update !== best[0]), ...best].map(({ place, value }): Node => ({
    kind: "assign",
    target: place,
    value: value.kind === "conditional" ? { ...value, eager: true } : value,
  }));
  return { ...given, body: inInstance(statementIn(given), choices) };
}

function inVectors(given: Loop, context: PassContext): Node[] | undefined {
  const { counter, vectorBytes, step, shared, tile } = given;
  const searches = vectorBytes && step === 1 && !shared && !tile && searchesIn(given.body, counter, context.scop);
  if (!searches) return undefined;
  const { fresh } = context;
  const lanes = lanesFor(searches, counter, vectorBytes);
  const local = (hint: string, type: ValueType): Local => ({ kind: "local", type, name: fresh(hint) });
  let isWhole = true;
  const widened = (root: Expression, from: AffineLike): Expression => {
    const nodes = vectorized([declare(local("lanes", root.type), root)], counter, lanes, context);
    isWhole &&= nodes !== undefined && !isLaneByLane(nodes);
    const [node] = mapExpressions(nodes ?? [], (own) => withValue(own, counter, affine(from)));
    return node?.kind === "declare" ? node.value! : root;
  };
  const [first, last] = [fresh(`${counter}_first`), fresh(`${counter}_last`)];
  const loop: Loop = { kind: "loop", counter, lower: index(first), upper: index(last), step: 1, body: given.body };
  const setting: Setting = { loop, first, last, lanes, local, fresh, widened };
  const findings = searches.map((search): Finding => ({
    search,
    at: local("winner", INDEX),
    record: search.ranking && local("record", search.ranking.key.type),
  }));
  const doubt = local("in_order", INT);
  const floats = findings.filter(({ record }) => record?.type.kind === "float");
  const unless = (doubts: Expression[], nodes: Node[]): Node[] =>
    floats.length === 0 ? nodes : [when(anyOf([doubt, ...doubts]), [assign(doubt, TRUE)], nodes)];
  const vectors = [
    ...findings.flatMap(({ search, at, record }) => [
      declare(at, index(search.winner === "first" ? first : last)),
      ...(record ? [declare(record, worstOf(search.ranking!))] : []),
    ]),
    ...scan(
      findings.filter(({ record }) => record),
      doubt,
      setting,
    ),
    // Without a record, the keys may be infinite. One that is not found again had its products fused in one place only.
    ...unless(
      floats.map(({ search, record }) => binary("==", record!, worstOf(search.ranking!))),
      [
        ...findings.flatMap((finding) => locate(finding, setting)),
        ...unless(
          floats.map((finding) => not(isInside(finding, 0, setting))),
          findings.map((finding) => storeWinner(finding, setting)),
        ),
      ],
    ),
  ];
  if (!isWhole) return undefined;
  const isShort = binary("<", given.upper, indexSum(given.lower, index(leastTripsFor(lanes) - 1)));
  const bounds: Node[] = [
    { kind: "let", counter: first, value: given.lower },
    { kind: "let", counter: last, value: given.upper },
  ];
  return [
    declare(doubt, isShort),
    when(not(doubt), [...bounds, ...vectors]),
    when(doubt, [inOrder({ ...given, vectorBytes: undefined }, context)]),
  ];
}

export function searchInVectors(nodes: readonly Node[], context: PassContext): Node[] {
  return mapLoops(nodes, (loop) => {
    const changed = inVectors(loop, context);
    if (changed) context.notes.add("a search finds its winning iteration in vectors");
    return changed ?? [loop];
  });
}
