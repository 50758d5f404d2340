/**
 * A filter that clamps, mirrors or wraps its subscripts at the borders is a plain one everywhere else. Such a statement
 * becomes one for the bulk, where the whole window lies inside and the subscripts are affine, and one for each border.
 * Their domains are disjoint and they take the statement's place in the source order, so nothing is reordered.
 */
import { accessAt, mapElements, plainAssignment, withParts } from "./scop-edits.js";
import { constraintOf, decide } from "../ir/decide.js";
import { expressionKey, nodesOf, rewrite, type Element, type Expression } from "../ir/expression.js";
import { negationsOf, placementsOf } from "../ir/placement.js";
import { subtreesOf } from "../ir/schedule-tree.js";
import { iteratorNames, type Access, type Scop, type Statement } from "../ir/scop.js";
import { affine, evaluate, mentions, type Affine, type Constraint } from "../polyhedral/affine.js";
import { simplify } from "../polyhedral/convex.js";
import { constrain } from "../polyhedral/set.js";
import { typicalInstance } from "../machine/sizes.js";
import { dependsOn } from "../transform/accumulation.js";
import { inWholeWindow } from "../transform/window.js";

/** Two for each dimension of a volume. */
const MAX_BORDERS = 6;

/** The expression with the variables that are parameters as indices, so that tests against them are affine. */
function withParameters(expression: Expression, { parameters }: Scop): Expression {
  const names = new Map(
    parameters.flatMap(({ name, value, safeWhen }) =>
      safeWhen
        ? []
        : [
            [
              expressionKey(
                value.kind === "convert" && value.type.bits >= value.operand.type.bits ? value.operand : value,
              ),
              name,
            ],
          ],
    ),
  );
  return rewrite(expression, (node) => {
    const name =
      node.kind === "captured" && node.type.kind === "integer" && node.type.signed
        ? names.get(expressionKey(node))
        : undefined;
    return name === undefined ? undefined : { kind: "index", type: node.type, value: affine(name) };
  });
}

/** The conditions on the cell under which each test in the statement goes as it does for a typical instance. */
function bulkConditions(
  statement: Statement,
  scop: Scop,
  hints: Readonly<Record<string, number>>,
): readonly Constraint[] | undefined {
  const assignment = plainAssignment(statement);
  const [piece, other] = placementsOf(statement);
  if (assignment?.target.kind !== "element" || !piece || other) return undefined;
  const window = iteratorNames(statement).filter((name) => !dependsOn(assignment.target, name));
  const tests = nodesOf(withParameters(assignment.value, scop)).flatMap((node) => constraintOf(node)?.constraint ?? []);
  const isCut = ({ expression }: Constraint): boolean =>
    window.some((name) => mentions(expression, name)) &&
    iteratorNames(statement).some((name) => !window.includes(name) && mentions(expression, name));
  const isLinear = ({ expression }: Constraint): boolean =>
    expression.terms.every(
      ({ atom }) =>
        typeof atom === "string" || !iteratorNames(statement).some((name) => mentions(atom.numerator, name)),
    );
  const cuts = tests.filter((test) => test.kind !== "zero" && isLinear(test) && isCut(test));
  if (cuts.length === 0 || assignment.target.subscripts.some(({ kind }) => kind !== "index")) return undefined;
  const typical = typicalInstance(scop, hints, statement);
  const sides = cuts.flatMap((cut) =>
    evaluate(cut.expression, (name) => typical.get(name) ?? 0) >= 0 ? cut : negationsOf(cut),
  );
  const conditions = inWholeWindow(sides, window, statement);
  return conditions && simplify(conditions, piece.constraints);
}

function bulkOf(statement: Statement, scop: Scop, conditions: readonly Constraint[]): Statement | undefined {
  const assignment = plainAssignment(statement)!;
  const value = decide(withParameters(assignment.value, scop), [
    ...placementsOf(statement)[0]!.constraints,
    ...conditions,
  ]);
  const elements = [assignment.target, value]
    .flatMap((root) => nodesOf(root))
    .filter((node) => node.kind === "element");
  const affineIn = ({ subscripts }: Element): Affine[] =>
    subscripts.flatMap((subscript) => (subscript.kind === "index" ? subscript.value : []));
  if (elements.some((element) => affineIn(element).length < element.subscripts.length)) return undefined;
  const accesses = statement.accesses.map((access): Access => {
    const own = elements.filter((element) => element.access === access.id);
    const isPiecewise = own.length === 1 && access.subscripts.includes(undefined);
    return isPiecewise ? accessAt(access, access.array, affineIn(own[0]!)) : access;
  });
  return { ...statement, domain: constrain(statement.domain, conditions), body: [{ ...assignment, value }], accesses };
}

function borderOf(statement: Statement, conditions: readonly Constraint[], at: number): Statement {
  const renamed = (id: string): string => `${id} border ${at}`;
  return {
    ...statement,
    id: renamed(statement.id),
    origin: statement.id,
    isBorder: true,
    domain: constrain(statement.domain, [...conditions.slice(0, at), ...negationsOf(conditions[at]!)]),
    body: mapElements(statement, (element) => ({ ...element, access: element.access && renamed(element.access) })),
    accesses: statement.accesses.map((access) => ({ ...access, id: renamed(access.id) })),
  };
}

/** Gives the Scop itself where there is nothing to do. */
export function separateBulk(scop: Scop, hints: Readonly<Record<string, number>>): Scop {
  const parts = new Map<string, Statement[]>();
  for (const statement of scop.statements) {
    const found = bulkConditions(statement, scop, hints) ?? [];
    // The borders of outer loops come first, so that they are whole rows.
    const depthOf = ({ expression }: Constraint): number =>
      iteratorNames(statement).findLastIndex((name) => mentions(expression, name));
    const conditions = found.toSorted((a, b) => depthOf(a) - depthOf(b));
    const bulk = conditions.length > 0 && conditions.length <= MAX_BORDERS && bulkOf(statement, scop, conditions);
    if (bulk) parts.set(statement.id, [bulk, ...conditions.map((_, at) => borderOf(statement, conditions, at))]);
  }
  if (parts.size === 0 || subtreesOf(scop.schedule).some(({ kind }) => kind === "filter" || kind === "choice"))
    return scop;
  return withParts(scop, parts);
}
