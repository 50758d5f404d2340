/** The loops and branches around nodes that the C printer has no text for: launches and barriers. */
import { descendantsOf, type Node } from "../../ir/loop-ast.js";
import { INDEX } from "../../ir/types.js";
import { infix, postfix } from "../c/code.js";
import { printAssigned, printTest } from "../c/expression.js";
import { writeNodes } from "../c/statement.js";
import type { Writer } from "../c/writer.js";

export interface OwnNodes {
  readonly kind: Node["kind"];
  readonly write: (node: Node) => void;
  /** The loops end early where this fails. */
  readonly condition?: string;
}

export function writeAround(own: OwnNodes, nodes: readonly Node[], writer: Writer): void {
  const { setting } = writer;
  for (const node of nodes) {
    if (node.kind === own.kind) own.write(node);
    else if (!descendantsOf([node]).some(({ kind }) => kind === own.kind)) writeNodes([node], writer);
    else if (node.kind === "instance") writeAround(own, node.body, writer);
    else if (node.kind === "if") {
      writer.line(`if (${printTest(node.condition, setting).text}) {`);
      writer.indented(() => writeAround(own, node.whenTrue, writer));
      if (node.whenFalse.length === 0) writer.line("}");
      else writer.braced("} else", () => writeAround(own, node.whenFalse, writer));
    } else if (node.kind === "loop") {
      const [first, last] = [printAssigned(node.lower, setting), printAssigned(node.upper, setting)];
      setting.names.scoped(() => {
        const counter = setting.names.declare("counter", node.counter).identifier;
        const test = [infix("<=", postfix(counter, INDEX), last, INDEX).text, own.condition ?? []].flat().join(" && ");
        const step = node.step === 1 ? "++" : ` += ${node.step}`;
        writer.braced(`for (${INDEX.name} ${counter} = ${first.text}; ${test}; ${counter}${step})`, () =>
          writeAround(own, node.body, writer),
        );
      });
    } else throw new Error(`a ${own.kind} inside a ${node.kind} node`);
  }
}
