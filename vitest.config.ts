import { defineConfig } from "vitest/config";

/** These mock modules, or share support code that has hooks. All others share their worker's modules, which stay warm. */
const ISOLATED = ["tests/{server,web}/**/*.test.ts", "tests/pipeline/region.test.ts"];

const common = {
  // Many tests run a C compiler, on machines with few cores.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Spinning threads would take the cores from other tests, and each start of Node would load the certificates.
  env: { OMP_WAIT_POLICY: "passive", NODE_EXTRA_CA_CERTS: "" },
  maxWorkers: "100%",
};

export default defineConfig({
  test: {
    globalSetup: "tests/support/setup.ts",
    projects: [
      { test: { ...common, name: "shared", include: ["tests/**/*.test.ts"], exclude: ISOLATED, isolate: false } },
      { test: { ...common, name: "isolated", include: ISOLATED } },
    ],
  },
});
