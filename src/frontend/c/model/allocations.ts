/**
 * Memory that a pipeline allocates and frees itself. It is a temporary of the region, a test for null finds it there, and
 * the guard makes sure that the source would have got it too.
 */
import { index, type Expression } from "../../../ir/expression.js";
import type { Assumption } from "../../../ir/scop.js";
import { isSubset, UNIVERSE } from "../../../polyhedral/set.js";
import type { CExpression, CType } from "../syntax/ast.js";
import { isSameType } from "../syntax/types.js";
import { lengthOf } from "./declarations.js";
import type { Draft } from "./draft.js";
import { evaluate, evaluateNumber } from "./evaluate.js";
import type { Frame, Pointer, Value } from "./frame.js";
import { heldIn, holdsPointer } from "./held-fields.js";
import { isFixed, parameterFor } from "./parameters.js";
import { FIRST, indicesOf, isZero, type Allocation, type Root } from "./places.js";
import { irregular } from "./pointers.js";
import { reject } from "./rejection.js";
import type { CCall } from "./walk.js";

export function allocates(node: CExpression): boolean {
  return node.kind === "call" && node.library && /^(?:malloc|calloc|aligned_alloc)$/.test(node.callee!.name);
}

export function frees(node: CExpression): boolean {
  return node.kind === "call" && node.library && node.callee!.name === "free";
}

export function allocationOf(value: Value): Allocation | undefined {
  const root = value.kind === "pointer" ? value.place.root : undefined;
  return root?.kind === "temporary" ? root.allocation : undefined;
}

function requireOnce(frame: Frame, { callee, span }: CCall): void {
  const isOnce = frame.iterators.length === 0 && frame.certain && !frame.actions && !frame.predicate;
  if (!isOnce || !isSubset(UNIVERSE, frame.domain))
    reject("call-with-effects", `${callee!.name} is called in a loop or under a condition`, span);
}

export function allocate(draft: Draft, frame: Frame, call: CCall): Pointer {
  requireOnce(frame, call);
  const operands = call.operands.map((operand) => evaluateNumber(draft, frame, operand));
  if (!operands.every((operand) => isFixed(draft, operand)))
    reject("call-with-effects", `the size of the allocation depends on data`, call.span);
  const factors = call.callee!.name === "aligned_alloc" ? operands.slice(1) : operands;
  const allocation: Allocation = {
    span: call.span,
    factors: () => factors.map((factor) => index(parameterFor(draft, factor, frame))),
  };
  const text = `allocation#${draft.allocations.push(allocation)}`;
  const root: Root = { kind: "temporary", text, lengths: [], allocation };
  return { kind: "pointer", place: { root, steps: [FIRST] }, target: { kind: "void" } };
}

/** The first cast of an allocation's address says what it holds. */
export function typed(draft: Draft, frame: Frame, pointer: Pointer, target: CType, node: CExpression): Pointer {
  const allocation = allocationOf(pointer)!;
  if (allocation.typed && !isSameType(allocation.typed.target, target))
    irregular(draft, node.span, "casts a pointer to another type");
  const lengths: (Expression | undefined)[] = [undefined];
  for (let cell = target; cell.kind === "array"; cell = cell.element) {
    const length = lengthOf(draft, frame, cell.length) ?? irregular(draft, node.span, "has rows of no fixed length");
    lengths.push(index(length));
  }
  const root = { ...pointer.place.root, lengths, ...(holdsPointer(target) && { held: heldIn(frame) }) };
  return (allocation.typed ??= { kind: "pointer", place: { root, steps: [FIRST] }, target });
}

export function release(draft: Draft, frame: Frame, call: CCall): Value {
  requireOnce(frame, call);
  const value = evaluate(draft, frame, call.operands[0]!);
  const allocation = allocationOf(value);
  if (value.kind === "pointer" && allocation && indicesOf(value.place).every(isZero)) allocation.isFreed = true;
  else if (value.kind !== "none")
    reject("call-with-effects", "free is given memory from outside the region", call.span);
  return { kind: "none" };
}

/** Rejects a region that keeps memory. A source that does not test an allocation has no way to fail that must be kept. */
export function assumptionsOnAllocations({ allocations }: Draft): Assumption[] {
  const kept = allocations.find(({ isFreed }) => !isFreed);
  if (kept) reject("call-with-effects", "the allocation outlives the region", kept.span);
  const description = "the source's allocations would succeed";
  return allocations
    .filter(({ isTested }) => isTested)
    .map(({ factors }) => ({ kind: "allocation", description, factors: factors() }));
}
