/**
 * A filter that clamps, mirrors or wraps its subscripts at the borders is a plain one everywhere else. Such a statement
 * becomes one for the interior, where the whole window lies inside and the subscripts are affine, and one for each border.
 *
 *     for (x …) for (k = 0; k < 3; k++)              for (x …) for (k = 0; k < 3; k++)
 *       b[x] += a[x + k < n ? x + k : n - 1];          if (x < n - 2) b[x] += a[x + k];
 *                                                      else b[x] += a[x + k < n ? x + k : n - 1];
 *
 * Invariant: the domains are disjoint and the parts take the statement's place in the order, so nothing is reordered.
 */
import { affineTestsIn, interiorOf, inWholeWindow } from "../ir/borders.js";
import { decide } from "../ir/decide.js";
import { affineCellOf, dependsOn, expressionKey, nodesOf, rewrite, type Expression } from "../ir/expression.js";
import { complementOf, placementsOf } from "../ir/placement.js";
import { iteratorNames, type Access, type Scop, type Statement } from "../ir/scop.js";
import { affine, evaluate, mentions, mentionsInFloor, type Constraint } from "../polyhedral/affine.js";
import { simplify } from "../polyhedral/convex.js";
import { constrain } from "../polyhedral/set.js";
import { accessAt, mapElements, plainAssignment, withParts } from "./scop-edits.js";

export interface BorderOptions {
  /** The values of the iterators and parameters in the middle of a typical run. */
  readonly typicalInstance: (scop: Scop, statement: Statement) => ReadonlyMap<string, number>;
}

/** Two for each dimension of a volume. */
const MAX_BORDERS = 6;

/** The expression with the variables that are parameters as indices, so that tests against them are affine. */
function withParameters(expression: Expression, { parameters }: Scop): Expression {
  const unwidened = (value: Expression): Expression =>
    value.kind === "convert" && value.type.bits >= value.operand.type.bits ? value.operand : value;
  const names = new Map(
    parameters.filter(({ safeWhen }) => !safeWhen).map(({ name, value }) => [expressionKey(unwidened(value)), name]),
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
function interiorConditions(statement: Statement, scop: Scop, { typicalInstance }: BorderOptions): Constraint[] {
  const assignment = plainAssignment(statement);
  const [piece, other] = placementsOf(statement);
  if (assignment?.target.kind !== "element" || !affineCellOf(assignment.target) || !piece || other) return [];
  const names = iteratorNames(statement);
  const window = names.filter((name) => !dependsOn(assignment.target, name));
  const cutsWindow = ({ kind, expression }: Constraint): boolean =>
    kind !== "zero" &&
    !mentionsInFloor(expression, names) &&
    window.some((name) => mentions(expression, name)) &&
    names.some((name) => !window.includes(name) && mentions(expression, name));
  const cuts = affineTestsIn(withParameters(assignment.value, scop)).filter(cutsWindow);
  if (cuts.length === 0) return [];
  const typical = typicalInstance(scop, statement);
  const sides = interiorOf(
    cuts,
    ({ expression }) => evaluate(expression, (name) => Math.floor(typical.get(name) ?? 0)) >= 0,
  );
  const conditions = inWholeWindow(sides, window, statement);
  // The borders of outer loops come first, so that they are whole rows.
  const depthOf = ({ expression }: Constraint): number => names.findLastIndex((name) => mentions(expression, name));
  return ((conditions && simplify(conditions, piece.constraints)) ?? []).toSorted((a, b) => depthOf(a) - depthOf(b));
}

function interiorPart(statement: Statement, scop: Scop, conditions: readonly Constraint[]): Statement | undefined {
  const assignment = plainAssignment(statement)!;
  const value = decide(withParameters(assignment.value, scop), [
    ...placementsOf(statement)[0]!.constraints,
    ...conditions,
  ]);
  const elements = [assignment.target, value]
    .flatMap((root) => nodesOf(root))
    .filter((node) => node.kind === "element");
  if (!elements.every(affineCellOf)) return undefined;
  const accesses = statement.accesses.map((access): Access => {
    const own = elements.filter((element) => element.access === access.id);
    const isPiecewise = own.length === 1 && access.subscripts.includes(undefined);
    return isPiecewise ? accessAt(access, access.array, affineCellOf(own[0]!)!) : access;
  });
  return { ...statement, domain: constrain(statement.domain, conditions), body: [{ ...assignment, value }], accesses };
}

function borderPart(statement: Statement, conditions: readonly Constraint[], at: number): Statement {
  const renamed = (id: string): string => `${id} border ${at}`;
  return {
    ...statement,
    id: renamed(statement.id),
    origin: statement.id,
    domain: constrain(statement.domain, conditions),
    body: mapElements(statement, (element) => ({ ...element, access: element.access && renamed(element.access) })),
    accesses: statement.accesses.map((access) => ({ ...access, id: renamed(access.id) })),
  };
}

export function splitBorders(scop: Scop, options: BorderOptions): Scop {
  const parts = new Map<string, Statement[]>();
  for (const statement of scop.statements) {
    const conditions = interiorConditions(statement, scop, options);
    const interior =
      conditions.length > 0 && conditions.length <= MAX_BORDERS && interiorPart(statement, scop, conditions);
    if (!interior) continue;
    parts.set(statement.id, [
      interior,
      ...complementOf(conditions).map((border, at) => borderPart(statement, border, at)),
    ]);
  }
  return parts.size === 0 ? scop : withParts(scop, parts);
}
