/** The edits behind suggestions. Each may be wrong for a nest, so none is offered before it was tried. */
import type { Edit } from "../../../ir/edits.js";
import type { Remark } from "../../../ir/remark.js";
import { encloses, type Span } from "../../../ir/source.js";
import type { CExpression, CStatement, CSymbol, CType } from "../syntax/ast.js";
import { freeName, type Surroundings } from "./draft.js";
import { usageOf } from "./usage.js";
import { allExpressionsOf, expressionsWithin, hasEffects, statementsWithin } from "./walk.js";

const COMPLAINTS = /^(?:f?printf|f?puts|putchar|perror|fflush|_?[eE]xit|abort|errx?|warnx?)$/;

function insertion(span: Span, start: number, text: string): Edit {
  return { file: span.file, start, end: start, text };
}

/** Undefined unless each is declared with a `*` or as an array parameter, outside macros. */
export function restricting(symbols: readonly CSymbol[], { unit }: Surroundings): Remark["remedy"] {
  const edits = [...new Set(symbols)]
    .filter(({ type }) => !type.restrict)
    .map(({ name, span }) => {
      if (unit.textOf(span) !== name) return undefined;
      const isArray = unit.textOf({ ...span, start: span.end, end: span.end + 1 }) === "[";
      return insertion(span, isArray ? span.end + 1 : span.start, "restrict ");
    });
  return edits.length > 0 && edits.every((edit) => edit !== undefined) ? { edits } : undefined;
}

function nameOfType(type: CType): string | undefined {
  return type.kind === "arithmetic"
    ? type.guessed === "enum"
      ? undefined
      : (type.guessed ?? type.scalar.name)
    : undefined;
}

/** A second declaration, since the first may stand in a header. */
export function declaringConst({ name, type }: CSymbol, { function: caller }: Surroundings): Remark["remedy"] {
  if (type.kind !== "function" || !type.parameters?.length) return undefined;
  const [result, ...parameters] = [type.result, ...type.parameters].map(nameOfType);
  if (!result || parameters.includes(undefined)) return undefined;
  const text = `${result} ${name}(${parameters.join(", ")}) __attribute__((const));\n`;
  return { edits: [insertion(caller.span, caller.helperOffset, text)] };
}

/** Like `if (x != x) { puts("NaN"); return; }`: it tests, complains and leaves, and stores nothing. */
function isCheck(statement: CStatement): boolean {
  const isHarmless = (node: CExpression): boolean => node.kind !== "call" || COMPLAINTS.test(node.callee?.name ?? "");
  return (
    statement.kind === "if" &&
    !statement.whenFalse &&
    !hasEffects(statement.condition) &&
    statementsWithin(statement.whenTrue).every(({ kind }) => /^(?:block|expression|return|goto)$/.test(kind)) &&
    allExpressionsOf(statement.whenTrue).every((node) => isHarmless(node) && !hasEffects(node))
  );
}

function withoutCheck(remark: Remark, path: readonly CStatement[]): Remark | undefined {
  const at = path.findLastIndex(isCheck);
  const check = path[at];
  if (check?.kind !== "if" || !encloses(check.whenTrue.span, remark.span)) return undefined;
  if (!check.cleanStart || !check.cleanEnd || path[at - 1]?.kind !== "block") return undefined;
  const { file, start, end } = check.span;
  const suggestion = "take this check out of the nest, if it can be made before or after it";
  return { ...remark, suggestion, remedy: { edits: [{ file, start, end, text: "" }] } };
}

/** `s->q[i]` becomes `q[i]`, after `float *q = s->q;`. */
function withCopiedPointer(remark: Remark, nest: CStatement, { unit }: Surroundings): Remark | undefined {
  const text = unit.textOf(remark.span);
  const uses = allExpressionsOf(nest).filter(({ type, span }) => type.kind === "pointer" && unit.textOf(span) === text);
  const [first] = uses;
  if (first?.kind !== "member" || first.type.kind !== "pointer" || !nest.cleanStart || !nest.cleanEnd) return undefined;
  const target = nameOfType(first.type.target);
  const varies = (node: CExpression): boolean =>
    node.kind === "variable" && (usageOf(nest).assigned.has(node.symbol) || encloses(nest.span, node.symbol.span));
  if (!target || expressionsWithin(first).some(varies) || !uses.every(({ span }) => encloses(nest.span, span)))
    return undefined;
  const name = freeName(text, (taken) => unit.takenNames.has(taken));
  const edits = [
    insertion(nest.span, nest.span.start, `{ ${first.type.target.const ? "const " : ""}${target} *${name} = ${text}; `),
    ...uses.map(({ span: { file, start, end } }) => ({ file, start, end, text: name })),
    insertion(nest.span, nest.span.end, " }"),
  ];
  return {
    ...remark,
    suggestion: `copy ${text} to a local variable before the nest, if it can be read there`,
    remedy: { edits },
  };
}

/** For the remedies that need to see the nest. `path` leads from it to the statement to blame. */
export function withRemedy(remark: Remark, path: readonly CStatement[], around: Surroundings): Remark {
  if (remark.code === "unsafe-load") return withCopiedPointer(remark, path[0]!, around) ?? remark;
  return ((remark.code === "call-with-effects" || remark.code === "jump") && withoutCheck(remark, path)) || remark;
}
