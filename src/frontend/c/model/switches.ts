/** A `switch` as a chain of `if`. A case that runs into the next gets a copy of its statements. */
import type { CExpression, CStatement } from "../syntax/ast.js";
import { assigned, promote } from "../syntax/operators.js";
import { INT_TYPE } from "../syntax/types.js";
import { reject, Rejection } from "./rejection.js";
import { findJump, hasEffects, isLoop, mapSubstatements, statementsWithin } from "./walk.js";

const MOST_LABELS = 32;
const MOST_COPIED = 16;

type Label = Extract<CStatement, { kind: "label" }>;

interface Arm {
  readonly labels: Label[];
  readonly body: CStatement[];
}

function alwaysReturns(statement: CStatement | undefined): boolean {
  if (statement?.kind === "if") return alwaysReturns(statement.whenTrue) && alwaysReturns(statement.whenFalse);
  return statement?.kind === "block" ? alwaysReturns(statement.body.at(-1)) : statement?.kind === "return";
}

/** The statements without the `break` at their end, which may stand inside braces. Undefined if they run on. */
function closed(body: readonly CStatement[]): readonly CStatement[] | undefined {
  const last = body.at(-1);
  if (last?.kind === "break") return body.slice(0, -1);
  if (last?.kind === "continue" || alwaysReturns(last)) return body;
  const inner = last?.kind === "block" && !last.inlines ? closed(last.body) : undefined;
  return inner && [...body.slice(0, -1), ...inner];
}

export function asBranches(statement: Extract<CStatement, { kind: "switch" }>): CStatement {
  const { span, cleanStart, cleanEnd, body } = statement;
  const refuse = (why: string, where = span): never =>
    reject("unsupported-syntax", `the nest holds a switch ${why}`, where, "write it with if and else");
  if (hasEffects(statement.condition)) refuse("whose condition assigns");
  const arms: Arm[] = [];
  for (const inner of body.kind === "block" ? body.body : [body]) {
    if (inner.kind === "label" && arms.at(-1)?.body.length !== 0) arms.push({ labels: [], body: [] });
    const arm = arms.at(-1) ?? refuse("with a statement before its first case", inner.span);
    if (inner.kind === "label") arm.labels.push(inner);
    else arm.body.push(inner);
  }
  const labels = arms.flatMap((arm) => arm.labels);
  if (labels.length > MOST_LABELS) refuse(`with more than ${MOST_LABELS} cases`);
  const odd = labels.find(({ value, isDefault }) => !value && !isDefault);
  if (odd) refuse("with a label that is no plain case", odd.span);
  const blockOf = (list: readonly CStatement[]): CStatement => ({
    kind: "block",
    body: list,
    span,
    cleanStart,
    cleanEnd,
  });
  const runFrom = (arm: Arm): readonly CStatement[] => {
    const [own, next] = [closed(arm.body), arms[arms.indexOf(arm) + 1]];
    if (own || !next) return own ?? arm.body;
    const copy = runFrom(next);
    const parts = copy.flatMap((inner) => statementsWithin(inner));
    if (parts.length > MOST_COPIED || parts.some((inner) => isLoop(inner) || inner.kind === "declaration"))
      refuse("with a case that runs into a loop, a declaration or much else", arm.labels[0]!.span);
    return [...arm.body, ...copy];
  };
  const bodyOf = (arm: Arm): CStatement => {
    const list = runFrom(arm);
    const early = findJump(blockOf(list), "break");
    if (early) refuse("with a break before the end of its case", early.span);
    const shared = arm !== arms.at(-1) && arm.body.find(({ kind }) => kind === "declaration");
    if (shared) refuse("with a declaration that later cases can see", shared.span);
    return blockOf(list);
  };
  const left = promote(statement.condition);
  const test = (operator: "==" | "||", a: CExpression, b: CExpression): CExpression => ({
    kind: "binary",
    type: INT_TYPE,
    span: left.span,
    operator,
    left: a,
    right: b,
  });
  const fallback = arms.find((arm) => arm.labels.some(({ isDefault }) => isDefault));
  return arms
    .filter((arm) => arm !== fallback)
    .reduceRight<CStatement>(
      (whenFalse, arm) => {
        const condition = arm.labels
          .map(({ value }) => test("==", left, assigned(value!, left.type)))
          .reduce((a, b) => test("||", a, b));
        return { kind: "if", condition, whenTrue: bodyOf(arm), whenFalse, span, cleanStart, cleanEnd };
      },
      fallback ? bodyOf(fallback) : blockOf([]),
    );
}

/** The statement with each `switch` in it as branches. */
export function withoutSwitches(statement: CStatement): CStatement {
  const plain = statement.kind === "switch" ? asBranches(statement) : statement;
  return mapSubstatements(plain, (inner) => [withoutSwitches(inner)]);
}

/** Whether `withoutSwitches` succeeds, and leaves no label. */
export function hasPlainSwitches(statement: CStatement): boolean {
  try {
    return statementsWithin(withoutSwitches(statement)).every(({ kind }) => kind !== "label");
  } catch (error) {
    if (error instanceof Rejection) return false;
    throw error;
  }
}
