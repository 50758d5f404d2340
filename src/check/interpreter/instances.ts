/** Lists the instances of a Scop in the source's order, straight from its domains. */
import { childrenOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { iteratorNames, type Scop, type Statement } from "../../ir/scop.js";
import { addScaled, affine, coefficientOf, evaluate, mentions } from "../../polyhedral/affine.js";
import type { Affine, Constraint } from "../../polyhedral/affine.js";
import { shadow } from "../../polyhedral/convex.js";
import { piecesOf, simpleHull } from "../../polyhedral/set.js";
import { Undecided } from "./findings.js";

export interface Instance {
  readonly statement: Statement;
  readonly iterators: readonly number[];
  readonly time: readonly number[];
}

/** `factor * iterator + rest >= 0`, where `rest` has only outer iterators and parameters. */
interface Bound {
  readonly factor: number;
  readonly rest: Affine;
}

/** A convex piece of a domain. The bounds may be too wide. */
interface Nest {
  readonly statement: Statement;
  readonly constraints: readonly Constraint[];
  readonly loops: readonly { readonly name: string; readonly bounds: readonly Bound[] }[];
  readonly time: readonly Affine[];
}

export function satisfies(constraints: readonly Constraint[], valueOf: (name: string) => number): boolean {
  return constraints.every(({ kind, expression }) => {
    const value = evaluate(expression, valueOf);
    return kind === "zero" ? value === 0 : value >= 0;
  });
}

function timeOf(tree: ScheduleTree, id: string): Affine[] | undefined {
  if (tree.kind === "leaf") return tree.statement === id ? [] : undefined;
  if (tree.kind !== "band" && tree.kind !== "sequence") throw new Undecided(`the source order has a ${tree.kind}`);
  for (const [at, child] of childrenOf(tree).entries()) {
    const inner = timeOf(child, id);
    if (inner)
      return [
        ...(tree.kind === "band" ? tree.members.map(({ schedule }) => schedule.get(id)!) : [affine(at)]),
        ...inner,
      ];
  }
  return undefined;
}

function boundsOf(constraints: readonly Constraint[], name: string): Bound[] {
  return constraints.flatMap(({ kind, expression }) => {
    const factor = coefficientOf(expression, name);
    const rest = addScaled(expression, affine(name), -factor);
    if (factor === 0 || mentions(rest, name)) return [];
    return [{ factor, rest }, ...(kind === "zero" ? [{ factor: -factor, rest: addScaled(affine(0), rest, -1) }] : [])];
  });
}

function rangeOf(bounds: readonly Bound[], valueOf: (name: string) => number): readonly [number, number] {
  let [first, last] = [-Infinity, Infinity];
  for (const { factor, rest } of bounds) {
    const limit = -evaluate(rest, valueOf) / factor;
    if (factor > 0) first = Math.max(first, Math.ceil(limit) + 0);
    else last = Math.min(last, Math.floor(limit));
  }
  return [first, last];
}

function byTime({ time: first }: Instance, { time: second }: Instance): number {
  const at = first.findIndex((value, place) => value !== second[place]);
  return at < 0 ? 0 : first[at]! - second[at]!;
}

export class Instances {
  private readonly nests: readonly Nest[];

  constructor({ statements, schedule, context }: Scop) {
    const facts = simpleHull(context);
    this.nests = statements.flatMap((statement) =>
      piecesOf(statement.domain).map((constraints) => {
        const names = iteratorNames(statement);
        const loops = names.map((name, depth) => {
          const outer = shadow([...constraints, ...facts], names.slice(depth + 1).reverse());
          return { name, bounds: boundsOf(outer, name) };
        });
        return { statement, constraints, loops, time: timeOf(schedule, statement.id)! };
      }),
    );
  }

  /** About how many there are, judged from the middle of each loop. */
  estimate(parameters: ReadonlyMap<string, number>): number {
    const values = new Map(parameters);
    const sizeOf = ({ loops }: Nest): number =>
      loops.reduce((size, { name, bounds }) => {
        const [first, last] = rangeOf(bounds, (other) => values.get(other)!);
        values.set(name, Math.floor((first + last) / 2));
        return size * Math.max(1, last - first + 1);
      }, 1);
    return this.nests.reduce((sum, nest) => sum + sizeOf(nest), 0);
  }

  /** Undefined where that takes more than `mostSteps` trips of loops. */
  list(parameters: ReadonlyMap<string, number>, mostSteps: number): Instance[] | undefined {
    const values = new Map(parameters);
    const valueOf = (name: string): number => values.get(name)!;
    const found: Instance[] = [];
    let steps = 0;
    const scan = (nest: Nest, iterators: readonly number[]): void => {
      const { statement, constraints, loops, time } = nest;
      const loop = loops[iterators.length];
      if (loop) {
        const [first, last] = rangeOf(loop.bounds, valueOf);
        for (let value = first; value <= last && ++steps <= mostSteps; value++) {
          values.set(loop.name, value);
          scan(nest, [...iterators, value]);
        }
      } else if (satisfies(constraints, valueOf)) {
        found.push({ statement, iterators, time: time.map((value) => evaluate(value, valueOf)) });
      }
    };
    for (const nest of this.nests) scan(nest, []);
    if (steps > mostSteps) return undefined;
    // The pieces of a domain may overlap.
    return found.sort(byTime).filter((instance, at) => at === 0 || byTime(found[at - 1]!, instance) !== 0);
  }
}
