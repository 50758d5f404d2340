/**
 * The nests of a sequence as the stages of a pipeline, and the times at which they make their rows when they advance
 * together. A stage's time is `period * row + shift`: one of half the height has twice the period, and a consumer is
 * shifted just far enough for its producers' rows to be there.
 *
 *     for y  a[y] = …                              time y
 *     for y  b[y] = a[y - 1] + a[y + 1]            time y + 1
 *     for y  c[y] = b[2 * y] + b[2 * y + 1]        time 2 * y + 2
 */
import { priming, type Dependence } from "../ir/dependence.js";
import { groupBy } from "../ir/groups.js";
import { bandOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames, statementNamed, type Access, type Scop, type Statement } from "../ir/scop.js";
import { affineKey, gcd, mentions, minus, plus, substitute, times, type Affine } from "../polyhedral/affine.js";
import { rangeOf } from "../polyhedral/convex.js";

export interface Stage {
  readonly statements: readonly string[];
  /** For each statement, the row that an instance works on. */
  readonly rows: ReadonlyMap<string, Affine>;
  /** What runs for one row. */
  readonly body: ScheduleTree;
}

/** Consecutive children of one sequence that can advance together. */
export interface StageGroup {
  readonly statements: readonly string[];
  /** False where the stages have one dimension, so that each of their rows is one cell. */
  readonly hasRows: boolean;
}

export function writesOf({ accesses }: Statement): Access[] {
  return accesses.filter(({ kind }) => kind !== "read");
}

/** The dimension of an array along which a statement's loop at this depth writes it. */
export function rowDimensionOf(array: string, statements: readonly Statement[], depth: number): number | undefined {
  const found = statements.flatMap((statement) => {
    const name = statement.iterators[depth]?.name;
    const own = writesOf(statement).filter((access) => access.array === array);
    const dimensions = own.map(({ subscripts }) => subscripts.findIndex((one) => one && name && mentions(one, name)));
    return dimensions.filter((dimension) => dimension >= 0);
  });
  return found.length > 0 ? Math.min(...found) : undefined;
}

/** The row that a loop along a border writes, as in `for (x …) a[h - 1][x] = 0`. */
export function borderRowOf(statement: Statement, scop: Scop, depth: number): Affine | undefined {
  const [write, other] = writesOf(statement);
  const dimension = write && !other ? rowDimensionOf(write.array, scop.statements, depth) : undefined;
  const row = dimension === undefined ? undefined : write!.subscripts[dimension];
  return row && !iteratorNames(statement).some((name) => mentions(row, name)) ? row : undefined;
}

/** For a child of a sequence inside `depth` loops. Undefined unless it is a loop. */
export function stageOf(tree: ScheduleTree, scop: Scop, depth: number): Stage | undefined {
  if (tree.kind !== "band") return undefined;
  const statements = statementsOf(tree);
  const borders = statements.map((id) => borderRowOf(statementNamed(scop, id), scop, depth));
  if (borders.every((row) => row && affineKey(row) === affineKey(borders[0]!)))
    return { statements, rows: new Map(statements.map((id) => [id, borders[0]!])), body: tree };
  return { statements, rows: tree.members[0]!.schedule, body: bandOf(tree.members.slice(1), tree.child) };
}

export interface Alignment {
  /** For each statement. */
  readonly times: ReadonlyMap<string, Affine>;
  /** The dependences among the stages, with their positions and the longest time from source to target. */
  readonly links: readonly (Link & { readonly longest: number })[];
}

interface Link {
  readonly dependence: Dependence;
  readonly from: number;
  readonly to: number;
}

type Range = readonly [number, number];

/** The periods of a producer and a consumer that resampling gives. */
const RATIOS: readonly Range[] = [
  [1, 1],
  [1, 2],
  [2, 1],
  [1, 3],
  [3, 1],
  [1, 4],
  [4, 1],
];
/** In rows of the slower stage. */
const FARTHEST = 64;
const LONGEST_PERIOD = 64;

const knownRanges = new WeakMap<Dependence["constraints"], Map<string, Range>>();

