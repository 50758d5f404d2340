/** Prints expressions, formulas and unions so that both isl and our parser read them back. */
import {
  addScaled,
  affine,
  type Affine,
  type Constraint,
  coefficientOf,
  isConstant,
  mentions,
  minus,
  substituteConstraint,
  type Term,
  times,
} from "../affine.js";
import { remainderIn } from "../floors.js";
import type { Part, Union } from "../relation.js";
import { type IntegerSet, piecesOf } from "../set.js";
import { RESERVED } from "./tokens.js";

type NameOf = (name: string) => string;
const unchanged: NameOf = (name) => name;

/** Such as `2i - j + floor((n - 1)/4) + 3`. */
export function printAffine(value: Affine, nameOf: NameOf = unchanged): string {
  return printSum(value, (term) => printTerm(term, nameOf));
}

/** The positive terms, the negative ones and the constant. `printSize` gives a term without its sign. */
export function printSum({ terms, constant }: Affine, printSize: (term: Term) => string): string {
  const sorted = terms.toSorted((a, b) => Math.sign(b.coefficient) - Math.sign(a.coefficient));
  const parts = sorted.map((term) => ({ negative: term.coefficient < 0, text: printSize(term) }));
  if (constant !== 0 || parts.length === 0) parts.push({ negative: constant < 0, text: `${Math.abs(constant)}` });
  return parts
    .map(({ negative, text }, at) => (at === 0 ? (negative ? "-" : "") : negative ? " - " : " + ") + text)
    .join("");
}

/** Without its sign. */
function printTerm({ atom, coefficient }: Term, nameOf: NameOf): string {
  const text =
    typeof atom === "string" ? nameOf(atom) : `floor(${printOperand(atom.numerator, nameOf)}/${atom.denominator})`;
  const size = Math.abs(coefficient);
  if (size === 1) return text;
  return typeof atom === "string" && !RESERVED.has(text.toLowerCase()) ? `${size}${text}` : `${size}*${text}`;
}

function printOperand(value: Affine, nameOf: NameOf): string {
  const isSingle = value.terms.length === 1 && value.constant === 0 && value.terms[0]!.coefficient === 1;
  return isSingle ? printAffine(value, nameOf) : `(${printAffine(value, nameOf)})`;
}

/** A bare formula, such as `0 <= i < n or i = -1`. */
export function printConstraints(set: IntegerSet, nameOf: NameOf = unchanged): string {
  const pieces = piecesOf(set).map((piece) => printPiece(piece, [], nameOf));
  if (pieces.length === 0) return "false";
  if (pieces.includes("")) return "true";
  return pieces.map((text) => (pieces.length > 1 && text.includes(" and ") ? `(${text})` : text)).join(" or ");
}

/** Each inequality bounds its last variable in `order`; a lower and an upper bound of one subject make a chain. */
function printPiece(piece: readonly Constraint[], order: readonly string[], nameOf: NameOf): string {
  const clauses: { subject: string; lower?: Affine; upper?: Affine }[] = [];
  for (const { kind, expression } of piece) {
    const term = subjectOf(expression, piece, order);
    const isLower = term.coefficient > 0;
    const subject = times({ terms: [term], constant: 0 }, isLower ? 1 : -1);
    const bound = addScaled(subject, expression, isLower ? -1 : 1);
    const text = printAffine(subject, nameOf);
    if (kind === "zero") {
      const test = remainderIn(expression);
      const modular = test && `${printOperand(test.numerator, nameOf)} mod ${test.denominator} = ${test.remainder}`;
      clauses.push({ subject: modular ?? `${text} = ${printAffine(bound, nameOf)}` });
      continue;
    }
    const side = isLower ? "lower" : "upper";
    const open = clauses.find((clause) => clause.subject === text && !clause[side]);
    if (open) open[side] = bound;
    else clauses.push({ subject: text, [side]: bound });
  }
  const printBound = (bound: Affine, inward: number): [string, string] => {
    const isStrict = !isConstant(bound) && bound.constant === inward;
    return [printAffine(isStrict ? minus(bound, inward) : bound, nameOf), isStrict ? "" : "="];
  };
  const texts = clauses.map(({ subject, lower, upper }) => {
    const [low, lowSign] = lower ? printBound(lower, 1) : [];
    const [high, highSign] = upper ? printBound(upper, -1) : [];
    if (!upper) return lower ? `${subject} >${lowSign} ${low}` : subject;
    return `${lower ? `${low} <${lowSign} ` : ""}${subject} <${highSign} ${high}`;
  });
  return texts.join(" and ");
}

