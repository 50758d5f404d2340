/** OpenScop text: a whole file from relations, or the user's own file with new scatterings in place of the old ones. */
import { cellVariable } from "../../../ir/scop.js";
import {
  atMost,
  coefficientOf,
  equal,
  isConstant,
  minus,
  ZERO,
  type Affine,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { liftFloors } from "../../../polyhedral/floors.js";
import { gist, piecesOf, setOf, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";
import { spliced, type Edit } from "../isl/document.js";
import { solveOutputs } from "../isl/functions.js";
import { timeVariables, type Instances, type Relations } from "../isl/relations.js";
import type { MarkedLoop } from "./loops.js";
import type { Coordinates } from "./read.js";
import type { ScopSyntax } from "./syntax.js";

const ACCESS_TYPES = { read: "READ", "must-write": "WRITE", "may-write": "MAY_WRITE" };
/** These speak of the dimensions of the scatterings, so new scatterings make them wrong. */
const ON_SCATTERINGS = ["scatnames", "scatinfos", "loop", "pluto_unroll"];

export interface OpenScopOutput {
  readonly relations: Relations;
  readonly loops?: readonly MarkedLoop[];
  readonly coordinates?: Coordinates;
  /** The content of our own extension. */
  readonly declarations?: string;
}

type Piece = readonly Constraint[];
/** Variables with their headings. */
type Columns = readonly (readonly [string, string])[];

function matrixLines(piece: Piece, outputs: Columns, inputs: Columns, { parameters }: Relations): string[] {
  const fixed: Columns = parameters.map(({ name }) => [name, name]);
  const own = [...outputs, ...inputs, ...fixed].map(([name]) => name);
  const { constraints, names } = liftFloors(piece, own);
  const locals: Columns = names.slice(own.length).map((name, at) => [name, `l${at + 1}`]);
  const columns = [...outputs, ...inputs, ...locals, ...fixed];
  const rows = constraints.map(({ kind, expression }) =>
    [kind === "zero" ? 0 : 1, ...columns.map(([name]) => coefficientOf(expression, name)), expression.constant].map(
      String,
    ),
  );
  const table = [["e/i", ...columns.map(([, heading]) => heading), "1"], ...rows];
  const widths = table[0]!.map((_, at) => table.reduce((width, row) => Math.max(width, row[at]!.length), 3));
  const [head, ...body] = table.map((row) => row.map((cell, at) => cell.padStart(widths[at]!)).join(" "));
  const counts = [rows.length, columns.length + 2, outputs.length, inputs.length, locals.length, fixed.length];
  return [counts.join(" "), ...(rows.length > 0 ? [`# ${head}`] : []), ...body.map((line) => `  ${line}`)];
}

function relationLines(
  type: string,
  given: readonly Piece[],
  outputs: Columns,
  inputs: Columns,
  scop: Relations,
): string[] {
  const pieces = given.length > 0 ? given : [[atMost(1, 0)]];
  const count = pieces.length > 1 ? [`${pieces.length}`] : [];
  return [type, ...count, ...pieces.flatMap((piece) => matrixLines(piece, outputs, inputs, scop))];
}

function inputsOf({ iterators }: Instances): Columns {
  return iterators.map((name) => [name, name]);
}

/** Other tools expect row `k` to give output `k`, with the coefficient -1. */
function definitions(outputs: Columns, values: readonly (Affine | undefined)[]): Constraint[] {
  return outputs.map(([name], at) => ({ kind: "zero", expression: minus(values[at] ?? ZERO, name) }));
}

function scatteringLines(statement: Instances, scop: Relations, length: number): string[] {
  const { times, domain } = statement;
  const outputs: Columns = timeVariables(length).map((name, at) => [name, `c${at + 1}`]);
  const pieces = (times.length > 0 ? times : [{ domain, values: [] }]).flatMap(({ domain: part, values }) =>
    piecesOf(times.length > 1 ? gist(part, domain) : UNIVERSE).map((piece) => [
      ...definitions(outputs, values),
      ...piece,
    ]),
  );
  return relationLines("SCATTERING", pieces, outputs, inputsOf(statement), scop);
}

function lengthOf(statements: readonly Instances[]): number {
  return statements.flatMap(({ times }) => times).reduce((most, { values }) => Math.max(most, values.length), 1);
}

function accessPieces(id: number, cells: IntegerSet, subscripts: Columns): Piece[] {
  const names = subscripts.map(([name]) => name);
  return cells.pieces.map((piece) => {
    const { values, rest } = solveOutputs(piece, names);
    const rows = values.includes(undefined)
      ? piece
      : [...definitions(subscripts, values), ...(piecesOf(setOf(rest))[0] ?? rest)];
    return [equal(id, "$array"), ...rows];
  });
}

function tagged(tag: string, lines: readonly string[]): string[] {
  return [`<${tag}>`, ...lines, `</${tag}>`];
}

function statementLines(statement: Instances, scop: Relations, arrays: ReadonlyMap<string, number>): string[] {
  const { name, iterators, domain, touches, macro } = statement;
  const body =
    statement.body ?? (macro === undefined ? undefined : { text: `${macro}(${iterators.join(", ")});`, iterators });
  const inputs = inputsOf(statement);
  const accesses = touches.flatMap(({ array, kind, rank, cells }) => {
    const subscripts: Columns = Array.from({ length: rank }, (_, at) => [cellVariable(at), `[${at + 1}]`]);
    const pieces = accessPieces(arrays.get(array)!, cells, subscripts);
    const outputs: Columns = [["$array", "Arr"], ...subscripts];
    return ["", `# ${array}`, ...relationLines(ACCESS_TYPES[kind], pieces, outputs, inputs, scop)];
  });
  const names = body?.iterators.length ? [body.iterators.join(" ")] : [];
  // Other readers end a line at any `#`.
  const code = body && tagged("body", [`${body.iterators.length}`, ...names, body.text.replaceAll("'#'", "'\\43'")]);
  return [
    ...["", `# ${name}: the number of its relations`, `${touches.length + 2}`],
    ...["", ...relationLines("DOMAIN", piecesOf(domain), inputs, [], scop)],
    ...["", ...scatteringLines(statement, scop, lengthOf([statement]))],
    ...accesses,
    ...["", `# ${name}: the number of its extensions`, code ? "1" : "0", ...(code ?? [])],
  ];
}

/** Names for the dimensions, and which loops CLooG should give directives. */
function loopLines({ relations, loops = [] }: OpenScopOutput): string[] {
  const { statements, parameters } = relations;
  const words = [...statements.map(({ body }) => body?.text), ...parameters.map(({ text }) => text)].join(" ");
  let stem = "c";
  while (new RegExp(`\\b${stem}\\d+\\b`).test(words)) stem += "c";
  const names = Array.from({ length: lengthOf(statements) }, (_, at) => `${stem}${at + 1}`);
  // CLooG declares no variable for a dimension that is constant, and keeps the bounds of vector loops in two of its own.
  const varies = (at: number): boolean =>
    statements.some(({ times }) => times.some(({ values }) => !isConstant(values[at] ?? ZERO)));
  const bounds = loops.some(({ kind }) => kind === "simd") ? ["lbv", "ubv"] : [];
  const entries = loops.flatMap(({ dimension, statements: inside, kind }) => {
    const numbers = statements.flatMap(({ name }, at) => (inside.includes(name) ? [`${at + 1}`] : []));
    const inner =
      kind === "parallel" ? [...names.filter((_, at) => at > dimension && varies(at)), ...bounds].join(",") : "";
    return [names[dimension]!, `${numbers.length}`, ...numbers, inner || "(null)", kind === "parallel" ? "1" : "4"];
  });
  return [
    ...tagged("scatnames", [names.join(" ")]),
    ...(loops.length > 0 ? ["", ...tagged("loop", [`${loops.length}`, ...entries])] : []),
  ];
}

function scopLines(output: OpenScopOutput): string[] {
  const { relations, coordinates, declarations } = output;
  const { parameters, statements } = relations;
  const used = new Set(statements.flatMap(({ touches }) => touches.map(({ array }) => array)));
  const arrays = new Map([...used].map((name, at) => [name, at + 1]));
  const file = coordinates?.file.replace(/[#<\r\n]/g, "_");
  const extensions = [
    loopLines(output),
    arrays.size > 0 && tagged("arrays", [`${arrays.size}`, ...[...arrays].map(([name, id]) => `${id} ${name}`)]),
    coordinates && tagged("coordinates", [file!, coordinates.start.join(" "), coordinates.end.join(" "), "0"]),
    declarations !== undefined && tagged("loopwright", [declarations]),
  ];
  return [
    ...["<OpenScop>", "", "# Language", "C", ""],
    ...relationLines("CONTEXT", piecesOf(relations.context), [], [], relations),
    ...["", "# Whether the parameters are named"],
    ...(parameters.length > 0 ? ["1", ...tagged("strings", [parameters.map(({ text }) => text).join(" ")])] : ["0"]),
    ...["", "# The number of statements", `${statements.length}`],
    ...statements.flatMap((statement) => statementLines(statement, relations, arrays)),
    ...extensions.flatMap((lines) => (lines ? ["", ...lines] : [])),
    ...["", "</OpenScop>", ""],
  ];
}

export function writeOpenScop(scops: readonly OpenScopOutput[]): string {
  return scops.map((scop) => scopLines(scop).join("\n")).join("\n");
}

/** `updates` has the SCoPs whose times have changed. All that does not depend on the times keeps its bytes. */
export function rewriteOpenScop(text: string, updates: ReadonlyMap<ScopSyntax, OpenScopOutput>): string {
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const edits = [...updates].flatMap(([scop, output]): Edit[] => {
    const { relations } = output;
    const scatterings = scop.statements.map((statement, position): Edit => {
      const lines = scatteringLines(relations.statements[position]!, relations, lengthOf(relations.statements));
      const old = statement.relations.find(({ type }) => type === "SCATTERING");
      if (old) return { ...old.span, text: lines.join(lineEnd) };
      return { ...statement.count.span, text: [statement.relations.length + 1, ...lines, ""].join(lineEnd) };
    });
    const stale = scop.extensions.filter(({ tag }) => ON_SCATTERINGS.includes(tag));
    const { start } = scop.closing.span;
    return [
      ...scatterings,
      ...stale.map(({ span }) => ({ ...span, text: "" })),
      { start, end: start, text: [...loopLines(output), "", ""].join(lineEnd) },
    ];
  });
  return spliced(text, edits);
}
