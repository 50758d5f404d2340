/** Loops that copy between an array and a buffer, written as a statement of their own and generated like any other. */
import { constant, type Element, type Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { atAllPoints, type Placement, type StripPoints } from "../../ir/placement.js";
import { bandOf, sequenceOf, type Member, type ScheduleTree } from "../../ir/schedule-tree.js";
import { originOf, type Statement } from "../../ir/scop.js";
import {
  affine,
  atLeast,
  lessThan,
  plus,
  substitute,
  substituteConstraint,
  times,
  type Constraint,
} from "../../polyhedral/affine.js";
import { shadow } from "../../polyhedral/convex.js";
import { withIndices } from "../../ir/nodes.js";
import type { Scope } from "./scope.js";

/** Everything in it is over the counters. */
export interface Copy {
  /** The statement that the copy serves. */
  readonly statement: Statement;
  readonly target: Element;
  readonly source: Expression;
  /** The loops of the copy, those over the points of strips last. */
  readonly members: readonly Member[];
  readonly domain: readonly Constraint[];
  /** Whether the points that a strip lacks become zero in the target. */
  readonly fills: boolean;
}

export function stripsOf(members: readonly Member[]): StripPoints[] {
  return members.flatMap(({ counter, mark }) =>
    (mark?.kind === "unroll" || mark?.kind === "vector") && mark.strip
      ? [{ counter, strip: mark.strip, count: mark.count }]
      : [],
  );
}

export function boxOf(strips: readonly StripPoints[]): Constraint[] {
  return strips.flatMap(({ counter, strip, count }) => [
    atLeast(counter, times(strip, count)),
    lessThan(counter, plus(times(strip, count), count)),
  ]);
}

export function generateCopy({ statement, target, source, members, domain, fills }: Copy, scope: Scope): Node[] {
  const unknowns = members.map(({ counter }) => `${counter}'`);
  const rename = (name: string): string | undefined => (unknowns.includes(`${name}'`) ? `${name}'` : undefined);
  const own = (root: Expression): Expression => withIndices(root, (value) => substitute(value, rename));
  const placed = (id: string, value: Expression, constraints: readonly Constraint[]): Placement => ({
    statement: {
      ...statement,
      id,
      origin: originOf(statement),
      body: [{ kind: "assign", target: own(target) as Element, value: own(value) }],
    },
    constraints: constraints.map((constraint) => substituteConstraint(constraint, rename)),
    unknowns,
    values: new Map(unknowns.map((name) => [name, affine(name)])),
  });
  const strips = stripsOf(members);
  const [copyId, fillId] = [`${statement.id} copy`, `${statement.id} fill`];
  const zero = constant(0, target.type);
  const placements = [
    placed(copyId, source, domain),
    placed(fillId, zero, [
      ...shadow(
        domain,
        strips.map(({ counter }) => counter),
      ),
      ...boxOf(strips),
    ]),
  ];

  const loops = members.map((member): Member => ({
    ...member,
    schedule: new Map([copyId, fillId].map((id) => [id, affine(`${member.counter}'`)])),
  }));
  const points = loops.slice(loops.length - strips.length);
  const rolled = (id: string): ScheduleTree =>
    bandOf(
      points.map((member) => ({ ...member, mark: undefined })),
      { kind: "leaf", statement: id },
    );
  const whole = points.map((member, at) => (at < points.length - 1 ? { ...member, mark: undefined } : member));
  const tree = bandOf(loops.slice(0, loops.length - strips.length), {
    kind: "choice",
    cases: [
      {
        label: "whole",
        condition: atAllPoints(domain, strips),
        child: bandOf(whole, { kind: "leaf", statement: copyId }),
      },
    ],
    otherwise: sequenceOf([...(fills ? [rolled(fillId)] : []), rolled(copyId)]),
  });
  return scope.output.generate(tree, { ...scope, placements });
}
