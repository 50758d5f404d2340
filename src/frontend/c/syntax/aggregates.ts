/** Braced initializers and compound literals of a few numbers. All others stay opaque. */
import type { CExpression, CType } from "./ast.js";
import { constantValue } from "./constant.js";
import type { Context } from "./context.js";
import { readTypeName } from "./declarators.js";
import { buildValue } from "./expressions.js";
import { attempt, SyntaxTrouble } from "./grammar.js";
import { assigned } from "./operators.js";
import type { Range } from "./token-list.js";
import { INT_TYPE, unqualified } from "./types.js";

const MOST_NUMBERS = 32;
/** Lists within lists are read again for each level, so their length is bounded. */
const MOST_TOKENS = 600;

/** A number in an array or a struct, and the positions and field names that lead to it. */
export interface Leaf<Type = Extract<CType, { kind: "arithmetic" }>> {
  readonly path: readonly (string | number)[];
  readonly type: Type;
}

/** The direct parts of an array or a struct. */
function partsOf(type: CType): { key: string | number; type: CType }[] | undefined {
  if (type.kind === "array") {
    const length = type.length && constantValue(type.length);
    if (length === undefined || length < 1n || length > MOST_NUMBERS) return undefined;
    return Array.from({ length: Number(length) }, (_, key) => ({ key, type: type.element }));
  }
  const fields = type.kind === "record" && !type.record.union ? type.record.fields : undefined;
  const isPlain = fields?.length && fields.every((field) => !field.overlaps && field.type.kind !== "array");
  return isPlain ? fields.map((field) => ({ key: field.name, type: field.type })) : undefined;
}

/** In the order of their addresses. Undefined unless the type holds a few plain numbers and nothing else. */
export function leavesOf(type: CType): Leaf[] | undefined;
/** The fields of a struct may also be pointers to data. */
export function leavesOf(type: CType, withPointers: boolean): Leaf<CType>[] | undefined;
export function leavesOf(type: CType, withPointers: boolean = false): Leaf<CType>[] | undefined {
  if (type.volatile || type.atomic) return undefined;
  if (type.kind === "arithmetic" || (withPointers && type.kind === "pointer" && type.target.kind !== "function"))
    return [{ path: [], type }];
  const leaves: Leaf<CType>[] = [];
  for (const { key, type: part } of partsOf(type) ?? []) {
    const inner = leavesOf(part, withPointers && type.kind === "record");
    if (!inner || leaves.length + inner.length > MOST_NUMBERS) return undefined;
    leaves.push(...inner.map((leaf) => ({ ...leaf, path: [key, ...leaf.path] })));
  }
  return leaves.length > 0 ? leaves : undefined;
}

/** Whether a braced list, given by its words, holds only plain zeros. */
export function isAllZeros(words: readonly string[]): boolean {
  return words.every((word) => /^(?:[{},]?|0(?:\.0*[fF]?)?)$/.test(word));
}

/** A value for each leaf of the type. Braces may be left out only around zeros. */
function valuesOf(context: Context, type: CType, range: Range, isGiven: boolean): CExpression[] | undefined {
  const { tokens } = context;
  const isScalar = type.kind === "arithmetic" || type.kind === "pointer";
  if (!isGiven || (!isScalar && isZeroList(context, range))) {
    const zero: CExpression = { kind: "integer", type: INT_TYPE, span: tokens.span(range), value: 0n, text: "0" };
    return leavesOf(type, true)!.map((leaf) => assigned(zero, leaf.type));
  }
  const isBraced = tokens.text(range.first) === "{" && tokens.partner(range.first) === range.last;
  if (isScalar) {
    if (/^[{.[]$/.test(tokens.text(range.first))) return undefined;
    const value = buildValue(context, context.parse(range, "expression"));
    return value.type.kind === "arithmetic" || value.type.kind === type.kind ? [assigned(value, type)] : undefined;
  }
  if (!isBraced) return undefined;
  const parts = partsOf(type)!;
  const given = new Map<number, Range>();
  let next = 0;
  for (const { first, last } of tokens.split(",", tokens.inside(range.first))) {
    const isNamed = tokens.text(first) === "." && tokens.text(first + 2) === "=";
    if (isNamed) next = parts.findIndex(({ key }) => key === tokens.text(first + 1));
    if (!parts[next] || given.has(next)) return undefined;
    given.set(next++, { first: isNamed ? first + 3 : first, last });
  }
  const values = parts.map((part, at) => valuesOf(context, part.type, given.get(at) ?? range, given.has(at)));
  return values.every((list) => list !== undefined) ? values.flat() : undefined;
}

function isZeroList({ tokens }: Context, range: Range): boolean {
  const all = tokens.slice(range);
  // A macro that is 0 today may not be under other flags.
  return all[0]!.text === "{" && !all.some(({ mark }) => mark) && isAllZeros(all.map(({ text }) => text));
}

function withoutTrouble(build: () => CExpression | undefined): CExpression | undefined {
  const built = attempt(build);
  return built instanceof SyntaxTrouble ? undefined : built;
}

/** An array of zeros stays opaque, since the model fills one of any length with a loop. */
export function buildAggregate(context: Context, type: CType, list: Range): CExpression | undefined {
  const { tokens } = context;
  if (tokens.text(list.first) !== "{" || list.last - list.first > MOST_TOKENS) return undefined;
  if (
    type.kind === "arithmetic" ||
    !leavesOf(type, type.kind === "record") ||
    (type.kind === "array" && isZeroList(context, list))
  )
    return undefined;
  if (tokens.slice(list).some(({ kind }) => kind === "pragma" || kind === "string")) return undefined;
  return withoutTrouble(() => {
    const values = valuesOf(context, type, list, true);
    return values && { kind: "aggregate", type: unqualified(type), span: tokens.span(list), values };
  });
}

/** `(Point){x, y}` */
export function buildCompoundLiteral(context: Context, range: Range): CExpression | undefined {
  const { tokens } = context;
  const name = tokens.text(range.first) === "(" ? tokens.inside(range.first) : undefined;
  if (!name || tokens.slice(name).some(({ kind }) => kind !== "name")) return undefined;
  return withoutTrouble(() => {
    const type = readTypeName(context, context.parse(name, "type"));
    const list = { first: name.last + 2, last: range.last };
    const aggregate = type.kind === "record" ? buildAggregate(context, type, list) : undefined;
    return aggregate && { ...aggregate, span: tokens.span(range) };
  });
}
