/**
 * Reads a schedule for the statements of a Scop: one of isl's YAML trees, or a flat map. The result runs each instance
 * once. Whether its order is legal is for the caller to check, and so are its `permutable` and `coincident` flags.
 *
 * The walk carries the instances that reach each node. Our filters are convex, so one that is not moves down to the
 * leaves, where the order of its pieces no longer matters.
 */
import {
  bandOf,
  sequenceOf,
  subtreesOf,
  type Mark,
  type Member,
  type ScheduleTree,
} from "../../../ir/schedule-tree.js";
import type { Scop, Statement } from "../../../ir/scop.js";
import { ZERO, type Affine, type Constraint } from "../../../polyhedral/affine.js";
import { withBudget } from "../../../polyhedral/budget.js";
import { parseMap } from "../../../polyhedral/notation.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet } from "../../../polyhedral/set.js";
import { at, Document, type Excerpt } from "./document.js";
import { disjointPieces } from "./functions.js";
import { TIME_LIMIT, timesBy, vocabularyOf, type Vocabulary } from "./instances.js";
import { counterFor, treeOf, type Timed } from "./times.js";
import { readTreeNode, type Branch, type TreeNode } from "./tree-nodes.js";
import { itemsOf, readYaml, type YamlNode } from "./yaml.js";

const BUDGET = 20_000_000;

interface Arrival {
  /** The instances that reach the node. */
  readonly instances: IntegerSet;
  /** Those that the filters above it in our tree let through: the same, or more. */
  readonly admitted: IntegerSet;
  readonly times: readonly Affine[];
}

interface Walk {
  readonly vocabulary: Vocabulary;
  readonly arrivals: ReadonlyMap<Statement, Arrival>;
  readonly counters: readonly string[];
  /** The text of the mark right above. */
  readonly mark?: string;
}

