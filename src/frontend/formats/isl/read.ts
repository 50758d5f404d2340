/**
 * SCoPs in isl's notation: a YAML document with a domain and any of a schedule, accesses and dependences, or the bare
 * schedule map that isl's code generator reads. isl's own schedule trees and schedule constraints are such documents.
 */
import { primed, priming, type Dependence, type Endpoint } from "../../../ir/dependence.js";
import { cellVariable, iteratorNames, type Statement } from "../../../ir/scop.js";
import { affine, equal } from "../../../polyhedral/affine.js";
import { parseMap, parseSet } from "../../../polyhedral/notation.js";
import { domainOfMap, type Part, type UnionSet } from "../../../polyhedral/relation.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet, Optimum } from "../../../polyhedral/set.js";
import { at, Document, quoted, type Excerpt } from "./document.js";
import { renamed, statementAt, timesBy, type Vocabulary } from "./instances.js";
import { isTree } from "./parse-tree.js";
import { checkLimit, claimIdentifier, missingBound, orUnsupported, Unsupported } from "./relations.js";
import type { Instances, Relations, Touch } from "./relations.js";
import { timesInTree } from "./tree-nodes.js";
import { endOfNotation, fieldsOf, readYaml, type YamlNode } from "./yaml.js";

const ACCESS_KEYS = { reads: "read", writes: "must-write", may_writes: "may-write" } as const;
const DEPENDENCE_KEYS = ["validity", "proximity", "coincidence"];
const KEYS = ["domain", "context", "schedule", "child", ...Object.keys(ACCESS_KEYS), ...DEPENDENCE_KEYS];

export interface IslProblem {
  /** Without a schedule in the input, the statements follow each other, each in the order of its iterators. */
  readonly relations: Relations;
  readonly hasSchedule: boolean;
  /** Whether the input says what a new order has to respect. */
  readonly mayReorder: boolean;
  /** The pairs whose order the input demands. The relations have an array for each statement that has successors. */
  readonly validity?: { readonly dependences: readonly Dependence[]; readonly origin: Excerpt };
}

type Fields = ReadonlyMap<string, YamlNode>;

/** `text` has one character per byte. Throws `InputError`. */
export function readIsl(text: string, path: string): IslProblem[] {
  const document = new Document(text, path);
  const whole = document.excerpt(document.start, text.length);
  const roots = isTree(whole.text) ? readYaml(document) : [{ ...whole, fields: bareFields(document) }];
  return roots.map((root, position) => {
    const fields = fieldsOf(root, KEYS);
    const problem = orUnsupported(root, () =>
      readProblem(position === 0 ? "scop" : `scop${position + 1}`, root, fields),
    );
    if (problem instanceof Unsupported) throw problem;
    return problem;
  });
}

/** A schedule, then perhaps a context, and then perhaps options, which only shape isl's own code. */
function bareFields(document: Document): Fields {
  const { text } = document;
  const gap = /\s+|#[^\r\n]*/y;
  const fields = new Map<string, YamlNode>();
  let start = 0;
  for (const key of ["schedule", "context", "options", "end"]) {
    for (gap.lastIndex = start; gap.test(text);) start = gap.lastIndex;
    if (start === text.length) break;
    const excerpt = document.excerpt(start, (start = endOfNotation(text, start)));
    if (key === "end") excerpt.fail("expected the end after a schedule, a context and options");
    if (key !== "options") fields.set(key, excerpt);
  }
  return fields;
}

function parametersIn({ text, fields, items }: YamlNode): string[] {
  if (fields ?? items) return [...(fields?.values() ?? items!)].flatMap(parametersIn);
  return /^\s*\[([^[\]{}]*)\]\s*->/.exec(text)?.[1]!.match(/[^\s,]+/g) ?? [];
}

function readProblem(name: string, root: YamlNode, fields: Fields): IslProblem {
  const taken = new Set<string>();
  const parameters = [...new Set(parametersIn(root))].map((text) => ({ name: claimIdentifier(text, taken), text }));
  checkLimit(parameters.length, "parameters", root);
  const odd = parameters.find(({ text }) => !/^[A-Za-z_]\w*$/.test(text));
  if (odd) root.fail(`the parameter ${quoted(odd.text)} is not a C identifier`);
  const known = { statements: new Map(), parameters: new Map(parameters.map(({ name, text }) => [text, name])) };
  const context = readContext(fields.get("context"), { ...known, context: sets.UNIVERSE });

  if (fields.has("schedule") && fields.has("child")) fields.get("child")!.fail("give either schedule or child");
  const schedule = fields.get("schedule") ?? fields.get("child");
  const place = fields.get("domain") ?? schedule?.fields?.get("domain");
  const origin = place ?? (schedule?.fields ? undefined : schedule) ?? root.fail("expected a domain");
  const domain = at(origin, () => (place ? parseSet(place.text) : domainOfMap(parseMap(origin.text))));
  const vocabulary = { ...known, context, statements: readStatements(domain, { ...known, context }, origin) };
  const statements = [...vocabulary.statements.values()];

  const times = schedule && readTimes(schedule, vocabulary);
  const touches = new Map(statements.map((statement): [Statement, Touch[]] => [statement, []]));
  const accessKeys = Object.entries(ACCESS_KEYS).filter(([key]) => fields.has(key));
  for (const [key, kind] of accessKeys) {
    if (!schedule) fields.get(key)!.fail("accesses need a schedule, which says in which order they happen");
    readAccesses(fields.get(key)!, kind, vocabulary, touches);
  }
  if (accessKeys.length === 1 && fields.has("reads") && !fields.has("validity"))
    fields.get("reads")!.fail('reads need writes; write writes: "{ }" if there are none');
  const given = fields.get("validity");
  const validity = given && { dependences: readValidity(given, vocabulary, touches), origin: given };
  const instances = [...vocabulary.statements].map(([tuple, statement], position): Instances => {
    const iterators = iteratorNames(statement);
    const inTurn = [{ domain: sets.UNIVERSE, values: [position, ...iterators].map(affine) }];
    return {
      name: statement.id,
      iterators,
      domain: statement.domain,
      times: times ? (times.get(statement) ?? []) : inTurn,
      touches: touches.get(statement)!,
      macro: /^[A-Za-z_]\w*$/.test(tuple) ? tuple : undefined,
      span: statement.span,
    };
  });
  return {
    relations: { name, span: root.span, parameters, context, arrays: [], statements: instances },
    hasSchedule: schedule !== undefined,
    mayReorder: !schedule || validity !== undefined || accessKeys.length > 0,
    validity,
  };
}

