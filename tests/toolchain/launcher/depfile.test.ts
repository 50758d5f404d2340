import { expect, test } from "vitest";
import { readCommandLine } from "../../../src/toolchain/launcher/command-line.js";
import { depfileOf, withPrerequisites } from "../../../src/toolchain/launcher/depfile.js";

test.each([
  ["-o out/a.o", undefined],
  ["-MF a.dep", undefined],
  ["-MMD", "a.d"],
  ["-MD -o out.v1/a.c.o", "out.v1/a.c.d"],
  ["-MD -o out.v1/a", "out.v1/a.d"],
  ["-MD -MF one -MFtwo", "two"],
  ["-Wp,-DX,-MMD,deps/.a.o.d -o a.o", "deps/.a.o.d"],
  ["-Xpreprocessor -MD -Xpreprocessor a.dep", "a.dep"],
])("the depfile of %s is %s", (flags, expected) => {
  const line = readCommandLine(`gcc -c src/a.c ${flags}`.split(" "), ".");
  expect(depfileOf(line, "src/a.c")).toBe(expected);
});

test("prerequisites join the first rule once, each with an empty rule of its own", () => {
  const paths = ["my $dir/#1.json", "a:b.json"];
  const once = withPrerequisites("a.o: a.c \\\n a.h\na.h:", paths);
  expect(once).toBe("a.o: a.c \\\n a.h \\\n my\\ $$dir/\\#1.json\na.h:\nmy\\ $$dir/\\#1.json:\n");
  expect(withPrerequisites(once, paths)).toBe(once);
});
