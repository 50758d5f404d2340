/**
 * Finds the rows of arrays that LLVM has flattened. Polly exports `A[i][j]` of `double A[][220]` as `A[220i + j]`, and
 * with `j < n` for an unknown `n` the rows may overlap, which ties all iterations together.
 *
 * Writing each subscript of an array as `stride * row + column` names the same cells wherever `0 <= column < stride`.
 * Where that holds only for some parameters, such as `n <= 220`, that condition is assumed. A schedule that was found
 * under it then applies only there, and the old one everywhere else.
 */
import { cellVariable } from "../../../ir/scop.js";
import { addScaled, affine, atLeast, atMost, equal, hasFloor, plus, ZERO } from "../../../polyhedral/affine.js";
import type { Affine, Constraint } from "../../../polyhedral/affine.js";
import { negate } from "../../../polyhedral/floors.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet, Optimum } from "../../../polyhedral/set.js";
import { solveOutputs } from "../isl/functions.js";
import type { Instances, Relations, Touch } from "../isl/relations.js";

/** A shorter stride is more likely a step than a row. */
const LEAST_STRIDE = 8;

export interface WithRows {
  /** Its context includes the assumption. */
  readonly relations: Relations;
  readonly assumption: readonly Constraint[];
}

interface Use {
  readonly statement: Instances;
  readonly touch: Touch;
  readonly subscripts: readonly Affine[];
  readonly limits: readonly Constraint[];
}

/** Undefined unless all accesses are affine functions of one rank. */
function usesOf(array: string, statements: readonly Instances[]): Use[] | undefined {
  const uses: Use[] = [];
  for (const statement of statements) {
    for (const touch of statement.touches.filter((candidate) => candidate.array === array)) {
      const [piece, other] = touch.cells.pieces;
      if (!piece || other || touch.rank !== (uses[0]?.touch.rank ?? touch.rank) || touch.rank === 0) return undefined;
      const variables = Array.from({ length: touch.rank }, (_, at) => cellVariable(at));
      const { values, rest } = solveOutputs(piece, variables);
      if (!values.every((value) => value !== undefined) || hasFloor(values[0]!)) return undefined;
      uses.push({ statement, touch, subscripts: values, limits: rest });
    }
  }
  return uses;
}

/** Small strides first; of two that are near each other, as 220 and 221 on a diagonal, the one that divides more. */
function stridesOf(uses: readonly Use[]): number[] {
  const factors = uses.flatMap(({ subscripts }) =>
    subscripts[0]!.terms.map(({ coefficient }) => Math.abs(coefficient)),
  );
  const large = factors.filter((factor) => factor >= LEAST_STRIDE);
  const least = Math.min(...large);
  const multiples = (stride: number): number => large.filter((factor) => factor % stride === 0).length;
  return [...new Set(large)]
    .filter((factor) => factor <= least + 2)
    .sort((a, b) => multiples(b) - multiples(a) || a - b);
}

/** The first subscript as a row and a column, and a convex condition under which the column stays in its row. */
function splitUse(use: Use, stride: number, context: IntegerSet): { use: Use; needs: Constraint[] } | undefined {
  const [flat, ...others] = use.subscripts as [Affine, ...Affine[]];
  const instances = sets.constrain(sets.intersect(use.statement.domain, context), use.limits);
  const steps = flat.terms.reduce(
    (sum, { atom, coefficient }) => addScaled(sum, affine(atom as string), Math.round(coefficient / stride)),
    ZERO,
  );
  const least = sets.minimum(instances, addScaled(flat, steps, -stride));
  if (least === -Infinity) return undefined;
  const row = plus(steps, least === Infinity ? 0 : Math.floor(least / stride));
  const column = addScaled(flat, row, -stride);
  const needs: Constraint[] = [];
  const overflows = sets.projectOut(sets.constrain(instances, [atLeast(column, stride)]), use.statement.iterators);
  for (const piece of sets.piecesOf(overflows)) {
    // The constraint that takes the largest parameters to meet is the one that is about the row's length.
    const [bound] = piece
      .filter(({ kind, expression }) => kind === "nonnegative" && !hasFloor(expression))
      .sort((a, b) => a.expression.constant - b.expression.constant);
    if (!bound || -bound.expression.constant < stride / 4) return undefined;
    needs.push(negate(bound));
  }
  return { use: { ...use, subscripts: [row, column, ...others] }, needs };
}

function withRowsOf(uses: readonly Use[], context: IntegerSet): { uses: readonly Use[]; context: IntegerSet } {
  for (const stride of stridesOf(uses)) {
    const splits = uses.map((use) => splitUse(use, stride, context));
    if (!splits.every((split) => split !== undefined)) continue;
    const [needs, inRows] = [splits.flatMap((split) => split.needs), splits.map(({ use }) => use)];
    const assumed = sets.constrain(context, needs);
    if (!sets.isEmpty(assumed)) return withRowsOf(inRows, sets.coalesce(assumed));
  }
  return { uses, context };
}

/** The context of `relations` is convex. */
export function findRows(relations: Relations): WithRows {
  const replaced = new Map<Touch, Touch>();
  let { context } = relations;
  for (const array of new Set(relations.statements.flatMap(({ touches }) => touches.map((touch) => touch.array)))) {
    const found = withRowsOf(usesOf(array, relations.statements) ?? [], context);
    context = found.context;
    for (const { touch, subscripts, limits } of found.uses) {
      const cells = sets.setOf([...subscripts.map((value, at) => equal(cellVariable(at), value)), ...limits]);
      replaced.set(touch, { ...touch, rank: subscripts.length, cells });
    }
  }
  const statements = relations.statements.map((statement) => ({
    ...statement,
    touches: statement.touches.map((touch) => replaced.get(touch) ?? touch),
  }));
  // Loops mostly run over whole rows.
  const parameters = relations.parameters.map((parameter) => {
    const greatest = sets.maximum(context, affine(parameter.name));
    return greatest >= LEAST_STRIDE && greatest < Infinity ? { ...parameter, typical: greatest } : parameter;
  });
  const [assumption = [atMost(1, 0)]] = sets.piecesOf(sets.gist(context, relations.context));
  return { relations: { ...relations, parameters, context, statements }, assumption };
}

/** The new times where the assumption holds, and the old ones elsewhere. A first entry keeps the two versions apart. */
export function underAssumption(
  old: Relations,
  times: ReadonlyMap<string, readonly Optimum[]>,
  assumption: readonly Constraint[],
): ReadonlyMap<string, readonly Optimum[]> {
  if (assumption.length === 0) return times;
  const holds = sets.setOf(assumption);
  const version = (pieces: readonly Optimum[], number: number, where: IntegerSet): Optimum[] =>
    pieces.map(({ domain, values }) => ({
      domain: pieces.length === 1 ? where : sets.intersect(domain, where),
      values: [affine(number), ...values],
    }));
  return new Map(
    old.statements.map(({ name, times: own }) => [
      name,
      [...version(times.get(name) ?? [], 0, holds), ...version(own, 1, sets.complement(holds))],
    ]),
  );
}
