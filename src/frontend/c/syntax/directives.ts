/** Reads the pragmas that direct loops: those of OpenMP 6.0, `clang loop`, and our own. */
import { LARGEST_COUNT, LARGEST_TILE, type Transformation } from "../../../ir/directive.js";
import { evaluateInteger } from "../preprocess/condition.js";
import type { Lexeme } from "../preprocess/lexer.js";
import type { CDirective } from "./ast.js";

/** The value of an enumerator. */
type Lookup = (name: string) => bigint | undefined;

export interface Clause {
  readonly name: string;
  /** Absent without parentheses. */
  readonly operands?: readonly (readonly Lexeme[])[];
}

/** For `partial` without a factor. */
const DEFAULT_COUNT = 4;

class Malformed extends Error {
  override readonly name: string = "Malformed";
}

function fail(message: string): never {
  throw new Malformed(message);
}

function clausesOf(words: readonly Lexeme[]): Clause[] {
  const clauses: Clause[] = [];
  for (let at = 0; at < words.length;) {
    const { kind, text: name } = words[at++]!;
    if (name === "," && clauses.length > 0) continue;
    if (kind !== "name") fail(`unexpected ${name}`);
    if (words[at]?.text !== "(") {
      clauses.push({ name });
      continue;
    }
    const operands: Lexeme[][] = [[]];
    for (let depth = 1; ;) {
      const word = words[++at] ?? fail(`the parenthesis after ${name} is never closed`);
      depth += word.text === "(" ? 1 : word.text === ")" ? -1 : 0;
      if (depth === 0) break;
      if (depth === 1 && word.text === ",") operands.push([]);
      else operands.at(-1)!.push(word);
    }
    at++;
    clauses.push({ name, operands });
  }
  return clauses;
}

