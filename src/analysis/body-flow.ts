/** The flow of values inside one instance, whose body may branch: `if (c) t = a; else t = b;` surely writes `t`. */
import type { Action } from "../ir/action.js";
import { expressionKey, nodesOf, operandsOf, type Element, type Expression } from "../ir/expression.js";

/** Both are sets of access ids. */
export interface BodyFlow {
  /** The reads that only ever see what the same instance wrote. */
  readonly served: ReadonlySet<string | undefined>;
  /** The writes to a cell that the instance writes on every path. */
  readonly certain: ReadonlySet<string | undefined>;
}

export function bodyFlowOf(body: readonly Action[]): BodyFlow {
  const served = new Set<string | undefined>();
  const exposed = new Set<string | undefined>();
  const targets: Element[] = [];
  const read = (expressions: readonly Expression[], written: ReadonlySet<string>): void => {
    for (const node of expressions.flatMap((expression) => nodesOf(expression))) {
      if (node.kind !== "element") continue;
      (written.size > 0 && written.has(expressionKey(node)) ? served : exposed).add(node.access);
    }
  };
  /** From the keys of the cells surely written before the action to those after it. */
  const step = (written: ReadonlySet<string>, action: Action): ReadonlySet<string> => {
    if (action.kind === "if" || action.kind === "while") {
      read([action.condition], written);
      const arms = action.kind === "if" ? [action.whenTrue, action.whenFalse] : [action.body, []];
      const [one, other] = arms.map((arm) => arm.reduce(step, written));
      return new Set([...one!].filter((key) => other!.has(key)));
    }
    if (action.value) read([action.value], written);
    if (action.kind === "declare" || action.target.kind === "local") return written;
    read(operandsOf(action.target), written);
    if (action.target.subscripts.some((subscript) => subscript.kind !== "index")) return written;
    targets.push(action.target);
    return new Set([...written, expressionKey(action.target)]);
  };
  const final = body.reduce(step, new Set<string>());
  return {
    served: new Set([...served].filter((id) => !exposed.has(id))),
    certain: new Set(targets.filter((target) => final.has(expressionKey(target))).map((target) => target.access)),
  };
}
