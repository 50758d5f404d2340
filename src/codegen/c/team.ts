/** A team of threads: the copies that it works from, its directive, and each thread's own buffers. */
import type { Node } from "../../ir/loop-ast.js";
import { writeScalarCopies } from "./copies.js";
import { printTest } from "./expression.js";
import { writeThreadBuffers } from "./heap.js";
import { writeNodes } from "./statement.js";
import type { Writer } from "./writer.js";

export function writeTeam({ body, when }: Extract<Node, { kind: "team" }>, writer: Writer): void {
  const { names, runtime, support } = writer.setting;
  if (!runtime || writer.inTeam) throw new Error("a team needs a thread runtime, and cannot be inside another");
  let hasCopies = false;
  const lines = writer.aside(() =>
    names.scoped(() => {
      writeScalarCopies(body, writer);
      // A variable of its own, so that the condition's parameters are used also where the directive is not compiled.
      const threaded = when && names.declare("own", "threaded");
      if (threaded)
        writer.line(`const int ${threaded.identifier} = ${printTest(when, writer.setting).text};`, threaded);
      hasCopies = writer.lines.length > 0;
      let copied: string[] = [];
      writer.inTeam = true;
      const block = writer.aside(() => {
        const captured = names.capturing(() =>
          writer.braced("", () => {
            writeThreadBuffers(body, writer);
            writeNodes(body, writer);
          }),
        );
        copied = captured.filter(({ copyable }) => copyable).map(({ identifier }) => identifier);
      });
      writer.inTeam = false;
      writer.line(runtime.team(copied, threaded?.identifier, support));
      writer.append(block);
    }),
  );
  if (!hasCopies) return writer.append(lines);
  writer.braced("", () => writer.append(lines.map((line) => ({ ...line, depth: line.depth + 1 }))));
}
