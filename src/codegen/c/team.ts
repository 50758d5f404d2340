/** A team of threads: the copies that it works from, its directive, and each thread's own buffers. */
import type { Node } from "../../ir/loop-ast.js";
import { variablesIn } from "../guard-uses.js";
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
      const condition = when && printTest(when, writer.setting).text;
      // Where the directive is not compiled, a parameter that only its condition names would be unused.
      for (const name of variablesIn(when ? [when] : [])) {
        const { identifier } = names.find("counter", name)!;
        if (!copied.includes(identifier)) writer.line(`(void)${identifier};`);
      }
      writer.line(runtime.team(copied, condition, support));
      writer.append(block);
    }),
  );
  if (!hasCopies) return writer.append(lines);
  writer.braced("", () => writer.append(lines.map((line) => ({ ...line, depth: line.depth + 1 }))));
}
