import { expect, test } from "vitest";
import { readCommandLine, sourcesOf, withoutSideFiles, wordsOf } from "../../../src/toolchain/launcher/command-line.js";
import { causeToPass } from "../../../src/toolchain/launcher/passing.js";
import { expandResponseFiles, shellWords } from "../../../src/toolchain/launcher/words.js";
import { scratchFolder } from "../../support/c.js";

const folder = scratchFolder({
  "a.c": "void f(void) { for (;;); }",
  "plain.c": "#include <stdio.h>\nint x;",
  "calm.c": "/* for once */\n#include <calm.h>\n",
  "include/calm.h": '#include "calm.h" // for a while\n#define ONCE(x) do x; while (0)\n',
  "macro.c": "#include <each.h>\n",
  "include/each.h": "#define EACH(i) for (;;)\n",
  "own.c": '#include "own.h"\n',
  rsp: `\uFEFF-DA="x y" 'it\\'s'\r\n a\\ b "" @inner @absent`,
  inner: "-O2",
  cycle: "@cycle",
});
const lineOf = (text: string) => readCommandLine(text.split(" "), folder);

test("response files are read as gcc reads them, and a cycle ends", () => {
  expect(expandResponseFiles(["@rsp"], folder)).toEqual(["-DA=x y", "it's", "a b", "", "-O2", "@absent"]);
  expect(expandResponseFiles(["@cycle"], folder)).toEqual(["@cycle"]);
});

test("a database's command is split as a shell would", () => {
  const command = String.raw`cc -DA=\"x\ y\" "-DB=\"\n\"" '-DC="\"' $HOME`;
  expect(shellWords(command)).toEqual(["cc", '-DA="x y"', '-DB="\\n"', '-DC="\\"', "$HOME"]);
});

test("operands are not taken for sources", () => {
  const sources = sourcesOf(lineOf("ccache gcc -o o.c -include i.c -MT t.c a.c b.o -x c++ c.c -x none d.S -lm"));
  expect(sources.map(({ words, language }) => `${words[0]} ${language}`)).toEqual([
    "a.c c",
    "c.c c++",
    "d.S assembler",
  ]);
});

test.each([
  ["-MD -MMD -MP -MF a.d -MFb.d -MT t -MQq -MJ a.json", ""],
  ["-Wp,-MMD,a.d -Wp,-DA,-MD,b.d,-MP,-MT,t,-DB", "-Wp,-DA,-DB"],
  ["-Xpreprocessor -MD -Xpreprocessor a.d -Xpreprocessor -fopenmp", "-Xpreprocessor -fopenmp"],
  ["-Xclang -dependency-file -Xclang a.d --serialize-diagnostics a.dia -ffast-math", "-ffast-math"],
])("the second run drops the side files of %s", (flags, rest) => {
  expect(wordsOf(withoutSideFiles(lineOf(`cc ${flags}`))).join(" ")).toBe(`cc ${rest}`.trim());
});

test.each([
  ...["-E", "-S", "-M", "-MM", "-fsyntax-only", "-###", "-o /dev/null", "-o -", "@absent"].map((flag) => [
    `a.c ${flag}`,
    "mode",
  ]),
  ...["--coverage", "-fprofile-use=p", "-fprofile-instr-generate"].map((flag) => [`a.c ${flag}`, "coverage"]),
  ...["-ftrapv", "-frounding-math", "-ffreestanding"].map((flag) => [`a.c ${flag}`, "dialect"]),
  ["a.c -O2 -O0", "debug-build"],
  ["-x c -", "mode"],
  ["calm.c -Iinclude", "no-loops"],
  ["plain.c", "no-loops"],
  ["a.c -O0 -O2 -fwrapv -fno-wrapv -ffast-math -MD -funsigned-char -fprofile-update=atomic", undefined],
  ["macro.c -Iinclude", undefined],
  ["plain.c -include loops.h", undefined],
  ["own.c", undefined],
])("cc %s passes through for %s", (args, code) => {
  const line = lineOf(`cc ${args}`);
  expect(causeToPass(line, sourcesOf(line)[0]!)?.code).toBe(code);
});
