/** The report: what happened to each loop nest, and why. */
import { Type, type Static } from "@sinclair/typebox";
import { toText } from "../bytes.js";
import { TEST_KINDS, type PlacedProbe } from "../ir/probe.js";
import type { DependenceExample, Remark, Remedy } from "../ir/remark.js";
import type { Span } from "../ir/source.js";
import { EstimateSchema, SizeTestSchema, type Estimate, type SizeTest } from "./report/gains.js";
import { CountsSchema, TotalsSchema, TreesSchema } from "./report/statistics.js";
import { described, oneOf } from "./validation.js";

const place = {
  file: Type.String({ description: "The path of the source or of a header." }),
  line: Type.Integer({ description: "The first line, from 1." }),
  column: Type.Integer({ description: "The byte in that line, from 1." }),
  start: Type.Integer({ description: "The offset of the first byte in the file." }),
  end: Type.Integer({ description: "The offset after the last byte." }),
};

export const PlaceSchema = Type.Object(place);

const InstanceSchema = Type.Object({
  statement: Type.String({ description: "The statement's id, as --emit isl shows it." }),
  iterators: Type.Record(Type.String(), Type.Integer(), {
    description: "The value of each iterator, outermost first.",
  }),
});

const ExampleSchema = Type.Object(
  {
    kind: oneOf(["flow", "anti", "output"], {
      description: "A read after a write, a write after a read, or two writes.",
    }),
    array: Type.String({ description: "The array in which both touch one cell." }),
    source: InstanceSchema,
    target: InstanceSchema,
    parameters: Type.Record(Type.String(), Type.Integer(), { description: "Sizes at which both instances exist." }),
  },
  { description: "Two statement instances whose order must stay: the source runs first." },
);

export const ReasonSchema = Type.Object({
  code: Type.String({ description: "A stable reason code. Later versions may add codes." }),
  message: Type.String({ description: "The cause, in the source's own names. Its wording may change." }),
  ...place,
  related: Type.Array(PlaceSchema, { description: "Other places that belong to the cause." }),
  notes: Type.Array(Type.String(), { description: "Details, such as a concrete pair of iterations." }),
  suggestion: Type.Optional(
    Type.String({ description: "A way out, where one exists. It was tried only if `suggestions` names this reason." }),
  ),
  example: Type.Optional(ExampleSchema),
});

export const EditSchema = Type.Object({
  ...place,
  text: Type.String({ description: "What takes the place of those bytes." }),
});

export const SuggestionSchema = Type.Object({
  message: Type.String({ description: "What to do, and what must be true of the program for that." }),
  reasons: Type.Array(Type.Integer(), { description: "The region's reasons that it answers, by their index." }),
  edits: Type.Array(EditSchema, {
    description: "Places in the source as it is, in order, each with the `text` to put there. None overlap.",
  }),
  options: Type.Partial(
    Type.Object({
      fp: Type.String(),
      runtime: Type.String(),
      workBudget: Type.Integer(),
      compilerFlags: Type.Array(Type.String()),
    }),
    { description: "Options to set. `compilerFlags` come after the present ones." },
  ),
  estimate: described(EstimateSchema, "What the nest got in the trial."),
});

export const PassesSchema = Type.Object(
  {
    pairs: Type.Integer({ description: "Pairs of products that became one multiply-accumulate." }),
    hoisted: Type.Integer({ description: "Uniform values that moved out of a loop or a branch." }),
    mergedConditions: Type.Integer({ description: "Conditions that joined the one around them." }),
    slicedChains: Type.Integer({ description: "Independent multiply-add chains that were clustered or interleaved." }),
  },
  { description: "What the passes over the generated loops did." },
);

const ProbeSchema = Type.Object(
  {
    digest: Type.String({ description: "Of the nest's text." }),
    followsProfile: Type.Optional(Type.Boolean({ description: "Whether an earlier profile shaped the nest." })),
    slot: Type.Optional(Type.Integer({ description: "The probe's number, where one can stand around the nest." })),
    sizes: Type.Array(Type.String(), { description: "The values that it notes." }),
    bounds: Type.Integer({ description: "How many of those, from the first, bound a loop." }),
    tests: Type.Array(Type.Object({ kind: oneOf(TEST_KINDS), demand: Type.String() }), {
      description: "The guard's tests, whose failures it counts.",
    }),
  },
  { description: "Under cc --profile-generate: what the program records of the nest." },
);

export const RegionReportSchema = Type.Object({
  function: Type.String({ description: "The enclosing function, or the name of the SCoP." }),
  ...place,
  status: oneOf(["optimized", "unchanged", "rejected"], {
    description: "Whether the nest was rewritten, was modelled but left alone, or could not be modelled.",
  }),
  parallel: Type.Boolean({ description: "Whether the output runs one of its loops on several threads." }),
  tuned: Type.Boolean({ description: "Whether a stored measurement decided, and not the cost model alone." }),
  transformations: Type.Array(Type.String(), {
    description: "Sentences on loop order, tiles, and vector and parallel loops.",
  }),
  guards: Type.Array(Type.String(), {
    description: "What the output checks at run time; where a check fails, the original loops run.",
  }),
  sizeTests: Type.Optional(Type.Array(SizeTestSchema, { description: "The numbers behind its checks of the sizes." })),
  estimate: Type.Optional(described(EstimateSchema, "What the cost model expects, where it had a say.")),
  tileSizes: Type.Array(Type.Integer(), { description: "The sizes of the tiles in the output." }),
  passes: PassesSchema,
  reasons: Type.Array(ReasonSchema, { description: "Why the nest, or one of its loops, stays as it is." }),
  suggestions: Type.Optional(
    Type.Array(SuggestionSchema, { description: "With the option advice: the ways out that were tried, and gain." }),
  ),
  probe: Type.Optional(ProbeSchema),
  statistics: Type.Optional(described(CountsSchema, "With the option statistics, where the nest was analyzed.")),
  trees: Type.Optional(described(TreesSchema, "With the option trees: schedule trees in isl's YAML form.")),
});

