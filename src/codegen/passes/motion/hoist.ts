/**
 * Loop-invariant code motion: uniform work moves before its loop, from the innermost loop outwards. The C compiler often can't: it doesn't know
 * that the guard ruled out overlap, and must assume that a math function sets `errno`.
 *
 *     for (j = 0; j < n; j++)               if (n > 0) {
 *       y[j] *= exp(-rate * dt);      =>      e = exp(-rate * dt); for (j = 0; j < n; j++) y[j] *= e;
 *                                           }
 *
 * A value moves whole, so it is computed by the same operations as before. One that could trap moves only under the exact
 * condition that some iteration would have computed it.
 */
import { stemOf } from "../../../ir/name-hint.js";
import {
  convert,
  expressionKey,
  isTruthValued,
  nodesOf,
  readsData,
  rewrite,
  type Expression,
  type Local,
} from "../../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../../ir/loop-ast.js";
import { isPaired } from "../../../ir/paired.js";
import { INDEX, INT } from "../../../ir/types.js";
import type { Constraint } from "../../../polyhedral/affine.js";
import { labelled, tidied, withInstances } from "../actions.js";
import { allOf, TRUE } from "../../../ir/condition.js";
import {
  changesOf,
  counterKey,
  definitionsAfter,
  definitionsThrough,
  resolved,
  type Definitions,
} from "../../../ir/effects.js";
import { mapExpressions } from "../../../ir/nodes.js";
import { mapBodiesKnowing, whenEntered } from "../facts.js";
import type { PassContext } from "../pass.js";
import { mapRoutines } from "../walk.js";
import { isCostly, mayTrap } from "../../../ir/traps.js";
import { isUniform, reachInside, type Iterations, type Reach } from "./uniformity.js";
import { mapRoundedOperands } from "../../../ir/contraction.js";

/** Each takes a register, so more cheap values than this are better computed again. */
const CHEAP_VALUES = 8;

interface Tally {
  /** The names of the locals that hold hoisted values. */
  readonly names: Set<string>;
  hoisted: number;
}

/** Arithmetic on constants and on counters alone is left to the compiler. */
function isWork(value: Expression): boolean {
  const { type } = value;
  if (type.lanes) return value.kind === "element" && type.bits * type.lanes <= INT.bits;
  if (value.kind === "element" || (value.kind === "binary" && isTruthValued(value.operator))) return false;
  if (value.kind === "convert" && value.implicit && type.kind !== "float") return false;
  const nodes = nodesOf(value);
  const computes = (node: Expression): boolean =>
    node.kind === "call" || (node.kind === "binary" && !isTruthValued(node.operator) && node.type.name !== INDEX.name);
  const isData = (node: Expression): boolean =>
    node.kind === "element" ||
    node.kind === "local" ||
    (type.kind === "float" && (node.kind === "captured" || node.kind === "index"));
  return nodes.some(computes) && nodes.some(isData) && !nodes.some(isPaired);
}

function hintFor(value: Expression): string {
  const nodes = nodesOf(value);
  const source = nodes.find((node) => node.kind === "call") ?? nodes.find((node) => node.kind === "element");
  return source ? `${source.kind === "call" ? source.callee : stemOf(source.array)}_uniform` : "uniform";
}

interface Extracted {
  readonly before: readonly Node[];
  readonly body: readonly Node[];
  /** Whether `before` must not run, or should not, where there is no iteration. */
  readonly needsIteration: boolean;
}

