/** Calls inside expressions: the pure functions of the C library stay calls, and small pure functions are inlined. */
import { bitFunctionOf, userCallee } from "../../../ir/callees.js";
import { binary, convert, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import type { CExpression, CFunction, CStatement, CSymbol, CType } from "../syntax/ast.js";
import { isMathFunction } from "../../model/library.js";
import type { CallTarget } from "../syntax/call-targets.js";
import { obstacleToInlining, purityOf } from "../syntax/meaning.js";
import { allocate, allocates, frees, release } from "./allocations.js";
import { assumeAsserted } from "./asserts.js";
import { DEEPEST_CALL, isExpandable, isTooLong, MOST_PATHS, MOST_STATEMENTS, pathsThrough } from "./callees.js";
import { partOf } from "./complex.js";
import { assertedOfData, failingCall, requireUnwritten } from "./data-asserts.js";
import type { Draft } from "./draft.js";
import { evaluate, evaluateCondition, evaluateNumber, perform, placeOf, scalarTypeOf } from "./evaluate.js";
import { isUnknown, literal } from "./expressions.js";
import { number, type Frame, type Value } from "./frame.js";
import { isHint } from "./hints.js";
import { withOverflow } from "./overflow.js";
import type { Place } from "./places.js";
import { promote } from "./promotion.js";
import { quote, reject, Rejection } from "./rejection.js";
import { declaringConst } from "./remedies.js";
import { asBranches } from "./switches.js";
import { bind, checkType, chooseValue, explicit, LOST, mapParts, partsOf } from "./variables.js";
import { allExpressionsOf, hasEffects, isLoop, statementsWithin, type CCall } from "./walk.js";

/** These store through a pointer, or set `signgam`. */
const STORING_MATH = /^(?:frexp|modf|lgamma)/;
const OTHER_PURE_FUNCTIONS = /^(?:l{0,2}abs|isnan|isfinite)$/;

function isPure(name: string): boolean {
  if (bitFunctionOf(name)) return true;
  const plain = name.replace(/^__builtin_/, "");
  return OTHER_PURE_FUNCTIONS.test(plain) || (isMathFunction(plain) && !STORING_MATH.test(plain));
}

function libraryCall(draft: Draft, frame: Frame, call: CCall, callee: string = call.callee!.name): Expression {
  const operands = call.operands.map((operand) => evaluateNumber(draft, frame, operand));
  return withOverflow(draft, { kind: "call", type: scalarTypeOf(draft, call), callee, operands });
}

/** C only says whether these give zero. The other value differs among compilers, and even within one program. */
function givesOnlyTruth(node: CExpression): node is CCall {
  return node.kind === "call" && node.library && /^(?:__builtin_)?(?:isinf|signbit)$/.test(node.callee?.name ?? "");
}

/** 0 or 1 for a call that can only be tested, and undefined for any other expression. */
export function truthOfCall(draft: Draft, frame: Frame, node: CExpression): Expression | undefined {
  return givesOnlyTruth(node) ? binary("!=", libraryCall(draft, frame, node), literal(draft, 0)) : undefined;
}

/** Narrower and wider numbers are passed in ways that differ among targets. */
function isWord({ type }: CExpression): boolean {
  return (
    type.kind === "arithmetic" &&
    (type.scalar.bits === 32 || type.scalar.bits === 64) &&
    type.scalar.name !== "long double"
  );
}

/** One without operands, such as `pthread_self`, may give each thread a value of its own. */
function declaredPureCall(draft: Draft, frame: Frame, call: CCall): Value | undefined {
  const { callee, operands } = call;
  if (callee?.type.kind !== "function" || callee.type.parameters?.length !== operands.length) return undefined;
  const purity = purityOf(draft.around.function, callee);
  if (!purity || operands.length === 0 || ![call, ...operands].every(isWord)) return undefined;
  draft.called.set(callee.name, { purity, span: frame.call?.span ?? call.span });
  return number(libraryCall(draft, frame, call, userCallee(callee.name)));
}

function inlineOr(
  other: () => Value | undefined,
  draft: Draft,
  frame: Frame,
  call: CCall,
  definition: CFunction,
): Value {
  const wasInlined = draft.inlined.has(definition);
  try {
    return inline(draft, frame, call, definition);
  } catch (error) {
    const kept = error instanceof Rejection && !call.operands.some(hasEffects) ? other() : undefined;
    if (!kept) throw error;
    if (!wasInlined) draft.inlined.delete(definition);
    return kept;
  }
}

function resultsOfTargets(draft: Draft, frame: Frame, call: CCall): (target: CallTarget, site: Frame) => Expression {
  const operands = operandsOf(draft, frame, call);
  return ({ name, definition }, site) => {
    const [value] = definition ? [inline(draft, site, call, definition, operands)] : operands;
    if (!value || !("kind" in value) || value.kind !== "number" || (!definition && !isPure(name)))
      reject("call-with-effects", `${name} does more than compute a number`, call.span);
    if (definition) return value.value;
    return { kind: "call", type: scalarTypeOf(draft, call), callee: `__builtin_${name}`, operands: [value.value] };
  };
}

export function evaluateCall(draft: Draft, frame: Frame, call: CCall): Value {
  const { callee, span } = call;
  if (call.library && call.operands[0]?.type.kind === "complex")
    return number(partOf(draft, frame, call.operands[0], callee!.name.includes("creal") ? 0 : 1));
  if (callee && call.library && isPure(callee.name)) return number(libraryCall(draft, frame, call));
  if (givesOnlyTruth(call as CExpression)) {
    const message = `${callee!.name} is used as a number, but C only says whether it is zero`;
    const edit = { ...span, text: `(${draft.around.unit.textOf(span)} != 0)` };
    reject("unsupported-syntax", message, span, "compare it with 0", { edits: [edit] });
  }
  if (call.library && callee?.name === "assert") {
    assumeAsserted(draft, frame, call, call.operands[0]!);
    return { kind: "none" };
  }
  if (draft.around.followsAllocations && allocates(call)) return allocate(draft, frame, call);
  if (draft.around.followsAllocations && frees(call)) return release(draft, frame, call);
  const definition = callee && draft.around.unit.definitionOf(callee);
  const declared = (): Value | undefined => declaredPureCall(draft, frame, call);
  if (definition) return inlineOr(declared, draft, frame, call, definition);
  if (isHint(call)) return { kind: "none" };
  const kept = declared();
  if (kept) return kept;
  const promoted = promote(draft, frame, call, () => resultsOfTargets(draft, frame, call));
  if (promoted) return number(promoted);
  const what = callee?.name ?? quote(draft.around.unit, call.span);
  const isRowCall = call.library && /^mem(set|cpy)$/.test(what);
  const isBuiltin = what.startsWith("__builtin_");
  const message = isRowCall
    ? `${what} is called where it cannot become a loop`
    : isBuiltin
      ? `the builtin ${what} is not modelled`
      : `the call of ${what} may have side effects`;
  // Text, streams and structs go to functions that do more, such as those of the C library.
  const isData = ({ type }: CExpression): boolean =>
    type.kind !== "pointer" || (type.target.kind === "arithmetic" && type.target.scalar.name !== "char");
  const takesData = call.operands.length > 0 && call.operands.every(isData);
  const mayCompute = callee && !call.library && !isBuiltin && takesData && call.type.kind === "arithmetic";
  const remedy = mayCompute ? declaringConst(callee, draft.around) : undefined;
  const way = remedy ? `declare ${what} with __attribute__((const))` : `define ${what} in this file or in a header`;
  const suggestion = mayCompute ? `${way}, if it only computes its result` : undefined;
  return reject("call-with-effects", message, frame.call?.span ?? call.span, suggestion, remedy);
}

/** Rejects the region unless the call surely means this body, compiled as the loops are. */
export function noteInlined(draft: Draft, definition: CFunction, call: Span): void {
  if (draft.inlined.has(definition)) return;
  const hasFloats = allExpressionsOf(definition.body).some(
    ({ type }) => type.kind === "arithmetic" && type.scalar.kind === "float",
  );
  const obstacle = obstacleToInlining(definition, hasFloats, draft.around.function, draft.span, call);
  if (obstacle) throw new Rejection(obstacle);
  draft.inlined.add(definition);
}

/** A struct that is passed by value is not copied. */
function operandsOf(draft: Draft, frame: Frame, call: CCall): (Value | Place)[] {
  return call.operands.map((operand) => (operand.type.kind === "record" ? placeOf : evaluate)(draft, frame, operand));
}

function inline(
  draft: Draft,
  caller: Frame,
  call: CCall,
  definition: CFunction,
  given?: readonly (Value | Place)[],
): Value {
  const structs = new Map<CSymbol, Place>();
  const context = {
    structs,
    depth: (caller.call?.depth ?? 0) + 1,
    name: definition.name,
    span: caller.call?.span ?? call.span,
  };
  const refuse = (why: string, suggestion?: string): never =>
    reject("call-with-effects", `${definition.name} cannot be inlined: it ${why}`, context.span, suggestion);
  noteInlined(draft, definition, context.span);
  const statements = statementsWithin(definition.body);
  if (statements.some(isLoop) && isExpandable(definition))
    refuse("has a loop, and its call cannot move before this statement", "call it in a statement of its own");
  if (context.depth > DEEPEST_CALL) refuse(`is recursive, or its calls nest more than ${DEEPEST_CALL} deep`);
  if (isTooLong(definition)) refuse(`has more than ${MOST_STATEMENTS} statements`);
  if (pathsThrough([definition.body]) > MOST_PATHS) refuse(`has more than ${MOST_PATHS} paths`);
  if (definition.parameters.length !== call.operands.length) refuse("takes another number of arguments");
  const operands = (given ?? operandsOf(draft, caller, call)).map((operand, position) => {
    if ("kind" in operand) return operand;
    structs.set(definition.parameters[position]!, operand);
    return undefined;
  });
  const frame: Frame = {
    ...caller,
    variables: new Map(caller.variables),
    storage: new Map(caller.storage),
    call: context,
  };
  definition.parameters.forEach((parameter, position) => {
    const [operand, { type }] = [operands[position], parameter];
    if (!operand) return;
    const fits =
      operand.kind === "number" ? type.kind === "arithmetic" : type.kind === "pointer" && type.target.kind !== "array";
    if (!fits) refuse(`takes ${parameter.name}, which is no number or plain pointer`);
    const value =
      operand.kind === "number" && type.kind === "arithmetic"
        ? number(convert(operand.value, type.scalar, true))
        : operand;
    frame.storage.delete(parameter);
    bind(draft, frame, parameter, value, call.span);
  });
  const failure = (): Expression | undefined => failingCall(draft, caller, call, definition, operands);
  const result = resultOf(draft, frame, [definition.body], { type: call.type, refuse, failure });
  if (draft.asserting.has(call) && result.kind === "number") requireUnwritten(draft, result.value, operands, refuse);
  if (call.type.kind !== "void" && partsOf(result).some(isUnknown)) refuse("has no single result");
  if (result.kind !== "number") return result;
  // Binding checks the size.
  return bind(draft, frame, definition.symbol, result, call.span);
}

/** `return` converts to the function's type, and the tree has no node for that. */
function returned(draft: Draft, frame: Frame, operand: CExpression | undefined, type: CType): Value {
  if (!operand) return { kind: "none" };
  const value = evaluate(draft, frame, { kind: "convert", type, operand, implicit: true, span: operand.span });
  return mapParts(value, explicit);
}

interface Inlining {
  readonly type: CType;
  readonly refuse: (why: string) => never;
  /** What stands for the call where an assertion on data fails, if anything can. */
  readonly failure: () => Expression | undefined;
}

/** Both sides of a branch run to their `return`, so the result is a tree of conditional expressions. */
function resultOf(draft: Draft, frame: Frame, statements: readonly CStatement[], inlining: Inlining): Value {
  const { type, refuse, failure } = inlining;
  for (const [position, statement] of statements.entries()) {
    const rest = statements.slice(position + 1);
    switch (statement.kind) {
      case "return":
        return returned(draft, frame, statement.value, type);
      case "block":
        return resultOf(draft, frame, [...statement.body, ...rest], inlining);
      case "if": {
        const condition = evaluateCondition(draft, frame, statement.condition);
        const [a, b] = [statement.whenTrue, statement.whenFalse].map((arm) =>
          resultOf(
            draft,
            { ...frame, variables: new Map(frame.variables), certain: false },
            arm ? [arm, ...rest] : rest,
            inlining,
          ),
        );
        return chooseValue(condition, a!, b!);
      }
      case "switch":
        return resultOf(draft, frame, [asBranches(statement), ...rest], inlining);
      case "expression": {
        const asserted = assertedOfData(draft, frame, statement.expression);
        const failed = asserted && failure();
        if (failed)
          return chooseValue(asserted, resultOf(draft, { ...frame, certain: false }, rest, inlining), number(failed));
        perform(draft, frame, statement.expression);
        break;
      }
      case "declaration":
        if (statement.declaresTypes) refuse("declares a type");
        for (const { symbol, initializer } of statement.declarators) {
          checkType(draft, symbol.type, symbol.span);
          const isScalar = symbol.type.kind === "arithmetic" || symbol.type.kind === "pointer";
          if (symbol.storage !== "automatic" || !isScalar)
            refuse(`declares ${symbol.name}, which is static, or no number or pointer`);
          bind(draft, frame, symbol, initializer ? evaluate(draft, frame, initializer) : LOST, statement.span);
        }
        break;
      default:
        refuse(
          isLoop(statement)
            ? "has a loop, and also a jump out of it, a pragma, a switch, or a static or variable-length array"
            : `holds a ${statement.kind === "opaque" ? "statement that is not understood" : statement.kind}`,
        );
    }
  }
  return { kind: "none" };
}
