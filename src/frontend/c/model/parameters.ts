/** The integers that are fixed while a region runs: variables, macros, loads, and any function of those. */
import { isUserCall } from "../../../ir/callees.js";
import { alwaysEvaluated, binary, index, mapOperands, nodesOf, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { INDEX, type ScalarType } from "../../../ir/types.js";
import { rangeOfType } from "../../../ir/value-range.js";
import {
  addScaled,
  affine,
  atLeast,
  atMost,
  variablesOf,
  ZERO,
  type Affine,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { intersect, setOf, variablesOfSet, type IntegerSet } from "../../../polyhedral/set.js";
import { secure, type Evaluation } from "./assumptions.js";
import { decide, freeName, NotAffine, type Draft, type DraftParameter } from "./draft.js";
import { indicesOf, isZero, placeOfElement, spanOfElement, textOfPlace, withIndices, type Place } from "./places.js";
import { affineOfAtom, variablesOfPolynomial, type Polynomial } from "./polynomial.js";

/** Two factors below this have a product that fits in 64 bits. */
const FACTOR_LIMIT = 2 ** 31;

/** The least and the greatest value, for a type of at most 32 bits. */
export function limitsOf(type: ScalarType): readonly [number, number] | undefined {
  const [least, greatest] = rangeOfType(type);
  return type.kind === "float" || type.bits > 32 ? undefined : [Number(least), Number(greatest)];
}

export function mentionsCounter(draft: Draft, value: Expression): boolean {
  return nodesOf(value).some((node) => node.kind === "index" && [...variablesOf(node.value)].some(draft.varies));
}

/** Whether the value is a function of counters, and of variables and cells that the region does not change. */
export function isStatic(draft: Draft, value: Expression): boolean {
  const keys: string[] = [];
  for (const node of nodesOf(value)) {
    if (node.kind === "local") return false;
    if (node.kind !== "element") continue;
    const { root, steps, key } = draft.memories.get(node.array)!;
    // A plain variable is in memory only if the region assigns it.
    if (steps.length === 0) return false;
    if (root.kind === "temporary" || root.kind === "rows" || draft.decisions.written.has(key)) return false;
    if (mentionsCounter(draft, node)) return false;
    keys.push(key);
  }
  for (const key of keys) draft.takenAsFixed.add(key);
  return true;
}

export function isFixed(draft: Draft, value: Expression): boolean {
  return !mentionsCounter(draft, value) && isStatic(draft, value);
}

export function addParameter(
  draft: Draft,
  hint: string,
  fields: Pick<DraftParameter, "value" | "role" | "origin" | "safeWhen" | "typical">,
): string {
  const key = JSON.stringify([fields.role, fields.value]);
  const known = draft.parameters.get(key);
  if (known) return known.name;
  const name = freeName(hint, (taken) => draft.parametersByName.has(taken) || draft.iteratorNames.has(taken));
  const { type } = fields.value;
  const limits = fields.role === "flag" ? [0, 1] : limitsOf(type);
  const range = limits ? [atLeast(name, limits[0]!), atMost(name, limits[1]!)] : [];
  const parameter = { name, range, ...fields };
  draft.record(draft.parameters, key, parameter);
  draft.record(draft.parametersByName, name, parameter);
  if (!limits && !type.signed) {
    const constraint = atLeast(name, 0);
    const description = `${hint.replace(/^from /, "a function of ")} is in the range of a signed integer`;
    draft.record(draft.assumptions, `signed ${name}`, { description, set: setOf([constraint]), constraint });
  }
  return name;
}

/** C text that loads a fixed place before the region. The guard makes sure that this is safe, and that it stays. */
export function loadEarly(draft: Draft, original: Place, type: ScalarType, site: Evaluation, span: Span): string {
  const indices = indicesOf(original).map((value) => withoutLoads(draft, value, site));
  const place = withIndices(original, indices);
  const text = textOfPlace(place);
  if (text === undefined) throw new NotAffine("reads a cell whose subscript is too involved");
  const conditions = [draft.safety.get(place.root.text), ...indices.flatMap((value) => safetyOf(draft, value, site))];
  if (place.root.kind === "pointer" || !indices.every(isZero)) {
    // Whoever may read one field of a struct may read them all.
    const key = indices.every(isZero) ? `*${place.root.text}` : text;
    conditions.push(secure(draft, site, key, text));
  }
  draft.record(draft.safety, text, intersect(...conditions.filter((set) => set !== undefined)));
  draft.record(draft.watches, text, { place: text, root: place.root, type, written: false, span });
  return text;
}

/** The pointers to structs of which the value surely reads a field. */
function structsReadBy(draft: Draft, value: Expression): string[] {
  return alwaysEvaluated(value).flatMap((node) => {
    const root = node.kind === "element" && node.subscripts.every(isZero) && placeOfElement(draft, node).root;
    return root && root.kind === "pointer" ? [root.text] : [];
  });
}

function withoutLoads(draft: Draft, value: Expression, site: Evaluation): Expression {
  if (value.kind === "element") {
    const text = loadEarly(draft, placeOfElement(draft, value), value.type, site, spanOfElement(draft, value));
    return { kind: "captured", type: value.type, text };
  }
  if (value.kind === "conditional" && site.certain) {
    const other = structsReadBy(draft, value.whenFalse);
    for (const text of structsReadBy(draft, value.whenTrue))
      if (other.includes(text)) secure(draft, site, `*${text}`, `*${text}`);
  }
  // A load that a condition protects in the source stays behind that condition, but may be in no other text.
  const skips = value.kind === "conditional" || (value.kind === "binary" && ["&&", "||"].includes(value.operator));
  let position = 0;
  return mapOperands(value, (operand) =>
    withoutLoads(draft, operand, skips && position++ > 0 ? { ...site, certain: false } : site),
  );
}

/** The conditions under which a value without loads can be evaluated. */
function safetyOf(draft: Draft, value: Expression, site: Evaluation): IntegerSet[] {
  const nodes = nodesOf(value);
  const conditions = nodes.flatMap((node) => (node.kind === "captured" ? (draft.safety.get(node.text) ?? []) : []));
  return nodes.some(mayBeUndefined)
    ? [...conditions, secure(draft, site, JSON.stringify(value), hintFor(value))]
    : conditions;
}

function mayBeUndefined(node: Expression): boolean {
  if (node.type.kind !== "integer") return isUserCall(node);
  if (node.kind === "convert") return node.operand.type.kind === "float";
  if (node.kind === "unary") return node.operator === "-" && node.type.signed;
  if (node.kind !== "binary") return node.kind === "call";
  return (
    ["/", "%", "<<", ">>"].includes(node.operator) || (node.type.signed && ["+", "-", "*"].includes(node.operator))
  );
}

function hintFor(value: Expression): string {
  const texts = nodesOf(value).flatMap((node) => (node.kind === "captured" ? [node.text] : []));
  return texts.length === 1 && value.kind === "captured"
    ? value.text
    : `a function of ${texts.join(", ") || "constants"}`;
}

/** The parameter that holds a fixed value. */
export function parameterFor(
  draft: Draft,
  fixed: Expression,
  site: Evaluation,
  role: "size" | "flag" = "size",
  name?: string,
): string {
  const value = withoutLoads(draft, fixed, site);
  const safeWhen = intersect(...safetyOf(draft, value, site));
  const hint = name ?? hintFor(value).replace("a function of", role === "flag" ? "if" : "from");
  return addParameter(draft, hint, {
    value,
    role,
    origin: fixed,
    ...(variablesOfSet(safeWhen).length > 0 && { safeWhen }),
  });
}

function productOf(draft: Draft, a: Affine, b: Affine): Affine {
  const limits: Constraint[] = [a, b].flatMap((factor) => {
    const atom = factor.terms[0]!.atom;
    const type = typeof atom === "string" ? draft.parametersByName.get(atom)!.value.type : INDEX;
    return type.signed && type.bits <= 32 ? [] : [atLeast(factor, -FACTOR_LIMIT), atMost(factor, FACTOR_LIMIT)];
  });
  const [first, second] = [a, b].map(({ terms }) => draft.parametersByName.get(terms[0]!.atom as string));
  const typical =
    first?.typical !== undefined && second?.typical !== undefined ? first.typical * second.typical : undefined;
  const isConstant = first?.role === "constant" && second?.role === "constant" && Number.isSafeInteger(typical);
  return affine(
    addParameter(draft, [...variablesOf(a), ...variablesOf(b)].join(" "), {
      value: binary("*", index(a), index(b)),
      ...(isConstant ? { role: "constant", typical } : { role: "size" }),
      ...(limits.length > 0 && { safeWhen: setOf(limits) }),
    }),
  );
}

/** The polynomial with a parameter for each product of parameters; undefined where a counter is in a product. */
export function linearize(draft: Draft, value: Polynomial): Affine | undefined {
  const products = value.filter((term) => term.factors.length > 1);
  if ([...variablesOfPolynomial(products)].some(draft.varies)) return undefined;
  return value.reduce((sum, { factors, coefficient }) => {
    const [first = affine(1), ...others] = factors.map(affineOfAtom);
    const product = others.reduce((partial, factor) => productOf(draft, partial, factor), first);
    return addScaled(sum, product, coefficient);
  }, ZERO);
}

/** If the value is made of macros and enumerators alone, starts again with numbers in their place. */
export function pinIfConstant(draft: Draft, value: Polynomial): void {
  const parameters = [...variablesOfPolynomial(value)].map((name) => draft.parametersByName.get(name));
  const texts = parameters.flatMap((parameter) =>
    parameter?.role === "constant" && parameter.value.kind === "captured" ? [parameter.value.text] : [],
  );
  if (texts.length > 0 && texts.length === parameters.length) decide(draft.decisions.pinned, ...texts);
}
