/**
 * Makes the tests of a guard tell its probe which one failed, and words what each demands:
 *
 *     n_ >= 48      →      (n_ >= 48 || lw_fails(lw_slot_0, 1))      "n >= 48, so that the new loops gain"
 */
import { conditionOfSet } from "../../ir/condition.js";
import { expressionKey, nodesOf, type Expression } from "../../ir/expression.js";
import type { LoopProgram } from "../../ir/loop-ast.js";
import type { GuardTest } from "../../ir/probe.js";
import { variablesIn } from "../../ir/uses.js";
import { usersTermsIn } from "./users-terms.js";
import type { Setting } from "./writer.js";

/** Stands for the tests that note nothing. It has the number 1. */
const OTHER: GuardTest = {
  kind: "environment",
  demand: "the processor, the compiler's flags and the floating-point mode suit the new loops",
};

export class GuardWatch {
  readonly tests: GuardTest[];
  /** The parameters that its conditions name. */
  readonly parameters: Set<string> = new Set();

  /** Without a program, the nest has only versions for constant sizes. */
  constructor(
    private readonly program: LoopProgram | undefined,
    private readonly printFailure: (number: number) => string,
  ) {
    this.tests = [program ? OTHER : { kind: "size", demand: "the sizes are those of a version" }];
  }

  /** `code` is an operand of `&&`, and so is the result. */
  watched(code: string, test: GuardTest): string {
    const known = this.tests.findIndex(({ demand }) => demand === test.demand);
    return `(${code} || ${this.printFailure(known < 0 ? this.tests.push(test) : known + 1)})`;
  }

  watchedCondition(code: string, condition: Expression, setting: Setting): string {
    const named = variablesIn([condition]);
    if (named.size === 0) return code;
    for (const name of named) this.parameters.add(name);
    const { kind, demand } = this.purposeOf(condition);
    return this.watched(code, { kind, demand: `${usersTermsIn(setting.scop).test(condition)}, so that ${demand}` });
  }

  private purposeOf(condition: Expression): GuardTest {
    const key = expressionKey(condition);
    const holds = (whole: Expression): boolean => nodesOf(whole).some((node) => expressionKey(node) === key);
    const fact = this.program?.scop.assumptions.find((one) =>
      one.kind === "parameters" ? holds(conditionOfSet(one.set)) : one.kind === "condition" && holds(one.condition),
    );
    if (fact) return { kind: "assumption", demand: fact.description };
    return { kind: "size", demand: "the new loops gain" };
  }
}

/** For the printers of a guard's other tests. */
export function watched(code: string, kind: GuardTest["kind"], demand: string, { guardWatch }: Setting): string {
  return guardWatch?.watched(code, { kind, demand }) ?? code;
}
