/** From JSON text to Scops, for callers that have no C. docs/scop-json.md describes the format. */
import { isReservedInC } from "../../../ir/c-names.js";
import type { Assumption, Scop, ScopArray, Statement } from "../../../ir/scop.js";
import type { DataModel, ScalarType } from "../../../ir/types.js";
import { affine, type Affine } from "../../../polyhedral/affine.js";
import { withBudget } from "../../../polyhedral/budget.js";
import { setIn, type Tuple } from "../../../polyhedral/relation.js";
import { intersect, isEmpty, setOf, simpleHull, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";
import { at } from "../isl/document.js";
import { LIMITS, missingBound } from "../isl/relations.js";
import { treeOf, type Timed } from "../isl/times.js";
import { checkListedAccesses, extentProblem, withAccesses, withinExtents } from "./accesses.js";
import { parseBody } from "./body-parser.js";
import { checkName, readDeclarations, readFunctions, readOverParameters } from "./declarations.js";
import { ExpressionParser } from "./expression-parser.js";
import { readContext, readSet } from "./notation.js";
import { quoted, readJson, type Place } from "./place.js";
import { readTimes } from "./schedule.js";
import {
  ScopListSchema,
  ScopSchema,
  VersionedSchema,
  type DeclarationsJson,
  type ScopJson,
  type StatementJson,
} from "./schema.js";
import { Tokens } from "./tokens.js";

const BUDGET_PER_SCOP = 20_000_000;

interface Known {
  readonly parameters: readonly string[];
  readonly arrays: readonly ScopArray[];
  readonly functions: ReadonlyMap<string, readonly ScalarType[]>;
  readonly context: IntegerSet;
  readonly model: DataModel;
}

/** A statement as a format gives it, with its body still text. */
export interface StatementSource {
  readonly tuple: Tuple;
  readonly domain: IntegerSet;
  /** Where the iterators are named. */
  readonly origin: Place;
  readonly body: { readonly text: string; readonly place: Place };
  readonly check?: (statement: Statement, known: Known) => void;
  readonly times: (statement: Statement) => readonly Affine[];
}

export function checkScopName(name: string, earlier: Set<string>, place: Place): void {
  checkName(name, earlier, place);
  if (isReservedInC(name)) place.fail(`${quoted(name)} is a name of the C library`);
  earlier.add(name);
}

/** `text` has one character per byte. Throws `InputError`. */
export function readScopJson(text: string, path: string, dataModel: DataModel): Scop[] {
  const { value, root } = readJson(text, path);
  root.check(VersionedSchema, value);
  const isList = typeof value === "object" && value !== null && "scops" in value;
  const entries = isList ? root.check(ScopListSchema, value).scops : [root.check(ScopSchema, value)];
  const names = new Set<string>();
  return entries.map((entry, position) => {
    const place = isList ? root.at("scops").at(position) : root;
    checkScopName(entry.name, names, place.at("name"));
    return at(place, () => withBudget(BUDGET_PER_SCOP, () => readScop(entry, dataModel, place)));
  });
}

function readScop(json: ScopJson, model: DataModel, place: Place): Scop {
  const readContent = (names: readonly string[]): { context: IntegerSet; sources: StatementSource[] } => {
    const context = json.context === undefined ? UNIVERSE : readContext(json.context, names, place.at("context"));
    if (isEmpty(context)) place.at("context").fail("no values of the parameters satisfy it");
    const scheduled = json.statements.some(({ schedule }) => schedule !== undefined);
    const sources = json.statements.map((entry, position) => {
      const here = place.at("statements").at(position);
      if (scheduled && entry.schedule === undefined)
        here.at("schedule").fail("this field is required, since another statement has it");
      return at(here, () => sourceOf(entry, position, names, here));
    });
    return { context, sources };
  };
  return assembleScop(json, readContent, model, place);
}

function sourceOf(json: StatementJson, position: number, parameters: readonly string[], place: Place): StatementSource {
  const { accesses, schedule } = json;
  const { tuple, domain } = readDomain(json, parameters, place.at("domain"));
  return {
    tuple,
    domain,
    origin: place.at("domain"),
    body: { text: json.body, place: place.at("body") },
    check:
      accesses && ((statement, known) => checkListedAccesses(accesses, statement, tuple, known, place.at("accesses"))),
    times: (statement) =>
      schedule === undefined
        ? [position, ...tuple.variables].map(affine)
        : readTimes(schedule, statement, tuple, parameters, place.at("schedule")),
  };
}

/** `readContent` gets the names of the parameters. */
export function assembleScop(
  json: DeclarationsJson,
  readContent: (parameters: readonly string[]) => { context: IntegerSet; sources: readonly StatementSource[] },
  model: DataModel,
  place: Place,
): Scop {
  const { parameters, arrays: declared } = readDeclarations(json, model, place);
  const names = parameters.map(({ name }) => name);
  const { context, sources } = readContent(names);
  const known = { parameters: names, arrays: declared, functions: readFunctions(json, model, place), context, model };
  const timed = sources
    .map((source, position) => at(source.origin, () => readStatement(source, `S${position}`, known)))
    .filter(({ statement }) => statement.body.length > 0 && !isEmpty(statement.domain));
  const statements = timed.map(({ statement }) => statement);
  const accesses = statements.flatMap((statement) => statement.accesses);
  const written = new Set(accesses.flatMap(({ kind, array }) => (kind === "read" ? [] : [array])));
  const arrays = declared.map((array): ScopArray => {
    const { layout } = array;
    return layout.kind === "scalar" && written.has(array.name)
      ? { ...array, layout: { ...layout, place: `(*${layout.place})` } }
      : array;
  });
  const used = new Set(accesses.map(({ array }) => array));
  const mayOverlap = arrays.filter(({ name, layout }, position) => {
    const isPointer = layout.kind !== "temporary" && (layout.kind !== "scalar" || written.has(name));
    return isPointer && used.has(name) && !json.arrays[position]!.restrict;
  });
  const guards = (json.guards ?? []).map((text, position): Assumption => {
    const condition = readOverParameters(text, names, model, place.at("guards").at(position));
    return { kind: "condition", condition, description: text.replace(/[^!-~]+/g, " ") };
  });
  return {
    name: json.name,
    span: place.span,
    parameters,
    context: setOf(simpleHull(context)),
    arrays,
    statements,
    schedule: treeOf(timed),
    assumptions: [...guards, ...separations(mayOverlap, written)],
    exits: [],
    ...(json.functions?.some(({ pure }) => pure) && { needsOwnThread: true }),
  };
}

function separations(arrays: readonly ScopArray[], written: ReadonlySet<string>): Assumption[] {
  return arrays.flatMap(({ name, layout }, position) =>
    arrays
      .slice(layout.kind === "rows" ? position : position + 1)
      .filter((other) => written.has(name) || written.has(other.name))
      .map((other): Assumption => ({
        kind: "disjoint",
        arrays: [name, other.name],
        description:
          other.name === name ? `the rows of ${name} don't overlap` : `${name} and ${other.name} don't overlap`,
      })),
  );
}

function readStatement(source: StatementSource, id: string, known: Known): Timed {
  const { parameters, arrays, functions, context, model } = known;
  const { tuple, domain, origin } = source;
  const taken = new Set([...parameters, ...arrays.map(({ name }) => name)]);
  for (const name of tuple.variables) checkName(name, taken, origin);
  const text = source.body.place;
  const parser = new ExpressionParser(new Tokens(source.body.text, text), {
    integers: new Set([...parameters, ...tuple.variables]),
    domain: intersect(domain, context),
    arrays: new Map(arrays.map((array) => [array.name, array])),
    functions,
    model,
  });
  const actions = at(text, () => parseBody(parser));
  const { body, accesses } = withAccesses(id, actions, parser.spans);
  const arrayOf = (name: string): ScopArray => parser.vocabulary.arrays.get(name) as ScopArray;
  const statement: Statement = {
    id,
    iterators: tuple.variables.map((name) => ({ name, span: origin.span })),
    domain,
    body,
    accesses: accesses.map((access) => withinExtents(access, arrayOf(access.array))),
    span: text.spanOf(0, source.body.text.length),
  };
  for (const access of accesses) {
    const problem = extentProblem(statement, access, arrayOf(access.array), context);
    if (problem !== undefined) text.failAt(access.span, problem);
  }
  source.check?.(statement, known);
  return { statement, times: source.times(statement) };
}

function readDomain(
  json: StatementJson,
  parameters: readonly string[],
  place: Place,
): { tuple: Tuple; domain: IntegerSet } {
  const union = readSet(json.domain, parameters, place);
  const tuples = union.parts.map((part) => part.tuples[0]);
  const written = tuples[0] ?? place.fail("expected a set with a tuple, such as { S[i] : 0 <= i < n }");
  if (tuples.some((other) => other?.name !== written.name || other.variables.length !== written.variables.length)) {
    place.fail("all parts of a domain must have one tuple");
  }
  if (json.name !== undefined && written.name !== "" && written.name !== json.name) {
    place.fail(`the tuple is called ${quoted(written.name)}, but the statement ${quoted(json.name)}`);
  }
  if (written.variables.length > LIMITS.iterators) place.fail(`a statement has at most ${LIMITS.iterators} iterators`);
  const odd = written.variables.find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (odd) place.fail(`the iterator ${quoted(odd)} is not a C identifier`);
  const domain = setIn(union, [written]);
  const problem = missingBound(domain, written.variables);
  if (problem) place.fail(problem);
  return { tuple: { name: json.name ?? written.name, variables: written.variables }, domain };
}