/** Undefined where the words are no clauses. */
export function tryClausesOf(words: readonly Lexeme[]): Clause[] | undefined {
  try {
    return clausesOf(words);
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

function integersOf({ name, operands }: Clause, least: number, most: number, lookup: Lookup): number[] {
  if (!operands || operands.some((operand) => operand.length === 0)) fail(`${name} needs integers in parentheses`);
  return operands.map((operand) => {
    const tokens = operand.map((word): Lexeme => {
      if (word.kind !== "name") return word;
      const value = lookup(word.text) ?? fail(`${word.text} is no integer constant, macro or enumerator`);
      return { ...word, kind: "number", text: String(value) };
    });
    const signed = tokens.flatMap((word): Lexeme[] =>
      /^-\d/.test(word.text)
        ? [
            { ...word, kind: "punctuator", text: "-" },
            { ...word, text: word.text.slice(1) },
          ]
        : [word],
    );
    const value = evaluateInteger(signed, {
      isDefined: () => false,
      unknownName: () => undefined,
      query: () => false,
      charIsSigned: true,
      fail: () => fail(`an operand of ${name} is no integer constant`),
    });
    if (value < least || value > most) fail(`${name} takes integers from ${least} to ${most}, not ${value}`);
    return Number(value);
  });
}

function countOf(clause: Clause, lookup: Lookup): number {
  const [count, other] = integersOf(clause, 1, LARGEST_COUNT, lookup);
  return other === undefined ? count! : fail(`${clause.name} takes one integer`);
}

function bare({ name, operands }: Clause): void {
  if (operands) fail(`${name} takes no operands`);
}

/** The one clause that follows the name of a directive. */
function soleClause([head, clause, other]: readonly Clause[], allowed: readonly string[]): Clause | undefined {
  const unknown = [clause, other].find((each) => each && !allowed.includes(each.name));
  if (unknown) {
    const known = allowed.length > 0 ? `takes ${allowed.join(" or ")}` : "takes no clause";
    fail(`${head!.name} ${known}, not ${unknown.name}`);
  }
  return other ? fail(`${head!.name} takes only one clause`) : clause;
}

function readOpenMp(clauses: readonly Clause[], lookup: Lookup): Transformation {
  const head = clauses[0]!;
  if (head.operands) fail(`a clause must stand between ${head.name} and its operands`);
  switch (head.name) {
    case "tile": {
      const sizes = soleClause(clauses, ["sizes"]) ?? fail("tile needs a sizes clause, such as sizes(32, 32)");
      return { kind: "tile", sizes: integersOf(sizes, 1, LARGEST_TILE, lookup) };
    }
    case "unroll": {
      const clause = soleClause(clauses, ["full", "partial"]);
      if (!clause) return { kind: "unroll" };
      if (clause.name === "partial")
        return { kind: "unroll", count: clause.operands ? countOf(clause, lookup) : DEFAULT_COUNT };
      bare(clause);
      return { kind: "unroll", count: "full" };
    }
    case "interchange": {
      const clause = soleClause(clauses, ["permutation"]);
      const length = clause?.operands?.length ?? 2;
      if (length < 2) fail("permutation needs at least two places");
      const order = clause ? integersOf(clause, 1, length, lookup) : [2, 1];
      if (new Set(order).size < length) fail(`permutation must name each place from 1 to ${length} once`);
      return { kind: "interchange", order: order.map((place) => place - 1) };
    }
    case "fuse": {
      const clause = soleClause(clauses, ["looprange"]);
      if (!clause) return { kind: "fuse" };
      const [first, count, other] = integersOf(clause, 1, LARGEST_COUNT, lookup);
      if (count === undefined || other !== undefined) fail("looprange takes the first loop and a count");
      return { kind: "fuse", range: { first: first! - 1, count } };
    }
    case "reverse":
      soleClause(clauses, []);
      return { kind: "reverse" };
    default:
      return fail(`${head.name} is no loop transformation`);
  }
}

/** Clang distributes before it unrolls, in whatever order the options stand. */
function readClang(options: readonly Clause[], lookup: Lookup): Transformation[] {
  const steps = options.map((option): Transformation => {
    const { name, operands = [] } = option;
    const state = operands.map((operand) => operand.map(({ text }) => text).join(" ")).join();
    if (name === "unroll_count") return { kind: "unroll", count: countOf(option, lookup) };
    if (name === "distribute") return state === "enable" ? { kind: name } : fail("distribute takes enable or disable");
    if (name !== "unroll") return fail(`clang loop has no option ${name}`);
    if (state === "full") return { kind: name, count: state };
    return state === "enable" ? { kind: name } : fail("unroll takes enable, full or disable");
  });
  if (new Set(steps.map(({ kind }) => kind)).size < steps.length) fail("two options ask for the same transformation");
  return steps.sort((a, b) => Number(a.kind === "unroll") - Number(b.kind === "unroll"));
}

function readOwn(clauses: readonly Clause[], lookup: Lookup): CDirective {
  const expected = "expected skew, unroll_and_jam, parallel, vectorize or off";
  const head = clauses[0] ?? fail(expected);
  const { name } = head;
  const one = (transformation: Transformation): CDirective => {
    const depth = soleClause(clauses, ["depth"]);
    return {
      kind: "steps",
      steps: [depth ? { ...transformation, inside: countOf(depth, lookup) - 1 } : transformation],
    };
  };
  if (name === "skew") return one({ kind: name, factors: integersOf(head, -LARGEST_COUNT, LARGEST_COUNT, lookup) });
  if (name === "unroll_and_jam") return one({ kind: "unroll-and-jam", count: countOf(head, lookup) });
  if (name !== "parallel" && name !== "vectorize" && name !== "off") fail(`${expected}, not ${name}`);
  bare(head);
  if (name !== "off") return one({ kind: name });
  soleClause(clauses, []);
  return { kind: name };
}

/** `words` are the tokens of a pragma that directs loops. */
export function readDirective(words: readonly Lexeme[], lookup: Lookup): CDirective {
  try {
    const family = words[0]?.text ?? fail("a comment or the use of a macro is never closed");
    if (family === "omp") return { kind: "steps", steps: [readOpenMp(clausesOf(words.slice(1)), lookup)] };
    if (family === "clang") return { kind: "steps", steps: readClang(clausesOf(words.slice(2)), lookup) };
    return readOwn(clausesOf(words.slice(1)), lookup);
  } catch (error) {
    if (error instanceof Malformed) return { kind: "malformed", message: error.message };
    throw error;
  }
}
