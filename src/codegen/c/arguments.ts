/** What the guard's function needs of the user's: each such value becomes an argument when it is first asked for. */
import type { Names } from "./names.js";
import type { Setting, Writer } from "./writer.js";

export class Arguments {
  /** By their text in the user's function. */
  readonly passed: Map<string, { readonly declaration: string; readonly identifier: string }> = new Map();
  /** For each variable that is passed as a copy, the copy. */
  readonly copies: Map<string, string> = new Map();

  constructor(
    readonly caller: Writer,
    private readonly names: Names,
  ) {}

  pass(type: string, hint: string, text: string): string {
    if (!this.passed.has(text)) {
      const identifier = this.names.declareParameter(hint);
      this.passed.set(text, { declaration: `${type}${type.endsWith("*") ? "" : " "}${identifier}`, identifier });
    }
    return this.passed.get(text)!.identifier;
  }

  passCopy(type: string, hint: string, place: string): string {
    if (!this.copies.has(place)) {
      const { identifier } = this.caller.setting.names.declare("own", `${hint}_copy`);
      this.caller.line(`${type} ${identifier};`);
      this.copies.set(place, identifier);
    }
    return this.pass(`${type} *`, hint, `&${this.copies.get(place)}`);
  }
}

/** An expression in the user's terms, or in the guard's function the parameter that holds its value. */
export function fromCaller(setting: Setting, type: string, hint: string, print: (setting: Setting) => string): string {
  const { passing } = setting;
  return passing ? passing.pass(type, hint, print(passing.caller.setting)) : print(setting);
}
