/**
 * The integer program for one loop (Bondhugula et al., "A practical automatic polyhedral parallelizer and locality
 * optimizer"; negative coefficients as in Acharya and Bondhugula, "PLUTO+").
 *
 * The unknowns are each statement's coefficients and shift. No dependence may have a negative distance, and the
 * statements with the most loops left must get a row that is independent of their outer ones. The goals, in order:
 *
 * 1. The least skew, which is the largest sum of absolute coefficients in a statement.
 * 2. Pluto's bound `distance <= u * size + w`: first `u`, which says whether distances grow with the sizes, then `w`.
 * 3. Where components are fused, the same `u` for each pair of their statements, so that the loop really joins them.
 * 4. For each statement, deepest first: small coefficients, alignment with the cell that the first statement writes,
 *    the outermost source loop, and its direction in the source.
 * 5. The least shifts.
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
export interface Cluster {
  readonly nodes: readonly [Node, ...Node[]];
  /** The number of their strongly connected component. */
  readonly component: number;
}

interface Unknowns extends Cluster {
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
  const byStatement = new Map(unknowns.flatMap((entry) => entry.nodes.map((node) => [node.id, entry] as const)));
  const depth = Math.max(...unknowns.map((entry) => entry.coefficients.length));
  const skew = problem.variable(1, Math.min(limits.maxSkew, limits.maxCoefficient * depth));
  const objectives = [
    skew,
    ...boundDistances(problem, edges, byStatement, coincident),
    ...unknowns.flatMap((entry) => shapeRow(problem, entry, unknowns[0]!, skew)),
    ...unknowns.map((entry) => entry.shift),
  ];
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
  const columns = clusters.map(({ nodes: [node] }) =>
    node.statement.iterators.map(() => problem.variable(-largest, largest)).reverse(),
  );
  return clusters.map((cluster, at) => ({
    ...cluster,
    coefficients: columns[at]!,
    shift: problem.variable(0, limits.maxConstant),
  }));
}

function distanceOf(from: Unknowns, to: Unknowns, { source, target, weight }: Generator): LinearForm {
  return formOf(
    [...to.coefficients, to.shift, ...from.coefficients, from.shift],
    [...target, weight, ...negated(source), -weight],
  );
}

/** Requires legality, and gives the variables of goals 2 and 3. */
function boundDistances(
  problem: ProblemBuilder,
  edges: readonly Edge[],
  byStatement: ReadonlyMap<string, Unknowns>,
  coincident: boolean,
): number[] {
  const grows = problem.variable(0, coincident ? 0 : 1);
  const bound = problem.variable(0, coincident ? 0 : LARGEST_DISTANCE);
  const objectives = [grows, bound];
  for (const edge of edges) {
    const [from, to] = [byStatement.get(edge.source)!, byStatement.get(edge.target)!];
    const distances = edge.generators.map((generator) => distanceOf(from, to, generator));
    distances.forEach((distance, at) => {
      if (distance.columns.length === 0) return;
      problem.require(distance.columns, distance.coefficients);
      if (edge.mayBeLong && !coincident) return;
      const weights = [problem.reach(distance), edge.generators[at]!.weight];
      problem.require([grows, bound, ...distance.columns], [...weights, ...negated(distance.coefficients)]);
    });
    if (from.component === to.component || edge.mayBeLong) continue;
    const ofRays = distances.filter((_, at) => edge.generators[at]!.weight === 0);
    objectives.push(mismatchOf(problem, ofRays));
  }
  return objectives;
}

/** Requires independence where the cluster is as deep as the leader, and gives its variables of goal 4. */
function shapeRow(problem: ProblemBuilder, own: Unknowns, leader: Unknowns, skew: number): number[] {
  const { coefficients } = own;
  const [node] = own.nodes;
  const mustAdvance = node.freedom.length === leader.nodes[0].freedom.length;
  if (mustAdvance) problem.nonzero.push(node.freedom.map((move) => formOf(coefficients, move)));
  const magnitudes = coefficients.map((column) => magnitudeOf(problem, column));
  const length = problem.boundOnSum(magnitudes, mustAdvance ? 1 : 0, problem.upper[skew]!);
  problem.require([skew, length], [1, -1]);
  const lines = own === leader ? [] : (writeAlignment(leader.nodes[0], node)?.generators ?? []);
  const offsets = lines.map((line) => distanceOf(leader, own, line));
  const misaligned = mismatchOf(problem, offsets);
  const reversals = coefficients.map((column, at) => reversalOf(problem, column, directionOf(node, at)));
  return [length, misaligned, ...magnitudes.toReversed(), ...reversals];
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
function directionOf({ statement, place }: Node, iterator: number): number {
  const { name } = statement.iterators[iterator]!;
  const slopes = place.times.map((time) => coefficientOf(time, name));
  return Math.sign(slopes.find((slope) => slope !== 0) ?? 1);
}
