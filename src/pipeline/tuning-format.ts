/**
 * The tuning file, version 1. Every file that fits this schema must stay readable: a later change may add a kind of
 * step or an optional field, and anything else needs a new version beside this one. Counts are bounded because they
 * multiply the size of the generated code. docs/tuning.md describes the format.
 */
import { Type, type Static, type TInteger, type TObject, type TProperties } from "@sinclair/typebox";
import { Errors, type ValueError } from "@sinclair/typebox/errors";
import type { Recipe, Step } from "../plan/recipe.js";
import { oneOf, problemOf, RequestError } from "../api/validation.js";

export const TUNING_VERSION = 1;
const MAX_LOOPS = 32;

function closed<Fields extends TProperties>(fields: Fields, description?: string): TObject<Fields> {
  return Type.Object(fields, { additionalProperties: false, ...(description === undefined ? {} : { description }) });
}

function between(minimum: number, maximum: number): TInteger {
  return Type.Integer({ minimum, maximum });
}

const member = between(0, MAX_LOOPS - 1);
const size = between(0, 2 ** 20);
const tile = between(1, 2 ** 20);
const natural = between(0, Number.MAX_SAFE_INTEGER);
const seconds = Type.Number({ minimum: 0 });
const text = Type.String({ maxLength: 4096 });
const values = Type.Record(Type.String(), Type.Integer(), { additionalProperties: false, maxProperties: 1024 });

const StepSchema = Type.Union([
  closed({ kind: Type.Literal("loop"), threads: Type.Boolean() }),
  closed({ kind: Type.Literal("split") }),
  closed({ kind: Type.Literal("borders") }),
  closed({ kind: Type.Literal("flatten") }),
  closed({ kind: Type.Literal("embed"), member }),
  closed({ kind: Type.Literal("sink"), size, threads: Type.Boolean() }),
  closed({
    kind: Type.Literal("tile"),
    sizes: Type.Array(size, { maxItems: MAX_LOOPS }),
    threads: oneOf(["none", "outer", "wavefront", "diamond"]),
    innermost: member,
    jam: Type.Optional(closed({ member, count: between(2, 64), lanes: Type.Optional(between(2, 64)) })),
  }),
  closed({
    kind: Type.Literal("registers"),
    lanes: closed({ member, count: between(1, 512), tile }),
    rows: Type.Optional(closed({ member, count: between(1, 32), tile })),
    depth: size,
    window: Type.Optional(member),
    reuses: Type.Optional(oneOf(["rows", "lanes"])),
    threads: oneOf(["none", "outer", "rows", "lanes", "wavefront"]),
    pack: Type.Boolean(),
  }),
]);

export const RecipeSchema = closed({
  base: oneOf(["source", "rescheduled", "fused"]),
  steps: Type.Array(StepSchema, { maxItems: 1024 }),
});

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

type Writable<T> = { -readonly [Key in keyof T]: Writable<T[Key]> };
type Complete<T> = { -readonly [Key in keyof T]-?: Complete<T[Key]> };
type Same<A, B> = [A, B] extends [B, A] ? true : false;
type Holds<Claim extends true> = Claim;

/** A compile error here says that `Recipe` and `RecipeSchema` differ. */
export type RecipeFitsSchema = [
  Holds<Same<Writable<Recipe>, Static<typeof RecipeSchema>>>,
  Holds<Same<Complete<Recipe>, Complete<Static<typeof RecipeSchema>>>>,
];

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

/** What the schema cannot say: vectors fill strips, and strips fill tiles. */
function stepProblem(step: Step): string | undefined {
  if (step.kind === "tile" && step.jam) {
    const { member: jammed, count, lanes = 1 } = step.jam;
    if (jammed === step.innermost) return "the jammed loop cannot be the innermost one";
    if (!Number.isInteger(Math.log2(lanes)) || count % lanes !== 0)
      return "lanes must be a power of two that divides count";
  }
  if (step.kind === "registers" && [step.lanes, step.rows].some((side) => side && side.tile % side.count !== 0)) {
    return "each tile must be a multiple of its count";
  }
  return undefined;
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
