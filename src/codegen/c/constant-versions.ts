/**
 * Copies of a nest's own text for sizes that recur. The compiler carries the tested values into the copy, and then
 * unrolls and vectorizes it as it does loops of constant length. No other test is needed, so even a tiny nest gains:
 *
 *     if (n_ == 3 && (n) == 3) { the original } else { the original }
 */
import { labelOf } from "../../ir/parameter-label.js";
import type { Region, SourceModel } from "../../ir/region.js";
import type { Parameter } from "../../ir/scop.js";
import type { ConstantSizes } from "../back-end.js";
import { linesWithSizes } from "./size-reading.js";
import type { Support } from "./support.js";
import type { Line } from "./writer.js";

/** Up to the closing brace of the last `if`. `body` is the nest, with whatever must stand before it. */
export function constantVersionLines(
  { scop }: Region,
  versions: readonly ConstantSizes[],
  body: readonly string[],
  model: SourceModel,
  support: Support,
): Line[] {
  return linesWithSizes(scop!, model, support, (writer) => {
    for (const [at, sizes] of versions.entries()) {
      const fixed = scop!.parameters.filter(({ name }) => sizes.has(name));
      // The first test shows that the source's expression can be read, and the compiler learns from the second.
      const spellingsOf = (one: Parameter): string[] => [
        writer.setting.names.use("counter", one.name),
        `(${labelOf(one)})`,
      ];
      const tests = fixed.flatMap((one) => spellingsOf(one).map((text) => `${text} == ${sizes.get(one.name)}`));
      writer.line(`${at > 0 ? "} else " : ""}if (${tests.join(" && ")}) {`);
      for (const text of body) writer.line(text);
    }
  });
}
