/** Calls, and how we know one of the C library. */
import type { Span } from "../../../ir/source.js";
import { DOUBLE, FLOAT, INT } from "../../../ir/types.js";
import { scalarNamed } from "../../model/scalars.js";
import type { CExpression, CSymbol, CType } from "./ast.js";
import { changesMeaning } from "./attributes.js";
import type { Context } from "./context.js";
import { headerOf, isClassification, isTypeGeneric } from "../../model/library.js";
import { noteTarget } from "./operands.js";
import { assigned, cast, decayed, promote } from "./operators.js";
import type { Range } from "./token-list.js";
import { arithmetic, complexOf, libraryFunction, spell, unknown, VOID } from "./types.js";

/** What `INFINITY`, `HUGE_VAL` and `NAN` expand to. */
function floatingConstant(
  name: string,
  operands: readonly CExpression[],
  context: Context,
  token: number,
  span: Span,
): CExpression | undefined {
  const [, kind, single] = /^__builtin_(inf|huge_val|nan)(f?)$/.exec(name) ?? [];
  if (kind === undefined || (kind === "nan" ? context.tokens.text(token + 2) !== '""' : operands.length > 0))
    return undefined;
  const text = `${name}(${kind === "nan" ? '""' : ""})`;
  return {
    kind: "float",
    type: arithmetic(single ? FLOAT : DOUBLE),
    span,
    value: kind === "nan" ? NaN : Infinity,
    text,
  };
}

/** A hint on branches stands for its first operand, as a `long`. */
function withoutHint(
  name: string,
  operands: readonly CExpression[],
  context: Context,
  token: number,
  span: Span,
): CExpression | undefined {
  const [value, ...hints] = operands;
  const isPlain = (node: CExpression): boolean =>
    node.kind === "convert" ? isPlain(node.operand) : /^(?:integer|float|constant)$/.test(node.kind);
  const isHint = /^__builtin_(?:expect(?:_with_probability)?|unpredictable)$/.test(name);
  if (!isHint || value?.type.kind !== "arithmetic" || !hints.every(isPlain)) return undefined;
  const type = arithmetic(scalarNamed("long", context.unit.model)!);
  noteTarget(context, token, type);
  return cast(value, type, span);
}

/** `creal`, `cimag` and `conj`, which is `~` to gcc and clang. */
function complexCall(
  { unit }: Context,
  callee: CSymbol,
  [given, other]: readonly CExpression[],
  span: Span,
): CExpression | undefined {
  const [, family, single] = /^(?:__builtin_)?(creal|cimag|conj)(f?)$/.exec(callee.name) ?? [];
  const { missingHeaders } = unit.source;
  if (!family || given?.type.kind !== "complex" || other || unit.definedNames.has(callee.name)) return undefined;
  const part = arithmetic(single ? FLOAT : DOUBLE);
  const [whole, type] = [complexOf(part), family === "conj" ? complexOf(part) : part];
  const isStandard =
    callee.type.kind === "function"
      ? signature(callee.type) === signature({ kind: "function", result: type, parameters: [whole] })
      : missingHeaders.has("complex.h") && !missingHeaders.has("tgmath.h");
  if (!isStandard) return undefined;
  const operand = assigned(given, whole);
  return family === "conj"
    ? { kind: "unary", type, span, operator: "~", operand }
    : { kind: "call", type, span, callee, library: true, operands: [operand] };
}

/** The function that `<tgmath.h>` picks: the widest type among the arguments, with integers counting as `double`. */
function genericVariant(name: string, operands: readonly CExpression[]): string {
  const generic = /^(?:ldexp|scalbl?n|frexp)$/.test(name) ? operands.slice(0, 1) : operands;
  const names = generic.map(({ type }) => (type.kind === "arithmetic" ? type.scalar.name : ""));
  return name + (names.includes("long double") ? "l" : names.every((type) => type === "float") ? "f" : "");
}

/** Generated code calls a function by its plain name, so its header must be there. */
function withoutBuiltinPrefix({ unit }: Context, name: string): string {
  const plain = name.replace(/^__builtin_/, "");
  return unit.source.missingHeaders.has(headerOf(plain)) ? plain : name;
}

function signature(type: CType): string | undefined {
  return type.kind === "function"
    ? [type.result, ...(type.parameters ?? [])].map((part) => spell(part)).join()
    : undefined;
}

export function isLibrary({ unit }: Context, { name, type }: Pick<CSymbol, "name" | "type">): boolean {
  const standard = libraryFunction(name, unit.model);
  const isOwn =
    unit.definedNames.has(name) ||
    unit.flags.some((flag) => flag === "-fno-builtin" || flag === `-fno-builtin-${name}`) ||
    (unit.declarations.get(name) ?? []).some(({ attributes }) => attributes.some(changesMeaning));
  return standard !== undefined && !isOwn && signature(standard) === signature(type);
}

/** Whether other flags may put something else in the place of the first call after an `=`. */
export function hasFlexibleCall({ tokens, unit }: Context, { first, last }: Range): boolean {
  let callee = first;
  while (callee < last && !(tokens.isIdentifier(callee) && tokens.text(callee + 1) === "(")) callee++;
  return callee < last && unit.isFlexible(tokens.stretch({ first: first - 1, last: callee }), tokens.site(first), 0);
}

export function buildCall(
  context: Context,
  target: CExpression,
  given: readonly CExpression[],
  token: number,
  span: Span,
): CExpression {
  const named = target.kind === "variable" && (target.type.kind === "function" || !context.find(target.symbol.name));
  let callee = named ? target.symbol : undefined;
  const complex = callee && complexCall(context, callee, given, span);
  if (complex) return complex;
  if (callee && !context.find(callee.name)) {
    const value =
      floatingConstant(callee.name, given, context, token, span) ??
      withoutHint(callee.name, given, context, token, span);
    if (value) return value;
    const [only] = given.length === 1 ? given : [];
    if (isClassification(callee.name) && only?.type.kind === "arithmetic" && only.type.scalar.kind === "float")
      return { kind: "call", type: arithmetic(INT), span, callee, library: true, operands: [only] };
    const generic =
      context.unit.source.missingHeaders.has("tgmath.h") &&
      isTypeGeneric(callee.name) &&
      context.tokens.text(token) !== "(";
    const plain = generic ? genericVariant(callee.name, given) : withoutBuiltinPrefix(context, callee.name);
    const entity =
      libraryFunction(plain, context.unit.model) && !context.find(plain) ? context.resolve(plain, token) : undefined;
    if (entity?.kind === "symbol") callee = entity.symbol;
  }
  const isAssert =
    callee?.name === "assert" && !context.find("assert") && context.unit.source.missingHeaders.has("assert.h");
  if (isAssert && given.length === 1)
    return { kind: "call", type: VOID, span, callee, library: true, operands: given.map(decayed) };
  const pointer = callee ? undefined : decayed(target);
  const called = pointer?.type.kind === "pointer" ? pointer.type.target : (callee ?? target).type;
  const parameters = called.kind === "function" ? (called.parameters ?? []) : [];
  const operands = given.map((operand, index) => {
    const widened =
      operand.type.kind === "arithmetic" && operand.type.scalar.name === "float" ? arithmetic(DOUBLE) : undefined;
    const parameter = parameters[index] ?? widened;
    return parameter ? assigned(operand, parameter) : promote(operand);
  });
  const type =
    called.kind === "function" ? called.result : called.kind === "unknown" ? called : unknown("this is no function");
  const library = callee !== undefined && given.length === parameters.length && isLibrary(context, callee);
  return { kind: "call", type, span, callee, pointer, library, operands };
}
