import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";

const DISTANCES = `void distances(int k, int d, float *out, const float *point, const float *centres) {
  for (int c = 0; c < k; c++) {
    float sum = 0;
    for (int j = 0; j < d; j++) sum += (point[j] - centres[c * d + j]) * (point[j] - centres[c * d + j]);
    out[c] = sum;
  }
}`;

test("small calls keep the source where a team of one thread would go through an OpenMP library", async () => {
  const leastUnder = async (runtime: "auto" | "openmp"): Promise<number> => {
    const [region] = (await optimize({ source: DISTANCES, options: { runtime, threads: 4 } })).report.regions;
    expect(region!.parallel).toBe(true);
    const { cases } = region!.sizeTests!.find(({ kind }) => kind === "runs")!;
    return Math.min(...cases.map((demands) => demands.find(({ quantity }) => quantity === "k * d")!.least!));
  };
  expect(await leastUnder("auto")).toBeLessThan(4000);
  expect(await leastUnder("openmp")).toBeGreaterThan(8000);
});
