/** The meaning of an OpenScop file: its matrices as sets, with the names and bodies that its extensions give. */
import { cellVariable } from "../../../ir/scop.js";
import { addScaled, affine, equal, type Constraint } from "../../../polyhedral/affine.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet, Optimum } from "../../../polyhedral/set.js";
import { quoted, type Excerpt } from "../isl/document.js";
import { functionsOf } from "../isl/functions.js";
import { checkLimit, claimIdentifier, timeVariables, Unsupported } from "../isl/relations.js";
import type { Instances, Relations, Touch } from "../isl/relations.js";
import { Lines, linesIn, type Relation, type ScopSyntax, type StatementSyntax } from "./syntax.js";

const ACCESS_KINDS: Readonly<Record<string, Touch["kind"]>> = {
  READ: "read",
  WRITE: "must-write",
  MAY_WRITE: "may-write",
};

interface Known {
  readonly scop: ScopSyntax;
  readonly parameters: Relations["parameters"];
  readonly context: IntegerSet;
  readonly arrayName: (id: number) => string;
}

export interface Body {
  readonly iterators: readonly string[];
  readonly code: Excerpt;
}

export interface Coordinates {
  readonly file: string;
  readonly start: readonly [line: number, column: number];
  readonly end: readonly [line: number, column: number];
}

function identifiersIn(line: Excerpt): string[] {
  const names: string[] = line.text.match(/[^ \t]+/g) ?? [];
  const odd = names.find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (odd) line.fail(`${quoted(odd)} is not an identifier`, line.text.indexOf(odd));
  return names;
}

/** From `<body>`, or else from `<extbody>`, which has the places of the accesses in front of it. */
export function bodyOf({ extensions }: StatementSyntax, { document }: ScopSyntax): Body | undefined {
  const plain = linesIn(extensions, "body", document);
  const lines = plain ?? linesIn(extensions, "extbody", document);
  if (!lines) return undefined;
  if (!plain) lines.repeated(lines.count("the number of accesses").value, () => lines.numbers("a start and a length"));
  const { value: count, line } = lines.count("the number of iterators");
  checkLimit(count, "iterators", line);
  const names = count > 0 ? lines.next("the names of the iterators") : undefined;
  const iterators = names ? identifiersIn(names) : [];
  if (names && iterators.length !== count) names.fail(`expected ${count} names, found ${iterators.length}`);
  const code = lines.nextCode("a statement");
  if (lines.peek().text !== "") lines.peek().fail("a body stands on one line");
  // Of two iterators with one name, the body sees the inner one.
  const taken = new Set([...iterators, ...(code.text.match(/\w+/g) ?? [])]);
  const isHidden = (name: string, at: number): boolean => iterators.lastIndexOf(name) > at;
  return { iterators: iterators.map((name, at) => (isHidden(name, at) ? claimIdentifier(name, taken) : name)), code };
}

export function coordinatesOf({ extensions, document }: ScopSyntax): Coordinates | undefined {
  const lines = linesIn(extensions, "coordinates", document);
  if (!lines) return undefined;
  const file = lines.next("a file name").text;
  const numbers: number[] = [];
  while (lines.peek().text !== "") numbers.push(...lines.numbers("a line and a column").values.slice(0, 5));
  return numbers.length < 5 ? undefined : { file, start: [numbers[0]!, numbers[1]!], end: [numbers[2]!, numbers[3]!] };
}

function setOfRelation(
  relation: Relation,
  outputs: readonly string[],
  inputs: readonly string[],
  known: Known,
): IntegerSet {
  const parts = relation.parts.map((matrix) => {
    const expected = { outputs: outputs.length, inputs: inputs.length, parameters: known.parameters.length };
    for (const [what, count] of Object.entries(expected) as [keyof typeof expected, number][])
      if (matrix[what] !== count) matrix.origin.fail(`expected ${count} ${what}, found ${matrix[what]}`);
    if (!matrix.rows.every((row) => row.every(Number.isSafeInteger)))
      throw new Unsupported("a number must be below 2^53", matrix.origin.span);
    const locals = Array.from({ length: matrix.locals }, (_, at) => `$local${at}`);
    const columns = [...outputs, ...inputs, ...locals, ...known.parameters.map(({ name }) => name)];
    const constraints = matrix.rows.map((row): Constraint => ({
      kind: row[0] === 0 ? "zero" : "nonnegative",
      expression: columns.reduce((sum, name, at) => addScaled(sum, affine(name), row[at + 1]!), affine(row.at(-1)!)),
    }));
    return sets.projectOut(sets.setOf(constraints), locals);
  });
  return sets.unite(...parts);
}

