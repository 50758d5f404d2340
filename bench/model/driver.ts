/** The C table that calls the contenders of each nest through ../harness/contest.h. */
import type { Contender } from "./contest.js";
import { sizeNames, type Nest, type Parameter } from "./nests.js";

/** The value of every floating-point parameter. */
const SCALAR = 0.01;
const USUAL_LIMIT = "100";

function argumentOf({ name, type, extents, isWritten, limit = USUAL_LIMIT }: Parameter, nest: Nest): string {
  if (!extents)
    return `const ${type} ${name} = ${type === "int" ? `sizes[${sizeNames(nest).indexOf(name)}]` : SCALAR};`;
  const kind = ["float", "double", "int"].includes(type) ? type : "bits";
  return `void *const ${name} = contest_array(contest_${kind}, sizeof(${type}${extents}), ${Number(isWritten)}, ${limit});`;
}

function runnerOf(nest: Nest, contenders: readonly Contender[]): string {
  const signature = /\(.*\)/.exec(nest.text)![0];
  const functions = contenders.map((contender) => contender.function);
  return `typedef void ${nest.name}_type${signature};
${nest.name}_type ${[...new Set(functions)].join(", ")};
static void run_${nest.name}(const int *sizes) {
  static ${nest.name}_type *const contenders[] = {${functions.join(", ")}};
  static const char is_threaded[] = {${contenders.map(({ isThreaded }) => Number(isThreaded)).join(", ")}};
  ${nest.parameters.map((parameter) => argumentOf(parameter, nest)).join("\n  ")}
  for (contest_start(${functions.length}, is_threaded); contest_again();)
    contenders[contest_turn](${nest.parameters.map(({ name }) => name).join(", ")});
}`;
}

export function driverOf(contests: ReadonlyMap<Nest, readonly Contender[]>): string {
  const table = [...contests.keys()].map(({ name }) => `run_${name}`).join(", ");
  return [
    '#include "contest.h"\n#include <stdint.h>',
    ...[...contests].map(([nest, contenders]) => runnerOf(nest, contenders)),
    `void (*const contest_nests[])(const int *) = {${table}};\n`,
  ].join("\n");
}
