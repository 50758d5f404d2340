/** Tracks which branches and loop bodies of the output have run, and tells cheaply whether some sizes would add one. */
import { readsData, type Expression } from "../../ir/expression.js";
import { descendantsOf, type Node } from "../../ir/loop-ast.js";
import { variablesIn } from "../../ir/uses.js";
import type { Frame } from "./expressions.js";

type Body = readonly Node[];

function bodiesOf(node: Node): Body[] {
  if (node.kind === "if") return [node.whenTrue, node.whenFalse];
  return "body" in node && node.kind !== "instance" ? [node.body] : [];
}

export class Coverage {
  readonly bodies: number;
  private readonly missing: Set<Body>;
  /** The nodes with a missing body below them. */
  private open: Set<Node> = new Set();

  constructor(private readonly root: Body) {
    this.missing = new Set([root, ...descendantsOf(root).flatMap(bodiesOf)].filter((body) => body.length > 0));
    this.bodies = this.missing.size;
    this.add([]);
  }

  get reached(): number {
    return this.bodies - this.missing.size;
  }

  add(reached: Iterable<Body>): void {
    for (const body of reached) this.missing.delete(body);
    this.open = new Set();
    for (const node of descendantsOf(this.root).reverse()) {
      const lists = node.kind === "instance" ? [node.body] : bodiesOf(node);
      if (lists.some((body) => this.missing.has(body) || body.some((inner) => this.open.has(inner))))
        this.open.add(node);
    }
  }

  /** Looks only at the first and the last trip of each loop, and into no branch on data. */
  wouldGrow(frame: Frame, body: Body = this.root): boolean {
    const isOpen = (value: Expression): boolean =>
      readsData(value) || [...variablesIn([value])].some((name) => !frame.counters.has(name));
    const grows = (node: Node): boolean => {
      if (node.kind === "let" && !isOpen(node.value)) frame.counters.set(node.counter, frame.number(node.value));
      if (!this.open.has(node) || node.kind === "while") return false;
      if (node.kind === "if")
        return (
          !isOpen(node.condition) && this.wouldGrow(frame, frame.holds(node.condition) ? node.whenTrue : node.whenFalse)
        );
      if (node.kind !== "loop") return "body" in node && this.wouldGrow(frame, node.body);
      if (isOpen(node.lower) || isOpen(node.upper)) return false;
      const [first, last] = [frame.number(node.lower), frame.number(node.upper)];
      const trips = first > last ? [] : [...new Set([first, last - ((last - first) % node.step)])];
      return trips.some((value) => (frame.counters.set(node.counter, value), this.wouldGrow(frame, node.body)));
    };
    return this.missing.has(body) || body.some(grows);
  }
}
