/**
 * Typed expressions without side effects. Every conversion is explicit: both operands of an arithmetic operator have
 * its type, and both operands of a comparison have one type. Vector forms occur only in the loop AST.
 */
import { affine, affineKey, mentions, type Affine, type AffineLike } from "../polyhedral/affine.js";
import { TooComplex } from "../polyhedral/budget.js";
import { INDEX, INT, type ValueType } from "./types.js";

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>";
export type ComparisonOperator = "<" | "<=" | ">" | ">=" | "==" | "!=";
export type BinaryOperator = ArithmeticOperator | ComparisonOperator | "&&" | "||";

/** A cell of an array or buffer; a scalar has no subscripts. With a vector type, that cell and those after it. */
export interface Element {
  readonly kind: "element";
  readonly type: ValueType;
  readonly array: string;
  /** Of integer type. Those that are affine are `index` nodes. */
  readonly subscripts: readonly Expression[];
  /** In a statement, the id of the access that models it. */
  readonly access?: string;
}

/** A variable that a `declare` node introduces. No access models it. */
export interface Local {
  readonly kind: "local";
  readonly type: ValueType;
  readonly name: string;
}

export type Expression =
  | Element
  | Local
  /** `text` is a C constant of that type, such as `0.5f`, `3u` or `'a'`. */
  | { readonly kind: "literal"; readonly type: ValueType; readonly text: string }
  /** A function of counters and parameters, computed in 64 bits and then converted to `type`. */
  | { readonly kind: "index"; readonly type: ValueType; readonly value: Affine }
  /** A C expression of the enclosing function that is safe to evaluate and that the region cannot change: `alpha`. */
  | { readonly kind: "captured"; readonly type: ValueType; readonly text: string }
  | {
      readonly kind: "unary";
      readonly type: ValueType;
      readonly operator: "-" | "~" | "!";
      readonly operand: Expression;
    }
  | {
      readonly kind: "binary";
      readonly type: ValueType;
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
      /** On a floating-point sum or difference: the operand whose product may go unrounded. See `contraction.ts`. */
      readonly fuses?: Side;
      /** The C compiler's vectorizer must not take the operands' products into this operation. */
      readonly isFenced?: true;
    }
  /** Evaluates one arm only. Where the condition is over vectors, both arms are evaluated. */
  | {
      readonly kind: "conditional";
      readonly type: ValueType;
      readonly condition: Expression;
      readonly whenTrue: Expression;
      readonly whenFalse: Expression;
      /** Both arms count as evaluated, since that is harmless: no branch is needed. A printer may still make one. */
      readonly eager?: boolean;
      /**
       * On vectors. With `arm`, `whenTrue` is evaluated only if some lane chooses it. With `lanes`, it is a load, or
       * what took its place, and touches only the cells of the lanes that choose it.
       */
      readonly skips?: "arm" | "lanes";
    }
  /** `implicit` says that C makes this conversion by itself in this place. */
  | { readonly kind: "convert"; readonly type: ValueType; readonly operand: Expression; readonly implicit: boolean }
  /** A pure function of the C library, such as `sqrtf` or `abs`. In the loop AST, also an operation of `paired.ts`. */
  | {
      readonly kind: "call";
      readonly type: ValueType;
      readonly callee: string;
      readonly operands: readonly Expression[];
    }
  /** The least or greatest of two or more `INDEX` values. */
  | {
      readonly kind: "extremum";
      readonly type: ValueType;
      readonly operator: "min" | "max";
      readonly operands: readonly Expression[];
    }
  /** One scalar in all lanes. */
  | { readonly kind: "splat"; readonly type: ValueType; readonly operand: Expression }
  /** One scalar for each lane. */
  | { readonly kind: "vector"; readonly type: ValueType; readonly operands: readonly Expression[] }
  | { readonly kind: "lane"; readonly type: ValueType; readonly operand: Expression; readonly lane: number };

export type Binary = Extract<Expression, { kind: "binary" }>;
export type Side = "left" | "right";

export function index(value: AffineLike, type: ValueType = INDEX): Expression {
  return { kind: "index", type, value: affine(value) };
}

export function extremum(operator: "min" | "max", operands: readonly Expression[]): Expression {
  if (operands.length === 0) throw new TooComplex("a loop has no bound");
  return operands.length === 1 ? operands[0]! : { kind: "extremum", type: INDEX, operator, operands };
}

const TRUTH_VALUED: ReadonlySet<BinaryOperator> = new Set(["<", "<=", ">", ">=", "==", "!=", "&&", "||"]);

export function isTruthValued(operator: BinaryOperator): boolean {
  return TRUTH_VALUED.has(operator);
}

/** The floating-point product that the operand is, or negates. */
export function productIn(operand: Expression): Binary | undefined {
  const node = operand.kind === "unary" ? operand.operand : operand;
  return node.kind === "binary" && node.operator === "*" && node.type.kind === "float" ? node : undefined;
}

/** A sum fuses the first of its products that is no constant, among those on the sides that `mayFuse` admits. */
export function binary(
  operator: BinaryOperator,
  left: Expression,
  right: Expression,
  mayFuse: (side: Side) => boolean = () => true,
): Expression {
  const node: Binary = { kind: "binary", type: isTruthValued(operator) ? INT : left.type, operator, left, right };
  if (node.type.kind !== "float" || (operator !== "+" && operator !== "-")) return node;
  const isConstant = (part: Expression): boolean =>
    part.kind === "literal" || (/^(unary|binary|convert)$/.test(part.kind) && operandsOf(part).every(isConstant));
  const fuses = (["left", "right"] as const).find(
    (side) => productIn(node[side]) && !isConstant(node[side]) && mayFuse(side),
  );
  return fuses ? { ...node, fuses } : node;
}

