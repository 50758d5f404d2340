/** Reads the parameters of a nest apart from its guard, each only where that is safe. */
import type { SourceModel } from "../../ir/region.js";
import type { Scop } from "../../ir/scop.js";
import { wordsIn } from "../../ir/uses.js";
import { withParameters } from "./guarded.js";
import { Names } from "./names.js";
import type { Support } from "./support.js";
import { Writer, type Line } from "./writer.js";

/** The declarations, then what `write` writes, one level deep. A parameter that could not be read is 0. */
export function linesWithSizes(
  scop: Scop,
  model: SourceModel,
  support: Support,
  write: (writer: Writer) => void,
): Line[] {
  const writer = new Writer({
    scop,
    buffers: [],
    names: new Names(model.takenNames, support.prefix),
    support,
    runtime: undefined,
    mayMoveCode: false,
    hasLibrary: true,
    mayBeThreadLocal: () => false,
    isOwnVariable: () => false,
  });
  // No size depends on the alias of a function, which could not stand at the top of the file.
  const assumptions = scop.assumptions.filter(
    (one) => one.kind === "environment" && !wordsIn([one.condition]).some((word) => word.startsWith("LOOPWRIGHT_")),
  );
  const program = { scop: { ...scop, assumptions, exits: [] }, body: [], buffers: [], summary: "" };
  writer.indented(() => withParameters(program, writer, () => write(writer)));
  return writer.finish();
}
