/** The C side of a region: the prototype of its function, and the call that stands inside the guard. */
import { printCaptureType, writeCall } from "../c/call.js";
import { operation } from "../c/embedded.js";
import type { Writer } from "../c/writer.js";
import type { Outlined } from "../outline.js";

export function writeHostCall(name: string, outlined: Outlined, hasBothForms: boolean, writer: Writer): void {
  const { setting } = writer;
  const types = [
    ...outlined.captures.map((capture) => printCaptureType(capture, setting)),
    ...(hasBothForms ? ["int"] : []),
  ];
  const text = `void ${name}(${types.join(", ") || "void"});`;
  setting.support.use({ name, text, repeatable: true });
  const form = hasBothForms ? [`${setting.support.use(operation("contracts"))}()`] : [];
  writeCall(outlined, writer, (operands) => writer.line(`${name}(${[...operands, ...form].join(", ")});`));
}
