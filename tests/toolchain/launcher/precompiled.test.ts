import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCommandLine, wordsOf } from "../../../src/toolchain/launcher/command-line.js";
import { withHeaderText } from "../../../src/toolchain/launcher/precompiled.js";
import { findGcc, run, scratchFolder } from "../../support/c.js";

const gcc = findGcc();

test.skipIf(!gcc)(
  "a header that is only found precompiled is read as text, unless that has changed since",
  async () => {
    const cwd = scratchFolder({ "pch/pre.h": '#include "k.h"\n', "pch/k.h": "#define K 3\n", "app.p/a.c": "" });
    await run(gcc!, ["-O2", "-MD", "-c", "pch/pre.h", "-o", "app.p/pre.h.gch"], { cwd });
    const command = [
      gcc!,
      "-O2",
      "-Iapp.p",
      "-fpch-preprocess",
      "-include",
      "pre.h",
      "-MD",
      "-o",
      "a.o",
      "-c",
      "app.p/a.c",
    ];
    const words = async () => wordsOf((await withHeaderText(readCommandLine(command, cwd))).arguments);
    expect(await words()).toEqual(command.with(5, "pch/pre.h"));
    const later = new Date(Date.now() + 60_000);
    utimesSync(join(cwd, "pch/k.h"), later, later);
    expect(await words()).toEqual(command);
  },
);
