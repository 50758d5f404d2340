/**
 * Turns "this holds at every point of a domain" into a condition on the parameters, which the guard checks (Doerfert,
 * Grosser and Hack, "Optimistic loop optimization"). The violations are projected onto the parameters and excluded.
 *
 * An assumption that ordinary calls would fail is refused, so that the caller can pick a weaker model instead.
 */
import {
  atLeast,
  constraintKey,
  equal,
  lessThan,
  piecesKey,
  variablesOf,
  type Affine,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { isFeasible, simplify } from "../../../polyhedral/convex.js";
import {
  coalesce,
  complement,
  constrain,
  intersect,
  isEmpty,
  piecesOf,
  projectOut,
  setOf,
  variablesOfSet,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import { NotAffine, type Draft } from "./draft.js";
import type { Polynomial } from "./polynomial.js";

/** `value >= 0` must hold in `domain`. */
export interface Demand {
  readonly domain: IntegerSet;
  readonly value: Polynomial;
  readonly description: string;
  readonly tolerance?: Tolerance;
}

/** The instances at which an expression is evaluated. */
export interface Evaluation {
  readonly domain: IntegerSet;
  /** False where the source may skip the evaluation at some of them. */
  readonly certain: boolean;
  /** In a loop's condition, whose domain is not known yet and so is too large. */
  readonly head?: {
    readonly iterator: string;
    readonly direction: 1 | -1;
    /** Where the condition is evaluated for the first time. */
    readonly first: IntegerSet;
  };
  /** Where present, demands are collected here and not met at once. */
  readonly demands?: Demand[];
}

/**
 * Which assumptions to accept: those that say that sizes are large enough, those that hold for some large sizes, or
 * all that can hold at all.
 */
export type Tolerance = "sizes" | "ordinary" | "possible";

const ORDINARY_SIZE = 16;

export function variablesOfAll(constraints: readonly Constraint[]): Set<string> {
  const names = new Set<string>();
  for (const { expression } of constraints) variablesOf(expression, names);
  return names;
}

/** The type ranges and convex assumptions that bear on these variables. */
function knownAbout(draft: Draft, names: Iterable<string>): Constraint[] {
  const relevant = new Set(names);
  const known: Constraint[] = [];
  for (const { constraint } of draft.assumptions.values()) {
    if (constraint && [...variablesOf(constraint.expression)].some((name) => relevant.has(name)))
      known.push(constraint);
  }
  for (const name of relevant) known.push(...(draft.parametersByName.get(name)?.range ?? []));
  return known;
}

export function isPossible(draft: Draft, set: IntegerSet): boolean {
  return !isEmpty(constrain(set, knownAbout(draft, variablesOfSet(set))));
}

export function provesNonnegative(draft: Draft, domain: IntegerSet, value: Affine): boolean {
  return !isPossible(draft, constrain(domain, [lessThan(value, 0)]));
}

function ontoParameters(draft: Draft, set: IntegerSet): IntegerSet {
  return coalesce(projectOut(set, variablesOfSet(set).filter(draft.varies)));
}

/** Macros have their present values, and the other sizes are large. */
function ordinaryValues(draft: Draft, names: Iterable<string>): Constraint[] {
  return [...names].flatMap((name) => {
    const parameter = draft.parametersByName.get(name);
    if (parameter?.role === "constant") return [equal(name, parameter.typical!)];
    return parameter?.role === "size" ? [atLeast(name, ORDINARY_SIZE)] : [];
  });
}

/** The constraints that only say that loops are not empty; an assumption need not be excused where they fail. */
function nonEmptiness(draft: Draft, reached: readonly Constraint[]): Constraint[] {
  return reached.filter(
    ({ kind, expression: { terms } }) =>
      kind === "nonnegative" &&
      terms.some(({ coefficient }) => coefficient > 0) &&
      terms.every(({ atom }) => typeof atom === "string" && draft.parametersByName.get(atom)?.role !== "flag"),
  );
}

function exclude(
  draft: Draft,
  violation: readonly Constraint[],
  reached: readonly Constraint[],
  description: string,
  tolerance: Tolerance,
): boolean {
  const known = knownAbout(draft, variablesOfAll(violation));
  const rest = simplify(violation, [...nonEmptiness(draft, reached), ...known]);
  if (!rest) return true;
  const ordinary = tolerance === "possible" ? [] : ordinaryValues(draft, variablesOfAll(rest));
  const escapes = rest.flatMap(({ kind, expression }) =>
    kind === "zero" ? [lessThan(expression, 0), lessThan(0, expression)] : [lessThan(expression, 0)],
  );
  const isAcceptable = (escape: Constraint): boolean =>
    (tolerance !== "sizes" || escape.expression.terms.every(({ coefficient }) => coefficient > 0)) &&
    isFeasible([escape, ...reached, ...known, ...ordinary]);
  if (!escapes.some(isAcceptable)) return false;
  const key = rest.map(constraintKey).join();
  if (escapes.length === 1)
    draft.record(draft.assumptions, key, { description, set: setOf(escapes), constraint: escapes[0] });
  else draft.record(draft.assumptions, key, { description, set: complement(setOf(rest)) });
  return true;
}

/** Makes `value >= 0` hold throughout the domain, or gives false and changes nothing. */
export function assumeNonnegative(
  draft: Draft,
  domain: IntegerSet,
  value: Affine,
  description: string,
  tolerance: Tolerance = "ordinary",
): boolean {
  if (provesNonnegative(draft, domain, value)) return true;
  const excludeAll = (piece: readonly Constraint[]): boolean => {
    const [reached = []] = piecesOf(ontoParameters(draft, setOf(piece)));
    const violations = piecesOf(ontoParameters(draft, setOf([...piece, lessThan(value, 0)])));
    return violations.every((violation) => exclude(draft, violation, reached, description, tolerance));
  };
  return draft.tentatively(() => piecesOf(domain).every(excludeAll) || undefined) ?? false;
}

/** Keeps the parameters out of a set, or gives false and changes nothing. */
export function assumeNever(draft: Draft, set: IntegerSet, description: string): boolean {
  const excludeAll = (): boolean =>
    piecesOf(ontoParameters(draft, set)).every((piece) => exclude(draft, piece, [], description, "ordinary"));
  return draft.tentatively(() => excludeAll() || undefined) ?? false;
}

/**
 * The parameter values under which the source evaluates `what`, which could trap. From now on the guard requires them.
 * The site's domain rests on earlier assumptions, so the result includes those.
 */
export function secure(draft: Draft, site: Evaluation, key: string, what: string): IntegerSet {
  const earlier = draft.safety.get(key);
  if (earlier) return earlier;
  if (!site.certain) throw new NotAffine(`evaluates ${what} only under a condition`);
  const reached = ontoParameters(draft, site.head ? intersect(site.domain, site.head.first) : site.domain);
  const names = new Set(variablesOfSet(site.domain));
  const premises = [...draft.assumptions.values()].filter(({ set }) =>
    variablesOfSet(set).some((name) => names.has(name)),
  );
  const safe = coalesce(intersect(reached, ...premises.map(({ set }) => set)));
  draft.record(draft.safety, key, safe);
  if (variablesOfSet(reached).length > 0) {
    draft.record(draft.assumptions, `reached ${piecesKey(piecesOf(reached))}`, {
      description: `the source evaluates ${what}`,
      set: reached,
    });
  }
  return safe;
}
