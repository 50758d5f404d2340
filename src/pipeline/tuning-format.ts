/**
 * The tuning file, version 1. Every file that fits this schema must stay readable: a later change may add a kind of
 * step or an optional field, and anything else needs a new version beside this one. Counts are bounded because they
 * multiply the size of the generated code. docs/tuning.md describes the format.
 */
import { Type, type Static, type TObject } from "@sinclair/typebox";
import { Errors, type ValueError } from "@sinclair/typebox/errors";
import { kindOf, RecipeSchema, StepSchema, type Recipe, type Step } from "../plan/recipe.js";
import { problemOf, RequestError } from "../api/validation.js";
import { between, closed } from "../ir/schema.js";
import { LARGEST_TILE } from "../ir/directive.js";

export const TUNING_VERSION = 1;

const tile = between(1, LARGEST_TILE);
const natural = between(0, Number.MAX_SAFE_INTEGER);
const seconds = Type.Number({ minimum: 0 });
const text = Type.String({ maxLength: 4096 });
const values = Type.Record(Type.String(), Type.Integer(), { additionalProperties: false, maxProperties: 1024 });

const EntrySchema = closed({
  function: text,
  nest: Type.Integer({ minimum: 1, description: "Which of the function's modelled nests it was, from 1." }),
  fingerprint: Type.String({ pattern: "^[0-9a-f]{32}$", title: "32 hexadecimal digits" }),
  target: closed({
    name: text,
    vectorBytes: natural,
    vectorRegisters: natural,
    fusedMultiplyAdd: Type.Boolean(),
    caches: Type.Array(natural, { maxItems: 8 }),
    cores: natural,
  }),
  options: closed({
    fp: text,
    runtime: text,
    tileSizes: Type.Array(tile, { maxItems: 16 }),
    size: Type.Record(Type.String(), between(0, 2 ** 40), { additionalProperties: false, maxProperties: 1024 }),
    others: Type.Optional(
      Type.String({
        maxLength: 4096,
        description: "The scheduler's and the planner's other options that were set, as JSON.",
      }),
    ),
  }),
  macros: values,
  winner: Type.Union([Type.Literal("source"), Type.Literal("model"), RecipeSchema], {
    title: '"source", "model" or a recipe',
  }),
  measured: Type.Optional(closed({ workload: text, sourceSeconds: seconds, winnerSeconds: seconds })),
});

export const TuningSchema = closed(
  { version: Type.Literal(TUNING_VERSION), entries: Type.Array(EntrySchema, { maxItems: 10_000 }) },
  "The contents of a file that loopwright tune wrote.",
);

export type Tuning = Static<typeof TuningSchema>;
export type TuningEntry = Static<typeof EntrySchema>;

/** What was fastest: the source, the cost model's choice, or a recipe. */
export type Winner = "source" | "model" | Recipe;

/** In a union, the fault lies in the alternative that has the value's type and `kind`, if there is one. */
function innermost(error: ValueError): ValueError {
  const meant = error.errors
    .map((alternative) => alternative.First()!)
    .find((first, at) => {
      const kind = (error.schema.anyOf as Partial<TObject>[])[at]!.properties?.kind?.const as unknown;
      return first.path !== error.path && (kind === undefined || kind === (error.value as { kind?: unknown }).kind);
    });
  return meant ? innermost(meant) : error;
}

function unionProblem({ schema }: ValueError): string | undefined {
  if (schema.anyOf === undefined) return undefined;
  if (schema.title) return `expected ${schema.title}`;
  const kinds = StepSchema.anyOf.map(({ properties }) => properties.kind.const);
  return schema.anyOf === StepSchema.anyOf ? `expected a step of one of the kinds ${kinds.join(", ")}` : undefined;
}

function stepProblem(step: Step): string | undefined {
  return kindOf(step).problemOf?.(step);
}

export function isStorable(recipe: Recipe): boolean {
  return !Errors(RecipeSchema, recipe).First() && recipe.steps.every((step) => stepProblem(step) === undefined);
}

/** Throws `RequestError`, whose pointer starts with `pointer`. */
export function checkTuning(value: unknown, pointer: string): Tuning {
  const version = (value as { version?: unknown } | null | undefined)?.version;
  if (typeof version === "number" && version > TUNING_VERSION) {
    const problem = `version ${version} needs a newer loopwright; this one reads version ${TUNING_VERSION}`;
    throw new RequestError(`${pointer}/version`, problem);
  }
  const outer = Errors(TuningSchema, value).First();
  const error = outer && innermost(outer);
  if (error) throw new RequestError(pointer + error.path, unionProblem(error) ?? problemOf(error));
  const tuning = value as Tuning;
  for (const [entry, { winner }] of tuning.entries.entries()) {
    for (const [at, step] of (typeof winner === "object" ? winner.steps : []).entries()) {
      const problem = stepProblem(step);
      if (problem) throw new RequestError(`${pointer}/entries/${entry}/winner/steps/${at}`, problem);
    }
  }
  return tuning;
}
