/** Declaration specifiers, with the structs, unions and enumerations that they define. */
import { INT, unsignedOf } from "../../../ir/types.js";
import type { CField, CRecord, CType, Qualifiers } from "./ast.js";
import { attributesIn, changesMeaning, type Attribute } from "./attributes.js";
import { constantValue, wrap } from "./constant.js";
import type { Context } from "./context.js";
import { readDeclared, readTypeName } from "./declarators.js";
import { buildExpression } from "./expressions.js";
import { SyntaxTrouble } from "./grammar.js";
import { BASIC_TYPES, FOREIGN_TYPES, QUALIFIERS, STORAGE, TAGS, TYPEOF } from "./keywords.js";
import type { Mutable } from "./scope.js";
import type { Range } from "./token-list.js";
import { afterSpecifier, afterSpecifiers, startsSpecifiers } from "./type-words.js";
import { scalarNamed } from "../../model/scalars.js";
import { arithmetic, complexOf, qualified, unknown, unqualified, VOID } from "./types.js";

export interface Specifiers {
  readonly type: CType;
  readonly storage: ReadonlySet<string>;
}

function basicType(context: Context, words: readonly string[]): CType {
  const count = (word: string): number => words.filter((other) => other === word).length;
  if (count("void")) return VOID;
  const size = count("long") > 1 ? "long long" : ["char", "short", "float", "double", "long", "_Bool"].find(count);
  const sign = count("unsigned") ? "unsigned " : size === "char" && words.length > 1 ? "signed " : "";
  const scalar = scalarNamed(
    size === "double" && count("long") ? "long double" : sign + (size ?? "int"),
    context.unit.model,
  );
  return scalar ? arithmetic(scalar) : unknown(`${words.join(" ")} is no type`);
}

function naturalAlignment(type: CType | undefined): number {
  if (type?.kind === "array") return naturalAlignment(type.element);
  return type?.kind === "arithmetic" ? type.scalar.bits / 8 : 1;
}

/** An alignment below the natural one counts too, since a pointer of ours would lose it. */
export function doubtFrom(attributes: readonly Attribute[], declared?: CType): CType | undefined {
  const mayLower = ({ name, operands }: Attribute): boolean => {
    const bytes = parseInt(operands.replace(/^\(+(\w+)\)+$/, "$1"));
    const isOpen = Number.isNaN(bytes) && operands !== "" && declared?.kind === "arithmetic";
    return name === "aligned" && (isOpen ? 1 : bytes) < naturalAlignment(declared);
  };
  const attribute = attributes.find((one) => changesMeaning(one) || mayLower(one));
  return attribute && unknown(`${attribute.label} is not modelled`);
}

/** Of the struct, union or enumeration that is defined at a token. */
function doubtFromSettings({ unit }: Context, keyword: string, token: number): CType | undefined {
  const isEnum = keyword === "enum";
  const pragma = isEnum ? undefined : unit.pragmasAt(token).find(({ name }) => name === "scalar_storage_order");
  const flag = unit.flags.find((one) => (isEnum ? /^-fshort-enums/ : /^-fsso-struct=(?!native)/).test(one));
  return (pragma ?? flag) === undefined ? undefined : unknown(`${pragma?.label ?? flag} is not modelled`);
}

export function readSpecifiers(context: Context, range: Range): Specifiers {
  const { tokens } = context;
  const storage = new Set<string>();
  const qualifiers: (keyof Qualifiers)[] = [];
  const words: string[] = [];
  let named: CType | undefined;
  let isComplex = false;
  let doubt: string | undefined;
  for (let at = tokens.skipAttributes(range.first); at <= range.last;) {
    const word = tokens.text(at);
    let next = afterSpecifier(tokens, at);
    if (STORAGE.has(word)) storage.add(word);
    else if (BASIC_TYPES.has(word)) words.push(word);
    else if (word === "_Complex" || word === "__complex__") isComplex = true;
    else if (FOREIGN_TYPES.has(word)) doubt = `${word} types are not modelled`;
    else if (TAGS.has(word)) named = readTagged(context, { first: at, last: next - 1 }, range);
    else if (QUALIFIERS.has(word) || TYPEOF.has(word)) {
      if (QUALIFIERS.has(word)) qualifiers.push(QUALIFIERS.get(word)!);
      if (next > at + 1) named = readTypeOperand(context, at + 1);
    } else {
      const entity = context.resolve(word, at);
      if (entity.kind === "typedef") named = entity.type;
      else if (context.find(word)) throw new SyntaxTrouble(`${word} is no type`, at);
      else doubt = `${word} is declared in no file that was read`;
      if (next <= range.last && tokens.text(next) === "(") next = tokens.after(next);
    }
    at = tokens.skipAttributes(next);
  }
  // With no type beside it, C17 reads `auto` as `int`, and C23 as the type of the initializer.
  if (!named && words.length === 0 && storage.has("auto")) doubt ??= "the type of auto depends on the dialect";
  if (storage.has("constexpr")) qualifiers.push("const");
  const type = doubt !== undefined ? unknown(doubt) : (named ?? basicType(context, words));
  return { type: qualified(isComplex ? complexOf(type) : type, qualifiers), storage };
}

/** The type of what `typeof`, `_Atomic` or `sizeof` has in parentheses. */
export function readTypeOperand(context: Context, open: number): CType {
  const inside = context.tokens.inside(open);
  if (!startsSpecifiers(context.vocabulary, inside.first, "parenthesis")) {
    return buildExpression(context, context.parse(inside, "expression")).type;
  }
  return readTypeName(context, context.parse(inside, "type"));
}

