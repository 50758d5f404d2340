/**
 * Polly's JSCoP. As in Polly's importer, statements and parameters match by position, and fields that nothing needs are
 * ignored. An export says only `read` or `write`, so every write counts as one that may not happen.
 */
import { Type, type Static } from "@sinclair/typebox";
import { cellVariable } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { DOUBLE, FLOAT } from "../../../ir/types.js";
import { hasFloor, type Affine } from "../../../polyhedral/affine.js";
import { NotationError, parseMap, parseSet } from "../../../polyhedral/notation.js";
import type { Part, Union } from "../../../polyhedral/relation.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet } from "../../../polyhedral/set.js";
import { at, quoted } from "../isl/document.js";
import { functionsOf } from "../isl/functions.js";
import { checkLimit, claimIdentifier, LIMITS, orUnsupported, Unsupported } from "../isl/relations.js";
import type { Instances, Relations, Touch } from "../isl/relations.js";
import { readJson, type Place } from "../json/place.js";

const AccessSchema = Type.Object({
  kind: Type.Union([Type.Literal("read"), Type.Literal("write")], { title: '"read" or "write"' }),
  relation: Type.String(),
});
const StatementSchema = Type.Object({
  name: Type.Optional(Type.String()),
  domain: Type.String(),
  schedule: Type.String(),
  accesses: Type.Union([Type.Array(AccessSchema, { maxItems: LIMITS.accesses }), Type.Null()], { title: "a list" }),
});
const ArraySchema = Type.Object({ name: Type.String(), sizes: Type.Array(Type.String()), type: Type.String() });
const JscopSchema = Type.Object({
  name: Type.Optional(Type.String()),
  context: Type.String(),
  arrays: Type.Optional(Type.Union([Type.Array(ArraySchema), Type.Null()], { title: "a list" })),
  statements: Type.Union([Type.Array(StatementSchema, { maxItems: LIMITS.statements }), Type.Null()], {
    title: "a list",
  }),
});

/** A bound this large only says what type a parameter has. */
const TYPE_BOUND = 2 ** 30;

export interface JscopScop {
  readonly name: string;
  readonly span: Span;
  readonly relations: Relations | Unsupported;
  /** For each statement, the JSON string of its schedule. */
  readonly schedules: readonly Span[];
  /** The list of arrays, where a size in it is known only at run time. */
  readonly variableArrays?: Span;
}

/** One SCoP, or a list of them. `text` has one character per byte. Throws `InputError`. */
export function readJscop(text: string, path: string): JscopScop[] {
  const { value, root } = readJson(text, path);
  return (Array.isArray(value) ? (value as unknown[]) : [value]).map((entry, position) => {
    const place = Array.isArray(value) ? root.at(position) : root;
    const json = place.check(JscopSchema, entry);
    json.arrays?.forEach(({ sizes }, at) => {
      const wrong = sizes.findIndex((size) => /^(-\d+|0)$/.test(size));
      if (wrong >= 0) place.at("arrays").at(at).at("sizes").at(wrong).fail("a size must be positive");
    });
    const name = json.name?.replace(/[^ -~]/g, "?") ?? "scop";
    const isVariable = json.arrays?.some(({ sizes }) => sizes.some((size) => !/^(\*|\d+)$/.test(size)));
    return {
      name,
      span: place.span,
      relations: orUnsupported(place, () => readRelations(name, json, place)),
      schedules: (json.statements ?? []).map((_, at) => place.at("statements").at(at).at("schedule").span),
      variableArrays: isVariable ? place.at("arrays").span : undefined,
    };
  });
}

function readUnion<U extends Union>(parse: (text: string) => U, text: string, place: Place): U {
  return at(place, () => {
    try {
      return parse(text);
    } catch (error) {
      if (error instanceof NotationError && error.isLimit)
        throw new Unsupported(error.reason, place.spanOf(error.offset, error.offset));
      throw error;
    }
  });
}

/** The parameters, and those facts on them that could matter. A context with the bounds of 64-bit types still parses. */
function readContext(text: string, place: Place): { parameters: Relations["parameters"]; context: IntegerSet } {
  const shortened = text.replace(/\b\d{16,}/g, (digits) => `${2 * TYPE_BOUND}`.padEnd(digits.length));
  const union = readUnion(parseSet, shortened, place);
  if (union.parts.some(({ tuples }) => tuples.length > 0))
    place.fail("expected a condition on the parameters, without a tuple");
  checkLimit(union.parameters.length, "parameters", place);
  const taken = new Set<string>();
  const parameters = union.parameters.map((own) => ({ name: claimIdentifier(own, taken), text: own }));
  const [piece, other] = setOver(union, [], parameters, place).pieces;
  // Leaving a fact out is always safe. A projection could have derived a small one from a shortened number.
  if (!piece || other || (shortened !== text && text.includes("exists"))) return { parameters, context: sets.UNIVERSE };
  const isSmall = ({ terms, constant }: Affine): boolean =>
    [constant, ...terms.map(({ coefficient }) => coefficient)].every((number) => Math.abs(number) < TYPE_BOUND);
  const facts = sets.setOf(piece.filter(({ expression }) => !hasFloor(expression) && isSmall(expression)));
  return { parameters, context: sets.isEmpty(facts) ? sets.UNIVERSE : facts };
}

