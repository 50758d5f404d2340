/**
 * Turns straight code for one iteration into code for `lanes` independent ones. Each lane does the same operations on
 * the same values as before. What has no vector form is computed lane by lane.
 */
import {
  alwaysEvaluated,
  binary,
  constant,
  convert,
  expressionKey,
  index,
  isLazy,
  isTest,
  isTruth,
  mapOperands,
  nodesOf,
  operandsOf,
  rewrite,
  type BinaryOperator,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { isContiguous } from "../../ir/scop.js";
import { hasVectorForm, INT, SHORT, type ValueType } from "../../ir/types.js";
import { addScaled, affine, coefficientOf, hasFloor, mentions, plus } from "../../polyhedral/affine.js";
import { isCostly, mayTrap } from "./motion/speculation.js";
import { flatten, withValue } from "../nodes.js";
import type { Output } from "../lower/scope.js";
import type { Action } from "../../ir/action.js";
import { mapRoundedOperands } from "../../ir/contraction.js";
import { maySpeculate } from "../../ir/floating-point.js";
import { expressionsOfProgram } from "../../ir/uses.js";

/** The lanes of a counter that moves by at most this are its first value plus constants that fit any type. */
const MAX_STEP = 1024;

/** Whether an arm may be evaluated where its test doesn't choose it, and costs little. */
function isHarmless(arm: Expression, test: Expression, certain: ReadonlySet<string>): boolean {
  const evaluated = new Set([...certain, ...alwaysEvaluated(test).map(expressionKey)]);
  return (
    !mayTrap(arm, evaluated) && nodesOf(arm).every((node) => !isCostly(node) || evaluated.has(expressionKey(node)))
  );
}

function isAffine({ subscripts }: Element): boolean {
  return subscripts.every(({ kind }) => kind === "index");
}

function negated(operand: Expression, type: ValueType): Expression {
  return { kind: "unary", type, operator: "!", operand };
}

/** `test ? value : 0` */
function lazily(test: Expression, value: Expression): Expression {
  const type = value.type.bits < INT.bits ? INT : value.type;
  const arms = { whenTrue: convert(value, type, true), whenFalse: constant(0, type) };
  return convert({ kind: "conditional", type, condition: test, ...arms }, value.type);
}

export function vectorized(body: readonly Node[], counter: string, lanes: number, output: Output): Node[] | undefined {
  const actions = flatten(body);
  const locals = new Set(actions.flatMap((node) => (node.kind === "declare" ? [node.local.name] : [])));
  const vectorOf = (type: ValueType): ValueType => ({ ...type, lanes });
  const varies = (expression: Expression): boolean =>
    nodesOf(expression).some((node) =>
      node.kind === "index" ? mentions(node.value, counter) : node.kind === "local" && locals.has(node.name),
    );
  const isSupported = (node: Node): boolean => {
    if (node.kind === "declare") return hasVectorForm(node.local.type);
    return node.kind === "assign" && hasVectorForm(node.target.type) && varies(node.target);
  };
  if (!actions.every(isSupported)) return undefined;
  const chooses = expressionsOfProgram(actions).some((root) => nodesOf(root).some(isLazy));
  if (chooses && !maySpeculate(actions as Action[], output.scop)) return undefined;

  const inLane = (expression: Expression, lane: number): Expression =>
    rewrite(withValue(expression, counter, plus(counter, lane)), (node) =>
      node.kind === "local" && locals.has(node.name)
        ? { kind: "lane", type: node.type, operand: { ...node, type: vectorOf(node.type) }, lane }
        : undefined,
    );

  const isConsecutive = ({ array, subscripts }: Element): boolean => {
    const last = subscripts.at(-1);
    if (last?.kind !== "index" || mentions(addScaled(last.value, affine(counter), -1), counter)) return false;
    const isDense =
      output.shapes.has(array) || output.scop.arrays.some((known) => known.name === array && isContiguous(known));
    return isDense && !subscripts.slice(0, -1).some(varies);
  };

  const hasVectorOperation = (node: Expression): boolean => {
    if (!operandsOf(node).every((operand) => hasVectorForm(operand.type))) return false;
    switch (node.kind) {
      case "convert":
      case "call":
      case "unary":
        return true;
      case "binary":
        // Compilers turn a division by a constant into multiplications.
        return !["/", "%"].includes(node.operator) || node.type.kind === "float" || node.right.kind === "literal";
      default:
        return false;
    }
  };

  /** Inside a lazy arm, the test under which a lane evaluates it, and that test's mask. */
  let guard: { readonly test: Expression; readonly mask: Expression } | undefined;
  /** The keys of what the present action evaluates or stores to in any case. */
  let certain: ReadonlySet<string> = new Set();

  const byLanes = (node: Expression): Expression => {
    const own = guard && !certain.has(expressionKey(node)) ? lazily(guard.test, node) : node;
    const operands = Array.from({ length: lanes }, (_, lane) => inLane(own, lane));
    return { kind: "vector", type: vectorOf(node.type), operands };
  };

  const compared = (operator: BinaryOperator, left: Expression, right: Expression): Expression => ({
    ...binary(operator, left, right),
    type: vectorOf(INT),
  });

  /** The condition as a truth value over vectors, which evaluates all its parts. */
  const maskOf = (node: Expression): Expression | undefined => {
    if (!hasVectorForm(node.type)) return undefined;
    if (!isTest(node) || !varies(node)) return compared("!=", widen(node), widen(constant(0, node.type)));
    if (node.kind === "unary") {
      const operand = maskOf(node.operand);
      return operand && { ...node, type: vectorOf(INT), operand };
    }
    if (node.kind !== "binary" || !hasVectorForm(node.left.type)) return undefined;
    if (isTruth(node) && !isLazy(node)) return compared(node.operator, widen(node.left), widen(node.right));
    const [left, right] =
      !isLazy(node) || isHarmless(node.right, node.left, certain) ? operandsOf(node).map(maskOf) : [];
    return left && right && compared(node.operator.startsWith("&") ? "&&" : "||", left, right);
  };

  /** Whether the arm's only danger to the lanes that don't choose it is in its loads. */
  const mayBeMasked = (arm: Expression): boolean => {
    const nodes = nodesOf(arm);
    const exempt = nodes.filter((node) => !varies(node) || (node.kind === "element" && isAffine(node)));
    const isSlow = (node: Expression): boolean => node.kind === "call" && !/^(sqrt|fabs)f?$/.test(node.callee);
    return !nodes.some(isSlow) && !mayTrap(arm, new Set([...certain, ...exempt.map(expressionKey)]));
  };

  /** `test ? arm : other`, where the arm is evaluated only if a lane takes it, and loads only for such lanes. */
  const masked = (test: Expression, own: Expression, arm: Expression, other: Expression): Expression => {
    const outer = guard;
    const mask = outer ? compared("&&", outer.mask, own) : own;
    guard = { test: outer ? binary("&&", outer.test, test) : test, mask };
    const whenTrue = widen(arm);
    guard = outer;
    return { kind: "conditional", type: other.type, condition: mask, whenTrue, whenFalse: other, skips: "arm" };
  };

  const widenChoice = (node: Extract<Expression, { kind: "conditional" }>): Expression | undefined => {
    const { condition: test, whenTrue, whenFalse } = node;
    const type = vectorOf(node.type);
    const [freeTrue, freeFalse] = [whenTrue, whenFalse].map((arm) => node.eager || isHarmless(arm, test, certain));
    const mayMask = (freeTrue || mayBeMasked(whenTrue)) && (freeFalse || mayBeMasked(whenFalse));
    const condition = mayMask ? maskOf(test) : undefined;
    if (!condition) return undefined;
    if (freeTrue && freeFalse)
      return { ...node, type, condition, whenTrue: widen(whenTrue), whenFalse: widen(whenFalse) };
    if (freeFalse) return masked(test, condition, whenTrue, widen(whenFalse));
    const taken = freeTrue ? widen(whenTrue) : masked(test, condition, whenTrue, widen(constant(0, node.type)));
    return masked(negated(test, INT), negated(condition, vectorOf(INT)), whenFalse, taken);
  };

  /** A product that all lanes share is computed in each, if it is part of a multiply-add. */
  const widenOperation = (node: Expression): Expression => {
    const retyped = (part: Expression): Expression =>
      part.type.lanes ? part : { ...mapOperands(part, retyped), type: vectorOf(part.type) };
    return retyped(mapRoundedOperands(node, widen));
  };

  const widen = (node: Expression): Expression => {
    const type = vectorOf(node.type);
    if (!varies(node)) return { kind: "splat", type, operand: node };
    if (node.kind === "local") return { ...node, type };
    if (node.kind === "element" && isConsecutive(node)) {
      if (!guard || certain.has(expressionKey(node))) return { ...node, type };
      const arms = { whenTrue: { ...node, type }, whenFalse: widen(constant(0, node.type)) };
      return { kind: "conditional", type, condition: guard.mask, ...arms, skips: "lanes" };
    }
    // gcc converts lane by lane where a narrow integer more than doubles.
    if (node.kind === "convert" && node.operand.type.bits < INT.bits && type.bits > 2 * node.operand.type.bits) {
      return {
        ...node,
        type,
        operand: widen(convert(node.operand, node.operand.type.bits < SHORT.bits ? SHORT : INT)),
      };
    }
    if (node.kind === "index" && node.type.bits >= INT.bits && !hasFloor(node.value)) {
      const step = coefficientOf(node.value, counter);
      const operands = Array.from({ length: lanes }, (_, lane) => index(step * lane, node.type));
      if (node.type.kind === "integer" && Math.abs(step) <= MAX_STEP)
        return binary("+", { kind: "splat", type, operand: node }, { kind: "vector", type, operands });
    }
    if (node.kind === "call" && /^l{0,2}abs$/.test(node.callee)) {
      const whenFalse = widen(node.operands[0]!);
      const whenTrue: Expression = { kind: "unary", type, operator: "-", operand: whenFalse };
      return { kind: "conditional", type, condition: compared(">", whenTrue, whenFalse), whenTrue, whenFalse };
    }
    if (isTest(node)) return maskOf(node) ?? byLanes(node);
    if (node.kind === "binary" && (node.operator === "<<" || node.operator === ">>"))
      return { ...node, type, left: widen(node.left), right: widen(convert(node.right, node.type)) };
    if (hasVectorOperation(node)) return widenOperation(node);
    return (node.kind === "conditional" ? widenChoice(node) : undefined) ?? byLanes(node);
  };

  const widenNode = (node: Node): Node[] => {
    if (node.kind === "instance") return [{ ...node, body: node.body.flatMap(widenNode) }];
    const stored = node.kind === "assign" ? [node.target] : [];
    const evaluated = "value" in node && node.value ? alwaysEvaluated(node.value) : [];
    certain = new Set([...stored, ...evaluated].map(expressionKey));
    if (node.kind === "declare")
      return [{ ...node, local: widen(node.local) as Local, value: node.value && widen(node.value) }];
    if (node.kind !== "assign") return [node];
    const target = widen(node.target);
    const value = widen(node.value);
    if (target.kind === "element" || target.kind === "local") return [{ kind: "assign", target, value }];
    const local: Local = { kind: "local", type: value.type, name: output.fresh("lanes") };
    const stores = operandsOf(target).map((cell, lane): Node => ({
      kind: "assign",
      target: cell as Element,
      value: { kind: "lane", type: cell.type, operand: local, lane },
    }));
    return [{ kind: "declare", local, value }, ...stores];
  };
  return body.flatMap(widenNode);
}
