/**
 * A register tile that may be partly empty, at the edge of a matrix or on the diagonal of a triangle. Its cells are
 * copied to a scratch tile, the loop runs on all of that, and the cells that exist are copied back. So one kernel
 * serves all tiles. The other points compute on the zeros that packing left, and their results are dropped.
 *
 * This is no pass on the loop AST, because it changes which instances the loops scan. Once their bounds are generated, they
 * are cut to the tile's real points, and the constraints that would tell the cuts from the tile are gone.
 */
import { index, type Element } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { enter, valueIn, type Placement, type StripPoints } from "../../ir/placement.js";
import { arrayNamed } from "../../ir/scop.js";
import { membersOf, type Case, type Member, type Pack } from "../../ir/schedule-tree.js";
import {
  affine,
  mentions,
  minus,
  plus,
  substituteConstraint,
  times,
  type Affine,
  type Constraint,
} from "../../polyhedral/affine.js";
import { simplify } from "../../polyhedral/convex.js";
import { allocate, cellOf } from "./buffers.js";
import { boxOf, generateCopy, stripsOf } from "./copy.js";
import { guarded, withIndices, withValue } from "../../ir/nodes.js";
import { rangeFrom, whenEntered } from "./range.js";
import { assuming, type Scope } from "./scope.js";

/** Asks for the cells of the tile below, which comes next, so that its loop needn't wait for memory. */
function prefetchNext(cell: Element, [rows, lanes]: readonly StripPoints[], { output }: Scope): Node[] {
  const { layout } = arrayNamed(output.scop, cell.array);
  // A row pointer past the last row must not be read.
  if (!rows || !lanes || layout.kind === "rows" || layout.kind === "temporary") return [];
  const body = [0, lanes.count - 1].map((lane): Node => {
    const element = withValue(cell, lanes.counter, plus(times(lanes.strip, lanes.count), lane)) as Element;
    return { kind: "prefetch", element };
  });
  const first = times(plus(rows.strip, 1), rows.count);
  return [
    {
      kind: "loop",
      counter: rows.counter,
      lower: index(first),
      upper: index(plus(first, rows.count - 1)),
      step: 1,
      body,
    },
  ];
}

/** `placement` lies inside the loop of `counter`, whose range is `shadow`; `loopOver` generates that loop. */
export function generatePadded(
  { label, child }: Case,
  counter: string,
  placement: Placement,
  shadow: readonly Constraint[],
  outer: Scope,
  loopOver: (placement: Placement, scope: Scope) => Node[],
): Node[] {
  const { statement } = placement;
  const [action] = statement.body;
  if (action?.kind !== "assign") throw new Error("only an assignment can be padded");
  const range = rangeFrom(shadow, counter);
  const entered = simplify([...range.guards, ...whenEntered(range)], outer.context);
  if (!entered) return [];

  const members = membersOf(child);
  const strips = stripsOf(members);
  const [window, points] = [members.slice(0, -strips.length), members.slice(-strips.length)];
  const inside = members.reduce(enter, placement);
  const accumulating = [counter, ...window.map((member) => member.counter)];
  const tile: Pack = {
    kind: "promote",
    role: "pack",
    buffer: outer.output.fresh(`${(action.target as Element).array}_tile`),
    statement: statement.id,
    value: action.target,
    within: label,
    dimensions: strips.map(({ counter: point, strip, count }) => ({
      position: minus(point, times(strip, count)),
      size: affine(count),
    })),
    child,
  };
  const scope = assuming(outer, entered);
  const declaration = allocate(tile, action.target.type, scope);
  const cell = withIndices(action.target, (value) => valueIn(inside, value)) as Element;
  const scratch = cellOf(tile, cell.type, []) as Element;
  const copy = {
    statement,
    members: points,
    domain: inside.constraints.filter(({ expression }) => !accumulating.some((name) => mentions(expression, name))),
  };

  // The loop runs on the whole box: of the constraints on the points, only those of the strips stay.
  const pointValue = (name: string): Affine | undefined =>
    points
      .filter((point) => point.counter === name)
      .map(({ schedule }) => valueIn(placement, schedule.get(statement.id)!))[0];
  const box = boxOf(strips).map((constraint) => substituteConstraint(constraint, pointValue));
  const isOn = (some: readonly Member[], { expression }: Constraint): boolean =>
    some.some(({ schedule }) =>
      placement.unknowns.some(
        (name) => mentions(expression, name) && mentions(valueIn(placement, schedule.get(statement.id)!), name),
      ),
    );
  const ranges = placement.constraints.filter((constraint) => isOn(window, constraint) && !isOn(points, constraint));
  return guarded(entered, [
    ...declaration,
    ...generateCopy({ ...copy, target: scratch, source: cell, fills: true }, scope),
    ...prefetchNext(cell, strips, scope),
    ...loopOver(
      { ...placement, constraints: [...box, ...ranges] },
      { ...scope, promotions: [...scope.promotions, tile] },
    ),
    ...generateCopy({ ...copy, target: cell, source: scratch, fills: false }, scope),
  ]);
}
