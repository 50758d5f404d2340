import type { Scop } from "../../src/ir/scop.js";
import { typicalInstance } from "../../src/machine/sizes.js";
import { normalize, type Freedom } from "../../src/normalize/index.js";

/** The whole list, as far as the freedom allows, without a limit on the work. */
export function normalized(source: Scop, freedom: Freedom): Scop {
  return normalize(
    source,
    freedom,
    { reassociate: false, typicalInstance: (scop, statement) => typicalInstance(scop, {}, statement) },
    Infinity,
  );
}
