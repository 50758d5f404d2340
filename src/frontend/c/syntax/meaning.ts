/**
 * Unknown means no. Loops are modelled only if we understand each attribute, pragma and flag that bears on them: through
 * their function, a function that they inline, or a global that they name, on any of its declarations.
 */
import type { Region } from "../../../ir/region.js";
import type { Remark } from "../../../ir/remark.js";
import type { Span } from "../../../ir/source.js";
import { isUnderstood } from "../flags.js";
import { conditionalsAround } from "../preprocess/trace.js";
import type { CFunction, CRecord, CSymbol } from "./ast.js";
import { attributesIn, changesMeaning, type Attribute } from "./attributes.js";
import type { Context, Unit } from "./context.js";
import { contextOf } from "./index.js";

/** Of all declarations of a name with linkage. */
function attributesOf({ declarations }: Unit, name: string): Attribute[] {
  return (declarations.get(name) ?? []).flatMap(({ attributes }) => attributes);
}

/** The compiler's, as far as they are known. */
export function flagsOf(host: CFunction): readonly string[] {
  return contextOf(host).unit.flags;
}

/** Of a global variable that the function uses. */
export function meaningfulAttributeOf(user: CFunction, name: string): Attribute | undefined {
  return attributesOf(contextOf(user).unit, name).find(changesMeaning);
}

/** A call in LLVM IR would not follow these. */
const CONVENTIONS = /_abi$|^(?:c|std|fast|this|vector)(?:decl|call)$|regparm|pcs$/;

/**
 * What the declarations before the host promise of a function with external linkage: its value depends only on its
 * operands (`const`), or on memory too (`pure`).
 */
export function purityOf(host: CFunction, callee: CSymbol): "const" | "pure" | undefined {
  const context = contextOf(host);
  const entity = context.unit.fileScope.find(callee.name, context.range.first);
  if (entity?.kind !== "symbol" || entity.symbol !== callee || callee.name === host.name) return undefined;
  const storage = (context.unit.declarations.get(callee.name) ?? []).flatMap((one) => [...one.storage]);
  const attributes = attributesOf(context.unit, callee.name);
  if (storage.some((word) => /static|inline/.test(word))) return undefined;
  if (attributes.some((one) => changesMeaning(one) || CONVENTIONS.test(one.name))) return undefined;
  return (["const", "pure"] as const).find((word) => attributes.some(({ name }) => name === word));
}

function remarkOn({ tokens }: Context, { token }: Attribute, message: string, span: Span): Remark {
  return { code: "unknown-meaning", message, span, related: [tokens.span({ first: token, last: token })] };
}

function firstTokenOf({ unit, tokens }: Context, span: Span): number {
  return tokens.rangeIn(unit.source.stretchIn(span)).first;
}

/** Those of the function, and the pragmas in force at one of its tokens. */
function attributesAt({ unit }: Context, { name }: CFunction, token: number): Attribute[] {
  return [...attributesOf(unit, name), ...unit.pragmasAt(token)];
}

/** Compilers turn loops into calls of these, and so does our support code. */
const LOOP_IDIOMS = /^(?:mem(?:set|cpy|move|cmp)|(?:str|wcs)len)$/;

/** Why the loops in the span must stay, whatever they do. */
export function obstacleAround(host: CFunction, span: Span): Remark | undefined {
  const context = contextOf(host);
  const flag = context.unit.flags.find((one) => !isUnderstood([one]));
  if (flag) return { code: "unknown-meaning", message: `the flag ${flag} is not modelled`, span };
  if (LOOP_IDIOMS.test(host.name))
    return { code: "unknown-meaning", message: `new loops may call ${host.name}, which would then call itself`, span };
  const unknown = [
    ...attributesAt(context, host, firstTokenOf(context, span)),
    ...attributesIn(context.tokens, context.range, true),
  ].find(({ bearing }) => bearing === "unknown");
  return unknown && remarkOn(context, unknown, `${host.name} is under ${unknown.label}, which is not modelled`, span);
}

/** How a helper before the function would be compiled otherwise than the loops in the span. */
export function ownOptionsOf(host: CFunction, span: Span): Pick<Region, "hasOwnOptions" | "isCloned" | "targets"> {
  const context = contextOf(host);
  const shared = context.unit.pragmasAt(context.range.first);
  const all = attributesAt(context, host, firstTokenOf(context, span));
  const own = all.filter((one) => (one.bearing === "code" || one.bearing === "arithmetic") && !shared.includes(one));
  const clones = own.filter(({ name }) => name === "target_clones");
  const targets = all.filter(({ name }) => name === "target" || name === "target_clones");
  const sure = targets.filter(({ token }) => !context.tokens.all[token]!.skipped);
  return {
    ...(own.length > clones.length && { hasOwnOptions: true }),
    ...(clones.length > 0 && { isCloned: true }),
    ...(targets.length > 0 && { targets: sure.map(({ operands }) => operands).join(",") }),
  };
}

