/**
 * Macro replacement (C17 6.10.3) with a stack of frames, one for each expansion being rescanned. A macro is disabled
 * while its frame is on the stack, and its name is painted if it is read in that time. A spent frame is popped only
 * when a further token is needed, so the expansion of a use that ends a body still sees the outer macro as disabled.
 */
import type { Lexeme } from "./lexer.js";
import { LIMITS, type Allowance } from "./limits.js";
import { readInteger } from "../../model/literals.js";
import { substitute, type Macro } from "./macro.js";
import type { MacroTable } from "./macro-table.js";
import type { MacroUse, PendingToken } from "./trace.js";

/** The text after a use, from which it may take its arguments. */
export interface Following {
  readonly startsWithParenthesis: () => boolean;
  readonly next: () => Lexeme | undefined;
}

export interface Surroundings {
  readonly macros: MacroTable;
  readonly allowance: Allowance;
  /** The value of `__LINE__` and its like. */
  readonly dynamicValue: (name: string) => Lexeme | undefined;
  readonly fail: (message: string) => never;
}

export interface Expansion {
  readonly tokens: readonly PendingToken[];
  readonly uses: readonly MacroUse[];
}

interface Frame {
  readonly tokens: readonly PendingToken[];
  next: number;
  readonly macro: Macro | undefined;
  /** The lengths of the output and of the list of uses when the expansion began. */
  readonly outputStart: number;
  readonly usesStart: number;
}

const LONGEST_OPERAND = 512;

/** An integer constant with perhaps a sign, or anything in one pair of parentheses. */
function isOperand(tokens: readonly Lexeme[]): boolean {
  const first = tokens[0]?.text;
  if (first !== "(") return tokens.length === (first === "-" ? 2 : 1) && readInteger(tokens.at(-1)!.text) !== undefined;
  let depth = 0;
  const close = tokens.findIndex(({ text }) => (depth += text === "(" ? 1 : text === ")" ? -1 : 0) === 0);
  return close === tokens.length - 1;
}

/** Expands one use in the text, with `following`, or the operands of a directive, without. */
export function expand(tokens: readonly Lexeme[], surroundings: Surroundings, following?: Following): Expansion {
  const expander = new Expander(surroundings, following === undefined);
  return { tokens: expander.scan(tokens, following), uses: expander.uses };
}

