/**
 * The integer program for one loop (Bondhugula et al., "A practical automatic polyhedral parallelizer and locality
 * optimizer"; negative coefficients as in Acharya and Bondhugula, "PLUTO+").
 *
 * The unknowns are each statement's coefficients and shift. No dependence may have a negative distance, and the
 * statements with the most loops left must get a row that is independent of their outer ones. The goals, in order:
 *
 * 1. The least skew, which is the largest sum of absolute coefficients in a statement.
 * 2. Pluto's bound `distance <= u * size + w`: first `u`, which says whether distances grow with the sizes, then `w`.
 * 3. For each statement, deepest first: small coefficients, alignment with the cell that the first statement writes,
 *    the outermost source loop, and its direction in the source.
 * 4. The least shifts.
 */
import { coefficientOf } from "../polyhedral/affine.js";
import type { LinearForm, Solver } from "../polyhedral/glpk.js";
import { writeAlignment } from "./alignment.js";
import type { Generator } from "./farkas.js";
import type { Edge, Hyperplane, Node, Row } from "./graph.js";
import { lexicographicMinimum } from "./lexicographic.js";
import { formOf, ProblemBuilder } from "./problem-builder.js";
import { negated } from "./vectors.js";

export interface Limits {
  readonly maxCoefficient: number;
  readonly maxConstant: number;
  readonly maxSkew: number;
}

/** Statements that get the same row. They have the same iterators and the same freedom. */
export type Cluster = readonly [Node, ...Node[]];

interface Unknowns {
  readonly cluster: Cluster;
  readonly coefficients: readonly number[];
  readonly shift: number;
}

/** A greater distance counts as one that grows with the sizes. */
const LARGEST_DISTANCE = 64;

/** The clusters come deepest first. With `coincident`, all distances must be zero. */
export function findHyperplane(
  clusters: readonly Cluster[],
  edges: readonly Edge[],
  limits: Limits,
  coincident: boolean,
  solver: Solver,
): Hyperplane | undefined {
  const problem = new ProblemBuilder();
  const unknowns = declareUnknowns(problem, clusters, limits);
  const byStatement = new Map(unknowns.flatMap((entry) => entry.cluster.map((node) => [node.id, entry] as const)));
  const distanceOf = (edge: Edge, { source, target, weight }: Generator): LinearForm => {
    const [from, to] = [byStatement.get(edge.source)!, byStatement.get(edge.target)!];
    return formOf(
      [...to.coefficients, to.shift, ...from.coefficients, from.shift],
      [...target, weight, ...negated(source), -weight],
    );
  };

  const skew = problem.variable(
    1,
    Math.min(limits.maxSkew, limits.maxCoefficient * Math.max(...unknowns.map((entry) => entry.coefficients.length))),
  );
  const grows = problem.variable(0, coincident ? 0 : 1);
  const bound = problem.variable(0, coincident ? 0 : LARGEST_DISTANCE);
  for (const edge of edges) {
    for (const generator of edge.generators) {
      const distance = distanceOf(edge, generator);
      if (distance.columns.length === 0) continue;
      problem.require(distance.columns, distance.coefficients);
      problem.require(
        [grows, bound, ...distance.columns],
        [problem.reach(distance), generator.weight, ...negated(distance.coefficients)],
      );
    }
  }

  const objectives = [skew, grows, bound];
  const [leader] = clusters[0]!;
  for (const { cluster, coefficients } of unknowns) {
    const [node] = cluster;
    const mustAdvance = node.freedom.length === leader.freedom.length;
    if (mustAdvance) problem.nonzero.push(node.freedom.map((move) => formOf(coefficients, move)));
    const magnitudes = coefficients.map((column) => magnitudeOf(problem, column));
    const length = problem.boundOnSum(magnitudes, mustAdvance ? 1 : 0, problem.upper[skew]!);
    problem.require([skew, length], [1, -1]);
    objectives.push(length);
    const alignment = node === leader ? undefined : writeAlignment(leader, node);
    if (alignment)
      objectives.push(
        mismatchOf(
          problem,
          alignment.generators.map((line) => distanceOf(alignment, line)),
        ),
      );
    objectives.push(
      ...magnitudes.toReversed(),
      ...coefficients.map((column, at) => reversalOf(problem, column, directionOf(node, at))),
    );
  }
  objectives.push(...unknowns.map((entry) => entry.shift));

  const point = lexicographicMinimum(problem, objectives, solver);
  if (!point) return undefined;
  const rowOf = ({ coefficients, shift }: Unknowns): Row => ({
    coefficients: coefficients.map((column) => point[column]!),
    shift: point[shift]!,
  });
  return new Map([...byStatement].map(([id, entry]) => [id, rowOf(entry)]));
}

/** Inner iterators come first, because the presolver tries zero for the first variables and so finds outer loops. */
function declareUnknowns(problem: ProblemBuilder, clusters: readonly Cluster[], limits: Limits): Unknowns[] {
  const largest = Math.min(limits.maxCoefficient, limits.maxSkew);
  const columns = clusters.map(([node]) =>
    node.statement.iterators.map(() => problem.variable(-largest, largest)).reverse(),
  );
  return clusters.map((cluster, at) => ({
    cluster,
    coefficients: columns[at]!,
    shift: problem.variable(0, limits.maxConstant),
  }));
}

function magnitudeOf(problem: ProblemBuilder, column: number): number {
  const magnitude = problem.boundOnSum([column], 0, problem.upper[column]!);
  problem.require([magnitude, column], [1, 1]);
  return magnitude;
}

/** Positive where the coefficient runs against `direction`. */
function reversalOf(problem: ProblemBuilder, column: number, direction: number): number {
  const reversal = problem.variable(0, problem.upper[column]!);
  problem.require([reversal, column], [1, direction]);
  return reversal;
}

/** 1 where some form is positive. */
function mismatchOf(problem: ProblemBuilder, forms: readonly LinearForm[]): number {
  const mismatch = problem.variable(0, 1);
  for (const form of forms)
    problem.require([mismatch, ...form.columns], [problem.reach(form), ...negated(form.coefficients)]);
  return mismatch;
}

/** -1 where the source counts this iterator down. */
function directionOf({ id, statement, place }: Node, iterator: number): number {
  const { name } = statement.iterators[iterator]!;
  const slopes = place.loops.map((loop) => coefficientOf(loop.schedule.get(id)!, name));
  return Math.sign(slopes.find((slope) => slope !== 0) ?? 1);
}
