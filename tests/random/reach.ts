/** Tells which normalizations, steps and passes changed each function, so that the tally shows those that are seldom tried. */
import { PASSES } from "../../src/codegen/passes/index.js";
import type { Scop } from "../../src/ir/scop.js";
import { NORMALIZATIONS } from "../../src/normalize/index.js";
import { STEPS } from "../../src/plan/steps.js";
import { optimizeAndInterpret } from "../support/interpreter.js";
import type { Optimizer } from "./trial.js";

export const MECHANISMS = [
  ...new Set(NORMALIZATIONS.map(({ run }) => `normalization ${run.name}`)),
  ...STEPS.map(({ kind }) => `step ${kind}`),
  ...PASSES.flatMap(({ run, needs }) => (needs === "isOnDevice" ? [] : `pass ${run.name}`)),
];

type Run = (input: never, setting: never) => unknown;

/** Of plain data, in which a field that is undefined counts as absent. */
function differs(a: unknown, b: unknown): boolean {
  if (a === b) return false;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return true;
  const [left, right] = [a, b] as Record<string, unknown>[];
  for (const key in left) if (differs(left[key], right![key])) return true;
  for (const key in right) if (right[key] !== undefined && left![key] === undefined) return true;
  return false;
}

/** Runs the work with each entry's function replaced by one that reports its changes. */
async function watching<Result>(note: (name: string, mechanism: string) => void, work: () => Promise<Result>) {
  const entries = [...NORMALIZATIONS, ...PASSES] as { run: Run }[];
  const runs = entries.map(({ run }) => run);
  for (const [at, entry] of entries.entries()) {
    const run = runs[at]!;
    entry.run = (input, setting) => {
      const output = run(input, setting);
      if (output === input) return output;
      if (at < NORMALIZATIONS.length) note((input as Scop).name, `normalization ${run.name}`);
      else if (differs(output, input)) note((setting as { scop: Scop }).scop.name, `pass ${run.name}`);
      return output;
    };
  }
  try {
    return await work();
  } finally {
    for (const [at, entry] of entries.entries()) entry.run = runs[at]!;
  }
}

export const optimizeAndWatch: Optimizer = async (request) => {
  const reached = new Map<string, Set<string>>();
  const note = (name: string, mechanism: string): void =>
    void reached.set(name, (reached.get(name) ?? new Set<string>()).add(mechanism));
  const result = await watching(note, () => optimizeAndInterpret(request));
  for (const { function: name, recipe } of result.outcomes)
    for (const { kind } of recipe?.steps ?? []) note(name, `step ${kind}`);
  return { ...result, reached };
};
