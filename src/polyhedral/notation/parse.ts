/** The entry points of the parser, and the grammar around formulas: parameters, tuples and unions. */
import { affine, type Affine } from "../affine.js";
import { TooComplex, withBudget } from "../budget.js";
import { claimName, type Part, type Tuple, type Union, type UnionMap, type UnionSet } from "../relation.js";
import { type IntegerSet, intersect, UNIVERSE } from "../set.js";
import { FormulaParser } from "./formula.js";
import { affineOf, compare, whole } from "./quantity.js";
import { quote, Tokens } from "./tokens.js";

const BASE_BUDGET = 3_000_000;
const BUDGET_PER_CHARACTER = 40;
/** For the parameters, and for the tuples of one part. */
const VARIABLE_LIMIT = 1000;

function parseWhole<T>(text: string, parse: (tokens: Tokens) => T): T {
  const tokens = new Tokens(text);
  try {
    const result = withBudget(BASE_BUDGET + BUDGET_PER_CHARACTER * text.length, () => parse(tokens));
    return tokens.current.kind === "end" ? result : tokens.expected("the end");
  } catch (error) {
    if (error instanceof TooComplex) tokens.giveUp(`too complex: ${error.message}`);
    throw error;
  }
}

/** A bare formula, such as `0 <= i < n or i = -1`. Every name is a variable. Throws `NotationError`, as all here do. */
export function parseConstraints(text: string): IntegerSet {
  return parseWhole(text, (tokens) => new FormulaParser(tokens, (name) => name).condition());
}

/** An expression without `min` and `max`, such as `2i + floor(n/4)`. */
export function parseAffine(text: string): Affine {
  return parseWhole(text, (tokens) => {
    const start = tokens.current;
    const value = affineOf(new FormulaParser(tokens, (name) => name).expression());
    return value ?? tokens.fail("expected an integer expression without min and max; put a division in floor()", start);
  });
}

export function parseSet(text: string): UnionSet {
  return parseWhole(text, (tokens) => parseUnion(tokens, false)) as UnionSet;
}

export function parseMap(text: string): UnionMap {
  return parseWhole(text, (tokens) => parseUnion(tokens, true)) as UnionMap;
}

/** The members of a band: `[n] -> [{ S[i, j] -> [(i)] }, { S[i, j] -> [(j)] }]`. The list may have a name. */
export function parseMapList(text: string): UnionMap[] {
  return parseWhole(text, (tokens) => {
    const parameters = /^\s*\[[^{}\]]*\]\s*->/.test(text) ? parseParameters(tokens) : new Set<string>();
    if (tokens.current.kind === "name") tokens.next();
    return bracketed(tokens, () => parseUnion(tokens, true, parameters) as UnionMap);
  });
}

function parseParameters(tokens: Tokens, outer: ReadonlySet<string> = new Set()): Set<string> {
  const parameters = new Set<string>();
  if (tokens.at("[")) {
    bracketed(tokens, () => {
      const token = tokens.name();
      if (parameters.has(token.text)) tokens.fail(`${quote(token.text)} is declared twice`, token);
      if (parameters.add(token.text).size > VARIABLE_LIMIT)
        tokens.fail(`more than ${VARIABLE_LIMIT} parameters`, token);
    });
    tokens.expect("->");
  }
  return new Set([...outer, ...parameters]);
}

function parseUnion(tokens: Tokens, isMap: boolean, outer?: ReadonlySet<string>): Union {
  const parameters = parseParameters(tokens, outer);
  tokens.expect("{");
  const parts: Part[] = [];
  while (!tokens.at("}")) {
    parts.push(parsePart(tokens, parameters, isMap));
    if (!tokens.accept(";")) break;
  }
  tokens.expect("}");
  return { parameters: [...parameters], parts };
}

function bracketed<T>(tokens: Tokens, item: () => T): T[] {
  tokens.expect("[");
  const items = tokens.at("]") ? [] : tokens.list(item);
  tokens.expect("]");
  return items;
}

function parsePart(tokens: Tokens, parameters: ReadonlySet<string>, isMap: boolean): Part {
  const declared = new Map<string, string>();
  const taken = new Set(parameters);
  const variableOf = (name: string): string | undefined => (parameters.has(name) ? name : declared.get(name));
  const formula = new FormulaParser(tokens, variableOf);
  let set = UNIVERSE;

  /** A new name, an expression, or `name = expression`; `low:high` may stand for the expression. */
  function coordinate(): string {
    const { kind, text } = tokens.current;
    if (taken.size - parameters.size >= VARIABLE_LIMIT) tokens.fail(`more than ${VARIABLE_LIMIT} dimensions`);
    const declares = kind === "name" && variableOf(text) === undefined && [",", "]", "="].includes(tokens.peek().word);
    const variable = claimName(declares ? tokens.next().text : `c${taken.size - parameters.size}`, taken);
    if (!declares || tokens.accept("=")) {
      const self = whole(affine(variable));
      const value = formula.expression();
      const isRange = tokens.accept(":");
      set = intersect(
        set,
        compare(self, isRange ? ">=" : "=", value),
        isRange ? compare(self, "<=", formula.expression()) : UNIVERSE,
      );
    }
    if (declares) declared.set(text, variable);
    return variable;
  }

  function tuple(): Tuple {
    const name = tokens.current.kind === "name" ? tokens.next().text : "";
    return { name, variables: bracketed(tokens, coordinate) };
  }

  const tuples = !isMap && tokens.at(":") ? [] : [tuple()];
  if (isMap) {
    tokens.expect("->");
    tuples.push(tuple());
  } else if (tokens.at("->")) tokens.fail("expected a set, found a map");
  const hasCondition = tokens.accept(":") && !tokens.at("}") && !tokens.at(";");
  return { tuples, set: hasCondition ? intersect(set, formula.condition()) : set };
}
