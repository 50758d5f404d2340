/** Lists the instances of a region's statements for given values of its parameters. */
import type { ReindexedStatement } from "../ir/reindexed.js";
import { iteratorNames, type Scop } from "../ir/scop.js";
import { affine, substituteConstraint, type Constraint } from "../polyhedral/affine.js";
import { TooComplex } from "../polyhedral/budget.js";
import { rangeOf } from "../polyhedral/convex.js";
import { variablesOfSet } from "../polyhedral/set.js";

/** More would be a blur. */
const MAX_INSTANCES = 4096;

/** A loop that stands for two of the source's may be this many times longer: enough for the channels of a pixel. */
const JOINED_SIZE = 4;

export interface Instance {
  readonly statement: ReindexedStatement;
  /** Of its iterators and all parameters. */
  readonly valueOf: (name: string) => number;
}

export function sizeParametersOf({ parameters, statements }: Scop): string[] {
  const used = new Set(statements.flatMap(({ domain }) => variablesOfSet(domain)));
  return parameters.map(({ name }) => name).filter((name) => used.has(name));
}

function isJoined({ written, iterators }: ReindexedStatement, depth: number): boolean {
  return written !== undefined && iterators[depth]!.source === undefined;
}

/** Each iterator takes at most `longest` values, from its least. A parameter without a size counts as 1. */
export function instancesOf(
  scop: Scop,
  sizes: ReadonlyMap<string, number>,
  longest: number,
): { instances: Instance[]; isPart: boolean } {
  const found = new Map<string, Instance>();
  let isPart = false;
  for (const statement of scop.statements) {
    const names = iteratorNames(statement);
    const most = (depth: number): number => longest * (isJoined(statement, depth) ? JOINED_SIZE : 1);
    const scan = (constraints: readonly Constraint[], whole: readonly Constraint[], values: number[]): void => {
      const name = names[values.length];
      const range = rangeOf(constraints, affine(name ?? 0));
      if (!range) return;
      if (name === undefined) {
        const valueOf = (variable: string): number => values[names.indexOf(variable)] ?? sizes.get(variable) ?? 1;
        if (found.set(`${statement.id} ${values.join()}`, { statement, valueOf }).size <= MAX_INSTANCES) return;
        throw new TooComplex(`at these sizes it has more than ${MAX_INSTANCES} points`);
      }
      if (!Number.isFinite(range[0])) throw new TooComplex("one of its loops has no lower bound");
      const last = Math.min(range[1], rangeOf(whole, affine(name))![0] + most(values.length) - 1);
      isPart ||= last < range[1];
      for (let value = range[0]; value <= last; value++) {
        const fixed = constraints.map((each) =>
          substituteConstraint(each, (other) => (other === name ? value : undefined)),
        );
        scan(fixed, whole, [...values, value]);
      }
    };
    for (const piece of statement.domain.pieces) {
      const sized = piece.map((each) => substituteConstraint(each, (name) => sizes.get(name)));
      scan(sized, sized, []);
    }
  }
  return { instances: [...found.values()], isPart };
}