function readContext(node: YamlNode | undefined, vocabulary: Vocabulary): IntegerSet {
  if (!node) return sets.UNIVERSE;
  const { parts } = at(node, () => parseSet(node.text));
  if (parts.some(({ tuples }) => tuples[0]?.variables.length)) node.fail("expected a condition on the parameters");
  return sets.unite(...parts.map((part) => renamed(part, [], vocabulary, node)));
}

/** By the names of their tuples. */
function readStatements(domain: UnionSet, vocabulary: Vocabulary, origin: Excerpt): Map<string, Statement> {
  const statements = new Map<string, Statement>();
  const ids = new Set<string>();
  for (const part of domain.parts) {
    const { name, variables } = part.tuples[0] ?? origin.fail("expected a tuple, such as S[i]");
    if (!statements.has(name)) {
      checkLimit(statements.size + 1, "statements", origin);
      checkLimit(variables.length, "iterators", origin);
      const taken = new Set(vocabulary.parameters.values());
      const start = origin.span.start + Math.max(0, origin.text.indexOf(`${name}[`));
      const span = { ...origin.span, start };
      const iterators = variables.map((hint) => ({ name: claimIdentifier(hint, taken), span }));
      const id = claimIdentifier(name || "S", ids);
      statements.set(name, { id, iterators, domain: sets.EMPTY, body: [], accesses: [], span });
    }
    const statement = statementAt(part, 0, { ...vocabulary, statements }, origin);
    const set = renamed(part, iteratorNames(statement), vocabulary, origin);
    statements.set(name, { ...statement, domain: sets.unite(statement.domain, set) });
  }
  for (const statement of statements.values()) {
    const problem = missingBound(statement.domain, iteratorNames(statement));
    if (problem) origin.fail(`in ${statement.id}, ${problem}`);
  }
  return statements;
}

function readTimes(node: YamlNode, vocabulary: Vocabulary): Map<Statement, readonly Optimum[]> {
  const statements = [...vocabulary.statements.values()];
  const domains = new Map(statements.map((statement) => [statement, statement.domain]));
  if (!node.fields) return at(node, () => timesBy(parseMap(node.text), domains, vocabulary, node));
  const times = new Map(statements.map((statement): [Statement, Optimum[]] => [statement, []]));
  for (const [statement, piece] of timesInTree(node, domains, vocabulary)) times.get(statement)!.push(piece);
  return times;
}

/** The parts of a map that have points. */
function partsOf(node: YamlNode): readonly Part[] {
  return at(node, () => parseMap(node.text)).parts.filter(({ set }) => !sets.isEmpty(set));
}

function readAccesses(
  node: YamlNode,
  kind: Touch["kind"],
  vocabulary: Vocabulary,
  touches: Map<Statement, Touch[]>,
): void {
  for (const part of partsOf(node)) {
    const statement = statementAt(part, 0, vocabulary, node);
    const { name, variables } = part.tuples[1]!;
    checkLimit(variables.length, "dimensions", node);
    const names = [...iteratorNames(statement), ...variables.map((_, dimension) => cellVariable(dimension))];
    const cells = renamed(part, names, vocabulary, node);
    const touch = { array: name || "memory", kind, rank: variables.length, cells };
    checkLimit(touches.get(statement)!.push(touch), "accesses", node);
  }
}

/** Each instance writes a cell of its own, which those that depend on it read. */
function readValidity(node: YamlNode, vocabulary: Vocabulary, touches: Map<Statement, Touch[]>): Dependence[] {
  const dependences: Dependence[] = [];
  const sources = new Set<Statement>();
  for (const part of partsOf(node)) {
    const [source, target] = [0, 1].map((end) => statementAt(part, end, vocabulary, node)) as [Statement, Statement];
    const [before, after] = [iteratorNames(source), iteratorNames(target)];
    const cell = before.map((_, dimension) => cellVariable(dimension));
    const [array, rank] = [`after_${source.id}`, cell.length];
    const own = sets.setOf(before.map((name, dimension) => equal(cell[dimension]!, name)));
    if (!sources.has(source)) touches.get(source)!.push({ array, kind: "must-write", rank, cells: own });
    sources.add(source);
    const cells = renamed(part, [...cell, ...after], vocabulary, node);
    checkLimit(touches.get(target)!.push({ array, kind: "read", rank, cells }), "accesses", node);
    const pairs = sets.intersect(
      renamed(part, [...before, ...after.map(primed)], vocabulary, node),
      source.domain,
      sets.substituteSet(target.domain, priming(after)),
      vocabulary.context,
    );
    const endOf = ({ id }: Statement): Endpoint => ({ statement: id, access: id });
    const flow = { kind: "flow", array, source: endOf(source), target: endOf(target), depth: 0 } as const;
    for (const constraints of sets.piecesOf(pairs))
      dependences.push({ id: `D${dependences.length}`, ...flow, constraints });
  }
  return dependences;
}