function readParameters({ context, parameters, document }: ScopSyntax): Relations["parameters"] {
  const count = context.parts[0].parameters;
  const line = parameters?.tag === "strings" ? new Lines(document, parameters.content.span).peek() : undefined;
  const texts = line ? identifiersIn(line) : Array.from({ length: count }, (_, at) => `P${at + 1}`);
  if (line && texts.length !== count) line.fail(`expected the names of ${count} parameters, found ${texts.length}`);
  if (new Set(texts).size < count) line!.fail("two parameters have one name");
  const taken = new Set<string>();
  return texts.map((text) => ({ name: claimIdentifier(text, taken), text }));
}

function arrayNames({ extensions, document }: ScopSyntax): Known["arrayName"] {
  const lines = linesIn(extensions, "arrays", document);
  const names = new Map<number, string>();
  const taken = new Set<string>();
  lines?.repeated(lines.count("the number of arrays").value, () => {
    const line = lines.next("a number and a name");
    const [, id, name] = /^(-?\d+)[ \t]+(\S+)$/.exec(line.text) ?? line.fail("expected a number and a name");
    names.set(Number(id), claimIdentifier(name!, taken));
  });
  return (id) => names.get(id) ?? names.set(id, claimIdentifier(`A${id}`, taken)).get(id)!;
}

/** Throws `InputError` and `TooComplex`. */
export function relationsOf(scop: ScopSyntax, name: string): Relations {
  const parameters = readParameters(scop);
  const known: Known = { scop, parameters, context: sets.UNIVERSE, arrayName: arrayNames(scop) };
  const context = setOfRelation(scop.context, [], [], known);
  const statements = scop.statements.map((statement, position) =>
    readStatement(statement, position, { ...known, context }),
  );
  return { name, span: scop.span, parameters, context, arrays: [], statements };
}

function onlyOne({ relations }: StatementSyntax, type: string): Relation | undefined {
  const [first, second] = relations.filter((relation) => relation.type === type);
  second?.fail(`a statement has at most one ${type}`);
  return first;
}

function readStatement(syntax: StatementSyntax, position: number, known: Known): Instances {
  const name = `S${position + 1}`;
  const body = bodyOf(syntax, known.scop);
  const [given, scattering] = [onlyOne(syntax, "DOMAIN"), onlyOne(syntax, "SCATTERING")];
  const depth = given?.parts[0].outputs ?? 0;
  checkLimit(depth, "iterators", syntax.count);
  if (body && body.iterators.length !== depth)
    body.code.fail(`the body names ${body.iterators.length} iterators, but the domain has ${depth}`);
  const taken = new Set(known.parameters.map((parameter) => parameter.name));
  const iterators = Array.from({ length: depth }, (_, at) => claimIdentifier(body?.iterators[at] ?? `i${at}`, taken));
  let domain = given ? setOfRelation(given, iterators, [], known) : sets.UNIVERSE;
  let times: readonly Optimum[] = [{ domain, values: [position, ...iterators].map(affine) }];
  if (scattering) {
    const outputs = timeVariables(scattering.parts[0].outputs);
    const graph = setOfRelation(scattering, outputs, iterators, known);
    let functions = functionsOf(graph, outputs, sets.intersect(domain, known.context));
    if (functions === "partial") {
      // An instance without a time does not run.
      domain = sets.coalesce(sets.intersect(domain, sets.projectOut(graph, outputs)));
      functions = functionsOf(graph, outputs, sets.intersect(domain, known.context));
    }
    if (typeof functions === "string")
      throw new Unsupported(`the scattering gives an instance of ${name} several times`, scattering.span);
    times = functions;
  }
  const touches = syntax.relations.flatMap((relation) => {
    if (relation.type === "CONTEXT") relation.fail("a statement has no CONTEXT");
    const kind = ACCESS_KINDS[relation.type];
    return kind ? readAccess(relation, kind, iterators, known) : [];
  });
  const { span } = body?.code ?? syntax.count;
  const text = body && { text: body.code.text, iterators: body.iterators };
  return { name, iterators, domain, times, touches, body: text, span };
}

/** The first output is the number of the array. */
function readAccess(relation: Relation, kind: Touch["kind"], iterators: readonly string[], known: Known): Touch[] {
  const rank = relation.parts[0].outputs - 1;
  if (rank < 0) relation.fail("an access needs an output for the number of its array");
  const subscripts = Array.from({ length: rank }, (_, at) => cellVariable(at));
  const set = setOfRelation(relation, ["$array", ...subscripts], iterators, known);
  if (sets.isEmpty(set)) return [];
  const id = sets.minimum(set, affine("$array"));
  if (!Number.isFinite(id) || !sets.isSubset(set, sets.setOf([equal("$array", id)])))
    relation.fail("the first output of an access must be one constant, the number of its array");
  const cells = sets.substituteSet(set, (name) => (name === "$array" ? id : undefined));
  return [{ array: known.arrayName(id), kind, rank, cells }];
}
