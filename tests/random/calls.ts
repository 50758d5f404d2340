/** What driver.c needs to call a program: a C function that passes its arguments on, and their description. */
import type { Printed } from "./print.js";
import { ELEMENT_TYPES, type Call } from "./program.js";
import { cellCount, extentValue, isInStructs, passedExtents, structName } from "./storage.js";

/** Spares the compiler the sanitizers' work on a function. */
export const UNCHECKED = '__attribute__((no_sanitize("address", "undefined"))) ';

const FILLS = { signed: "s", positive: "+", dominant: "d", position: "p" };

function sizeValues({ program }: Printed, call: Call): number[] {
  return program.constantSizes ? [] : Object.values(call.sizes);
}

export function callerOf(printed: Printed): string {
  const { seed, calls } = printed.program;
  let used = 0;
  const nextValue = (): string => `values[${used++}]`;
  const sizes = sizeValues(printed, calls[0]!).map(nextValue);
  const arrays = printed.passed.flatMap((shape, index) => {
    if (shape.variable.layout === "global") return [];
    const extents = passedExtents(shape).map(nextValue);
    if (shape.variable.layout !== "struct") return [...extents, `arrays[${index}]`];
    return [`&(${structName(shape, seed)}){${[`arrays[${index}]`, ...extents].join(", ")}}`];
  });
  const all = [...sizes, ...arrays, `arrays[${printed.passed.length}]`].join(", ");
  const globals = printed.passed.flatMap(({ variable, name }, index) =>
    variable.layout === "global" ? [{ name, block: `arrays[${index}]` }] : [],
  );
  return [
    `${UNCHECKED}static void call_${seed}(int optimized, void **arrays, const long *values) {`,
    ...globals.map(({ name, block }) => `  memcpy(&${name}, ${block}, sizeof ${name});`),
    `  (optimized ? kernel_${seed} : original_${seed})(${all});`,
    ...globals.map(({ name, block }) => `  memcpy(${block}, &${name}, sizeof ${name});`),
    "}\n",
  ].join("\n");
}

function describeCall(printed: Printed, call: Call, index: number): string {
  const { passed, exits } = printed;
  const extents = passed.flatMap((shape) =>
    passedExtents(shape).map((position) => extentValue(shape, position, call, index)),
  );
  const values = [...sizeValues(printed, call), ...extents];
  const arrays = passed.map((shape) => {
    const { name, type, layout, fill } = shape.variable;
    const width = isInStructs(shape) ? 2 : 1;
    const diagonalStep = fill === "dominant" ? width * (extentValue(shape, 1, call, index) + 1) : 0;
    const tables =
      layout === "rows" ? shape.dimensions.slice(1).map((_, at) => extentValue(shape, at, call, index)) : [];
    const host =
      call.alias?.guest === name ? passed.findIndex(({ variable }) => variable.name === call.alias!.host) : -1;
    const { kind, bytes } = ELEMENT_TYPES[type];
    return [
      name,
      kind,
      FILLS[fill],
      bytes,
      width * cellCount(shape, call, index),
      diagonalStep,
      host,
      width * (call.alias?.offset ?? 0),
      tables.length,
      ...tables,
    ].join(" ");
  });
  return [call.threads, values.length, ...values, arrays.length + 1, ...arrays, `exits f s 8 ${exits} 0 -1 0 0`].join(
    " ",
  );
}

export function driverInput(batch: readonly Printed[], loose: boolean): string {
  const programs = batch.flatMap((printed) => {
    const { calls } = printed.program;
    return [calls.length, ...calls.map((call, index) => describeCall(printed, call, index))];
  });
  return [Number(loose), batch.length, ...programs, ""].join("\n");
}