function extract(body: readonly Node[], iterations: Iterations, start: Reach, tally: Tally): Extracted {
  const before: Node[] = [];
  const locals = new Map<string, Local>();
  const isHoisted = (value: Expression): boolean => value.kind === "local" && tally.names.has(value.name);
  let needsIteration = false;
  let cheap = 0;

  const hoist = (value: Expression, reach: Reach, hint?: string): Local | undefined => {
    const traps = mayTrap(value);
    const costs = nodesOf(value).some(isCostly);
    // Work-items gain only what leaves a branch.
    if ((traps && reach.by === "likely") || (!iterations.loop && reach === start)) return undefined;
    const when = traps || costs ? allOf(reach.conditions) : TRUE;
    if (when !== TRUE && value.type.lanes) return undefined;
    const zero = convert({ kind: "literal", type: INT, text: "0" }, value.type, true);
    const guarded: Expression =
      when === TRUE
        ? value
        : { kind: "conditional", type: value.type, condition: when, whenTrue: value, whenFalse: zero };
    const key = expressionKey(guarded);
    if (!locals.has(key)) {
      if (!costs && cheap++ >= CHEAP_VALUES) return undefined;
      const local: Local = {
        kind: "local",
        type: value.type,
        name: `${hint ?? hintFor(value)}#hoisted${tally.names.size}`,
      };
      tally.names.add(local.name);
      if (hint === undefined) tally.hoisted++;
      locals.set(key, local);
      before.push({ kind: "declare", local, value: guarded });
      needsIteration ||= traps || costs;
    }
    return locals.get(key);
  };

  /** gcc leaves the branches of a subscript such as `y == 0 ? h - 1 : y - 1` in the loop, and multiplies there. */
  const withChosenRows = <Cell extends Expression>(cell: Cell, reach: Reach): Cell => {
    const chosen = (node: Expression): Local | undefined =>
      node.kind === "conditional" && !readsData(node) && !mayTrap(node) && isUniform(node, iterations)
        ? hoist(node, reach)
        : undefined;
    return cell.kind === "element" && iterations.loop
      ? { ...cell, subscripts: cell.subscripts.map((at) => rewrite(at, chosen)) }
      : cell;
  };

  const visit = (node: Expression, reach: Reach | undefined, definitions: Definitions, hint?: string): Expression => {
    if (!reach) return node;
    if (node.kind === "element" && !node.type.lanes) return withChosenRows(node, reach);
    const inner = (operand: Expression, own: Reach | undefined): Expression => visit(operand, own, definitions);
    const behind = (condition: Expression, outcome: boolean): Reach | undefined =>
      reachInside(resolved(condition, definitions), outcome, reach, iterations);
    const value = resolved(node, definitions);
    if (node.kind === "local") return isHoisted(value) ? value : node;
    const local = isUniform(value, iterations) && isWork(node) ? hoist(value, reach, hint) : undefined;
    if (local || node.kind === "element") return local ?? node;
    if (node.kind === "conditional" && !node.type.lanes) {
      const { condition, whenTrue, whenFalse } = node;
      return {
        ...node,
        condition: inner(condition, reach),
        whenTrue: inner(whenTrue, behind(condition, true)),
        whenFalse: inner(whenFalse, behind(condition, false)),
      };
    }
    if (node.kind === "conditional") return node;
    if (node.kind === "binary" && (node.operator === "&&" || node.operator === "||"))
      return {
        ...node,
        left: inner(node.left, reach),
        right: inner(node.right, behind(node.left, node.operator === "&&")),
      };
    return mapRoundedOperands(node, (operand) => inner(operand, reach));
  };

  const visitList = (nodes: readonly Node[], reach: Reach | undefined, outer: Definitions): readonly Node[] => {
    if (!reach) return nodes;
    let definitions = outer;
    const visitNode = (node: Node): Node => {
      if (node.kind === "assign")
        return { ...node, target: withChosenRows(node.target, reach), value: visit(node.value, reach, definitions) };
      if (node.kind === "declare" && node.value) {
        const hint = isHoisted(node.local) ? stemOf(node.local.name) : undefined;
        return { ...node, value: visit(node.value, reach, definitions, hint) };
      }
      if (node.kind === "loop") {
        const copies = new Map([...definitionsThrough([node], definitions)].filter(([, value]) => isHoisted(value)));
        return copies.size > 0 ? mapExpressions([node], (value) => resolved(value, copies))[0]! : node;
      }
      if (node.kind !== "if") return node;
      const condition = resolved(node.condition, definitions);
      const [whenTrue, whenFalse] = [true, false].map((outcome) =>
        visitList(
          outcome ? node.whenTrue : node.whenFalse,
          condition === TRUE ? reach : reachInside(condition, outcome, reach, iterations),
          definitions,
        ),
      );
      return {
        ...node,
        condition: condition === TRUE ? TRUE : visit(node.condition, reach, definitions),
        whenTrue: whenTrue!,
        whenFalse: whenFalse!,
      };
    };
    return withInstances(
      labelled(nodes).map(({ node, statement }) => {
        const changed = visitNode(node);
        definitions = definitionsAfter(
          changed,
          definitions,
          (value) => !value.type.lanes && isUniform(value, iterations),
        );
        return { node: changed, statement };
      }),
    );
  };
  const changed = visitList(body, start, new Map());
  return { before, body: before.length > 0 ? tidied(changed) : body, needsIteration };
}

/** A register kernel has no register to spare, and across a barrier other threads may change any array. */
function mayHoistFrom(loop: Loop): boolean {
  return !loop.unroll && !descendantsOf(loop.body).some(({ kind }) => kind === "team" || kind === "barrier");
}

function hoistIn(nodes: readonly Node[], facts: readonly Constraint[], tally: Tally): Node[] {
  return nodes.flatMap((given): Node[] => {
    const node = mapBodiesKnowing(given, facts, (body, inner) => hoistIn(body, inner, tally));
    if (node.kind !== "loop" || !mayHoistFrom(node)) return [node];
    const { before, body, needsIteration } = extract(
      node.body,
      { varying: changesOf([node]), loop: node },
      { conditions: [], by: "all" },
      tally,
    );
    const moved = [...before, { ...node, body }];
    const condition = needsIteration ? whenEntered(node, facts) : TRUE;
    return condition === TRUE ? moved : [{ kind: "if", condition, whenTrue: moved, whenFalse: [] }];
  });
}

export function hoistUniformWork(nodes: readonly Node[], context: PassContext): readonly Node[] {
  return mapRoutines(nodes, context, (routine, _, workItems) => {
    const tally: Tally = { names: new Set(), hoisted: 0 };
    let body = hoistIn(routine, [], tally);
    if (workItems) {
      const varying = new Set([...changesOf(body), ...[...workItems].map(counterKey)]);
      const extracted = extract(body, { varying }, { conditions: [], by: "likely" }, tally);
      body = [...extracted.before, ...extracted.body];
    }
    context.counts.hoisted += tally.hoisted;
    return tally.hoisted > 0 ? body : routine;
  });
}
