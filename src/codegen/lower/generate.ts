/** From a schedule tree to plain loops. Marks become fields of the loops, for the passes to act on. */
import type { Lowered, Node } from "../../ir/loop-ast.js";
import { add, negationsOf, placementsOf, restrict } from "../../ir/placement.js";
import { bandOf, statementsOf, type Choice, type ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed, type Scop } from "../../ir/scop.js";
import { simplify } from "../../polyhedral/convex.js";
import { simpleHull } from "../../polyhedral/set.js";
import { allocate } from "./buffers.js";
import { generateInstance } from "./instance.js";
import { generateLoops } from "./loops.js";
import { guarded, withoutRepeatedBuffers } from "../../ir/nodes.js";
import { generatePacking } from "./pack.js";
import { assuming, type Output, type Scope } from "./scope.js";

function generateChoice({ cases: [first, ...others], otherwise }: Choice, scope: Scope): Node[] {
  if (!first) return generate(otherwise, scope);
  const rest: Choice = { kind: "choice", cases: others, otherwise };
  const condition = simplify(first.condition, scope.context);
  if (!condition) return generateChoice(rest, scope);
  const placements = scope.placements.map((placement) => add(placement, condition));
  const taken = generate(first.child, {
    ...assuming(scope, condition),
    placements,
    cases: [...scope.cases, first.label],
  });
  if (condition.length === 0) return taken;
  const failures = condition.flatMap(negationsOf);
  return guarded(condition, taken, generateChoice(rest, failures.length === 1 ? assuming(scope, failures) : scope));
}

export function generate(tree: ScheduleTree, outer: Scope): Node[] {
  const present = new Set(statementsOf(tree));
  const scope = { ...outer, placements: outer.placements.filter(({ statement }) => present.has(statement.id)) };
  if (scope.placements.length === 0) return [];
  switch (tree.kind) {
    case "leaf":
      return scope.placements.flatMap((placement) => generateInstance(placement, scope));
    case "sequence":
      return tree.children.flatMap((child) => generate(child, scope));
    case "band":
      return generateLoops(tree.members[0]!, bandOf(tree.members.slice(1), tree.child), scope);
    case "filter": {
      const placements = scope.placements.map((placement) =>
        restrict(placement, tree.conditions.get(placement.statement.id) ?? []),
      );
      return generate(tree.child, { ...scope, placements });
    }
    case "choice":
      return generateChoice(tree, scope);
    case "promote": {
      // One promote node may be generated several times, even into one list.
      const own = { ...tree, buffer: tree.dimensions.length === 0 ? scope.output.fresh(tree.buffer) : tree.buffer };
      if (own.role === "pack" && scope.promotions.some(({ buffer }) => buffer === own.buffer)) {
        return generate(tree.child, { ...scope, promotions: [...scope.promotions, own] });
      }
      const type = own.role === "pack" ? own.value.type : arrayNamed(scope.output.scop, own.array).type;
      const declaration = allocate(own, type, scope);
      const body = generate(tree.child, { ...scope, promotions: [...scope.promotions, own] });
      if (body.length === 0) return [];
      return [...declaration, ...(own.role === "pack" ? generatePacking(own, scope) : []), ...body];
    }
  }
}

/** The scope outside all loops, with an empty output. */
export function rootScope(scop: Scop, stackBytes?: number): Scope {
  let names = 0;
  const output: Output = {
    scop,
    shapes: new Map(),
    heap: new Map(),
    stack: new Map(),
    stackBytes,
    fresh: (hint) => `${hint}#${names++}`,
    generate,
  };
  return {
    output,
    placements: scop.statements.flatMap(placementsOf),
    context: simpleHull(scop.context),
    promotions: [],
    cases: [],
    inTeam: false,
    accumulators: new Map(),
  };
}

export function loweredOf(nodes: readonly Node[], { heap, shapes }: Output): Lowered {
  return { body: withoutRepeatedBuffers(nodes), buffers: [...heap.values()], shapes };
}

export function lower(scop: Scop, tree: ScheduleTree, stackBytes?: number): Lowered {
  const scope = rootScope(scop, stackBytes);
  return loweredOf(generate(tree, scope), scope.output);
}