function readTagged(context: Context, range: Range, specifiers: Range): CType {
  const { tokens } = context;
  const keyword = tokens.text(range.first);
  const tagToken = tokens.skipAttributes(range.first + 1);
  const tag = tokens.isIdentifier(tagToken) ? tokens.text(tagToken) : undefined;
  const name = `${keyword} ${tag}`;
  const body = tokens.text(range.last) === "}" ? tokens.inside(tokens.partner(range.last)) : undefined;
  const standsAlone = range.first === specifiers.first && tokens.text(range.last + 1) === ";";
  const known = tag === undefined ? undefined : body || standsAlone ? context.scope.own(name) : context.find(name);
  if (known?.kind === "tag" && !body) {
    context.refer(known, tagToken);
    return known.type;
  }
  const attributes = attributesIn(tokens, { first: range.first, last: tokens.skipAttributes(range.last + 1) - 1 });
  const doubt = doubtFrom(attributes) ?? doubtFromSettings(context, keyword, range.first);
  const local = !context.atFileScope;
  if (keyword === "enum") {
    const references = context.flexibleReferences;
    const colon = tag === undefined ? tagToken : tagToken + 1;
    const fixed =
      body && tokens.text(colon) === ":"
        ? readSpecifiers(context, { first: colon + 1, last: body.first - 2 }).type
        : undefined;
    const listed = body
      ? readEnumerators(context, body, fixed && unqualified(fixed))
      : unknown(`${name} is defined in no file that was read`);
    const origin = context.origin(range, context.flexibleReferences > references);
    if (tag !== undefined && body)
      context.declare({ kind: "tag", name, token: tagToken, type: doubt ?? listed, origin, local });
    return doubt ?? listed;
  }
  const incomplete = known?.kind === "tag" && !known.record?.fields ? known.record : undefined;
  const record: Mutable<CRecord> = incomplete ?? { union: keyword === "union", tag };
  const type: CType = { kind: "record", record };
  if (tag !== undefined && !incomplete) {
    const entity = {
      kind: "tag",
      name,
      token: tagToken,
      type,
      record,
      origin: context.origin({ ...range, last: tagToken }, false),
      local,
    } as const;
    context.declare(entity);
    context.unit.recordNames.set(record, entity);
  }
  if (body) record.fields = tokens.split(";", body).flatMap((part) => readFields(context, part, record.union, doubt));
  return type;
}

function readFields(context: Context, part: Range, overlaps: boolean, doubt: CType | undefined): CField[] {
  const { tokens, unit } = context;
  let first = tokens.skipAttributes(part.first);
  while (tokens.text(first) === "#pragma") first++;
  const range = { first, last: part.last };
  const end = afterSpecifiers(context.vocabulary, first);
  if (first > range.last) return [];
  if (end > range.last) {
    const { type } = readSpecifiers(context, range);
    const anonymous = type.kind === "record" && tokens.find("{", range) >= 0 && type.record.tag === undefined;
    return (anonymous ? (type.record.fields ?? []) : []).map((inner) => {
      const field = {
        ...inner,
        type: doubt ?? (type.volatile ? qualified(inner.type, ["volatile"]) : inner.type),
        overlaps: overlaps || inner.overlaps,
      };
      unit.fieldOrigins.set(field, context.origin(range, unit.fieldOrigins.get(inner)?.flexible ?? false));
      return field;
    });
  }
  try {
    if (tokens.find(":", range) >= 0) {
      const names = tokens.split(",", { first: end, last: range.last }).filter((one) => tokens.isIdentifier(one.first));
      return names.map((one) => ({
        name: tokens.text(one.first),
        type: unknown("bit-fields are not modelled"),
        overlaps,
      }));
    }
    const fields: CField[] = [];
    readDeclared(context, context.parse(range, "declaration"), ({ name, type, origin }) => {
      fields.push({ name, type: doubt ?? type, overlaps });
      unit.fieldOrigins.set(fields.at(-1)!, origin);
    });
    return fields;
  } catch (error) {
    if (!(error instanceof SyntaxTrouble)) throw error;
    return [{ name: "", type: unknown(error.message), overlaps }];
  }
}

/** Declares the enumerators, and gives the enumeration's type. C23 lets that be `fixed`: `enum : short { … }`. */
function readEnumerators(context: Context, body: Range, fixed: CType | undefined): CType {
  const scalar = !fixed ? INT : fixed.kind === "arithmetic" ? fixed.scalar : undefined;
  const { tokens } = context;
  const values: (bigint | undefined)[] = [];
  const references = context.flexibleReferences;
  let value: bigint | undefined = -1n;
  for (const { first, last } of tokens.split(",", body)) {
    const equals = tokens.find("=", { first, last });
    if (equals >= 0)
      value = constantValue(buildExpression(context, context.parse({ first: equals + 1, last }, "expression")));
    else if (value !== undefined) value++;
    const fitting = value !== undefined && scalar && wrap(value, scalar) === value ? value : undefined;
    const origin = context.origin({ first: body.first, last }, !!fixed || context.flexibleReferences > references);
    context.declare({
      kind: "enumerator",
      name: tokens.text(first),
      token: first,
      value: fitting,
      type: fixed,
      origin,
      local: !context.atFileScope,
    });
    values.push(fitting);
  }
  if (fixed) return fixed;
  if (values.includes(undefined)) return unknown("the values of its enumeration are not all known to fit an int");
  return { kind: "arithmetic", scalar: values.some((one) => one! < 0n) ? INT : unsignedOf(INT), guessed: "enum" };
}
