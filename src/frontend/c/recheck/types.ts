/**
 * Checks that declared types are still the ones we read. Asking the compiler for the type of a name covers every
 * macro, typedef and conditional behind its declaration at once, however they have been redefined since.
 */
import type { SourceRange } from "../preprocess/trace.js";
import type { CExpression, CField, CType } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import type { Entity } from "../syntax/scope.js";
import { pointerTo, spell } from "../syntax/types.js";
import type { Checks } from "./checks.js";
import { isVisible, spellLength } from "./constants.js";
import { requireDeclared } from "./existence.js";

/** `object` is an lvalue of the type. It is not evaluated, except where its size is known only at run time. */
function checkType(checks: Checks, object: string, type: CType, flexible: boolean, site: SourceRange): void {
  const lengths = new Map<CExpression, string>();
  const sizes: string[] = [];
  let [path, inner] = [object, type];
  for (; inner.kind === "pointer" || inner.kind === "array"; path += "[0]") {
    if (inner.kind === "array" && inner.length) {
      const text = spellLength(checks, inner.length, site);
      const isConstant = constantValue(inner.length) !== undefined;
      // Any length is compatible with one that varies, so the sizes are compared as well.
      lengths.set(inner.length, isConstant && text !== undefined ? text : "1");
      if (text !== undefined && inner !== type) sizes.push(`sizeof ${path} == ${text} * sizeof ${path}[0]`);
      else if (inner !== type && flexible) checks.giveUp(`other flags may change the row length of ${object}`, site);
    }
    inner = inner.kind === "pointer" ? inner.target : inner.element;
  }
  if (!flexible || inner.kind === "function") return;
  // One more pointer on both sides makes the outermost qualifiers count.
  const expected = spell(pointerTo(type), { length: (length) => lengths.get(length)!, base: `__typeof__(${path})` });
  checks.conditions.add(`__builtin_types_compatible_p(__typeof__(${object}) *, ${expected})`);
  for (const size of sizes) checks.conditions.add(size);
}

export function checkEntity(checks: Checks, entity: Entity, flexible: boolean, site: SourceRange): void {
  const type = entity.kind === "symbol" ? entity.symbol.type : entity.kind === "enumerator" ? undefined : entity.type;
  if (!type || type.kind === "function" || type.kind === "unknown" || (entity.kind === "tag" && entity.record)) return;
  if (flexible && !isVisible(checks, entity)) {
    return checks.giveUp(
      `other flags may change the type of ${entity.name}, which can't be tested where the loops stand`,
      site,
    );
  }
  checkType(checks, entity.kind === "symbol" ? entity.name : `(*(${entity.name} *)0)`, type, flexible, site);
}

/** An lvalue of the same type, from variables that are in scope before the region. */
function sample(checks: Checks, expression: CExpression, outer: ReadonlySet<unknown>): string | undefined {
  const extend = (inner: CExpression, suffix: string): string | undefined => {
    const text = sample(checks, inner, outer);
    return text && text + suffix;
  };
  switch (expression.kind) {
    case "variable":
      return outer.has(expression.symbol) ? expression.symbol.name : undefined;
    case "decay":
      return extend(expression.operand, "");
    case "binary":
      return extend(expression.left, "");
    case "subscript":
      return extend(expression.base, "[0]");
    case "dereference":
      return extend(expression.operand, "[0]");
    case "member": {
      const { type } = expression.base;
      const name = type.kind === "record" ? checks.region.context.unit.recordNames.get(type.record) : undefined;
      const qualifiers = `${type.const ? "const " : ""}${type.volatile ? "volatile " : ""}`;
      const byName =
        name && isVisible(checks, name) ? `((${qualifiers}${name.name} *)0)->${expression.field.name}` : undefined;
      return extend(expression.base, `.${expression.field.name}`) ?? byName;
    }
    default:
      return undefined;
  }
}

export function checkMember(
  checks: Checks,
  member: Extract<CExpression, { kind: "member" }>,
  flexible: boolean,
  outer: ReadonlySet<unknown>,
  site: SourceRange,
): void {
  const object = sample(checks, member, outer);
  if (object === undefined && flexible) {
    checks.giveUp(
      `other flags may change the type of the field ${member.field.name}, which can't be tested where the loops stand`,
      site,
    );
  }
  checkType(checks, object ?? member.field.name, member.type, flexible, site);
}

/** A copy names each field, so each must exist with its type, and there must be no other. A list needs their order too. */
export function checkCopy(
  checks: Checks,
  struct: CExpression,
  flexible: boolean,
  outer: ReadonlySet<unknown>,
  site: SourceRange,
): void {
  let { type } = struct;
  while (type.kind === "array") type = type.element;
  if (type.kind !== "record") return;
  const { record } = type;
  const { recordNames, fieldOrigins } = checks.region.context.unit;
  const name = recordNames.get(record);
  const object =
    sample(checks, struct, outer) ?? (name && isVisible(checks, name) ? `(*(${name.name} *)0)` : undefined);
  const fields = record.fields!;
  const mayVary = (field: CField): boolean =>
    fieldOrigins.get(field)?.flexible === true ||
    (field.type.kind === "record" && field.type.record.fields!.some(mayVary));
  const varies = fields.some(mayVary);
  const widths = new Set(fields.map((field) => (field.type.kind === "arithmetic" ? field.type.scalar.bits : 0)));
  const isPlain = widths.size === 1 && !widths.has(0);
  if (object === undefined || (varies ? !isPlain : flexible))
    return checks.giveUp("other flags may change the fields of a struct that the loops copy", site);
  for (const [position, field] of fields.entries()) {
    const origin = fieldOrigins.get(field);
    // The source does not spell the field out, as if it stood elsewhere.
    if (origin) requireDeclared(checks, field.name, origin, { ...site, position: -1 });
    if (varies)
      checks.conditions.add(`__builtin_types_compatible_p(__typeof__(${object}.${field.name}), ${spell(field.type)})`);
    if (varies && struct.kind === "aggregate")
      checks.conditions.add(
        `__builtin_offsetof(__typeof__(${object}), ${field.name}) == ${position} * sizeof ${object}.${field.name}`,
      );
  }
  if (isPlain) checks.conditions.add(`sizeof ${object} == ${fields.length} * sizeof ${object}.${fields[0]!.name}`);
}