/** In a shared library of ELF, the program or another library may bring its own function of that name. */
export function isInterposable(callee: CFunction): boolean {
  const { unit } = contextOf(callee);
  const storage = unit.declarations.get(callee.name)!.flatMap((one) => [...one.storage]);
  // Whoever declares a function inline lets the compiler use this body.
  if (storage.some((word) => /static|inline/.test(word)) || unit.flags.includes("-fno-semantic-interposition"))
    return false;
  const marks = attributesOf(unit, callee.name).filter(({ name }) => name === "visibility");
  const flag = unit.flags.findLast((one) => one.startsWith("-fvisibility=")) ?? "default";
  return (marks.length > 0 ? marks.map(({ operands }) => operands) : [flag]).some((text) => text.includes("default"));
}

/** The flags are known to make it so. The guard then compares its address with that of a local alias. */
export function mayBeReplaced(callee: CFunction): boolean {
  return contextOf(callee).unit.flags.some((flag) => /^-f(?:pic|PIC)$/.test(flag)) && isInterposable(callee);
}

function hasPlainName(callee: CFunction): boolean {
  return /^\w+$/.test(callee.name) && !contextOf(callee).unit.source.macros.isEverDefined(callee.name);
}

/** Whether its name means the function where the span starts. */
export function canName(callee: CFunction, host: CFunction, span: Span): boolean {
  const outer = contextOf(host);
  const named = outer.findBefore(callee.name, firstTokenOf(outer, span));
  return named?.kind === "symbol" && named.symbol === callee.symbol && hasPlainName(callee);
}

/** The tag or typedef that means the struct where the span starts, under all flags. */
export function nameOfRecord(record: CRecord, host: CFunction, span: Span): string | undefined {
  const outer = contextOf(host);
  const entity = outer.unit.recordNames.get(record);
  const isPlain =
    entity && !entity.origin.flexible && !outer.unit.source.macros.isEverDefined(entity.name.split(" ").at(-1)!);
  return isPlain && outer.findBefore(entity.name, firstTokenOf(outer, span)) === entity ? entity.name : undefined;
}

/** An alias is static, and needs the definition under all flags. */
export function canAlias(callee: CFunction, host: CFunction): boolean {
  const { tokens, range } = contextOf(callee);
  const isConditional = conditionalsAround(tokens.site(range.first)).some(({ tests }) => tests.length > 0);
  return hasPlainName(callee) && !isConditional && !host.isExternalInline;
}

/** Whether a helper before the host can call the function. */
export function isDeclaredBefore(callee: CFunction, host: CFunction): boolean {
  const { unit, range } = contextOf(host);
  const entity = unit.fileScope.find(callee.name, range.first);
  return entity?.kind === "symbol" && entity.symbol === callee.symbol;
}

/** The first that says otherwise for the two functions how their code is made. A host may have more instructions. */
function differenceOf(callee: Attribute[], host: Attribute[], hasFloats: boolean): Attribute | undefined {
  const isMissingIn = (others: Attribute[]) => (one: Attribute) =>
    (one.bearing === "arithmetic" ? hasFloats : one.bearing === "code" && others === host) &&
    !others.some(({ name, operands }) => name === one.name && operands === one.operands);
  return callee.find(isMissingIn(host)) ?? host.find(isMissingIn(callee));
}

/** Why the callee's body cannot stand for its call among the loops in `span`. */
export function obstacleToInlining(
  callee: CFunction,
  hasFloats: boolean,
  host: CFunction,
  span: Span,
  call: Span,
): Remark | undefined {
  const [context, outer] = [contextOf(callee), contextOf(host)];
  const opening = `${callee.name} cannot be inlined:`;
  const own = [
    ...attributesAt(context, callee, context.range.last),
    ...attributesIn(context.tokens, context.range, true),
  ];
  const meaningful = own.find(changesMeaning);
  if (meaningful) return remarkOn(context, meaningful, `${opening} it has ${meaningful.label}`, call);
  const other = differenceOf(own, attributesAt(outer, host, firstTokenOf(outer, span)), hasFloats);
  if (other) return remarkOn(context, other, `${opening} ${other.label} applies to only one of it and the loops`, call);
  if (!mayBeReplaced(callee) || (canName(callee, host, span) && canAlias(callee, host))) return undefined;
  return {
    code: "unknown-meaning",
    message: `${opening} under -fPIC, the program or another library may replace it`,
    span: call,
    suggestion: "compile with -fno-semantic-interposition, or declare it static or hidden",
    remedy: { options: { compilerFlags: ["-fno-semantic-interposition"] } },
  };
}
