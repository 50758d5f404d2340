/** What to do about the slips that habits from a compiler lead to. */

const COMPILER_FLAG = /unknown option '-(?:[OUWfgLl]|c'|std=|m(?!arch|cpu)|pthread)/;
const PROCESSOR_FLAG = /unknown option '-m(?:arch|cpu)=/;

/** `message` is commander's, and `args` the whole command line. */
export function hintFor(message: string, args: readonly string[]): string | undefined {
  const [command = ""] = args;
  const isCompilerFlag = COMPILER_FLAG.test(message) || PROCESSOR_FLAG.test(message);
  if (/unknown command '.*\.c'/.test(message)) return "A command comes first, as in: loopwright explain FILE";
  if (command === "cc" && isCompilerFlag) return "The compiler comes first, as in: loopwright cc gcc -c FILE";
  if (["verify", "tune"].includes(command) && isCompilerFlag) return "Flags for the compiler go after --";
  if (PROCESSOR_FLAG.test(message)) return "--target names the processor";
  if (isCompilerFlag) return "Give it to the compiler of the output, or let loopwright cc run both";
  if (/argument 'file'/.test(message) && args.some((word) => word === "--svg" || word === "--html"))
    return "The word after --svg or --html names the picture, so put the source first";
  return undefined;
}
