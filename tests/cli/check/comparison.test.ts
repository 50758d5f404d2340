import { expect, test } from "vitest";
import { nestsOf } from "../../../src/cli/check/baseline.js";
import { compare } from "../../../src/cli/check/comparison.js";
import type { RegionReport } from "../../../src/api/report.js";

/** `P`, `O` or `-` for parallel, optimized or neither, then the function, then the loop's body. */
function nests(specifications: string[], file = "a.c") {
  return specifications.flatMap((specification) => {
    const [state, name, ...body] = specification.split(" ");
    const source = Buffer.from(`for (i = 0; i < n; i++) { ${body.join(" ")} }`);
    const status = state === "-" ? "unchanged" : "optimized";
    const region = {
      function: name,
      file,
      start: 0,
      end: source.length,
      status,
      parallel: state === "P",
    } as RegionReport;
    return nestsOf({ file, source, regions: [region], notes: [] }, "baseline");
  });
}

test.each([
  ["nests swap places", ["P f a;", "- f b;"], ["- f b;", "P f a;"], []],
  ["comments and spaces change", ["P f a=1;", "- f b;"], ["- f c;", "- f b;", "P f a = /* one */ 1;"], []],
  ["a slow nest is added before", ["P f a;"], ["- f b;", "P f a;"], []],
  ["a slow nest is added, and the fast one edited", ["P f a; b;"], ["- f c;", "P f a; d;"], []],
  ["a nest is deleted", ["P f a;", "- f b;"], ["- f b;"], []],
  ["twins differ in state and stay so", ["P f a;", "- f a;"], ["- f a;", "P f a;"], []],
  ["the same text loses its threads", ["P f a;"], ["O f a;"], ["0 parallel"]],
  ["a nest is rewritten and slow", ["P f a;", "- f b;"], ["- f c;", "- f b;"], ["0 optimized"]],
  ["one nest gains while another loses", ["O f a; b;", "- f c; d;"], ["O f c;", "- f a; b; d2;"], ["1 optimized"]],
  ["a region splits and one half is slow", ["P f a; b;"], ["P f a;", "- f b; print();"], ["1 optimized"]],
  ["a region merges into a slow one", ["P f a;", "- f b; c;"], ["- f a; b; c;"], ["0 optimized"]],
  ["the function is renamed and slow", ["P f a; b;"], ["- g a; c;"], ["0 optimized"]],
])("when %s, it finds the regressions", (_, before, after, expected) => {
  const now = nests(after);
  const { regressions } = compare(nests(before), now);
  expect(regressions.map(({ nest, lost }) => `${now.indexOf(nest)} ${lost}`)).toEqual(expected);
});

test("it follows a function to another file, and lists gains and removals", () => {
  const result = compare(nests(["P f a;", "P g b;"]), nests(["O f a;", "P h c;"], "b.c"));
  expect(result).toMatchObject({
    regressions: [{ lost: "parallel" }],
    gains: [{ function: "h" }],
    removed: [{ function: "g" }],
  });
});
