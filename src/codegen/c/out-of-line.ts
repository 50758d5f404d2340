/**
 * Moves the new loops out of the user's function. Left in place, they widen the function's prologue, take registers
 * from the original loops and keep the function from being inlined; for a directive with an `if` clause, clang even
 * calls its OpenMP library on every entry.
 *
 * They stay where they write to an array of structs: a compiler vectorizes stores to its fields only if it sees that they are
 * neighbours, which a pointer to each hides.
 */
import { changesOf } from "../../ir/effects.js";
import { descendantsOf, type LoopProgram, type Node } from "../../ir/loop-ast.js";
import { referencesIn } from "../../ir/uses.js";
import { isPlain } from "../outline-layout.js";
import { outline } from "../outline.js";
import { printCaptureType, writeCall } from "./call.js";
import { arraysIn } from "./copies.js";
import { askedLevelOf } from "./instructions.js";
import { defineFunction } from "./outlined.js";
import { writeNodes } from "./statement.js";
import type { Setting, Writer } from "./writer.js";

/** Loops that run at any size, on one thread and with the function's own instructions, have no reason to. */
export function leavesFunction({ body, worthwhile }: LoopProgram, setting: Setting): boolean {
  const { runtime, mayMoveCode, foreign, passing } = setting;
  if (foreign || !mayMoveCode) return false;
  if (passing) return true;
  const hasTeams = runtime !== undefined && descendantsOf(body).some(({ kind }) => kind === "team");
  if (!worthwhile && !hasTeams && !askedLevelOf(setting)) return false;
  if (runtime?.outlines && body.every(({ kind }) => kind === "team")) return true;
  const changes = changesOf(body);
  return arraysIn(referencesIn(body), { setting }).every(
    (array) => isPlain(array) || !changes.has(`array ${array.name}`),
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
