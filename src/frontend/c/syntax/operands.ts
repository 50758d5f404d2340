/** The leaves of expressions: constants, names, `sizeof`, and what stays opaque. */
import type { Span } from "../../../ir/source.js";
import { DOUBLE, FLOAT, type DataModel } from "../../../ir/types.js";
import { readCharacter, readInteger } from "../../model/literals.js";
import type { CExpression, CSymbol, CType } from "./ast.js";
import { constantValue } from "./constant.js";
import type { ConstantNode, ConstantSource, Context } from "./context.js";
import { SyntaxTrouble } from "./grammar.js";
import { ASM } from "./keywords.js";
import { assigned } from "./operators.js";
import type { Range } from "./token-list.js";
import { integerOfWidth, scalarNamed, typeOfInteger } from "../../model/scalars.js";
import { arithmetic, INT_TYPE, sizeOf, unknown, unqualified } from "./types.js";

/** The variables that these tokens may name. They count as exposed unless the tokens plainly take no address. */
export function mentionedIn(context: Context, range: Range): CSymbol[] {
  const tokens = context.tokens.slice(range);
  const takesAddress = tokens.some(({ text }) => text === "&" || ASM.has(text));
  const symbols = new Set<CSymbol>();
  for (const { kind, text } of tokens) {
    const entity = kind === "name" ? context.find(text) : undefined;
    if (entity?.kind !== "symbol") continue;
    const { symbol } = entity;
    symbol.addressTaken ||= takesAddress || (symbol.type.kind !== "arithmetic" && symbol.type.kind !== "pointer");
    symbols.add(symbol);
  }
  return [...symbols];
}

export function opaque(context: Context, range: Range, cause: string): CExpression {
  return {
    kind: "opaque",
    type: unknown(cause),
    span: context.tokens.span(range),
    cause,
    mentions: mentionedIn(context, range),
    mayJump: context.tokens.slice(range).some(({ text }) => text === ";"),
  };
}

function integerLiteral(text: string, span: Span, model: DataModel): CExpression | undefined {
  const literal = readInteger(text);
  const scalar = literal && typeOfInteger(literal, model);
  return scalar && { kind: "integer", type: arithmetic(scalar), span, value: literal.value, text };
}