/** The term to solve for: the latest in `order`, or else the variable that the piece speaks of most. */
function subjectOf(expression: Affine, piece: readonly Constraint[], order: readonly string[]): Term {
  const rank = ({ atom }: Term): number => {
    if (typeof atom !== "string") return -1;
    const place = order.indexOf(atom);
    return place >= 0
      ? piece.length + 1 + place
      : piece.filter((other) => coefficientOf(other.expression, atom) !== 0).length;
  };
  return expression.terms.reduce((best, term) => (rank(term) > rank(best) ? term : best));
}

/** A name that isl accepts: other characters become `_`, and a reserved word gets one appended. */
export function islName(name: string): string {
  const plain = name.replace(/\W/g, "_").replace(/^(?=\d|$)/, "_");
  return RESERVED.has(plain.toLowerCase()) ? `${plain}_` : plain;
}

/** Distinct spellings outside `taken`. A name that isl accepts keeps its own. */
function spellings(names: readonly string[], taken: Set<string>, spell: NameOf): Map<string, string> {
  const spelled = new Map<string, string>();
  const validFirst = [...new Set(names)].sort((a, b) => Number(spell(a) !== a) - Number(spell(b) !== b));
  for (const name of validFirst) {
    let spelling = spell(name);
    while (taken.has(spelling)) spelling = `_${spelling}`;
    taken.add(spelling);
    spelled.set(name, spelling);
  }
  return spelled;
}

/** Gives each of the names a spelling of its own that isl accepts. */
export function islSpelling(names: readonly string[]): NameOf {
  const spelled = spellings(names, new Set(), islName);
  return (name) => spelled.get(name) ?? name;
}

/** In tuples, isl also takes primes at the end of a name. */
function primedName(name: string): string {
  const stem = name.replace(/(?<!')'+$/, "");
  return islName(stem) + name.slice(stem.length);
}

export function printUnion({ parameters, parts }: Union): string {
  const global = spellings(parameters, new Set(), islName);
  const tupleNames = spellings(
    parts.flatMap(({ tuples }) => tuples.map(({ name }) => name).filter(Boolean)),
    new Set(),
    islName,
  );
  const texts = parts.flatMap((part) => {
    const local = spellings(
      part.tuples.flatMap((tuple) => tuple.variables),
      new Set(global.values()),
      primedName,
    );
    const tuples = part.tuples.map(({ name, variables }) => ({ name: tupleNames.get(name) ?? "", variables }));
    return printPart({ tuples, set: part.set }, (name) => local.get(name) ?? global.get(name) ?? name);
  });
  const prefix = parameters.length === 0 ? "" : `[${parameters.map((name) => global.get(name)).join(", ")}] -> `;
  return `${prefix}{ ${[...new Set(texts)].join("; ")} }`;
}

/** One text for each piece. A coordinate that an equality gives from the earlier ones is written into its tuple. */
function printPart({ tuples, set }: Part, nameOf: NameOf): string[] {
  const order = tuples.flatMap((tuple) => tuple.variables);
  const pieces = set.pieces.map((piece) => inlineCoordinates(piece, order));
  const texts = pieces.flatMap(({ rest, values }) => {
    const coordinates = (variables: readonly string[]): string =>
      variables.map((name) => printAffine(values.get(name) ?? affine(name), nameOf)).join(", ");
    const space = tuples.map(({ name, variables }) => `${name}[${coordinates(variables)}]`).join(" -> ");
    return piecesOf({ pieces: [rest] }).map((piece) => {
      const condition = printPiece(piece, order, nameOf);
      return condition || !space ? `${space} : ${condition}`.trim() : space;
    });
  });
  // An empty part keeps its space, which a reader may need.
  const space = tuples.map(({ name, variables }) => `${name}[${variables.map(nameOf).join(", ")}]`).join(" -> ");
  return texts.length > 0 ? texts : [`${space} : false`.trim()];
}

function inlineCoordinates(
  piece: readonly Constraint[],
  order: readonly string[],
): { rest: readonly Constraint[]; values: Map<string, Affine> } {
  const values = new Map<string, Affine>();
  let rest = piece;
  for (const [at, name] of order.entries()) {
    const unknown = order.slice(at);
    const solutions = rest
      .filter(({ kind, expression }) => kind === "zero" && Math.abs(coefficientOf(expression, name)) === 1)
      .map(({ expression }) => addScaled(affine(name), expression, -coefficientOf(expression, name)));
    const value = solutions.find((solution) => !unknown.some((other) => mentions(solution, other)));
    if (!value) continue;
    values.set(name, value);
    rest = rest.map((constraint) => substituteConstraint(constraint, (other) => (other === name ? value : undefined)));
  }
  return { rest, values };
}
