/** The C side of a region: the prototype of its function, and the call that stands inside the guard. */
import { printCaptureType, writeCall } from "../c/call.js";
import type { Definition } from "../c/support.js";
import type { Writer } from "../c/writer.js";
import type { Outlined } from "../outline.js";

/** The square is 1 + 2^-11 + 2^-24, whose last bit survives only if the product is not rounded. */
const CONTRACTS: Definition = {
  name: "contracts",
  text: `
/* Whether this file's compiler flags fuse a product and a sum. The loops in LLVM IR then do so too. */
FUNCTION int $contracts(void) {
  volatile float $a = 0x1.001p0f, $b = -0x1.002p0f;
  const float $x = $a, $y = $b;
  return $x * $x + $y > 0;
}`,
};

export function writeHostCall(name: string, outlined: Outlined, hasBothForms: boolean, writer: Writer): void {
  const { setting } = writer;
  const types = [
    ...outlined.captures.map((capture) => printCaptureType(capture, setting)),
    ...(hasBothForms ? ["int"] : []),
  ];
  const text = `void ${name}(${types.join(", ") || "void"});`;
  setting.support.use({ name, text, repeatable: true });
  const form = hasBothForms ? [`${setting.support.use(CONTRACTS)}()`] : [];
  writeCall(outlined, writer, (operands) => writer.line(`${name}(${[...operands, ...form].join(", ")});`));
}
