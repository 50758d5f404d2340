import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { PLUTO_SWITCHES, PLUTO_VALUES, PLUTO_WITHOUT_EQUIVALENT } from "../../src/cli/aliases-pluto.js";
import { POLLY_OPTIONS } from "../../src/cli/aliases-polly.js";
import { expandAliases } from "../../src/cli/aliases.js";
import { optionsFrom } from "../../src/cli/flags.js";
import { createProgram } from "../../src/cli/program.js";
import { scratchFolder } from "../support/c.js";
import { loopwright } from "../support/command.js";

function optionsOf(line: string) {
  const program = createProgram();
  const [, ...words] = expandAliases(["optimize", ...line.split(" ")], program);
  const command = program.commands.find((candidate) => candidate.name() === "optimize")!;
  command.configureOutput({ writeErr: () => {} });
  expect(command.parseOptions(words).unknown).toEqual([]);
  return optionsFrom(command.opts());
}

describe("aliases", () => {
  test.each([
    ["-mllvm -polly -mllvm -polly-tile-sizes=8,16", { tileSizes: [8, 16], tileSize: 32 }],
    ["-polly-default-tile-size=4 -mllvm=-polly-tile-sizes=8", { tileSizes: [8], tileSize: 4 }],
    ["-polly-register-tile-sizes=4", { registerTileSizes: [4], registerTileSize: 2 }],
    ["-polly-tiling=false --polly-parallel", { tiling: false, parallel: true }],
    ["-polly-opt-maximize-bands=no -polly-opt-max-coefficient=-1", { maximizeBands: false, maxCoefficient: -1 }],
    [
      "-polly-2nd-level-tiling -polly-2nd-level-default-tile-size=4",
      { secondLevelTiling: true, secondLevelTileSize: 4 },
    ],
    ["-polly-omp-backend=LLVM -polly-num-threads=0", { runtime: "kmp" }],
    ["-polly-scheduling=static -polly-scheduling-chunksize=4", { schedule: "static-chunked", chunkSize: 4 }],
    ["--notile --noparallel --maxfuse", { tiling: false, parallel: false, fusion: "greedy" }],
    ["--nounrolljam --unrolljam --ufactor 4", { registerTiling: true, registerTileSize: 4 }],
    ["-I --tile -I -polly", { includeDirectories: ["--tile", "-polly"] }],
  ])("%s", (line, options) => expect(optionsOf(line)).toEqual(options));

  test("each one stands for flags that exist", () => {
    for (const name of Object.keys(PLUTO_SWITCHES)) optionsOf(`--${name}`);
    for (const name of Object.keys(PLUTO_VALUES)) optionsOf(`--${name}=2`);
    const accepts = (name: string, value: string) => {
      try {
        return optionsOf(`-${name}=${value}`) !== undefined;
      } catch {
        return false;
      }
    };
    const values = ["true", "2", "raw", "max", "none", "GNU", "dynamic"];
    expect(Object.keys(POLLY_OPTIONS).filter((name) => !values.some((value) => accepts(name, value)))).toEqual([]);
  });

  test.each(["-polly-ignore-aliasing", "--multipar", "-polly-use-runtime-alias-checks=0", "-mllvm -unroll-count=2"])(
    "%s is named as having no equivalent",
    (line) => expect(() => optionsOf(line)).toThrow(`${line} has no equivalent`),
  );

  test("one that a command cannot take is named as it was typed", () => {
    expect(() => expandAliases(["explain", "-polly-export"], createProgram())).toThrow(
      "-polly-export stands for --emit=jscop, which explain does not take",
    );
  });

  test("the manual lists them all", () => {
    const page = readFileSync(new URL("../../docs/polly-and-pluto.md", import.meta.url), "utf8");
    const pluto = [...Object.keys({ ...PLUTO_SWITCHES, ...PLUTO_VALUES }), ...PLUTO_WITHOUT_EQUIVALENT];
    const names = [...Object.keys(POLLY_OPTIONS).map((name) => `-${name}`), ...pluto.map((name) => `--${name}`)];
    expect(names.filter((name) => !new RegExp(`\`${name}[\`=]`).test(page))).toEqual([]);
  });
});

describe("tile.sizes", () => {
  const explain = (sizes: string, ...flags: string[]) => {
    const source =
      "void f(int n, float a[n][n], float b[n][n]) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = b[j][i]; }";
    return loopwright(["explain", "k.c", ...flags], { cwd: scratchFolder({ "k.c": source, "tile.sizes": sizes }) });
  };

  test("is read with a flag of polycc, however it was saved", async () => {
    expect((await explain("\uFEFF# größe\r\n24\r\n\t40", "--tile")).stdout).toMatch("tiled by 24 x 40");
    expect((await explain("24 40")).stdout).not.toMatch("24 x 40");
  });

  test("holds the ratios of a larger tile after the sizes", async () => {
    const { stdout } = await explain("8 16 2 4", "--second-level-tile", "--trees", "--statistics");
    expect(stdout).toMatch(/tiled by 16 x 64\n.*each tile is tiled by 8 x 16/);
    expect(stdout).toMatch(/final schedule tree:\n +domain: [^]*second level tilings: 1/);
  });

  test("names the line of a fault", async () => {
    expect(await explain("8\nwide\n", "--tile")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching("tile.sizes:2"),
    });
  });
});
