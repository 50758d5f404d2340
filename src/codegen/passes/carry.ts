/**
 * Predictive commoning: a value that one iteration stores or gathers, and that the next would load again, stays in a
 * local. It takes the way through memory out of a recurrence, and lets a stencil across lanes gather each vector once.
 *
 *     for (i = 1; i < n; i++)               kept = a[0];
 *       a[i] = a[i - 1] * x;          =>    for (i = 1; i < n; i++) { a[i] = next = kept * x; kept = next; }
 *
 * The body is followed once with a table of the cells whose values are at hand. A load can be carried if the table at
 * the end has its cells for the next iteration, and no store before the load can touch them.
 */
import {
  alwaysEvaluated,
  expressionKey,
  rewrite,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import { affine, plus, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { flatten, localNameFor, mapOwnExpressions, withValue } from "../../ir/nodes.js";
import { affineSubscripts, mayOverlap } from "./overlap.js";
import type { PassContext } from "./pass.js";
import { mapLoopsKnowing, mayHavePreheader } from "./walk.js";

/** One load or store, of an element or of a vector of elements. */
interface Value {
  readonly place: Expression;
  readonly cells: readonly Element[];
  readonly isStored: boolean;
  /** For a load, whether no store of this iteration can precede it. */
  readonly isExposed: boolean;
  local?: Local;
}

function cellsOf(node: Expression): Element[] | undefined {
  const parts = node.kind === "vector" ? node.operands : [node];
  return parts.every((part) => part.kind === "element" && !affineSubscripts(part).includes(undefined))
    ? (parts as Element[])
    : undefined;
}

/** The loads that the expression always makes; a gather is one. */
function loadsOf(root: Expression): Expression[] {
  const loads = alwaysEvaluated(root).filter(cellsOf);
  const gathered = new Set(loads.flatMap((load) => (load.kind === "vector" ? load.operands : [])));
  return loads.filter((load) => !gathered.has(load));
}

/** What the action completes a store to: its target, or with the last lane of a scatter, all that scatter's targets. */
function storeOf(actions: readonly Node[], at: number): Expression | undefined {
  const action = actions[at]!;
  if (action.kind !== "assign" || action.target.kind !== "element") return undefined;
  if (action.value.kind !== "lane") return action.target;
  const { operand, lane } = action.value;
  const stores = actions
    .slice(at - lane, at + 1)
    .flatMap((store, offset) =>
      store.kind === "assign" &&
      store.value.kind === "lane" &&
      store.value.lane === offset &&
      expressionKey(store.value.operand) === expressionKey(operand)
        ? [store.target]
        : [],
    );
  return stores.length === operand.type.lanes ? { kind: "vector", type: operand.type, operands: stores } : undefined;
}

function carried(loop: Loop, facts: readonly Constraint[], { fresh }: PassContext): Node[] {
  const actions = flatten(loop.body);
  if (loop.simd || loop.tile || !mayHavePreheader(loop)) return [loop];
  if (!actions.every(({ kind }) => kind === "assign" || kind === "declare")) return [loop];
  const overlaps = (cells: readonly Element[], other: Element): boolean =>
    cells.some((cell) => mayOverlap(cell, other, facts));
  const atHand = new Map<string, Value>();
  const stored: Element[] = [];
  const steps = actions.map((action, at) => {
    const uses = new Map<string, Value>();
    const loads: Value[] = [];
    for (const place of (action.kind === "assign" || action.kind === "declare") && action.value
      ? loadsOf(action.value)
      : []) {
      const key = expressionKey(place);
      if (!atHand.has(key)) {
        const cells = cellsOf(place)!;
        loads.push({ place, cells, isStored: false, isExposed: !stored.some((other) => overlaps(cells, other)) });
        atHand.set(key, loads.at(-1)!);
      }
      uses.set(key, atHand.get(key)!);
    }
    if (action.kind !== "assign" || action.target.kind !== "element") return { action, uses, loads };
    const { target } = action;
    stored.push(target);
    for (const [key, { cells }] of atHand) if (overlaps(cells, target)) atHand.delete(key);
    const place = storeOf(actions, at);
    const cells = place && cellsOf(place);
    // Lanes that are one cell would not all keep their values.
    const isDistinct = cells?.every((cell, lane) => !overlaps(cells.slice(0, lane), cell));
    const store: Value | undefined =
      place && cells && isDistinct ? { place, cells, isStored: true, isExposed: false } : undefined;
    if (store) atHand.set(expressionKey(store.place), store);
    return { action, uses, loads, store };
  });

  const at = (place: Expression, value: Affine): Expression => withValue(place, loop.counter, value);
  const carries = steps
    .flatMap(({ loads }) => loads)
    .flatMap((load) => {
      const key = expressionKey(at(load.place, plus(loop.counter, 1)));
      const source = load.isExposed ? atHand.get(key) : undefined;
      const isFixed = key === expressionKey(load.place);
      const pays = load.place.kind === "vector" ? source !== load : source?.isStored && !isFixed;
      return source && pays ? [{ load, source }] : [];
    });
  if (carries.length === 0) return [loop];

  const localOf = (value: Value, role: string): Local => ({
    kind: "local",
    type: value.place.type,
    name: localNameFor(value.cells[0]!, role, fresh),
  });
  const shared = steps.flatMap(({ uses, loads }) =>
    [...uses.values()].filter((value) => value.place.kind === "vector" && !loads.includes(value)),
  );
  for (const value of [...shared, ...carries.flatMap(({ load, source }) => [load, source])])
    value.local ??= localOf(value, value.isStored ? "new" : "in");
  const carriers = new Map(carries.map(({ load }) => [load, localOf(load, "kept")]));

  const rewritten = new Map<Node, Node[]>();
  for (const { action, uses, loads, store } of steps) {
    const nodes = loads.flatMap((load): Node[] =>
      load.local ? [{ kind: "declare", local: load.local, value: carriers.get(load) ?? load.place }] : [],
    );
    const own = mapOwnExpressions(action, (root) =>
      action.kind === "assign" && root === action.target
        ? root
        : rewrite(root, (node) => (cellsOf(node) ? (uses.get(expressionKey(node))?.local ?? node) : undefined)),
    );
    if (own.kind !== "assign" || !store?.local) nodes.push(own);
    else if (own.value.kind === "lane")
      nodes.push(own, { kind: "declare", local: store.local, value: own.value.operand });
    else nodes.push({ kind: "declare", local: store.local, value: own.value }, { ...own, value: store.local });
    rewritten.set(action, nodes);
  }
  const replaced = (nodes: readonly Node[]): Node[] =>
    nodes.flatMap((node) =>
      node.kind === "instance" ? [{ ...node, body: replaced(node.body) }] : rewritten.get(node)!,
    );
  const handovers = carries.map(({ load, source }): Node => ({
    kind: "assign",
    target: carriers.get(load)!,
    value: source.local!,
  }));

  const name = fresh(`${loop.counter}_first`);
  const first = loop.lower.kind === "index" ? loop.lower.value : affine(name);
  const before: Node[] = [
    ...(loop.lower.kind === "index" ? [] : [{ kind: "let", counter: name, value: loop.lower } as const]),
    ...carries.map(({ load }): Node => ({ kind: "declare", local: carriers.get(load)!, value: at(load.place, first) })),
  ];
  return [...before, { ...loop, body: [...replaced(loop.body), ...handovers] }];
}

export function carryValues(nodes: readonly Node[], context: PassContext): readonly Node[] {
  return mapLoopsKnowing(nodes, context, (loop, facts) => carried(loop, facts, context));
}