/** Whether a text is YAML, and not a bare map. */
export function isTree(text: string): boolean {
  const gap = /\s+|#[^\r\n]*|---/y;
  let start = 0;
  while (gap.test(text)) start = gap.lastIndex;
  return /^(?:\{\s*)?"?\w+"?\s*:/.test(text.slice(start));
}

/** `text` has one character per byte. Throws `InputError`. */
export function parseIslSchedule(text: string, scop: Scop, path: string): ScheduleTree {
  const document = new Document(text, path);
  const whole = document.excerpt(document.start, text.length);
  const [root, other] = isTree(whole.text) ? readYaml(document) : [whole];
  other?.fail("expected one schedule");
  return readSchedule(root!, scop.statements, vocabularyOf(scop));
}

function readSchedule(node: YamlNode, statements: readonly Statement[], vocabulary: Vocabulary): ScheduleTree {
  const arrivals = new Map(
    statements.map((statement): [Statement, Arrival] => {
      const instances = sets.intersect(statement.domain, vocabulary.context);
      return [statement, { instances, admitted: instances, times: [] }];
    }),
  );
  const walk: Walk = { vocabulary, arrivals, counters: [] };
  return at(node, () => withBudget(BUDGET, () => (node.fields ? readNode(node, walk) : readFlat(node, walk))));
}

function instancesOf({ arrivals }: Walk): Map<Statement, IntegerSet> {
  return new Map([...arrivals].map(([statement, { instances }]) => [statement, instances]));
}

/** One entry for each convex piece of the instances. */
function timedPieces(statement: Statement, { instances, admitted, times }: Arrival): Timed[] {
  if (instances === admitted) return [{ statement, times }];
  return disjointPieces(instances, admitted).map((piece) => ({
    statement,
    times,
    condition: piece.length > 0 ? piece : undefined,
  }));
}

function readFlat(text: Excerpt, walk: Walk): ScheduleTree {
  const times = timesBy(parseMap(text.text), instancesOf(walk), walk.vocabulary, text);
  return treeOf(
    [...times].flatMap(([statement, functions]) => {
      const { admitted } = walk.arrivals.get(statement)!;
      if (functions.length < 2) return [{ statement, times: functions[0]?.values ?? [] }];
      return functions.flatMap(({ domain, values }) =>
        timedPieces(statement, { instances: domain, admitted, times: values }),
      );
    }),
  );
}

function readNode(node: YamlNode | undefined, walk: Walk): ScheduleTree {
  if (!node) {
    const timed = [...walk.arrivals].flatMap(([statement, arrival]) => timedPieces(statement, arrival));
    return treeOf(timed, walk.counters.length, walk.counters);
  }
  const read = readTreeNode(node, instancesOf(walk), walk.vocabulary);
  const below = { ...walk, mark: read.kind === "mark" ? read.value.text : undefined };
  return at(read.value, () => {
    if (read.kind === "band") return readBand(read, walk);
    if (read.kind === "branches") return sequenceOf(read.branches.map((branch) => readBranch(branch, below)));
    return readNode(read.fields.get("child"), below);
  });
}

function readBranch({ filter, shared, child: node }: Branch, walk: Walk): ScheduleTree {
  if (filter.size === 0) return sequenceOf([]);
  const arrivals = new Map<Statement, Arrival>();
  const conditions = new Map<string, readonly Constraint[]>();
  for (const [statement, set] of filter) {
    const arrival = walk.arrivals.get(statement)!;
    conditions.set(statement.id, []);
    arrivals.set(statement, arrival);
    if (!shared.has(statement)) continue;
    const instances = sets.intersect(arrival.instances, set);
    const [piece, ...more] = sets.piecesOf(sets.gist(set, arrival.instances));
    const isInPlace = more.length === 0 && arrival.admitted === arrival.instances;
    if (isInPlace) conditions.set(statement.id, piece!);
    arrivals.set(statement, { ...arrival, instances, admitted: isInPlace ? instances : arrival.admitted });
  }
  const child = readNode(node, { ...walk, arrivals });
  return [...conditions.values()].some(({ length }) => length > 0) ? { kind: "filter", conditions, child } : child;
}

function readFlag(node: YamlNode | undefined): boolean {
  if (node && !/^(0|1|true|false)$/.test(node.text)) node.fail("expected 0 or 1");
  return node?.text === "1" || node?.text === "true";
}

/** Marks that we know are `parallel` and `simd`, for the first member or after `member N:`. Others mean nothing. */
function markOf(text: string, position: number, isInnermost: boolean): Mark | undefined {
  const words = text.split(";").map((part) => /^\s*(?:member (\d+): *)?(parallel|simd)\s*$/.exec(part));
  const word = words.find((match) => match && Number(match[1] ?? 0) === position)?.[2];
  if (word === "parallel") return { kind: "parallel", balance: "even", reductions: [] };
  return word === "simd" && isInnermost ? { kind: "simd" } : undefined;
}

function readBand(
  { members: maps, value: text, fields }: Extract<TreeNode, { kind: "band" }>,
  walk: Walk,
): ScheduleTree {
  if (walk.counters.length + maps.length > TIME_LIMIT) text.fail(`more than ${TIME_LIMIT} loops in each other`);
  const flags = fields.get("coincident");
  const coincident = flags ? itemsOf(flags).map(readFlag) : [];
  if (flags && coincident.length !== maps.length)
    flags.fail(`expected one flag for each of the ${maps.length} members`);
  const counters = [...walk.counters];
  const members = maps.map((map, position): Member => {
    const values = [...timesBy(map, instancesOf(walk), walk.vocabulary, text)].map(([statement, functions]) => {
      if (functions.length > 1)
        text.fail(`a member runs ${statement.id} by several affine functions; split its instances with filters`);
      return [statement, functions[0]?.values[0] ?? ZERO] as const;
    });
    counters.push(counterFor(values, counters));
    const schedule = new Map(values.map(([{ id }, value]) => [id, value]));
    return { counter: counters.at(-1)!, schedule, coincident: coincident[position] ?? false };
  });
  const arrivals = new Map(
    [...walk.arrivals].map(([statement, arrival]): [Statement, Arrival] => [
      statement,
      { ...arrival, times: [...arrival.times, ...members.map(({ schedule }) => schedule.get(statement.id)!)] },
    ]),
  );
  const child = readNode(fields.get("child"), { vocabulary: walk.vocabulary, arrivals, counters });
  const isLast = !subtreesOf(child).some(({ kind }) => kind === "band");
  const marked = members.map((member, position) => {
    const mark = markOf(walk.mark ?? "", position, isLast && position === members.length - 1);
    return mark ? { ...member, mark } : member;
  });
  return bandOf(marked, child, readFlag(fields.get("permutable")));
}
