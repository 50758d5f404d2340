/** The tests in a loop that the region never changes, such as the cases of a `switch` on a parameter. */
import { expressionsOf } from "../ir/action.js";
import { expressionKey, nodesOf, type Expression } from "../ir/expression.js";
import { groupBy } from "../ir/groups.js";
import { descendantsOf } from "../ir/loop-ast.js";
import type { Scop, Statement } from "../ir/scop.js";
import { mayTrap } from "../ir/traps.js";
import { constraintKey, mentions, variablesOf, type Constraint } from "../polyhedral/affine.js";
import { piecesOf } from "../polyhedral/set.js";
import type { CostModel } from "./model.js";

/** Compilers take so many tests out of a loop by themselves. */
const UNSWITCHED_BY_COMPILERS = 2;

/** Whether it may be evaluated anywhere in the region, always with the same outcome. */
export function isFixedTest(test: Expression, { parameters }: Scop): boolean {
  const nodes = nodesOf(test);
  const variables = nodes.flatMap((node) => (node.kind === "index" ? [...variablesOf(node.value)] : []));
  return (
    !mayTrap(test) &&
    nodes.every(({ kind, type }) => kind !== "local" && !type.lanes) &&
    (variables.length > 0 || nodes.some(({ kind }) => kind === "captured")) &&
    variables.every((variable) => parameters.some(({ name }) => name === variable))
  );
}

/** The constraints on parameters that bound no loop. Under others, the statement does not run. */
export function caseOf({ domain, iterators }: Statement): Set<string> {
  const constraints = piecesOf(domain).flat();
  const namesIn = ({ expression }: Constraint): string[] => [...variablesOf(expression)];
  const bounding = new Set(
    constraints.map(namesIn).flatMap((names) => (iterators.some(({ name }) => names.includes(name)) ? names : [])),
  );
  return new Set(constraints.filter((own) => !namesIn(own).some((name) => bounding.has(name))).map(constraintKey));
}

/** Whether the statements of one loop choose among more cases than a compiler gives loops of their own. */
function choosesAmongMany(statements: readonly Statement[], scop: Scop): boolean {
  const actions = statements.flatMap(({ body }) => body);
  const tests = [
    ...descendantsOf(actions).filter((node) => node.kind === "if"),
    ...expressionsOf(actions)
      .flatMap((root) => nodesOf(root))
      .filter((node) => node.kind === "conditional"),
  ].flatMap(({ condition }) => (isFixedTest(condition, scop) ? [expressionKey(condition)] : []));
  const guards = new Set(statements.map((statement) => [...caseOf(statement)].sort().join()));
  guards.delete("");
  return new Set(tests).size + Math.max(0, guards.size - 1) > UNSWITCHED_BY_COMPILERS;
}

/** Whether unswitching gains. The cost model prices all cases as if they ran, and cannot tell. */
export function hasManyCases(scop: Scop): boolean {
  const loops = groupBy(scop.statements, ({ iterators }) => iterators.at(-1)?.span.start);
  return [...loops].some(([loop, statements]) => loop !== undefined && choosesAmongMany(statements, scop));
}

/**
 * Whether an innermost loop's bound chooses between loads, as in `k < (first ? m->inputs : m->hidden)`. We choose before
 * the nest. gcc vectorizes such a loop only if the same loads happen to stand before it, with no call in between.
 */
export function hasChosenBound({ parameters, statements }: Scop): boolean {
  const isLoad = (node: Expression): boolean => node.kind === "captured" && /->|\[/.test(node.text);
  const chosen = parameters.filter(({ value }) => value.kind === "conditional" && nodesOf(value).some(isLoad));
  return statements.some(({ domain, iterators }) => {
    const counter = iterators.at(-1)?.name ?? "";
    const bounds = piecesOf(domain)
      .flat()
      .filter(({ expression }) => mentions(expression, counter));
    return bounds.some(({ expression }) => chosen.some(({ name }) => mentions(expression, name)));
  });
}

/** Whether our loops are rid of tests that the source's keep. */
export function unswitches({ scop, ownVectors }: CostModel): boolean {
  return ownVectors === true && (hasManyCases(scop) || hasChosenBound(scop));
}
