/**
 * A program as a C function of its own, for a Scop that has no source text. The function takes the parameters and then
 * the arrays that are not temporary, in order, under the names that the Scop's expressions use for them.
 */
import { userCallsIn } from "../../ir/callees.js";
import type { LoopProgram } from "../../ir/loop-ast.js";
import type { Scop, ScopArray } from "../../ir/scop.js";
import { rootOf } from "../guard/footprint.js";
import { printAffine } from "./affine.js";
import type { Foreign, PrintOptions } from "./options.js";
import { withParameters, writeBody, writeGuard, writeIfHead } from "./guarded.js";
import { buffersOf, writeAllocation } from "./heap.js";
import { registersFor } from "./instructions.js";
import { Names, supportPrefixFor } from "./names.js";
import { writeFunctions } from "./outlined.js";
import { blockOpening, Output, type PrintedC } from "./output.js";
import { runtimeFor } from "./runtimes.js";
import { printDefinitions, Support } from "./support.js";
import { Writer, type Setting } from "./writer.js";

const INDENTATION = "  ";

/** A program without a `fallback` must be in source order itself. */
export function printFunction(given: LoopProgram, options: PrintOptions): PrintedC {
  const program = given.fallback
    ? given
    : { ...given, worthwhile: undefined, scop: { ...given.scop, assumptions: [] } };
  const { scop } = program;
  const arrays = scop.arrays.filter(({ layout }) => layout.kind !== "temporary");
  const formals = [...formalsOf(scop).map(({ identifier }) => identifier), ...arrays.map(identifierOf)];
  const calls = userCallsIn(scop.statements);
  const taken = new Set([scop.name, ...formals, ...calls.keys()]);
  const support = new Support(supportPrefixFor(taken), scop.name);
  const writer = new Writer({
    scop,
    buffers: program.buffers,
    names: new Names(taken, support.prefix),
    support,
    runtime: runtimeFor(options.threading, true),
    foreign: options.foreign,
    vectorBytes: options.foreign || !program.fallback ? undefined : registersFor(program, options.vectorBytes),
    mayMoveCode: true,
    hasLibrary: false,
    mayBeThreadLocal: () => false,
    isOwnVariable: () => false,
  });
  writer.indented(() => withParameters(program, writer, () => writeAlternatives(program, writer, options)));
  const lines = writer.finish();
  const signature = printSignature(scop, arrays, writer.setting);
  const mentioned = new Set(lines.flatMap(({ text }) => text.match(/\w+/g) ?? []));

  const output = new Output("\n", INDENTATION);
  const style = { prefix: support.prefix, indentation: INDENTATION, linkage: "inline" } as const;
  for (const { type, callee, operands } of calls.values()) {
    const purity = scop.needsOwnThread ? "__pure__" : "__const__";
    output.line(
      `__attribute__((${purity})) ${type.name} ${callee}(${operands.map((one) => one.type.name).join(", ")});`,
    );
  }
  for (const line of printDefinitions([...support.used.values()], style)) output.line(line);
  writeFunctions(support, false, output);
  if (support.used.size > 0) output.line("");
  output.line(signature);
  output.line(blockOpening(program.summary));
  for (const name of formals) if (!mentioned.has(name)) output.line(`${INDENTATION}(void)${name};`);
  output.lines(lines, "", scop);
  output.line("}");
  return output.finish();
}

function writeAlternatives(program: LoopProgram, writer: Writer, { foreign, guard = writeGuard }: PrintOptions): void {
  const { fallback } = program;
  if (!fallback) return writeSourceOrder(program, writer, foreign);
  const tests = guard(program, writer);
  if (tests.length === 0) return writeBody(program, writer, foreign);
  writeIfHead(tests, writer);
  writer.indented(() => writeBody(program, writer, foreign));
  const source = { ...program, body: fallback, worthwhile: undefined };
  writer.braced("} else", () =>
    writer.changing({ vectorBytes: undefined }, (plain) => writeSourceOrder(source, plain)),
  );
}

/** It needs no guard, and has nothing to turn to if there is no memory for its temporaries. */
function writeSourceOrder(program: LoopProgram, writer: Writer, foreign?: Foreign): void {
  const needed = buffersOf(program.body, program.buffers);
  if (needed.length === 0) return writeBody(program, writer, foreign);
  writeIfHead([writeAllocation(needed, writer)], writer);
  writer.indented(() => writeBody(program, writer, foreign));
  writer.braced("} else", () => writer.line("__builtin_abort();"));
}

/** A parameter that is computed from earlier ones is no argument. */
function formalsOf({ parameters }: Scop): { name: string; identifier: string; type: string }[] {
  return parameters.flatMap(({ name, value }) =>
    value.kind === "captured" ? [{ name, identifier: value.text, type: value.type.name }] : [],
  );
}

/** A scalar that the function writes is reached through a pointer: its place is `(*name)`. */
function identifierOf(array: ScopArray): string {
  return /\w+/.exec(rootOf(array)!)![0];
}

function printSignature(scop: Scop, arrays: readonly ScopArray[], setting: Setting): string {
  const names = new Names(new Set(), setting.support.prefix);
  const declarations = names.scoped(() => [
    ...formalsOf(scop).map(({ name, identifier, type }) => {
      names.adopt("counter", name, identifier);
      return `${type} ${identifier}`;
    }),
    ...arrays.map((array) => {
      const { layout, type, extents } = array;
      const name = identifierOf(array);
      if (layout.kind === "scalar") return `${type.name} ${layout.place === name ? "" : "*"}${name}`;
      if (layout.kind === "rows") return `${type.name} ${"*".repeat(extents.length)}${name}`;
      if (layout.kind === "flat") return `${type.name} *${name}`;
      return `${type.name} ${name}${extents.map((extent) => `[${extent ? printAffine(extent, { ...setting, names }).text : ""}]`).join("")}`;
    }),
  ]);
  return `void ${scop.name}(${declarations.join(", ") || "void"})`;
}
