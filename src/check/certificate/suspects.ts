/** Sets of counterexamples, in a form that puts off all case splits until they are needed. */
import {
  atLeast,
  isConstant,
  lessThan,
  substitute,
  substituteConstraint,
  type Affine,
  type Constraint,
} from "../../polyhedral/affine.js";
import { isFeasible } from "../../polyhedral/convex.js";
import { setOf, subtract, type IntegerSet } from "../../polyhedral/set.js";

/** The points that satisfy `constraints` and lie in none of the `excluded` conjunctions. */
export interface Suspects {
  readonly constraints: readonly Constraint[];
  readonly excluded: readonly (readonly Constraint[])[];
}

export type Renaming = (name: string) => string | undefined;

export const EVERYTHING: Suspects = { constraints: [], excluded: [] };

export function all(...parts: readonly (Suspects | readonly Constraint[])[]): Suspects {
  return {
    constraints: parts.flatMap((part) => ("constraints" in part ? part.constraints : part)),
    excluded: parts.flatMap((part) => ("excluded" in part ? part.excluded : [])),
  };
}

export function outside(conjunction: readonly Constraint[]): Suspects {
  return { constraints: [], excluded: [conjunction] };
}

export function renamed({ constraints, excluded }: Suspects, renaming: Renaming): Suspects {
  const rename = (list: readonly Constraint[]): Constraint[] =>
    list.map((each) => substituteConstraint(each, renaming));
  return { constraints: rename(constraints), excluded: excluded.map(rename) };
}

export function renamedValues(values: readonly Affine[], renaming: Renaming): Affine[] {
  return values.map((value) => substitute(value, renaming));
}

/** Constraints whose union is the negation. */
function violationsOf({ kind, expression }: Constraint): Constraint[] {
  return kind === "zero" ? [lessThan(expression, 0), atLeast(expression, 1)] : [lessThan(expression, 0)];
}

function isContradiction({ kind, expression }: Constraint): boolean {
  return isConstant(expression) && (kind === "zero" ? expression.constant !== 0 : expression.constant < 0);
}

export function isImpossible({ constraints, excluded }: Suspects): boolean {
  if (constraints.some(isContradiction) || !isFeasible(constraints)) return true;
  const innermost = excluded.at(-1);
  if (!innermost) return false;
  const rest = excluded.slice(0, -1);
  return innermost
    .flatMap(violationsOf)
    .every((violation) => isImpossible({ constraints: [...constraints, violation], excluded: rest }));
}

/** Whether all suspects satisfy all the constraints. */
export function satisfy(suspects: Suspects, constraints: readonly Constraint[]): boolean {
  return constraints.flatMap(violationsOf).every((violation) => isImpossible(all(suspects, [violation])));
}

export function setOfSuspects({ constraints, excluded }: Suspects): IntegerSet {
  return excluded.reduce((rest, conjunction) => subtract(rest, setOf(conjunction)), setOf(constraints));
}
