import { expect, test, vi } from "vitest";
import { optimize } from "../../src/index.js";

const sabotage = vi.hoisted(() => ({ isOn: false }));

// A scheduler that forgets the dependences, and later stages that trust it.
vi.mock("../../src/analysis/dependences.js", async (original) => {
  const real = await original<typeof import("../../src/analysis/dependences.js")>();
  return { ...real, distinctDependences: (all) => (sabotage.isOn ? [] : real.distinctDependences(all)) };
});

const STENCIL = `void f(int steps, int n, double *restrict a, double *restrict b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
    for (int i = 1; i < n - 1; i++) a[i] = b[i - 1] + b[i + 1];
  }
}
`;

test("the certificate catches a broken scheduler, and the region keeps its source", async () => {
  const request = { source: STENCIL, options: { force: true } };
  expect((await optimize(request)).report.regions[0]!.status).toBe("optimized");
  sabotage.isOn = true;
  const { code, report } = await optimize(request).finally(() => (sabotage.isOn = false));
  expect(code).toBe(STENCIL);
  expect(report.regions[0]).toMatchObject({ status: "unchanged", reasons: [{ code: "internal-error" }] });
  expect(report.regions[0]!.reasons[0]!.message).toContain("the certificate failed");
});

test("the same request gives the same bytes", async () => {
  const [first, second] = [await optimize({ source: STENCIL }), await optimize({ source: STENCIL })];
  expect(first.code).toContain("loopwright:");
  expect(second).toEqual(first);
});
