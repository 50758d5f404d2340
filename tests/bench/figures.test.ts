import { describe, expect, it } from "vitest";
import { chartOf } from "../../bench/chart.js";
import { interleave, readPrinted } from "../../bench/measure.js";
import { boundOf } from "../../bench/peak.js";
import { hasFinding, merged, type Results } from "../../bench/results.js";
import { markdownOf } from "../../bench/table.js";
import { allVariants, withBaselines } from "../../bench/variants.js";

const took = (...samples: number[]) => ({ samples, agrees: true });
const results: Results = {
  facts: ["A machine"],
  variants: [
    { name: "gcc", role: "peer" },
    { name: "polly", role: "peer" },
    { name: "ours-gcc", role: "ours" },
  ],
  rows: [
    {
      name: "blur",
      suite: "kernels",
      timings: { gcc: took(9, 8, 7), polly: took(4), "ours-gcc": took(0.5, 1.5) },
      bound: { seconds: 0.5, limit: "bandwidth" },
    },
    {
      name: "a<b",
      suite: "kernels",
      timings: { gcc: took(2), polly: { samples: [0.1], agrees: false }, "ours-gcc": took(1) },
    },
  ],
};

function cellsOf(name: string) {
  const line = markdownOf(results)
    .split("\n")
    .find((row) => row.startsWith(`| ${name}`))!;
  return line
    .split("|")
    .slice(2, -1)
    .map((cell) => cell.trim());
}

describe("the table", () => {
  it("compares the medians with gcc, the best peer and the peak", () => {
    expect(cellsOf("blur")).toEqual(["8.00 s ±6%", "2.00×", "8.00×", "4.00×", "50% bandwidth"]);
  });

  it("gives no credit for a wrong result, and says where a mean is partial", () => {
    expect(cellsOf("a<b")).toEqual(["2.00 s", "differs", "2.00×", "2.00×", ""]);
    expect(cellsOf("geometric mean")).toEqual(["", "2.00× (of 1)", "4.00×", "2.83×", ""]);
  });
});

describe("builds through the launcher", () => {
  const variants = allVariants("gcc", "clang");
  const named = (...names: string[]) => variants.filter(({ name }) => names.includes(name));
  const paired: Results = {
    facts: [],
    variants: withBaselines(named("launcher-gcc-openmp"), variants),
    rows: [
      {
        name: "directed",
        suite: "hot-loops",
        timings: {
          gcc: took(4, 4, 4),
          "gcc-control": took(4, 4, 4),
          "gcc-openmp": took(2, 2, 2),
          "launcher-gcc-openmp": took(2, 2.5, 4),
        },
      },
      {
        name: "noisy",
        suite: "hot-loops",
        timings: { gcc: took(4), "gcc-control": took(3.5), "launcher-gcc-openmp": took(1) },
      },
    ],
  };

  it("bring their plain builds and a control along, which the output of optimize does not", () => {
    expect(paired.variants.map(({ name }) => name)).toEqual([
      "gcc",
      "gcc-control",
      "gcc-openmp",
      "launcher-gcc-openmp",
    ]);
    expect(withBaselines(named("ours-gcc"), variants)).toEqual(named("ours-gcc"));
  });

  it("are judged against the plain build with the same flags, and listed where they lose", () => {
    const text = markdownOf(paired);
    expect(text).toMatch(/noisy +\| +4.00 s \| +1.14× \| +4.00× \|/);
    expect(text).toContain(
      "Below 0.95×: 1 of 2.\n\n- directed (hot-loops): launcher-gcc-openmp has 0.80× ±16% of the speed of gcc-openmp\n",
    );
    expect(text).toContain("Controls that are as far off: 1 of 2.\n\n- noisy");
  });

  it("can be timed in pieces, of which the last counts", () => {
    const [first, second] = paired.rows;
    const again = { ...first!, timings: second!.timings };
    expect(merged([paired, { ...paired, rows: [again] }])).toEqual({ ...paired, rows: [again, second] });
  });
});

it("counts a wrong result as a finding only where it is ours", () => {
  const wrong = { name: "x", suite: "kernels", timings: { gcc: took(1), "ours-gcc": { samples: [1], agrees: false } } };
  expect(hasFinding(results)).toBe(false);
  expect(hasFinding({ ...results, rows: [wrong] })).toBe(true);
});

it("charts each program with its name as text", () => {
  const chart = chartOf(results);
  expect(chart).toContain(">a&#60;b<");
  expect(chart).toContain(">8.00×<");
  expect(chart).not.toMatch(/NaN|undefined/);
});

it("takes turns among the variants, and repeats slow or failed ones less", () => {
  const order: string[] = [];
  const seconds: Record<string, number> = { a: 0.1, b: 0.6, c: 5 };
  const samples = interleave(
    ["a", "b", "c", "d"],
    { repeats: 3, budget: 1 },
    (name) => (order.push(name), seconds[name]),
  );
  expect(order.join("")).toBe("abcdbaa");
  expect(samples.map(({ length }) => length)).toEqual([3, 2, 1, 0]);
});

it("bounds a kernel by the scarcer of arithmetic and bandwidth", () => {
  const work = { type: "f64", operations: 100, bytes: 10, calls: 2 };
  expect(boundOf(work, 50, 10)).toEqual({ seconds: 4, limit: "arithmetic" });
  expect(boundOf(work, 50, 1)).toEqual({ seconds: 20, limit: "bandwidth" });
});

describe("a program's output", () => {
  it("gives its seconds on the last line that is only a number", () => {
    expect(readPrinted("3\r\nsize 4\r\n2.5e-3\r\nwork f32 8 16 2\r\nnote hello\r\n")).toEqual({
      seconds: 0.0025,
      work: { type: "f32", operations: 8, bytes: 16, calls: 2 },
      notes: ["hello"],
    });
  });

  it("is refused without a usable time", () => {
    expect(() => readPrinted("took 3 s\n")).toThrow(/only the seconds/);
    expect(() => readPrinted("0.000000\n")).toThrow(/too coarse/);
  });
});
