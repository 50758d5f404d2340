/**
 * Robust least squares by the Gauss-Newton method: Huber's loss, since the model misses some nests by far, and a ridge,
 * which keeps at 0 an unknown that the data says nothing of. Derivatives are differences over a wide step, as the model
 * is full of maxima. They are taken once, at the start, since they cost a run of the model for each unknown.
 */
export type Residuals = (unknowns: readonly number[]) => readonly number[];

/** A larger residual counts by its size and not by its square. */
const OUTLIER = 0.3;
const RIDGE = 4;
const DIFFERENCE = 0.1;
const STEP_LENGTHS = [1, 0.5, 0.2];
const SWEEPS = 500;

function sum(values: readonly number[], term: (value: number, at: number) => number): number {
  return values.reduce((total, value, at) => total + term(value, at), 0);
}

function lossOf(unknowns: readonly number[], residuals: readonly number[]): number {
  const huber = (value: number): number => (value < OUTLIER ? value ** 2 : OUTLIER * (2 * value - OUTLIER));
  return sum(residuals, (value) => huber(Math.abs(value))) + RIDGE * sum(unknowns, (value) => value ** 2);
}

/** Solves the normal equations by Gauss-Seidel sweeps, which the ridge makes converge. */
function stepFrom(unknowns: readonly number[], residuals: readonly number[], columns: readonly number[][]): number[] {
  const weights = residuals.map((value) => Math.min(1, OUTLIER / Math.abs(value)));
  const dot = (a: readonly number[], b: readonly number[]): number =>
    sum(a, (value, at) => weights[at]! * value * b[at]!);
  const matrix = columns.map((a, row) => columns.map((b, column) => dot(a, b) + (row === column ? RIDGE : 0)));
  const right = columns.map((column, at) => -dot(column, residuals) - RIDGE * unknowns[at]!);
  const step = unknowns.map(() => 0);
  for (let sweep = 0; sweep < SWEEPS; sweep++)
    for (const [at, row] of matrix.entries())
      step[at]! += (right[at]! - sum(row, (entry, other) => entry * step[other]!)) / row[at]!;
  return step;
}

/** Starts from 0, and stops early where no step helps. */
export function leastSquares(count: number, residualsAt: Residuals, iterations: number): number[] {
  const pointAt = (unknowns: number[]): { unknowns: number[]; residuals: readonly number[]; loss: number } => {
    const residuals = residualsAt(unknowns);
    return { unknowns, residuals, loss: lossOf(unknowns, residuals) };
  };
  let best = pointAt(Array<number>(count).fill(0));
  const start = best;
  if (!Number.isFinite(start.loss)) throw new Error("a residual of the fit is not finite");
  const columns = start.unknowns.map((_, at) =>
    residualsAt(start.unknowns.with(at, DIFFERENCE)).map((moved, row) => (moved - start.residuals[row]!) / DIFFERENCE),
  );
  for (let iteration = 0; iteration < iterations; iteration++) {
    const from = best;
    const step = stepFrom(from.unknowns, from.residuals, columns);
    for (const length of STEP_LENGTHS) {
      const next = pointAt(from.unknowns.map((value, at) => value + length * step[at]!));
      if (next.loss < best.loss) best = next;
      if (best !== from) break;
    }
    if (best === from) break;
  }
  return best.unknowns;
}
