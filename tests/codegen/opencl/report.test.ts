import { describe, expect, test } from "vitest";
import { forDevice } from "./device.js";

async function regionOf(formals: string, loops: string, options = {}) {
  const source = `#include <math.h>\ndouble known[64];\nvoid f(int n, ${formals}) {\n${loops}\n}\n`;
  const { code, report } = await forDevice(source, options);
  const [region] = report.regions;
  return {
    ...region!,
    codes: region!.reasons.map(({ code }) => code),
    isUntouched: code === source,
  };
}

const EACH = "for (int i = 0; i < n; i++)";

describe("what the report says of a nest for a device", () => {
  test.for([
    ["long double", "long double *a", `${EACH} a[i] *= 2;`, "not-in-opencl"],
    ["a scatter with no bound", "double *restrict a, int *restrict at", `${EACH} a[at[i]] += 1;`, "unknown-footprint"],
    [
      "a row that data cut short",
      "double *a, double **b",
      `${EACH} if (b[i][0] > 0) a[i] = b[i][1];`,
      "unknown-footprint",
    ],
  ])("%s keeps the source, even under force", async ([, formals, loops, code]) => {
    const region = await regionOf(formals!, loops!);
    expect(region).toMatchObject({ status: "unchanged", isUntouched: true });
    expect(region.codes[0]).toBe(code);
  });

  test.for([
    ["in an array of known size", `${EACH} a[i] = known[at[i]];`, true],
    ["between reads that happen", `for (int i = 0; i < 9; i++) a[i] = b[i - 1] > b[i + 1] ? b[i] : 0;`, true],
    ["under a condition", `${EACH} if (a[i] > 0) a[i] = b[i];`, false],
    ["in a table behind a pointer", `${EACH} a[i] = b[(unsigned char)at[i]];`, false],
  ] as const)("a read that depends on data goes to a device only if its cell exists: %s", async ([, loops, exists]) => {
    const { parallel, codes } = await regionOf("double *a, double *b, int *at", loops);
    expect({ parallel, codes }).toEqual({ parallel: exists, codes: exists ? [] : ["unknown-footprint"] });
  });

  test("code moves in kernels too", async () => {
    const passesOf = async (loops) => (await regionOf("double *restrict a, double *b", loops)).passes;
    const chains = ["p", "q"].map((name) => `${name} = ${name} * a[i] + 1; `.repeat(3)).join("");
    expect(await passesOf(`${EACH} { double p = 2, q = 3; ${chains} a[i] = p * q; }`)).toMatchObject({
      slicedChains: 2,
    });
    expect((await passesOf(`${EACH} if (a[i] > 0) { if (a[i] < 2) b[i] = 1; }`)).mergedConditions).toBeGreaterThan(0);
    const sum = `${EACH} for (int k = 0; k < n; k += 2) a[i] = a[i] * k + sqrt(b[2 * i]);`;
    expect(await passesOf(sum)).toMatchObject({ hoisted: 1 });
  });

  test("a directed nest stays on the host, and claims no threads", async () => {
    const region = await regionOf("double *a", `#pragma loopwright parallel\n${EACH} a[i] += 1;`);
    expect(region).toMatchObject({ parallel: false, codes: expect.arrayContaining(["not-in-opencl"]) });
  });

  test("a function with open rounding is named, unless the host computes it", async () => {
    const { status, reasons } = await regionOf(
      "double *a, double x",
      `${EACH} a[i] = sin(a[i]) * exp(x) + sqrt(a[i]);`,
    );
    expect(status).toBe("optimized");
    expect(reasons).toMatchObject([{ code: "device-rounding", message: expect.stringContaining("sin"), line: 4 }]);
  });

  test("without force, a serial nest stays and says what keeps it serial", async () => {
    const region = await regionOf("double *a", `${EACH} a[i + 1] += a[i];`, { force: false });
    expect(region).toMatchObject({ status: "unchanged", codes: ["no-gain", "carried-dependence"] });
  });

  test("without force, one sweep is not worth its transfer, and a product is", async () => {
    const sweep = await regionOf("double *a, double *b", `${EACH} a[i] += b[i];`, { force: false });
    expect(sweep).toMatchObject({ status: "unchanged", codes: ["no-gain"] });
    const loops = `${EACH} for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];`;
    const product = await regionOf("double a[n][n], double c[n][n]", loops, { force: false });
    expect(product).toMatchObject({ status: "optimized", parallel: true, tileSizes: [16] });
    expect(product.guards).toContain("the sizes are large enough to gain");
  });

  test("tile sizes shape the work-groups, up to 256 work-items", async () => {
    const loops = `${EACH} for (int j = 0; j < n; j++) a[i][j] += 1;`;
    const shapeFor = async (tileSizes) => (await regionOf("double a[n][n]", loops, { tileSizes })).transformations[0];
    expect(await shapeFor([3, 5])).toContain("groups of 3 x 5");
    expect(await shapeFor([64, 32])).toContain("groups of 16 x 16");
  });
});