export const ReportSchema = Type.Object({
  regions: Type.Array(RegionReportSchema, { description: "One entry for each loop nest, in source order." }),
  statistics: Type.Optional(described(TotalsSchema, "With the option statistics: the sums over all regions.")),
});

export type Place = Static<typeof PlaceSchema>;
export type Reason = Static<typeof ReasonSchema>;
export type Suggestion = Static<typeof SuggestionSchema>;
export type Passes = Static<typeof PassesSchema>;
export type Probe = Static<typeof ProbeSchema>;
export type RegionReport = Static<typeof RegionReportSchema>;
export type Report = Static<typeof ReportSchema>;

export interface TriedSuggestion extends Omit<Suggestion, "edits" | "options"> {
  readonly edits: readonly { readonly span: Span; readonly text: string }[];
  readonly options: NonNullable<Remedy["options"]>;
}

/** What the pipeline knows of a region. Its strings have one character per byte, so our own words are ASCII. */
export interface RegionOutcome {
  readonly function: string;
  readonly span: Span;
  readonly status: RegionReport["status"];
  readonly remarks: readonly Remark[];
  readonly suggestions?: readonly TriedSuggestion[];
  readonly parallel?: boolean;
  readonly tuned?: boolean;
  readonly transformations?: readonly string[];
  readonly guards?: readonly string[];
  readonly sizeTests?: readonly SizeTest[];
  readonly estimate?: Estimate;
  readonly tileSizes?: readonly number[];
  readonly passes?: Passes;
  readonly probe?: Partial<PlacedProbe> & Pick<Probe, "digest" | "followsProfile">;
}

export function placeOf({ file, line, column, start, end }: Span): Place {
  return { file: toText(file), line, column, start, end };
}

function named(values: Readonly<Record<string, number>>): Record<string, number> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [toText(name), value]));
}

function exampleOf({ kind, array, source, sink, parameters }: DependenceExample): Reason["example"] {
  const end = ({ statement, iterators }: typeof source): Static<typeof InstanceSchema> => ({
    statement: toText(statement),
    iterators: named(iterators),
  });
  return { kind, array: toText(array), source: end(source), target: end(sink), parameters: named(parameters) };
}

export function reasonOf({ code, message, span, related = [], notes = [], suggestion, example }: Remark): Reason {
  return {
    code,
    message: toText(message),
    ...placeOf(span),
    related: related.map(placeOf),
    notes: notes.map(toText),
    ...(suggestion === undefined ? {} : { suggestion: toText(suggestion) }),
    ...(example && { example: exampleOf(example) }),
  };
}

function probeOf({ sizes = [], bounds = 0, tests = [], ...rest }: NonNullable<RegionOutcome["probe"]>): Probe {
  const worded = tests.map(({ kind, demand }) => ({ kind, demand: toText(demand) }));
  return { ...rest, sizes: sizes.map(toText), bounds, tests: worded };
}

function estimateOf({ sizes, guessed, limit, ...rest }: Estimate): Estimate {
  return { ...rest, ...(limit && { limit }), sizes: named(sizes), guessed: guessed.map(toText) };
}

function sizeTestOf({ kind, condition, cases }: SizeTest): SizeTest {
  const worded = cases.map((demands) => demands.map((one) => ({ ...one, quantity: toText(one.quantity) })));
  return { kind, condition: toText(condition), cases: worded };
}

function suggestionOf({
  message,
  reasons,
  edits,
  options: { compilerFlags, ...options },
  estimate,
}: TriedSuggestion): Suggestion {
  return {
    message: toText(message),
    reasons,
    edits: edits.map(({ span, text }) => ({ ...placeOf(span), text: toText(text) })),
    options: { ...options, ...(compilerFlags && { compilerFlags: [...compilerFlags] }) },
    estimate: estimateOf(estimate),
  };
}

export function reportRegion(outcome: RegionOutcome): RegionReport {
  return {
    function: toText(outcome.function),
    ...placeOf(outcome.span),
    status: outcome.status,
    parallel: outcome.parallel ?? false,
    tuned: outcome.tuned ?? false,
    transformations: (outcome.transformations ?? []).map(toText),
    guards: (outcome.guards ?? []).map(toText),
    ...(outcome.sizeTests && { sizeTests: outcome.sizeTests.map(sizeTestOf) }),
    ...(outcome.estimate && { estimate: estimateOf(outcome.estimate) }),
    tileSizes: [...(outcome.tileSizes ?? [])],
    passes: outcome.passes ?? { pairs: 0, hoisted: 0, mergedConditions: 0, slicedChains: 0 },
    reasons: outcome.remarks.map(reasonOf),
    ...(outcome.suggestions && { suggestions: outcome.suggestions.map(suggestionOf) }),
    ...(outcome.probe && { probe: probeOf(outcome.probe) }),
  };
}