const DECIMAL_FLOAT = /^((?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)[fl]?$/i;
const HEXADECIMAL_FLOAT = /^0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[fl]?$/i;

function floatLiteral(text: string, span: Span, model: DataModel): CExpression | undefined {
  const [, whole, fraction = "", exponent] = HEXADECIMAL_FLOAT.exec(text) ?? [];
  const value =
    whole === undefined
      ? Number(DECIMAL_FLOAT.exec(text)?.[1])
      : (parseInt(whole + fraction, 16) / 16 ** fraction.length) * 2 ** Number(exponent);
  if (Number.isNaN(value)) return undefined;
  const scalar = /f$/i.test(text) ? FLOAT : /l$/i.test(text) ? scalarNamed("long double", model)! : DOUBLE;
  return { kind: "float", type: arithmetic(scalar), span, value: scalar === FLOAT ? Math.fround(value) : value, text };
}

function constant(context: Context, token: number, expression: ConstantNode, source: ConstantSource): CExpression {
  context.unit.constants.set(expression, source);
  if (expression.flexible) context.unit.flexibleConstants.add(expression.name);
  context.notes.push({ kind: "constant", token, expression });
  return expression;
}

/** The expression by the name of the macro that made exactly its tokens, if that is an integer constant for good. */
export function namedByMacro(context: Context, range: Range, expression: CExpression): CExpression {
  const { mark } = context.tokens.all[range.first]!;
  if (!mark || range.last - range.first + 1 !== mark.length || context.tokens.text(range.last) !== mark.lastText)
    return expression;
  const { macros } = context.unit.source;
  const value = constantValue(expression);
  if (value === undefined || [...mark.macros].some((macro) => macros.get(macro.name) !== macro)) return expression;
  const words = context.tokens.slice(range).filter(({ kind }) => kind === "name");
  const entities = words.flatMap(({ text }) => context.find(text) ?? []);
  const flexible =
    words.some(({ text }) => text === "sizeof" || macros.isVariableName(text)) ||
    entities.some(({ origin }) => origin.flexible) ||
    [...mark.macros].some((macro) => macros.isFlexible(macro));
  const { type, span } = expression;
  return constant(
    context,
    range.first,
    { kind: "constant", type, span, name: mark.macro.name, value, flexible },
    { mark, entities },
  );
}

export function buildOperand(context: Context, range: Range): CExpression {
  const { kind, text } = context.tokens.all[range.first]!;
  const { model } = context.unit;
  const span = context.tokens.span(range);
  if (kind === "string" || range.last > range.first) {
    const element =
      text[0] === '"' ? arithmetic(scalarNamed("char", model)!) : unknown("wide characters are not modelled");
    return { kind: "string", type: { kind: "array", element }, span };
  }
  if (kind === "number") {
    return (
      integerLiteral(text, span, model) ??
      floatLiteral(text, span, model) ??
      opaque(context, range, `the type of ${text} is not modelled`)
    );
  }
  if (kind === "character") {
    const value = readCharacter(text, model.charIsSigned);
    if (value === undefined) return opaque(context, range, `the compiler chooses the value of ${text}`);
    if (value < 0n || value > 127n) context.notes.push({ kind: "target", token: range.first, type: "char" });
    return { kind: "integer", type: INT_TYPE, span, value, text };
  }
  if ((text === "true" || text === "false") && !context.find(text)) {
    context.notes.push({ kind: "target", token: range.first, type: text });
    const value = BigInt(text === "true");
    const operand: CExpression = { kind: "integer", type: INT_TYPE, span, value, text: String(value) };
    return { kind: "convert", type: arithmetic(scalarNamed("_Bool", model)!), span, operand, implicit: false };
  }
  const entity = context.resolve(text, range.first);
  if (entity.kind === "symbol" && entity.value !== undefined) {
    const type = unqualified(entity.symbol.type);
    return constant(
      context,
      range.first,
      { kind: "constant", type, span, name: text, value: entity.value, flexible: true },
      { entity },
    );
  }
  if (entity.kind === "symbol") return { kind: "variable", type: entity.symbol.type, span, symbol: entity.symbol };
  if (entity.kind !== "enumerator") throw new SyntaxTrouble(`${text} is a type`, range.first);
  const { value, origin } = entity;
  if (value === undefined) return opaque(context, range, `the value of ${text} is not known to fit an int`);
  return constant(
    context,
    range.first,
    { kind: "constant", type: entity.type ?? INT_TYPE, span, name: text, value, flexible: origin.flexible },
    { entity },
  );
}

/** The size of an array is a product, so that the constants in its lengths keep their names. */
export function buildSizeof(context: Context, range: Range, operand: CType): CExpression {
  const { model, recordNames } = context.unit;
  const span = context.tokens.span(range);
  const type = arithmetic(integerOfWidth(model.pointerBits, false, model));
  const value = sizeOf(operand, model);
  if (value === undefined) return opaque(context, range, "this size is not known before the program is compiled");
  if (operand.kind === "array") {
    const right = buildSizeof(context, range, operand.element);
    return right.kind === "opaque"
      ? right
      : { kind: "binary", type, span, operator: "*", left: assigned(operand.length!, type), right };
  }
  if (operand.kind !== "record") {
    noteTarget(context, range.first, operand);
    const suffix = model.pointerBits === 32 ? "U" : model.longBits === 64 ? "UL" : "ULL";
    return { kind: "integer", type, span, value, text: `${value}${suffix}` };
  }
  const entity = recordNames.get(operand.record);
  if (!entity) return opaque(context, range, "the size of a struct without a name is not known");
  return constant(
    context,
    range.first,
    { kind: "constant", type, span, name: `sizeof(${entity.name})`, value, flexible: true },
    { entity },
  );
}

export function noteTarget(context: Context, token: number, type: CType): void {
  if (type.kind !== "arithmetic") return;
  const { scalar, guessed } = type;
  const chosen =
    guessed === "enum" || guessed === "bool" ? guessed : scalar.name === "unsigned long" ? "long" : scalar.name;
  if (chosen === "long" || chosen === "char" || chosen === "long double" || chosen === "enum" || chosen === "bool")
    context.notes.push({ kind: "target", token, type: chosen });
  // Narrower integers have one type for each width.
  if (guessed && guessed !== "enum" && scalar.bits >= 32)
    context.notes.push({ kind: "typedef", token, name: guessed, type: scalar.name });
}
