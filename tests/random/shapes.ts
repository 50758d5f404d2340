/**
 * How large each array must be. The range of a subscript comes from putting loop bounds in the place of counters,
 * from the inside out. It is exact for boxes and most triangles, so a stray access lands on a sanitizer's red zone.
 */
import { evaluate, linear, plus, type Linear } from "./linear.js";
import { isCell, placesOf, POSITIONS, valuesOf } from "./program.js";
import type { Cell, Loop, Program, Sizes, Subscript, Variable } from "./program.js";

export interface Dimension {
  /** Added to each subscript, so that none is negative. */
  readonly shift: number;
  /** For each call. */
  readonly extents: readonly number[];
  /** A size that is at least the extent in every call. */
  readonly size?: string;
}

export interface Shape {
  readonly variable: Variable;
  readonly dimensions: readonly Dimension[];
  /** In C. That of a global holds the seed, since programs share a file. */
  readonly name: string;
}

function extreme(value: Linear, loops: readonly Loop[], sign: 1 | -1, sizes: Sizes): number {
  const overSizes = loops.reduceRight((rest, { counter, lower, upper }) => {
    const factor = rest[counter] ?? 0;
    const bound = factor * sign > 0 ? plus(upper, linear(-1)) : lower;
    return plus(plus(rest, { [counter]: -factor }), bound, factor);
  }, value);
  return evaluate(overSizes, sizes);
}

export function isNeverNegative(value: Linear, loops: readonly Loop[], { calls }: Program): boolean {
  return calls.every(({ sizes }) => extreme(value, loops, -1, sizes) >= 0);
}

function rangeOf(subscript: Subscript | Cell, loops: readonly Loop[], sizes: Sizes): [number, number] {
  if (isCell(subscript)) return [0, POSITIONS - 1];
  const { row, before } = subscript;
  const value = row ? plus(subscript.value, linear(row.counter), sizes[row.size]) : subscript.value;
  const [low, high] = [extreme(value, loops, -1, sizes), extreme(value, loops, 1, sizes)];
  if (before) return [low < 0 ? low - 1 : 0, Math.max(high, sizes[before]!) - 1];
  if (!subscript.divided) return [low, high];
  const { operator } = subscript.divided;
  const by = evaluate(linear(subscript.divided.by), sizes);
  return operator === "/" ? [Math.trunc(low / by), Math.trunc(high / by)] : [low < 0 ? 1 - by : 0, by - 1];
}

function mostTrips(loops: readonly Loop[], sizes: Sizes): number {
  const trips = loops.map(({ lower, upper }, depth) =>
    extreme(plus(upper, lower, -1), loops.slice(0, depth), 1, sizes),
  );
  return trips.reduce((product, count) => product * Math.max(count, 0), 1);
}

/** For the variables that the body uses. */
export function shapesOf({ seed, body, variables, calls }: Program): Map<string, Shape> {
  const accesses = placesOf(body).flatMap(({ statement, loops }) =>
    valuesOf(statement).flatMap((cell) => (cell.kind === "cell" ? [{ cell, loops }] : [])),
  );
  const shapes = new Map<string, Shape>();
  for (const variable of variables) {
    const own = accesses.filter(({ cell }) => cell.variable === variable.name);
    if (own.length === 0) continue;
    const dimensionAt = (position: number): Dimension => {
      const ranges = calls.map(({ sizes }) =>
        own.map(({ cell, loops }) => rangeOf(cell.subscripts[position]!, loops, sizes)),
      );
      const shift = Math.max(0, ...ranges.flat().map(([low]) => -low));
      const needed = ranges.map((inCall) => Math.max(...inCall.map(([, high]) => high + shift + 1)));
      const least = variable.layout === "vla" ? 1 : 0;
      const fits = (name: string): boolean =>
        calls.every(({ sizes }, call) => sizes[name]! >= Math.max(needed[call]!, least));
      const size = variable.sizesAsStrides ? Object.keys(calls[0]!.sizes).find(fits) : undefined;
      return { shift, size, extents: needed.map((extent) => Math.max(extent, 1)) };
    };
    const streamed = variable.layout === "walking" || variable.layout === "running";
    const dimensions = streamed
      ? [
          {
            shift: 0,
            extents: calls.map(({ sizes }) => own.reduce((sum, { loops }) => sum + mostTrips(loops, sizes), 0)),
          },
        ]
      : Array.from({ length: variable.rank }, (_, position) => dimensionAt(position));
    const name = variable.layout === "global" ? `${variable.name}_of_${seed}` : variable.name;
    shapes.set(variable.name, { variable, dimensions, name });
  }
  return shapes;
}

/** Whether every value that an unsigned counter would be set to or divided in is free of wrap-around. */
export function suitsUnsigned(program: Program): boolean {
  return placesOf(program.body).every(({ statement, loops }) => {
    const natural = (value: Linear): boolean => isNeverNegative(value, loops, program);
    if (statement.kind === "loop") {
      const { lower, upper, down, step, below } = statement;
      return natural(lower) && (!down || (step === 1 && natural(upper) && !below));
    }
    const subscripts = valuesOf(statement).flatMap((value) => (value.kind === "cell" ? value.subscripts : []));
    return subscripts.every((subscript) => isCell(subscript) || !subscript.divided || natural(subscript.value));
  });
}