class Expander {
  readonly uses: MacroUse[] = [];
  private readonly frames: Frame[] = [];
  private readonly disabled = new Set<string>();
  private depth = 0;
  private spent = 0;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly inDirective: boolean,
  ) {}

  scan(tokens: readonly PendingToken[], following?: Following): PendingToken[] {
    if (++this.depth > LIMITS.nesting) this.surroundings.fail(`macro uses nest more than ${LIMITS.nesting} deep`);
    const floor = this.frames.length;
    const output: PendingToken[] = [];
    let spaceOwed = false;
    this.frames.push({ tokens, next: 0, macro: undefined, outputStart: 0, usesStart: 0 });
    while (this.frames.length > floor) {
      const frame = this.frames.at(-1)!;
      if (frame.next === frame.tokens.length) {
        this.pop();
        this.markOperand(frame, output);
        continue;
      }
      let token = this.take(frame);
      if (spaceOwed && !token.spaced) token = { ...token, spaced: true };
      spaceOwed = false;
      const macro = this.macroNamedBy(token, output);
      if (!macro || (macro.parameters && !this.parenthesisFollows(floor, following))) {
        output.push(token);
        continue;
      }
      const supplied = macro.parameters ? this.collectArguments(macro, floor, following) : [];
      const usesStart = this.uses.length;
      this.uses.push({ macro, argumentCount: supplied.length });
      const replacement = this.replace(macro, supplied);
      if (replacement[0]) replacement[0] = { ...replacement[0], spaced: token.spaced };
      else spaceOwed = token.spaced;
      this.disabled.add(macro.name);
      this.frames.push({ tokens: replacement, next: 0, macro, outputStart: output.length, usesStart });
    }
    this.depth--;
    return output;
  }

  private macroNamedBy(token: PendingToken, output: readonly PendingToken[]): Macro | undefined {
    if (token.kind !== "name" || token.painted) return undefined;
    const tested = this.inDirective && output.at(output.at(-1)?.text === "(" ? -2 : -1)?.text === "defined";
    return tested ? undefined : this.surroundings.macros.get(token.text);
  }

  private replace(macro: Macro, supplied: readonly (readonly PendingToken[])[]): PendingToken[] {
    const dynamic = macro.origin === "library" ? this.surroundings.dynamicValue(macro.name) : undefined;
    if (dynamic) return [dynamic];
    return substitute(macro, {
      arguments: supplied,
      expand: (argument) => this.scan(argument),
      consume: (token) => this.release(token),
      spend: (tokens) => this.spend(tokens),
      fail: this.surroundings.fail,
    });
  }

  private take(frame: Frame): PendingToken {
    this.spend(1);
    const token = frame.tokens[frame.next++]!;
    return token.kind === "name" && this.disabled.has(token.text) ? { ...token, painted: true } : token;
  }

  private pop(): void {
    const { macro } = this.frames.pop()!;
    if (macro) this.disabled.delete(macro.name);
  }

  /** The innermost frame above `floor` that has a token left. */
  private liveFrame(floor: number): Frame | undefined {
    for (; this.frames.length > floor; this.pop()) {
      const frame = this.frames.at(-1)!;
      if (frame.next < frame.tokens.length) return frame;
    }
    return undefined;
  }

  private parenthesisFollows(floor: number, following: Following | undefined): boolean {
    const frame = this.liveFrame(floor);
    return frame ? frame.tokens[frame.next]!.text === "(" : (following?.startsWithParenthesis() ?? false);
  }

  private collectArguments(macro: Macro, floor: number, following: Following | undefined): PendingToken[][] {
    const next = (): PendingToken => {
      const frame = this.liveFrame(floor);
      const token = frame ? this.take(frame) : following?.next();
      return token ?? this.surroundings.fail(`the arguments of the macro ${macro.name} are never closed`);
    };
    const wanted = macro.parameters!.length;
    const supplied: PendingToken[][] = [[]];
    this.release(next());
    for (let depth = 0, token = next(); depth > 0 || token.text !== ")"; token = next()) {
      depth += token.text === "(" ? 1 : token.text === ")" ? -1 : 0;
      if (token.text === "," && depth === 0 && !(macro.variadic && supplied.length === wanted)) supplied.push([]);
      else supplied.at(-1)!.push(token);
    }
    const none = supplied.length === 1 && supplied[0]!.length === 0;
    if (none && wanted === (macro.variadic ? 1 : 0)) return [];
    if (supplied.length === wanted || (macro.variadic && supplied.length === wanted - 1)) return supplied;
    const expected = macro.variadic ? `at least ${wanted - 1}` : wanted;
    return this.surroundings.fail(`the macro ${macro.name} takes ${expected} arguments, not ${supplied.length}`);
  }

  /** The uses behind a marked token count as ordinary ones once the token is taken apart. */
  private release({ mark }: PendingToken): void {
    for (const use of mark?.uses ?? []) this.uses.push(use);
    this.spend(mark?.uses.length ?? 0);
  }

  private markOperand({ macro, outputStart, usesStart }: Frame, output: PendingToken[]): void {
    if (!macro || macro.parameters || this.inDirective || (macro.origin !== "file" && macro.origin !== "flag")) return;
    if (output.length - outputStart > LONGEST_OPERAND) return;
    const tokens = output.slice(outputStart);
    this.spend(tokens.length);
    if (!isOperand(tokens)) return;
    this.release(tokens[0]!);
    const uses = this.uses.splice(usesStart);
    const macros = new Set(uses.map((use) => use.macro));
    for (const token of tokens) for (const inner of token.mark?.macros ?? []) macros.add(inner);
    this.spend(macros.size);
    const mark = { macro, length: tokens.length, lastText: tokens.at(-1)!.text, uses, macros };
    output[outputStart] = { ...tokens[0]!, mark };
  }

  private spend(tokens: number): void {
    const { allowance, fail } = this.surroundings;
    this.spent += tokens;
    allowance.tokens -= tokens;
    if (this.spent > LIMITS.tokensPerUse) fail(`this macro use passes the limit of ${LIMITS.tokensPerUse} tokens`);
    if (allowance.tokens < 0) fail("the file's macro uses together pass the limit on tokens");
  }
}
