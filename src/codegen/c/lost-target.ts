/**
 * What clang outlines for an OpenMP directive lacks the `target` of the function around it. A team there would split
 * our vectors, and round products that the source fuses. Such a build runs the new loops on one thread:
 *
 *     if (teams_keep_target) { with directives } else { without }
 */
import { descendantsOf, type LoopProgram } from "../../ir/loop-ast.js";
import { operation } from "./embedded.js";
import { printTest } from "./expression.js";
import { writeBody } from "./guarded.js";
import { printBuildTest } from "./instructions.js";
import type { Setting, Writer } from "./writer.js";

/** Undefined where nothing can be lost. A target that only adds instructions is not missed where the flags give them. */
function printKeeping({ body }: LoopProgram, setting: Setting): string | undefined {
  const { runtime, foreign, hasOwnTarget, sharesTarget, targets, support } = setting;
  if (foreign || runtime?.outlines !== false || !(hasOwnTarget || sharesTarget)) return undefined;
  if (!descendantsOf(body).some(({ kind }) => kind === "team")) return undefined;
  const onlyAdds = targets && !/\b(?:arch=|no-)/.test(targets);
  return `${support.use(operation("teams_keep_target"))}(${onlyAdds ? printBuildTest(setting) : 0})`;
}

function gainsAlone({ scop, needsThreads, sizesFor }: LoopProgram): boolean {
  return !scop.threaded && (!needsThreads || sizesFor !== undefined);
}

/** For the guard of new loops in the user's function. */
export function printTeamTests(program: LoopProgram, setting: Setting): string[] {
  const keeps = printKeeping(program, setting);
  if (!keeps) return [];
  if (!gainsAlone(program)) return [keeps];
  return program.sizesFor ? [`(${keeps} || (${printTest(program.sizesFor.one, setting).text}))`] : [];
}

export function writeInPlace(program: LoopProgram, writer: Writer): void {
  const { setting } = writer;
  const keeps = gainsAlone(program) ? printKeeping(program, setting) : undefined;
  if (!keeps) return writeBody(program, writer, setting.foreign);
  writer.braced(`if (${keeps})`, () => writeBody(program, writer));
  writer.braced("else", () => writer.changing({ runtime: undefined }, (alone) => writeBody(program, alone)));
}
