/** Sets and maps that a user wrote about the statements of a Scop. Tuples match by name, and iterators by position. */
import { iteratorNames, type Scop, type Statement } from "../../../ir/scop.js";
import { equal } from "../../../polyhedral/affine.js";
import type { Part, Union, UnionMap } from "../../../polyhedral/relation.js";
import {
  EMPTY,
  intersect,
  isEmpty,
  setOf,
  substituteSet,
  unite,
  type IntegerSet,
  type Optimum,
} from "../../../polyhedral/set.js";
import { quoted, type Origin } from "./document.js";
import { functionsOf } from "./functions.js";
import { timeVariables } from "./relations.js";
import { spellingOf } from "./spelling.js";

export const TIME_LIMIT = 128;

/** The statements and parameters of a Scop, by the names under which a text may mention them. */
export interface Vocabulary {
  readonly statements: ReadonlyMap<string, Statement>;
  readonly parameters: ReadonlyMap<string, string>;
  /** What is known of the parameters. */
  readonly context: IntegerSet;
}

export function vocabularyOf(scop: Scop): Vocabulary {
  const { tuple, variable } = spellingOf(scop);
  return {
    statements: new Map(scop.statements.map((statement) => [tuple(statement.id), statement])),
    parameters: new Map(
      scop.parameters.flatMap(({ name }) => [name, variable(name)].map((key) => [key, name] as const)),
    ),
    context: scop.context,
  };
}

function listed(names: Iterable<string>): string {
  const all = [...new Set(names)];
  return all.length === 0
    ? "there are none"
    : `there are ${all.slice(0, 20).join(", ")}${all.length > 20 ? ", ..." : ""}`;
}

/** The statement that a tuple of the part names. */
export function statementAt(part: Part, position: number, { statements }: Vocabulary, origin: Origin): Statement {
  const { name, variables } = part.tuples[position] ?? origin.fail("expected a tuple, such as S0[i]");
  const statement =
    statements.get(name) ?? origin.fail(`${quoted(name)} is no statement; ${listed(statements.keys())}`);
  if (statement.iterators.length !== variables.length)
    origin.fail(`${name} has ${statement.iterators.length} iterators, not ${variables.length}`);
  return statement;
}

/** The part's set over the Scop's parameters, with `names` for the variables of its tuples. */
export function renamed(part: Part, names: readonly string[], { parameters }: Vocabulary, origin: Origin): IntegerSet {
  const own = new Map(part.tuples.flatMap(({ variables }) => variables).map((name, at) => [name, names[at]!]));
  return substituteSet(
    part.set,
    (name) =>
      own.get(name) ??
      parameters.get(name) ??
      origin.fail(`${quoted(name)} is no parameter; ${listed(parameters.values())}`),
  );
}

/** For each statement that the union mentions, its parts over the iterators and, in a map, the `outputs`. */
export function byStatement(
  union: Union,
  outputs: readonly string[],
  vocabulary: Vocabulary,
  origin: Origin,
): Map<Statement, IntegerSet> {
  const found = new Map<Statement, IntegerSet>();
  for (const part of union.parts) {
    const statement = statementAt(part, 0, vocabulary, origin);
    const length = part.tuples[1]?.variables.length ?? 0;
    const set = renamed(part, [...iteratorNames(statement), ...outputs], vocabulary, origin);
    const padded = outputs.slice(length).map((name) => setOf([equal(name, 0)]));
    found.set(statement, unite(found.get(statement) ?? EMPTY, intersect(set, ...padded)));
  }
  return found;
}

/** The times that a map gives these instances of each statement. Shorter vectors are padded with zeros. */
export function timesBy(
  map: UnionMap,
  instances: ReadonlyMap<Statement, IntegerSet>,
  vocabulary: Vocabulary,
  origin: Origin,
): Map<Statement, readonly Optimum[]> {
  const length = map.parts.reduce((most, { tuples }) => Math.max(most, tuples[1].variables.length), 0);
  if (length > TIME_LIMIT) origin.fail(`a time has at most ${TIME_LIMIT} entries`);
  const outputs = timeVariables(length);
  const graphs = byStatement(map, outputs, vocabulary, origin);
  const times = new Map<Statement, readonly Optimum[]>();
  for (const [statement, set] of instances) {
    const domain = intersect(set, vocabulary.context);
    const functions = isEmpty(domain) ? [] : functionsOf(graphs.get(statement) ?? EMPTY, outputs, domain);
    if (functions === "partial") origin.fail(`the schedule gives some instances of ${statement.id} no time`);
    if (functions === "ambiguous") origin.fail(`the schedule gives an instance of ${statement.id} several times`);
    times.set(statement, functions);
  }
  return times;
}
