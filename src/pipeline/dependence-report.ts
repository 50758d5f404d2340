/** The dependences of each region as it was written: no temporary is expanded and no schedule is searched. */
import { Type, type Static } from "@sinclair/typebox";
import { computeDependences, distanceOf } from "../analysis/dependences.js";
import { toText } from "../bytes.js";
import { primed, type Dependence, type Endpoint } from "../ir/dependence.js";
import type { Region } from "../ir/region.js";
import type { Remark } from "../ir/remark.js";
import { iteratorNames, statementNamed, type Scop } from "../ir/scop.js";
import { TooComplex, withBudget } from "../polyhedral/budget.js";
import { printConstraints, printUnion } from "../polyhedral/notation.js";
import { setOf } from "../polyhedral/set.js";
import { placeOf, PlaceSchema, reasonOf, ReasonSchema } from "../api/report.js";
import { decodeError, openRequest, type Job, type OptimizeRequest } from "./request.js";
import { oneOf } from "../api/validation.js";
import type { Entry } from "./exchange-input.js";
import { readScops, readSource } from "./model.js";
import type { Answer } from "./stages.js";

const BUDGET = 8_000_000;
/** Their number grows with the square of the accesses to one array. */
const MAX_DEPENDENCES = 20_000;

const EndSchema = Type.Object({
  statement: Type.String({ description: "The statement's id." }),
  ...PlaceSchema.properties,
});

const bound = (description: string) => Type.Optional(Type.Integer({ description }));

export const DependenceSchema = Type.Object(
  {
    kind: oneOf(["flow", "anti", "output"], {
      description: "A read after a write, a write after a read, or a write after a write.",
    }),
    array: Type.String({ description: "The array or scalar that both ends touch." }),
    source: EndSchema,
    target: EndSchema,
    distance: Type.Array(
      Type.Object({ min: bound("Absent without a bound."), max: bound("Absent without a bound.") }),
      {
        description: "For each loop around both ends, outermost first: the target's iteration minus the source's.",
      },
    ),
    reduction: Type.Optional(
      Type.String({ description: "The operator, where both ends are updates that may be reordered." }),
    ),
    relation: Type.String({ description: "From the source's instances to the target's, in isl notation." }),
  },
  { description: "Pairs of instances of two accesses that may touch one cell. The source runs first." },
);

const StatementSchema = Type.Object({
  id: Type.String({ description: "Its name in the relations." }),
  iterators: Type.Array(Type.String(), { description: "The loops around it, outermost first." }),
  ...PlaceSchema.properties,
});

const RegionSchema = Type.Object({
  function: Type.String({ description: "The enclosing function, or the name of the SCoP." }),
  ...PlaceSchema.properties,
  status: oneOf(["analyzed", "rejected"], {
    description: "A rejected region lists no dependences, but may have some.",
  }),
  assumptions: Type.Array(Type.String(), { description: "What the dependences rely on, such as distinct arrays." }),
  statements: Type.Array(StatementSchema),
  dependences: Type.Array(DependenceSchema),
  reasons: Type.Array(ReasonSchema, { description: "Why the region is rejected." }),
});

export const DependenceReportSchema = Type.Object({
  regions: Type.Array(RegionSchema, { description: "One entry for each loop nest, in source order." }),
});

export type DependenceReport = Static<typeof DependenceReportSchema>;
type Nest = Pick<Region, "function" | "span" | "scop" | "remarks">;

function endOf(end: Endpoint, scop: Scop): Static<typeof EndSchema> {
  const access = statementNamed(scop, end.statement).accesses.find(({ id }) => id === end.access)!;
  return { statement: toText(end.statement), ...placeOf(access.span) };
}

