/** What stands before a region's original loops: mostly one call, or else the new loops themselves, behind their guard. */
import type { LoopProgram } from "../../ir/loop-ast.js";
import { guardOf } from "../guard/index.js";
import { writeGuardedCall, type Version } from "./guard-function.js";
import { withParameters, writeExits, writeGuard, writeIfHead } from "./guarded.js";
import { printBuildTest, registersFor } from "./instructions.js";
import { printTeamTests, writeInPlace } from "./lost-target.js";
import type { PrintOptions } from "./options.js";
import { leavesFunction } from "./out-of-line.js";
import { QUIET } from "./support.js";
import type { Writer } from "./writer.js";

/** One version in the user's function, or any number behind one call. */
interface Alternative {
  readonly versions: readonly Version[];
  readonly isCalled: boolean;
}

function alternativesOf(main: LoopProgram, writer: Writer, { vectorBytes, foreign }: PrintOptions): Alternative[] {
  const versions = [main, ...(main.versions ?? [])]
    .map((program): Version => {
      const { scop, buffers } = program;
      return { program, own: { scop, buffers, vectorBytes: foreign ? undefined : registersFor(program, vectorBytes) } };
    })
    .sort((a, b) => (b.own.vectorBytes ?? 0) - (a.own.vectorBytes ?? 0));
  if (!writer.setting.mayMoveCode) return versions.map((version) => ({ versions: [version], isCalled: false }));
  const [widest, ...others] = versions as [Version, ...Version[]];
  const exceedsTarget = (widest.own.vectorBytes ?? 0) > (vectorBytes ?? 0) && !writer.setting.sharesTarget;
  if (exceedsTarget || leavesFunction(widest.program, { ...writer.setting, ...widest.own }))
    return [{ versions, isCalled: true }];
  return [
    { versions: [widest], isCalled: false },
    ...(others.length > 0 ? [{ versions: others, isCalled: true }] : []),
  ];
}

/** It opens an `if` and leaves it to `close`. */
function writeAlternative(
  { versions, isCalled }: Alternative,
  outer: Writer,
  { guard = writeGuard }: PrintOptions,
  close: (writer: Writer) => void = () => {},
): void {
  const { program, own } = versions[0]!;
  outer.changing(own, (writer) =>
    withParameters(program, writer, () => {
      const call = isCalled ? writeGuardedCall(versions, writer) : undefined;
      const ownTests = (): string[][] => printTeamTests(program, writer.setting).map((test) => [test]);
      writeIfHead(call?.tests ?? [...ownTests(), ...guard(program, writer)], writer);
      writer.indented(() => {
        if (call) for (const line of call.afterwards) writer.line(line);
        else writeInPlace(program, writer);
        writeExits(guardOf(program).exits, writer);
      });
      close(writer);
    }),
  );
}

/** Up to the closing brace of an `if` that holds where the new loops have run. */
export function writeBlock(program: LoopProgram, writer: Writer, options: PrintOptions): void {
  const alternatives = alternativesOf(program, writer, options);
  if (alternatives.length === 1) return writeAlternative(alternatives[0]!, writer, options);
  const { names, support } = writer.setting;
  const done = names.declare("own", "done").identifier;
  writer.line(support.use(QUIET));
  writer.line(`int ${done} = 0;`);
  for (const [at, alternative] of alternatives.entries()) {
    const isBuilt = (): string => `if (${printBuildTest({ ...writer.setting, ...alternative.versions[0]!.own })})`;
    const head = [...(at > 0 ? ["else"] : []), ...(at < alternatives.length - 1 ? [isBuilt()] : [])];
    writer.braced(head.join(" "), () =>
      writeAlternative(alternative, writer, options, (inner) => {
        inner.indented(() => inner.line(`${done} = 1;`));
        inner.line("}");
      }),
    );
  }
  writer.line(`if (${done}) {`);
  writer.line(`${support.use(QUIET)}_end`);
}