/** All parts of a union, with `names` for the variables of their tuples. */
function setOver(
  union: Union,
  names: readonly string[],
  parameters: Relations["parameters"],
  place: Place,
): IntegerSet {
  const isPositional = union.parameters.length === parameters.length;
  const known = new Map(parameters.map(({ name, text }, at) => [isPositional ? union.parameters[at]! : text, name]));
  const renamed = ({ tuples, set }: Part): IntegerSet => {
    const own = new Map(tuples.flatMap(({ variables }) => variables).map((name, at) => [name, names[at]!]));
    const nameOf = (name: string): string =>
      own.get(name) ?? known.get(name) ?? place.fail(`${quoted(name)} is no parameter of the context`);
    return sets.substituteSet(set, nameOf);
  };
  return sets.unite(...union.parts.map(renamed));
}

/** The number of variables in one tuple of each part. */
function lengthOf(union: Union, position: number, place: Place): number {
  const [first, ...others] = union.parts.map(
    ({ tuples }) => tuples[position] ?? place.fail("expected a tuple, such as S[i]"),
  );
  if (others.some(({ name, variables }) => name !== first!.name || variables.length !== first!.variables.length))
    place.fail("all parts must have the same tuples");
  checkLimit(first?.variables.length ?? 0, "dimensions", place);
  return first?.variables.length ?? 0;
}

function readRelations(name: string, json: Static<typeof JscopSchema>, place: Place): Relations {
  const { parameters, context } = readContext(json.context, place.at("context"));
  const names = new Set<string>();
  const statements = (json.statements ?? []).map((entry, position) =>
    readStatement(entry, { parameters, context }, names, place.at("statements").at(position)),
  );
  const arrays = (json.arrays ?? []).map(({ name: array, type, sizes }) => ({
    name: array,
    type: /^(half|bfloat|float|i1|i8|i16|i32)$/.test(type) ? FLOAT : DOUBLE,
    extents: sizes.map(() => undefined),
  }));
  return { name, span: place.span, parameters, context, arrays, statements };
}

function readStatement(
  json: Static<typeof StatementSchema>,
  { parameters, context }: Pick<Relations, "parameters" | "context">,
  names: Set<string>,
  place: Place,
): Instances {
  const set = readUnion(parseSet, json.domain, place.at("domain"));
  checkLimit(lengthOf(set, 0, place.at("domain")), "iterators", place.at("domain"));
  const tuple = set.parts[0]?.tuples[0];
  const name = claimIdentifier(tuple?.name || json.name || "Stmt", names);
  const taken = new Set(parameters.map((parameter) => parameter.name));
  const iterators = tuple?.variables.map((hint) => claimIdentifier(hint, taken)) ?? [];
  const domain = setOver(set, iterators, parameters, place.at("domain"));
  const readMap = (text: string, here: Place, output: (at: number) => string): Omit<Touch, "kind"> => {
    const map = readUnion(parseMap, text, here);
    const inputs = lengthOf(map, 0, here);
    if (tuple && map.parts.length > 0 && inputs !== iterators.length)
      here.fail(`${name} has ${iterators.length} iterators, not ${inputs}`);
    const outputs = Array.from({ length: lengthOf(map, 1, here) }, (_, at) => output(at));
    const cells = tuple ? setOver(map, [...iterators, ...outputs], parameters, here) : sets.EMPTY;
    return { array: map.parts[0]?.tuples[1].name || "MemRef", rank: outputs.length, cells };
  };
  const touches = (json.accesses ?? []).map(({ kind, relation }, position): Touch => {
    const cells = readMap(relation, place.at("accesses").at(position).at("relation"), cellVariable);
    return { ...cells, kind: kind === "read" ? kind : "may-write" };
  });
  const { span } = place.at("schedule");
  if (json.schedule === "") throw new Unsupported(`${name} has no schedule of its own`, span);
  const time = (at: number): string => `$time${at}`;
  const { rank, cells: graph } = readMap(json.schedule, place.at("schedule"), time);
  const outputs = Array.from({ length: rank }, (_, at) => time(at));
  const times = functionsOf(graph, outputs, sets.intersect(domain, context));
  if (times === "partial") throw new Unsupported(`the schedule gives some instances of ${name} no time`, span);
  if (times === "ambiguous") throw new Unsupported(`the schedule gives an instance of ${name} several times`, span);
  return { name, iterators, domain, times, touches, span: place.span };
}
