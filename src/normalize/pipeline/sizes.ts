/** Sizes that a pipeline leaves to the source, so that they cost the others no copies and no cases. */
import { chainsOf } from "../../analysis/chains.js";
import { writesOf } from "../../analysis/stages.js";
import { statementsOf } from "../../ir/schedule-tree.js";
import { iteratorNames, statementNamed, type Scop } from "../../ir/scop.js";
import { atMost, hasFloor, mentions, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { shadow, simplify } from "../../polyhedral/convex.js";
import { constrain, setOf, simpleHull } from "../../polyhedral/set.js";

/**
 * Assumes that the last of the deepest consumers in each chain has some cell to compute. At smaller sizes the borders meet,
 * and stages read what none has written.
 */
export function withResult(scop: Scop): Scop {
  const all = chainsOf(scop).flatMap(({ sequence, depth }) => {
    const statements = statementsOf(sequence).map((id) => statementNamed(scop, id));
    const written = new Set(statements.flatMap(writesOf).map(({ array }) => array));
    const consumers = statements.filter(({ accesses }) =>
      accesses.some(({ kind, array, subscripts }) => kind === "read" && subscripts.length > 0 && written.has(array)),
    );
    const deepest = Math.max(...consumers.map(({ iterators }) => iterators.length));
    const last = consumers.findLast(({ iterators }) => iterators.length === deepest)!;
    const names = iteratorNames(last);
    // Neither the loops around nor a condition on the parameters alone says anything of the image.
    const bounds = simpleHull(last.domain).filter(({ expression }) =>
      names.slice(depth).some((name) => mentions(expression, name)),
    );
    return shadow(bounds, names).filter(({ kind, expression }) => kind !== "zero" && !hasFloor(expression));
  });
  return assuming(scop, all, "the pipeline has a result");
}

export interface Window {
  /** Over the parameters. */
  readonly size: Affine;
  readonly most: number;
}

/** A ring has a fixed number of rows, so a window of a size that is known only at run time needs a bound. */
export function withWindows(scop: Scop, windows: readonly Window[]): Scop {
  const bounds = windows.map(({ size, most }) => atMost(size, most));
  return assuming(scop, bounds, "the windows of the stages are small");
}

function assuming(scop: Scop, constraints: readonly Constraint[], description: string): Scop {
  const facts = simplify(constraints, simpleHull(scop.context));
  if (!facts?.length) return scop;
  return {
    ...scop,
    context: constrain(scop.context, facts),
    assumptions: [...scop.assumptions, { kind: "parameters", set: setOf(facts), description }],
  };
}
