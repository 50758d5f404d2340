/** How the modelling of a region is given up. */
import type { ReasonCode, Remark, Remedy } from "../../../ir/remark.js";
import type { Span } from "../../../ir/source.js";
import type { CExpression, TranslationUnit } from "../syntax/ast.js";

export class Rejection extends Error {
  override readonly name: string = "Rejection";
  constructor(readonly remark: Remark) {
    super(remark.message);
  }
}

export function reject(code: ReasonCode, message: string, span: Span, suggestion?: string, remedy?: Remedy): never {
  throw new Rejection({
    code,
    message,
    span,
    ...(suggestion !== undefined && { suggestion }),
    ...(remedy && { remedy }),
  });
}

const LONGEST_QUOTE = 60;

/** Source text on one line and in backquotes, for a message. */
export function quote(unit: TranslationUnit, span: Span): string {
  const text = unit.textOf(span).replace(/[ \t\r\n]+/g, " ");
  return `\`${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text}\``;
}

/** A function of a system header that was not read is a call like any other. */
export function rejectOpaque(unit: TranslationUnit, { cause, span }: Extract<CExpression, { kind: "opaque" }>): never {
  const [, name] = /^(\w+) is declared in no file/.exec(cause) ?? [];
  if (name && new RegExp(`\\b${name}\\s*\\(`).test(unit.textOf(span)))
    reject("call-with-effects", `the call of ${name} may have side effects`, span);
  const suggestion = name && `give the folder of the header that declares ${name} with -I, or define it with -D`;
  reject("unsupported-syntax", `${quote(unit, span)} is not understood: ${cause}`, span, suggestion);
}
