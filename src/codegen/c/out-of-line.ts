/**
 * Moves the new loops out of the user's function, so that a small call pays for the guard's first test and little else.
 * Left in place, they widen the function's prologue, take registers from the original loops and keep the function from
 * being inlined; for a directive with an `if` clause, clang even calls its OpenMP library on every entry.
 *
 * They stay where an array has short rows or holds structs. A compiler vectorizes across such small strides only if it
 * knows them, and an argument would hide them from its threads. Large strides make no difference.
 */
import { descendantsOf, type LoopProgram, type Node } from "../../ir/loop-ast.js";
import { referencesIn } from "../../ir/uses.js";
import { addressingOf, isPlain, smallSizeOf } from "../outline-layout.js";
import { outline } from "../outline.js";
import { printCaptureType, writeCall } from "./call.js";
import { arraysIn } from "./copies.js";
import { defineFunction } from "./outlined.js";
import { writeNodes } from "./statement.js";
import { wideAttributesOf } from "./wide-vectors.js";
import type { Writer } from "./writer.js";

export function movesOutOfLine({ body, scop, worthwhile }: LoopProgram, writer: Writer): boolean {
  const { runtime, mayMoveCode, foreign } = writer.setting;
  const hasDirectives = runtime?.outlines === false && descendantsOf(body).some(({ kind }) => kind === "team");
  if (foreign || !mayMoveCode) return false;
  if (!worthwhile && !hasDirectives && wideAttributesOf(body, writer.setting).length === 0) return false;
  if (runtime?.outlines && body.every(({ kind }) => kind === "team")) return false;
  const arrays = arraysIn(referencesIn(body), writer);
  return arrays.every((array) =>
    addressingOf(array).measures.every(
      (measure) =>
        isPlain(array) && !array.extents.includes(undefined, measure.depth) && smallSizeOf(measure, scop) === undefined,
    ),
  );
}

/** The guard has shown the arrays to be apart, which is what `restrict` says. */
export function writeOutOfLine(nodes: readonly Node[], writer: Writer): void {
  const { setting } = writer;
  const outlined = outline(nodes, setting);
  const name = defineFunction("loops", outlined, writer, (inner, identifiers) => {
    const parameters = outlined.captures.map((capture, at) => {
      const type = printCaptureType(capture, setting);
      return `${type}${capture.kind === "pointer" ? "__restrict" : ""} ${identifiers[at]}`;
    });
    writeNodes(outlined.body, inner);
    return () => ({ before: [], parameters: parameters.join(", ") || "void" });
  });
  writeCall(outlined, writer, (values) => writer.line(`${name}(${values.join(", ")});`));
}