function relationOf({ source, target, constraints }: Dependence, scop: Scop): string {
  const iteratorsOf = (end: Endpoint): string[] => iteratorNames(statementNamed(scop, end.statement));
  const from = { name: source.statement, variables: iteratorsOf(source) };
  const to = { name: target.statement, variables: iteratorsOf(target).map(primed) };
  const parameters = scop.parameters.map(({ name }) => name);
  return printUnion({ parameters, parts: [{ tuples: [from, to], set: { pieces: [constraints] } }] });
}

function dependencesOf(scop: Scop, { options }: Job): Static<typeof DependenceSchema>[] {
  const dependences = computeDependences(scop, { reassociate: options.fp === "reassociate" });
  if (dependences.length > MAX_DEPENDENCES) throw new TooComplex(`it has more than ${MAX_DEPENDENCES} dependences`);
  return dependences.map((dependence) => ({
    kind: dependence.kind,
    array: toText(dependence.array),
    source: endOf(dependence.source, scop),
    target: endOf(dependence.target, scop),
    distance: distanceOf(dependence, scop).map(([min, max]) => ({
      ...(Number.isFinite(min) && { min }),
      ...(Number.isFinite(max) && { max }),
    })),
    ...(dependence.reduction && { reduction: dependence.reduction }),
    relation: relationOf(dependence, scop),
  }));
}

function reportNest({ function: owner, span, scop, remarks }: Nest, job: Job): Static<typeof RegionSchema> {
  const rejected = (causes: readonly Remark[]): Static<typeof RegionSchema> => ({
    function: toText(owner),
    ...placeOf(span),
    status: "rejected",
    assumptions: [],
    statements: [],
    dependences: [],
    reasons: causes.map(reasonOf),
  });
  if (!scop) return rejected(remarks);
  try {
    return {
      ...rejected([]),
      status: "analyzed",
      assumptions: [...new Set(scop.assumptions.map(({ description }) => toText(description)))],
      statements: scop.statements.map((statement) => ({
        id: toText(statement.id),
        iterators: iteratorNames(statement).map(toText),
        ...placeOf(statement.span),
      })),
      dependences: withBudget(BUDGET, () => dependencesOf(scop, job)),
    };
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    return rejected([{ code: "too-complex", message: `the nest is too complex: ${error.message}`, span }]);
  }
}

function nestOf(scop: Scop): Nest {
  return { function: scop.name, span: scop.span, scop, remarks: [] };
}

function nestOfEntry({ name, span, reading }: Entry): Nest {
  const unsupported = (message: string, place = span): Nest => ({
    function: name,
    span,
    remarks: [{ code: "unsupported-scop", message, span: place }],
  });
  if (!("model" in reading)) return unsupported(reading.message, reading.span);
  const { scop } = reading.model;
  if (reading.isFixed || scop.statements.every(({ accesses }) => accesses.length === 0))
    return unsupported("the input does not say which cells the statements touch");
  const set = reading.assumption && setOf(reading.assumption);
  const added = set ? [{ kind: "parameters", set, description: printConstraints(set) } as const] : [];
  return { function: name, span, scop: { ...scop, assumptions: [...scop.assumptions, ...added] }, remarks: [] };
}

async function nestsOf(job: Job): Promise<readonly Nest[]> {
  if (job.language === "c") return (await readSource(job)).regions;
  if (job.language === "scop") return (await readScops(job)).map(nestOf);
  const input = await (await import("./exchange-input.js")).readExchange(job);
  if ("typed" in input) return input.typed.map(nestOf);
  return input.entries.map(nestOfEntry);
}

/** For the regions that the stages have read already. */
export function dependencesIn({ entries, outcomes }: Answer, job: Job): DependenceReport {
  return { regions: (entries?.map(nestOfEntry) ?? outcomes).map((nest) => reportNest(nest, job)) };
}

/** Rejects as `optimize` does. */
export async function reportDependences(request: OptimizeRequest): Promise<DependenceReport> {
  try {
    const job = openRequest(request);
    return { regions: (await nestsOf(job)).map((nest) => reportNest(nest, job)) };
  } catch (error) {
    throw decodeError(error);
  }
}
