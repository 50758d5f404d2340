/**
 * Lowers nodes of the loop AST to a function of the values that they take from outside, for any output language.
 *
 * The function's body holds none of the user's text and knows no layout. Each element has one subscript, its distance
 * in cells from a captured pointer or from the start of a buffer; where that pointer leads to tables of rows, earlier
 * subscripts pick the row. `a[i][j] += alpha * p[j].x` becomes
 *
 *     a[i * a_stride + j] += alpha * p_x[j * p_x_stride]
 *
 * and the call site works out `a_stride` with `sizeof`, so it is right however the caller's types are declared.
 */
import { isApproximated } from "../ir/approximations.js";
import { fusedProductOf, mapRoundedOperands } from "../ir/contraction.js";
import {
  binary,
  constant,
  expressionKey,
  index,
  mapOperands,
  readsData,
  type Binary,
  type Element,
  type Expression,
  type Local,
} from "../ir/expression.js";
import { descendantsOf, mapBodies, type LoopProgram, type Node } from "../ir/loop-ast.js";
import { tablesOf, type ScopArray } from "../ir/scop.js";
import { INDEX, INT, scalarOf, type ScalarType, type ValueType } from "../ir/types.js";
import { variablesOf } from "../polyhedral/affine.js";
import { variablesIn } from "../ir/uses.js";
import { mayTrap } from "../ir/traps.js";
import { mapOwnExpressions } from "../ir/nodes.js";
import { addressingOf, type Measure } from "./outline-layout.js";

/** How the call site gets a value. */
export type ValueSource =
  /** Its counter, parameter or local of the same name. */
  | { readonly kind: "variable" }
  /** A `captured` expression, or a call on such expressions and on its counters. */
  | { readonly kind: "expression"; readonly value: Expression }
  /** The value of a scalar in memory that the body only reads. */
  | { readonly kind: "scalar"; readonly array: ScopArray }
  | ({ readonly kind: "stride" } & Measure)
  /** The bytes from one thread's copy of a heap buffer to the next thread's. */
  | { readonly kind: "thread-pitch" };

/** How the call site gets a pointer. */
export type PointerSource =
  /** Its heap buffer, stack buffer or captured pointer of the same name. */
  | { readonly kind: "variable" }
  /** The address of its local, which the body writes. */
  | { readonly kind: "local"; readonly local: Local }
  /** The address of a scalar, the table of a `rows` layout, or else the cell at distance 0, which need not exist. */
  | { readonly kind: "array"; readonly array: ScopArray };

/** By value. A `counter` is named by `index` nodes and has the type `INDEX`; a `local` is named by `local` nodes. */
export interface ValueCapture {
  readonly kind: "counter" | "local";
  readonly name: string;
  readonly type: ValueType;
  readonly source: ValueSource;
}

/** Named by elements. Cells that are written through one pointer are reached through no other. */
export interface PointerCapture {
  readonly kind: "pointer";
  readonly name: string;
  /** Of a cell. */
  readonly type: ScalarType;
  /** So many levels of pointers lie between it and the cells, and its elements have a subscript for each. */
  readonly tables: number;
  readonly written: boolean;
  /** For a per-thread buffer, a captured counter: inside a team, thread `t` adds `t` times that many bytes. */
  readonly threadPitch?: string;
  readonly source: PointerSource;
}

export type Capture = ValueCapture | PointerCapture;

export interface Outlined {
  /** Counters, then locals, then pointers. Names are hints as in the loop AST, and are unique within each kind. */
  readonly captures: readonly Capture[];
  readonly body: readonly Node[];
}

const VARIABLE = { kind: "variable" } as const;
const THREAD_PITCH = "thread_pitch#outlined";