export function convert(operand: Expression, type: ValueType, implicit: boolean = false): Expression {
  return operand.type.name === type.name ? operand : { kind: "convert", type, operand, implicit };
}

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case "element":
      return expression.subscripts;
    case "unary":
    case "convert":
    case "splat":
    case "lane":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "conditional":
      return [expression.condition, expression.whenTrue, expression.whenFalse];
    case "call":
    case "extremum":
    case "vector":
      return expression.operands;
    default:
      return [];
  }
}

/** Whether all operands but the first may go unevaluated. */
export function isLazy(node: Expression): boolean {
  if (node.kind === "conditional") return !node.eager;
  return node.kind === "binary" && (node.operator === "&&" || node.operator === "||");
}

export function readsData(expression: Expression): boolean {
  return nodesOf(expression).some(({ kind }) => kind === "element" || kind === "local");
}

export function dependsOn(expression: Expression, counter: string | undefined): boolean {
  return (
    counter !== undefined && nodesOf(expression).some((node) => node.kind === "index" && mentions(node.value, counter))
  );
}

/** The subscripts, if all are affine. */
export function affineCellOf({ subscripts }: Element): Affine[] | undefined {
  const cell = subscripts.flatMap((subscript) => (subscript.kind === "index" ? [subscript.value] : []));
  return cell.length === subscripts.length ? cell : undefined;
}

/** The subexpressions that are evaluated whenever the expression is. */
export function alwaysEvaluated(node: Expression): Expression[] {
  const found: Expression[] = [];
  const visit = (part: Expression): void => {
    found.push(part);
    (isLazy(part) ? operandsOf(part).slice(0, 1) : operandsOf(part)).forEach(visit);
  };
  visit(node);
  return found;
}

/** Whether it is a truth value, or joins truth values by `&` and `|`. */
export function isTest(node: Expression): boolean {
  const joins = node.kind === "binary" && (node.operator === "&" || node.operator === "|");
  return joins ? operandsOf(node).every(isTest) : isTruth(node);
}

/** A small integer in any type. */
export function constant(value: number, type: ValueType): Expression {
  return convert({ kind: "literal", type: INT, text: String(value) }, type, true);
}

/** Whether its value is 0 or 1, as that of a comparison. */
export function isTruth(expression: Expression): boolean {
  if (expression.kind === "binary") return isTruthValued(expression.operator);
  return expression.kind === "unary" && expression.operator === "!";
}

/** A truth value over vectors has lanes even if its type does not say so. */
export function laneCountOf(expression: Expression): number | undefined {
  if (expression.type.lanes || !isTruth(expression)) return expression.type.lanes;
  return operandsOf(expression).map(laneCountOf).find(Boolean);
}

export function isVectorValued(expression: Expression): boolean {
  return laneCountOf(expression) !== undefined;
}

/** The same node over changed operands. */
export function mapOperands(expression: Expression, change: (operand: Expression) => Expression): Expression {
  switch (expression.kind) {
    case "element":
      return { ...expression, subscripts: expression.subscripts.map((operand) => change(operand)) };
    case "unary":
    case "convert":
    case "splat":
    case "lane":
      return { ...expression, operand: change(expression.operand) };
    case "binary":
      return { ...expression, left: change(expression.left), right: change(expression.right) };
    case "conditional":
      return {
        ...expression,
        condition: change(expression.condition),
        whenTrue: change(expression.whenTrue),
        whenFalse: change(expression.whenFalse),
      };
    case "call":
    case "extremum":
    case "vector":
      return { ...expression, operands: expression.operands.map((operand) => change(operand)) };
    default:
      return expression;
  }
}

/** Top down: where `replace` gives a node, that node stands and is not entered. */
export function rewrite(expression: Expression, replace: (node: Expression) => Expression | undefined): Expression {
  return replace(expression) ?? mapOperands(expression, (operand) => rewrite(operand, replace));
}

/** The node and all below it, parents first. */
export function nodesOf(expression: Expression, into: Expression[] = []): Expression[] {
  into.push(expression);
  for (const operand of operandsOf(expression)) nodesOf(operand, into);
  return into;
}

function labelOf(node: Expression): string {
  switch (node.kind) {
    case "element":
      return node.array;
    case "local":
      return node.name;
    case "literal":
    case "captured":
      return node.text;
    case "index":
      return affineKey(node.value);
    case "call":
      return node.callee;
    case "lane":
      return String(node.lane);
    case "binary":
      return node.operator + (node.fuses ?? "");
    default:
      return "operator" in node ? node.operator : "";
  }
}

const keys = new WeakMap<Expression, string>();

/** Equal for expressions that are written alike, whichever accesses model them. */
export function expressionKey(node: Expression): string {
  const known = keys.get(node);
  if (known !== undefined) return known;
  const operands = operandsOf(node).map((operand) =>
    node.kind === "element" && operand.kind === "index" ? affineKey(operand.value) : expressionKey(operand),
  );
  const key = `${node.kind} ${node.type.name}${node.type.lanes ?? ""} ${labelOf(node)}(${operands.join(",")})`;
  if (operands.length > 0) keys.set(node, key);
  return key;
}
