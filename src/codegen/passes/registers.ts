/**
 * Scalar replacement (Callahan, Carr and Kennedy, "Improving Register Allocation for Subscripted Variables"). The C
 * compiler can't do it, since it doesn't know what our guard proved about overlap.
 *
 *     for (k = 0; k < n; k++)               if (n > 0) {
 *       c[i] += a[k];                 =>      s = c[i]; for (k = 0; k < n; k++) s += a[k]; c[i] = s;
 *                                           }
 *
 * A cell that all iterations of a loop touch lives in a local for the whole loop; one that several statements of an
 * iteration touch lives in a local for that iteration. Either needs that no other access can reach the cell meanwhile,
 * and that the source touches it too, so that the load and the store are safe.
 */
import {
  expressionKey,
  isLazy,
  operandsOf,
  rewrite,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { mentions, type Constraint } from "../../polyhedral/affine.js";
import { hasLoop, localNameFor, mapExpressions, mapOwnExpressions } from "../../ir/nodes.js";
import { affineSubscripts, mayOverlap } from "./overlap.js";
import type { PassContext } from "./pass.js";
import { mapLoopsKnowing, mayHavePreheader } from "./walk.js";

/** All uses of one element in a loop's body. */
interface Cell {
  readonly element: Element;
  /** The first and the last node of the body that use it. */
  readonly first: number;
  last: number;
  isWritten: boolean;
  isAlwaysTouched: boolean;
  isAlwaysWritten: boolean;
}

interface Usage {
  readonly cells: Map<string, Cell>;
  /** Counters that the body introduces. */
  readonly counters: string[];
}

function noteUses(nodes: readonly Node[], always: boolean, place: number, usage: Usage): void {
  const note = (node: Expression, certain: boolean, isWrite: boolean): void => {
    if (node.kind === "element") {
      const key = expressionKey(node);
      const cell = usage.cells.get(key) ?? {
        element: node,
        first: place,
        last: place,
        isWritten: false,
        isAlwaysTouched: false,
        isAlwaysWritten: false,
      };
      usage.cells.set(key, cell);
      cell.last = place;
      cell.isWritten ||= isWrite;
      cell.isAlwaysTouched ||= certain;
      cell.isAlwaysWritten ||= certain && isWrite;
    }
    operandsOf(node).forEach((operand, at) => note(operand, certain && !(isLazy(node) && at > 0), false));
  };
  for (const node of nodes) {
    if (node.kind === "prefetch") continue;
    if (node.kind === "loop" || node.kind === "let") usage.counters.push(node.counter);
    mapOwnExpressions(node, (root) => (note(root, always, node.kind === "assign" && root === node.target), root));
    if (node.kind === "if") noteUses([...node.whenTrue, ...node.whenFalse], false, place, usage);
    else if ("body" in node) noteUses(node.body, always && node.kind === "instance", place, usage);
  }
}

function promoted(loop: Loop, facts: readonly Constraint[], context: PassContext): Node[] {
  if (loop.shared) return [loop];
  // A team is a call. gcc keeps a local that lives across one on the stack, also in the loops that sum into it.
  const mayHoist = mayHavePreheader(loop) && !descendantsOf(loop.body).some(({ kind }) => kind === "team");
  const isInnermost = !hasLoop(loop.body);
  const { cells, counters }: Usage = { cells: new Map(), counters: [] };
  loop.body.forEach((node, place) => noteUses([node], true, place, { cells, counters }));
  const declared = new Set(loop.body.flatMap((node) => (node.kind === "buffer" ? [node.name] : [])));
  const locals = new Map<string, Local>();
  const [before, after]: [Node[], Node[]] = [[], []];
  const [opening, closing] = [loop.body.map((): Node[] => []), loop.body.map((): Node[] => [])];
  for (const [key, cell] of cells) {
    const { element, isWritten } = cell;
    const subscripts = affineSubscripts(element);
    const dependsOn = (counter: string): boolean =>
      subscripts.some((subscript) => !subscript || mentions(subscript, counter));
    if (
      !cell.isAlwaysTouched ||
      subscripts.includes(undefined) ||
      counters.some(dependsOn) ||
      declared.has(element.array)
    )
      continue;
    // A cell that is only sometimes written may lie in read-only memory, unless it is a variable or ours.
    if (isWritten && !cell.isAlwaysWritten && !isOwnMemory(element, context)) continue;
    const isHoisted = mayHoist && !dependsOn(loop.counter) && (isInnermost || isWritten);
    if (!isHoisted && !(isInnermost && cell.last > cell.first && subscripts.length > 0)) continue;
    const rivals = [...cells.values()].filter(
      (other) => other !== cell && other.element.array === element.array && (isWritten || other.isWritten),
    );
    if (rivals.some((rival) => mayOverlap(element, rival.element, facts))) continue;

    const local: Local = {
      kind: "local",
      type: element.type,
      name: localNameFor(element, isWritten ? "new" : "in", context.fresh),
    };
    locals.set(key, local);
    (isHoisted ? before : opening[cell.first]!).push({ kind: "declare", local, value: element });
    if (isWritten) (isHoisted ? after : closing[cell.last]!).push({ kind: "assign", target: element, value: local });
  }
  if (locals.size === 0) return [loop];
  const body = mapExpressions(loop.body, (expression) =>
    rewrite(expression, (node) => (node.kind === "element" ? locals.get(expressionKey(node)) : undefined)),
  );
  return [...before, { ...loop, body: body.flatMap((node, at) => [...opening[at]!, node, ...closing[at]!]) }, ...after];
}

export function isOwnMemory({ array }: Element, { shapes, scop }: PassContext): boolean {
  if (shapes.has(array)) return true;
  const layout = scop.arrays.find(({ name }) => name === array)?.layout;
  return layout?.kind === "scalar" && /^\w+$/.test(layout.place);
}

export function keepInRegisters(nodes: readonly Node[], context: PassContext): readonly Node[] {
  return mapLoopsKnowing(nodes, context, (loop, facts) => promoted(loop, facts, context));
}
