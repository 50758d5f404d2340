/**
 * `assert` on data, in a function that a pointer leads to. Where it fails, the function itself is called, and so ends the program with
 * its own message, or under `NDEBUG` gives its own result.
 *
 *     double f(double x) { assert(x >= 0); return 2 * x; }     y[i] = p(s);   →   y[i] = s >= 0 ? 2 * s : f(s);
 *
 * A handler of `SIGABRT` may look at memory then. So that store must be the only one that it could see, and the stores
 * keep their order.
 */
import { userCallee, userFunctionOf } from "../../../ir/callees.js";
import { expressionsOf } from "../../../ir/action.js";
import { convert, dependsOn, nodesOf, type Expression } from "../../../ir/expression.js";
import { iteratorNames, type Access, type Statement } from "../../../ir/scop.js";
import { intersect, projectOut } from "../../../polyhedral/set.js";
import type { CExpression, CFunction, CStatement } from "../syntax/ast.js";
import { canName, isDeclaredBefore } from "../syntax/meaning.js";
import type { ModelledArray } from "./arrays.js";
import type { Draft } from "./draft.js";
import { evaluateCondition, scalarTypeOf } from "./evaluate.js";
import type { Frame, Value } from "./frame.js";
import { isStatic } from "./parameters.js";
import { addressType } from "./places.js";
import { derive, startText } from "./pointers.js";
import { quote, reject } from "./rejection.js";
import { isShared } from "./usage.js";
import { partsOf } from "./variables.js";
import { allExpressionsOf, expressionsWithin, type CCall } from "./walk.js";

/** Under `NDEBUG` the source evaluates nothing of an assertion, so this must not be able to trap. */
function isHarmless(node: CExpression): boolean {
  if (node.kind === "binary")
    return node.type.kind !== "arithmetic" || node.type.scalar.kind === "float" || !"/%".includes(node.operator);
  return node.kind === "call" ? node.library : /^(?:integer|float|constant|variable|convert|unary)$/.test(node.kind);
}

/** The condition, if the expression is such an assertion. */
export function assertedOfData(draft: Draft, frame: Frame, node: CExpression): Expression | undefined {
  const [operand] = node.kind === "call" && node.library && node.callee?.name === "assert" ? node.operands : [];
  if (!operand || !expressionsWithin(operand).every(isHarmless)) return undefined;
  const condition = evaluateCondition(draft, { ...frame, certain: false }, operand);
  return isStatic(draft, condition) ? undefined : condition;
}

/** A pointer that has not moved travels as an integer, and becomes a `void *` in the call. */
function argumentOf(draft: Draft, value: Value | undefined): Expression | undefined {
  if (value?.kind !== "pointer") return value?.kind === "number" ? value.value : undefined;
  const [text, type] = [startText(value), addressType(draft)];
  if (text === undefined || value.target.kind === "function") return undefined;
  const address = derive(draft, `((${type.name})${text})`, [value.place.root]);
  return convert({ kind: "captured", type, text: address }, { ...type, name: "void *" });
}

/** The call as it stays, where it can. */
export function failingCall(
  draft: Draft,
  caller: Frame,
  call: CCall,
  definition: CFunction,
  values: readonly (Value | undefined)[],
): Expression | undefined {
  const { function: host, leavesFile } = draft.around;
  const operands = values.flatMap((value) => argumentOf(draft, value) ?? []);
  if (leavesFile || caller.call || call.type.kind !== "arithmetic" || operands.length < values.length) return undefined;
  if (!canName(definition, host, draft.span) || !isDeclaredBefore(definition, host)) return undefined;
  draft.hasAsserts = true;
  draft.asserting.add(call);
  return { kind: "call", type: scalarTypeOf(draft, call), callee: userCallee(definition.name), operands };
}

/** The function that is called after all reads memory behind our back, so the region must not write those cells. */
export function requireUnwritten(
  draft: Draft,
  result: Expression,
  operands: readonly (Value | undefined)[],
  refuse: (why: string) => never,
): void {
  const elementsIn = (value: Expression): Expression[] => nodesOf(value).filter(({ kind }) => kind === "element");
  const accessOf = (node: Expression): string | undefined => (node.kind === "element" ? node.access : undefined);
  const passed = new Set(operands.flatMap((value) => (value ? partsOf(value) : []).flatMap(elementsIn)).map(accessOf));
  for (const node of nodesOf(result)) {
    if (node.kind !== "element" || passed.has(node.access)) continue;
    const { key } = draft.memories.get(node.array)!;
    if (draft.decisions.written.has(key)) refuse("has an assertion, and reads what the nest writes");
    draft.takenAsFixed.add(key);
  }
}

function isAssigned(call: CExpression, nest: CStatement): boolean {
  const unconverted = (node: CExpression): CExpression => (node.kind === "convert" ? unconverted(node.operand) : node);
  return allExpressionsOf(nest).some((node) => node.kind === "assign" && unconverted(node.value) === call);
}

/** The statements, in which the one that may abort is taken to reach all of its cells at each instance. */
export function inOrderOfAsserts(
  draft: Draft,
  statements: readonly Statement[],
  arrays: readonly ModelledArray[],
  last: CStatement,
): readonly Statement[] {
  const [call, otherCall] = draft.asserting;
  if (!call) return statements;
  const [seen, otherSeen] = arrays.filter(
    ({ root, written }) => written && root.kind !== "temporary" && (root.kind !== "object" || isShared(root.symbol)),
  );
  const isSeen = ({ array, kind }: Access): boolean => array === seen?.array.name && kind !== "read";
  const [store, otherStore] = statements.filter(({ accesses }) => accesses.some(isSeen));
  const [action, otherAction] = store?.body ?? [];
  const [loop, otherLoop] = store?.iterators ?? [];
  const calls = ({ body }: Statement): boolean =>
    expressionsOf(body)
      .flatMap((root) => nodesOf(root))
      .some(
        (node) =>
          node.kind === "call" && userFunctionOf(node.callee) && !draft.called.has(userFunctionOf(node.callee)!),
      );
  const isAlone = [otherCall, otherSeen, otherStore, otherAction, otherLoop].every((other) => other === undefined);
  const isPlain = action?.kind === "assign" && dependsOn(action.target, loop?.name) && isAssigned(call, last);
  if (!isAlone || !isPlain || !calls(store!)) {
    const message = `${quote(draft.around.unit, call.span)} asserts something of data, and is not the only store of one loop`;
    reject("call-with-effects", message, call.span);
  }
  const widened = (access: Access): Access => ({
    ...access,
    kind: "may-write",
    exact: false,
    cells: projectOut(intersect(store!.domain, access.cells), iteratorNames(store!)),
    subscripts: access.subscripts.map(() => undefined),
  });
  const ordered = { ...store!, accesses: store!.accesses.map((access) => (isSeen(access) ? widened(access) : access)) };
  return statements.map((statement) => (statement === store ? ordered : statement));
}
