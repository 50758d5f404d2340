/** Macro definitions, and the substitution of arguments into their bodies (C17 6.10.3.1 to 6.10.3.3). */
import { scanToken, spell, type Lexeme, type Line } from "./lexer.js";
import type { PendingToken } from "./trace.js";

export interface Macro {
  readonly name: string;
  /** Absent for an object-like macro. The variable arguments are the last one. */
  readonly parameters: readonly string[] | undefined;
  readonly variadic: boolean;
  readonly body: readonly Lexeme[];
  /** A `library` macro means the same everywhere; of a `compiler` macro we only guess the value. */
  readonly origin: "file" | "flag" | "library" | "compiler";
  readonly position: number;
}

/** Reads what follows `#define`. A string says what is wrong with it. */
export function readDefinition(tokens: readonly Lexeme[], origin: Macro["origin"], position: number): Macro | string {
  const name = tokens[0]?.kind === "name" ? tokens[0].text : undefined;
  if (name === undefined || name === "defined") return "#define needs a macro name";
  let parameters: string[] | undefined;
  let variadic = false;
  let next = 1;
  if (tokens[1]?.text === "(" && !tokens[1].spaced) {
    parameters = [];
    for (next = 2; tokens[next]?.text !== ")";) {
      const malformed = `the parameters of the macro ${name} are malformed`;
      if (variadic || (parameters.length > 0 && tokens[next++]?.text !== ",")) return malformed;
      const named = tokens[next]?.kind === "name";
      parameters.push(named ? tokens[next++]!.text : "__VA_ARGS__");
      variadic = tokens[next]?.text === "...";
      if (variadic) next++;
      else if (!named) return malformed;
    }
    next++;
  }
  const body = tokens.slice(next);
  if (body[0]?.text === "##" || body.at(-1)?.text === "##") return `## stands at an end of the macro ${name}`;
  return { name, parameters, variadic, body, origin, position };
}

const PLAIN_HEAD = /^#[ \t]*define[ \t]+([A-Za-z_]\w*)(?:\( *((?:[A-Za-z_]\w*(?: *, *[A-Za-z_]\w*)*)?) *\)|(?![^ \t]))/;

/** Its body is read when it is first used. */
class PlainMacro implements Macro {
  readonly variadic = false;
  private known: readonly Lexeme[] | undefined;

  constructor(
    readonly name: string,
    readonly parameters: readonly string[] | undefined,
    readonly origin: Macro["origin"],
    readonly position: number,
    private readonly line: Line,
  ) {}

  get body(): readonly Lexeme[] {
    return (this.known ??= (readDefinition(this.line.tokens.slice(2), this.origin, this.position) as Macro).body);
  }
}

/** The macro of a `#define` line, where its text alone shows that nothing is wrong with it. */
export function readPlainDefinition(line: Line, origin: Macro["origin"], position: number): Macro | undefined {
  const { text } = line;
  const head = PLAIN_HEAD.exec(text);
  if (!head || head[1] === "defined" || text.includes("##") || text.includes("%:")) return undefined;
  const parameters = head[2] === undefined ? undefined : (head[2].match(/\w+/g) ?? []);
  return new PlainMacro(head[1]!, parameters, origin, position, line);
}

export function sameDefinition(a: Macro, b: Macro): boolean {
  return a.parameters?.join() === b.parameters?.join() && spell(a.body) === spell(b.body);
}

export interface Substitution {
  /** One for each parameter; the variable arguments may be left out. */
  readonly arguments: readonly (readonly PendingToken[])[];
  readonly expand: (argument: readonly PendingToken[]) => readonly PendingToken[];
  /** Told of each operand of `##`. */
  readonly consume: (token: PendingToken) => void;
  readonly spend: (tokens: number) => void;
  readonly fail: (message: string) => never;
}

function stringify(tokens: readonly Lexeme[]): Lexeme {
  const escaped = tokens.map((token) =>
    token.kind === "string" || token.kind === "character"
      ? { ...token, text: token.text.replace(/["\\]/g, "\\$&") }
      : token,
  );
  return { kind: "string", text: `"${spell(escaped)}"`, spaced: false };
}

function paste(left: PendingToken, right: PendingToken, use: Substitution): PendingToken {
  const text = left.text + right.text;
  use.spend(text.length);
  const [kind, end] = scanToken(text, 0);
  if (end < text.length) use.fail(`pasting ${left.text} and ${right.text} gives no single token`);
  use.consume(left);
  use.consume(right);
  return { kind, text, spaced: left.spaced };
}

function closingParenthesis(body: readonly Lexeme[], open: number): number {
  let depth = 0;
  for (let at = open; at < body.length; at++) {
    if (body[at]!.text === "(") depth++;
    else if (body[at]!.text === ")" && --depth === 0) return at;
  }
  return -1;
}

export function substitute(macro: Macro, use: Substitution): PendingToken[] {
  const parameters = new Map(macro.parameters?.map((name, index) => [name, index]));
  const expanded: (readonly PendingToken[])[] = [];
  const raw = (index: number): readonly PendingToken[] => use.arguments[index] ?? [];
  const full = (index: number): readonly PendingToken[] => (expanded[index] ??= use.expand(raw(index)));
  const variable = macro.variadic ? macro.parameters!.length - 1 : -1;
  use.spend(parameters.size);

  function fill(body: readonly Lexeme[]): PendingToken[] {
    const result: PendingToken[] = [];
    let leftIsEmpty = false;
    for (let at = 0; at < body.length; at++) {
      const pasting = body[at]!.text === "##" && at + 1 < body.length;
      if (pasting) at++;
      const first = body[at]!;
      const quoting = first.text === "#" && macro.parameters !== undefined;
      if (quoting) at++;
      const parameter = parameters.get(body[at]?.text ?? "");
      let operand: readonly PendingToken[] = [first];
      if (macro.variadic && body[at]?.text === "__VA_OPT__" && body === macro.body) {
        const close = body[at + 1]?.text === "(" ? closingParenthesis(body, at + 1) : -1;
        if (close < 0) use.fail(`__VA_OPT__ in the macro ${macro.name} lacks its parentheses`);
        operand = full(variable).length > 0 ? fill(body.slice(at + 2, close)) : [];
        at = close;
      } else if (parameter !== undefined) {
        operand = quoting || pasting || body[at + 1]?.text === "##" ? raw(parameter) : full(parameter);
      } else if (quoting) use.fail(`# in the macro ${macro.name} is not followed by a parameter`);
      if (quoting) {
        operand = [stringify(operand)];
        use.spend(operand[0]!.text.length);
      }
      use.spend(operand.length + 1);

      const commaRule: boolean = pasting && !leftIsEmpty && parameter === variable && result.at(-1)?.text === ",";
      if (commaRule && use.arguments[variable] === undefined) result.pop();
      const joins: boolean = pasting && !leftIsEmpty && !commaRule && result.length > 0;
      operand.forEach((token, index) => {
        if (index > 0 || commaRule) result.push(token);
        else if (joins) result.push(paste(result.pop()!, token, use));
        else result.push(token.spaced === first.spaced ? token : { ...token, spaced: first.spaced });
      });
      leftIsEmpty = operand.length === 0 && !joins;
    }
    return result;
  }
  return fill(macro.body);
}