/** Where the nodes are part of an outlined body, that is `enclosing`; all sources are then `variable` or `local`. */
export function outline(
  nodes: readonly Node[],
  { scop, buffers }: Pick<LoopProgram, "scop" | "buffers">,
  enclosing?: Outlined,
): Outlined {
  const captures = new Map<string, Capture>();
  const capture = (wanted: Capture): void => {
    const key = `${wanted.kind} ${wanted.name}`;
    if (!captures.has(key)) captures.set(key, wanted);
  };
  const written = writtenIn(nodes);
  const arrayOf = (name: string): ScopArray | undefined =>
    enclosing ? undefined : scop.arrays.find((array) => array.name === name && array.layout.kind !== "temporary");
  const byValue = (name: string, type: ValueType, source: ValueSource): Local => {
    capture({ kind: "local", name, type, source });
    return { kind: "local", type, name };
  };

  const captureBuffer = ({ array: name, type }: Element): void => {
    const outer = enclosing?.captures.find(
      (other): other is PointerCapture => other.kind === "pointer" && other.name === name,
    );
    const threadPitch = buffers.some((buffer) => buffer.name === name && buffer.perThread) ? THREAD_PITCH : undefined;
    if (threadPitch) {
      const source = enclosing ? VARIABLE : ({ kind: "thread-pitch" } as const);
      capture({ kind: "counter", name: threadPitch, type: INDEX, source });
    }
    const facts = { tables: outer?.tables ?? 0, written: written.has(`array ${name}`), threadPitch };
    capture({ kind: "pointer", name, type: outer?.type ?? scalarOf(type), ...facts, source: VARIABLE });
  };

  const lowerElement = (element: Element, bound: ReadonlySet<string>): Expression => {
    const inner = (subscripts: readonly Expression[]): Element => ({
      ...element,
      subscripts: subscripts.map((subscript) => lower(subscript, bound)),
    });
    const isOwn = bound.has(`array ${element.array}`);
    const array = isOwn ? undefined : arrayOf(element.array);
    if (!array) {
      if (!isOwn) captureBuffer(element);
      return inner(element.subscripts.length > 0 ? element.subscripts : [index(0)]);
    }
    const { name, type, layout } = array;
    const isWritten = written.has(`array ${name}`);
    if (layout.kind === "scalar" && !isWritten) return byValue(`${name}#scalar`, type, { kind: "scalar", array });
    const { measures, subscriptsAt } = addressingOf(array);
    const subscripts = subscriptsAt(element.subscripts);
    const named = variablesIn(subscripts);
    for (const measure of measures) {
      if (named.has(measure.name))
        capture({ kind: "counter", name: measure.name, type: INDEX, source: { kind: "stride", ...measure } });
    }
    const tables = tablesOf(array);
    capture({ kind: "pointer", name, type, tables, written: isWritten, source: { kind: "array", array } });
    return inner(subscripts);
  };

  const lower = (node: Expression, bound: ReadonlySet<string>): Expression => {
    const { type } = node;
    const isFixed = (value: Expression): boolean =>
      !readsData(value) && !mayTrap(value) && ![...variablesIn([value])].some((name) => bound.has(`counter ${name}`));
    const atCallSite = (hint: string, value: Expression): Local =>
      byValue(`${hint}#${expressionKey(value)}`, value.type, { kind: "expression", value });
    // The source's compiler may know the operands, which only the call site shows.
    if (isApproximated(node) && !type.lanes && !scop.readsFlags && isFixed(node))
      return atCallSite(`${node.callee}_value`, node);
    const product = fusedProductOf(node);
    if (product && isFixed(product)) {
      const factors = foldedFactors(product, (factor) => atCallSite("factor", factor));
      return mapRoundedOperands(node, (operand) => factors.get(operand) ?? lower(operand, bound));
    }
    switch (node.kind) {
      case "element":
        return lowerElement(node, bound);
      case "captured":
        return byValue(`${hintFor(node.text)}#captured ${type.name} ${node.text}`, type, {
          kind: "expression",
          value: node,
        });
      case "index":
        for (const name of variablesOf(node.value, new Set())) {
          if (!bound.has(`counter ${name}`)) capture({ kind: "counter", name, type: INDEX, source: VARIABLE });
        }
        return node;
      case "local": {
        if (bound.has(`local ${node.name}`)) return node;
        if (!written.has(`local ${node.name}`)) return byValue(node.name, type, VARIABLE);
        const name = `${node.name}#address`;
        const source = { kind: "local", local: node } as const;
        capture({ kind: "pointer", name, type: scalarOf(type), tables: 0, written: true, source });
        return { kind: "element", type, array: name, subscripts: [index(0)] };
      }
      default:
        return mapOperands(node, (operand) => lower(operand, bound));
    }
  };

  const lowerList = (list: readonly Node[], bound: Set<string>): Node[] =>
    list.flatMap((node): Node[] => {
      if (node.kind === "instance") return [{ ...node, body: lowerList(node.body, bound) }];
      if (node.kind === "prefetch" && /^(rows|scalar)$/.test(arrayOf(node.element.array)?.layout.kind ?? "")) return [];
      if (node.kind === "declare") {
        const value = node.value && lower(node.value, bound);
        bound.add(`local ${node.local.name}`);
        return [{ ...node, value }];
      }
      const own =
        node.kind === "team"
          ? { ...node, when: node.when && lower(node.when, bound) }
          : mapOwnExpressions(node, (expression) => lower(expression, bound));
      if (node.kind === "let") bound.add(`counter ${node.counter}`);
      if (node.kind === "buffer") bound.add(`array ${node.name}`);
      const counter = node.kind === "loop" ? [`counter ${node.counter}`] : [];
      return [mapBodies(own, (body) => lowerList(body, new Set([...bound, ...counter])))];
    });

  const body = lowerList(nodes, new Set());
  const ofKind = (kind: Capture["kind"]): Capture[] => [...captures.values()].filter((one) => one.kind === kind);
  return { captures: [...ofKind("counter"), ...ofKind("local"), ...ofKind("pointer")], body };
}

/** Clang rounds a product of constants before it adds. As the factors of such a product, we pass the product and 1. */
function foldedFactors(product: Binary, pass: (factor: Expression) => Local): Map<Expression, Expression> {
  const scalar = (node: Expression): Expression => (node.kind === "splat" ? node.operand : node);
  const [left, right] = [scalar(product.left), scalar(product.right)];
  const { type } = left;
  if (type.lanes || right.type.lanes || product.left === product.right) return new Map();
  const isKnown = (factor: Expression): Expression => ({
    kind: "call",
    type: INT,
    callee: "__builtin_constant_p",
    operands: [factor],
  });
  const condition = binary("&&", isKnown(left), isKnown(right));
  const passed = (factor: Expression, whenTrue: Expression): [Expression, Expression] => {
    const operand = pass({ kind: "conditional", type, condition, whenTrue, whenFalse: scalar(factor) });
    return [factor, factor.kind === "splat" ? { ...factor, operand } : operand];
  };
  return new Map([passed(product.left, binary("*", left, right)), passed(product.right, constant(1, type))]);
}

function writtenIn(nodes: readonly Node[]): Set<string> {
  const targets = descendantsOf(nodes).flatMap((node) => (node.kind === "assign" ? [node.target] : []));
  return new Set(targets.map((target) => (target.kind === "local" ? `local ${target.name}` : `array ${target.array}`)));
}

/** `m_scale` for `m->scale`. */
export function hintFor(text: string): string {
  return (text.match(/[A-Za-z]\w*/g) ?? ["value"]).slice(0, 3).join("_");
}
