/** Expressions over a region's parameters, for people: with the source's names, and without casts. */
import type { Expression } from "../../ir/expression.js";
import type { Scop } from "../../ir/scop.js";
import { CONDITIONAL, POSTFIX, within, type Code } from "./code.js";
import { printExpression, printTest } from "./expression.js";
import { Names } from "./names.js";
import { Support } from "./support.js";
import type { Setting } from "./writer.js";

/** No name of the user's has it. */
const PREFIX = "@";
const NOISE = /\((?:double|(?:unsigned )?long long)\)|(?<=\d)(?:\.0|LL)\b|@/g;

export interface UsersTerms {
  readonly test: (condition: Expression) => string;
  /** A condition that can stand beside `&&`. */
  readonly operand: (condition: Expression) => string;
  readonly value: (value: Expression) => string;
}

/** A count of trips has a constant for the sizes at which its loop does not run. */
function usualValueOf(value: Expression): Expression {
  if (value.kind === "convert") return usualValueOf(value.operand);
  const other = value.kind === "conditional" ? value.whenFalse : undefined;
  const isEmpty = other?.kind === "index" && other.value.terms.length === 0 && other.value.constant <= 0;
  return value.kind === "conditional" && isEmpty ? value.whenTrue : value;
}

function withoutParentheses(text: string): string {
  const inner = /^\((.*)\)$/.exec(text)?.[1];
  let depth = 0;
  const staysOpen = (character: string): boolean =>
    (depth += Number(character === "(") - Number(character === ")")) >= 0;
  return inner !== undefined && [...inner].every(staysOpen) ? inner : text;
}

export function usersTermsIn(scop: Scop): UsersTerms {
  const inScope = (print: (expression: Expression, setting: Setting) => Code) => (expression: Expression) => {
    const names = new Names(new Set(), PREFIX);
    const setting: Setting = {
      scop,
      names,
      support: new Support(PREFIX),
      buffers: [],
      runtime: undefined,
      mayMoveCode: false,
      hasLibrary: true,
      mayBeThreadLocal: () => false,
      isOwnVariable: () => false,
    };
    return names.scoped(() => {
      for (const { name, value } of scop.parameters) {
        const source = usualValueOf(value);
        const text = source.kind === "captured" ? source.text : within(POSTFIX, printExpression(source, setting));
        names.adopt("counter", name, text);
      }
      return print(expression, setting).text.replace(NOISE, "");
    });
  };
  const operand = inScope((condition, setting) => {
    const code = printTest(condition, setting);
    return { ...code, text: within(CONDITIONAL + 2, code) };
  });
  const value = (given: Expression): string => withoutParentheses(inScope(printExpression)(given));
  return { test: inScope(printTest), operand, value };
}
