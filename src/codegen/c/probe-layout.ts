/**
 * The slot of a nest in the record of a run, as runtime/profile.h writes it. It is a table of rows of one width, each
 * with three words and then the nest's sizes:
 *
 *     one row              its shape   the last outcome   -                              the last sizes
 *     for each outcome     calls       nanoseconds        those in the nests it inlines  the first sizes
 *     `SIZES_KEPT` rows    samples     both together      -                              sizes
 *
 * Outcome 0 means that the guard held, or that there is none. Each of its tests has the next. Only a guard
 * keeps first sizes.
 */
export interface Shape {
  readonly sizes: readonly unknown[];
  readonly tests: readonly unknown[];
}

export const SIZES_KEPT = 12;
export const ROW_HEAD = 3;

export function wordsOf({ sizes, tests }: Shape): number {
  return (2 + tests.length + (sizes.length > 0 ? SIZES_KEPT : 0)) * (ROW_HEAD + sizes.length);
}

export function shapeWordOf({ sizes, tests }: Shape): number {
  return 256 * (1 + tests.length) + sizes.length;
}