/** Undefined where some dependence spans ever more rows as the sizes grow. `depth` loops stand around the stages. */
export function alignStages(
  stages: readonly Stage[],
  dependences: readonly Dependence[],
  scop: Scop,
  depth: number,
): Alignment | undefined {
  const positions = new Map(stages.flatMap(({ statements }, at) => statements.map((id) => [id, at] as const)));
  const links = dependences.flatMap((dependence): Link[] => {
    const [from, to] = [dependence.source, dependence.target].map(({ statement }) => positions.get(statement));
    return from === undefined || to === undefined || dependence.depth < depth ? [] : [{ dependence, from, to }];
  });
  const distanceAt = ({ dependence: { source, target, constraints }, from, to }: Link, [early, late]: Range): Range => {
    const prime = priming(iteratorNames(statementNamed(scop, target.statement)));
    const later = substitute(stages[to]!.rows.get(target.statement)!, prime);
    const distance = minus(times(later, late), times(stages[from]!.rows.get(source.statement)!, early));
    const known = knownRanges.get(constraints) ?? new Map<string, Range>();
    const range = known.get(affineKey(distance)) ?? rangeOf(constraints, distance) ?? [0, 0];
    knownRanges.set(constraints, known.set(affineKey(distance), range));
    return range;
  };
  const fits = (link: Link, periods: Range): boolean =>
    distanceAt(link, periods).every((end) => Math.abs(end) <= FARTHEST * Math.max(...periods));
  const between = links.filter(({ from, to }) => from !== to);
  const periods = periodsOf(stages.length, between, fits);
  const distanceOf = (link: Link): Range => distanceAt(link, [periods![link.from]!, periods![link.to]!]);
  if (!periods || !between.every((link) => fits(link, [periods[link.from]!, periods[link.to]!]))) return undefined;

  // First each stage as early as its producers allow, then each producer as late as its consumers do.
  const shifts = stages.map(() => 0);
  stages.forEach((_, at) => {
    const earliest = between.filter(({ to }) => to === at).map((link) => shifts[link.from]! - distanceOf(link)[0]);
    if (earliest.length > 0) shifts[at] = Math.max(...earliest);
  });
  for (let at = stages.length - 1; at >= 0; at--) {
    const latest = between.filter(({ from }) => from === at).map((link) => shifts[link.to]! + distanceOf(link)[0]);
    if (latest.length > 0) shifts[at] = Math.min(...latest);
  }
  const timeOf = (id: string, at: number): Affine =>
    plus(times(stages[at]!.rows.get(id)!, periods[at]!), shifts[at]! - shifts.at(-1)!);
  return {
    times: new Map([...positions].map(([id, at]) => [id, timeOf(id, at)])),
    links: links.map((link) => ({ ...link, longest: distanceOf(link)[1] + shifts[link.to]! - shifts[link.from]! })),
  };
}

function periodsOf(
  count: number,
  links: readonly Link[],
  fits: (link: Link, periods: Range) => boolean,
): number[] | undefined {
  const edges = [...groupBy(links, ({ from, to }) => `${from} ${to}`).values()].map((own) => {
    const suits = (ratio: Range): boolean => own.every((link) => fits(link, ratio));
    const ratio = RATIOS.find(suits);
    // A stage of a few rows suits any period, and must not decide those of its neighbours.
    return { ...own[0]!, ratio, isLoose: ratio === RATIOS[0] && suits(RATIOS[1]!) };
  });
  if (edges.some(({ ratio }) => !ratio)) return undefined;
  let periods = Array.from({ length: count }, () => 1);
  let parts = periods.map((_, at) => at);
  for (const { from, to, ratio } of edges.sort((a, b) => Number(a.isLoose) - Number(b.isLoose))) {
    const [first, second] = [parts[from]!, parts[to]!];
    if (first === second) continue;
    const factors = [ratio![0] * periods[to]!, ratio![1] * periods[from]!] as const;
    const scaled = (at: number): number => factors[parts[at] === first ? 0 : 1] / gcd(...factors);
    periods = periods.map((period, at) => (parts[at] === first || parts[at] === second ? period * scaled(at) : period));
    parts = parts.map((part) => (part === second ? first : part));
  }
  return Math.max(...periods) <= LONGEST_PERIOD ? periods : undefined;
}

/** The positions of the stages whose rows a strip needs from before its start. */
export function repeatedStagesOf({ links }: Alignment): Set<number> {
  const repeated = new Set<number>();
  for (const { dependence, from, to, longest } of links.toSorted((a, b) => b.from - a.from))
    if (dependence.kind === "flow" && (longest > 0 || repeated.has(to))) repeated.add(from);
  return repeated;
}

/** The tree with `change` applied to the children of each sequence, inner ones first. */
export function mapSequences(
  tree: ScheduleTree,
  change: (children: readonly ScheduleTree[], depth: number) => ScheduleTree,
  depth: number = 0,
): ScheduleTree {
  if (tree.kind === "band") return { ...tree, child: mapSequences(tree.child, change, depth + tree.members.length) };
  if (tree.kind !== "sequence") return tree;
  return change(
    tree.children.map((child) => mapSequences(child, change, depth)),
    depth,
  );
}
