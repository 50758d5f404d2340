/**
 * Arrays inside the items of a flat array. The whole is read as one flat array of numbers, with a dimension for each
 * subscript. The strides are those of natural alignment, and the compiler confirms them.
 *
 *     struct { float f[5]; } *to;     to[x + y * w].f[d]          ((float *)to)[5 * w * y + 5 * x + d]
 */
import type { CExpression } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import { offsetOf, sizeOf } from "../syntax/types.js";
import { decide, type Draft } from "./draft.js";
import type { Memory, Step } from "./places.js";
import { expressionsWithin } from "./walk.js";

/** All in cells. */
export interface Items {
  /** For each subscript. */
  readonly strides: readonly number[];
  /** For each subscript but the first. */
  readonly lengths: readonly number[];
  readonly offset: number;
  /** C conditions that confirm all this. */
  readonly checks: readonly string[];
}

/** A loop up to such a length is worth more with a number for a bound. */
function pin({ decisions: { pinned } }: Draft, lengths: readonly CExpression[]): void {
  const names = lengths
    .flatMap((length) => expressionsWithin(length))
    .flatMap((node) => (node.kind === "constant" && !pinned.has(node.name) ? [node.name] : []));
  if (names.length > 0) decide(pinned, ...names);
}

/** `steps` lead from `base` to a cell, and start with a subscript. Undefined unless all sizes are constants. */
export function itemsOf(draft: Draft, { type }: Memory, base: string, steps: readonly Step[]): Items | undefined {
  const { dataModel } = draft.around.unit;
  const cell = type.bits / 8;
  const textUpTo = (end: number): string =>
    base +
    steps
      .slice(0, end)
      .map((step) => ("field" in step ? `.${step.field}` : "[0]"))
      .join("");
  const [strides, lengths, declared, checks]: [number[], number[], CExpression[], string[]] = [[], [], [], []];
  let [size, offset] = [cell, 0];
  for (let at = steps.length - 1; at > 0; at--) {
    const [step, whole] = [steps[at]!, textUpTo(at)];
    if ("field" in step) {
      if (!step.of) return undefined;
      const bytes = Number(offsetOf(step.of, step.field, dataModel));
      checks.push(`__builtin_offsetof(__typeof__(${whole}), ${step.field}) == ${bytes}`);
      offset += bytes;
      size = Number(sizeOf(step.of, dataModel));
    } else {
      if (!step.length) return undefined;
      declared.push(step.length);
      strides.unshift(size / cell);
      lengths.unshift(Number(constantValue(step.length)));
      size *= lengths[0]!;
    }
    checks.push(`sizeof ${whole} == ${size}`);
  }
  strides.unshift(size / cell);
  const isCount = (value: number): boolean => Number.isSafeInteger(value) && value > 0;
  if (![...strides, ...lengths, offset / cell + 1].every(isCount)) return undefined;
  pin(draft, declared);
  checks.push(`__alignof__(${textUpTo(1)}) >= __extension__ _Alignof(${type.name})`);
  return { strides, lengths, offset: offset / cell, checks };
}
