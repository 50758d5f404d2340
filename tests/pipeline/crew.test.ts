import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import type { Crew, Parcel } from "../../src/pipeline/crew.js";
import { answerRequest } from "../../src/pipeline/request.js";
import { runStages } from "../../src/pipeline/stages.js";
import { loopwright } from "../support/command.js";
import { SCALE } from "../support/launcher.js";

const FOLDER = new URL("../cases/", import.meta.url);
const NAMES = readdirSync(FOLDER).filter((name, at) => name.endsWith(".c") && at % 20 === 0);

test("programs that come from another thread print as the first thread's own do", async () => {
  let copied = 0;
  for (const name of NAMES) {
    const request = { source: readFileSync(new URL(name, FOLDER), "utf8") };
    const run = (crew: Crew) => answerRequest(request, (job) => runStages({ ...job, crew }));
    const parcels: Parcel[] = [];
    let next = 0;
    const send = (parcel: Parcel) => void parcels.push(structuredClone(parcel));
    await expect(run({ claim: () => next++, send, finish: () => Promise.reject(new Error("ended")) })).rejects.toThrow(
      "ended",
    );
    expect(await run({ claim: () => next++, finish: async () => parcels }), name).toEqual(await optimize(request));
    copied += parcels.filter(({ result }) => result.program).length;
  }
  expect(copied).toBeGreaterThan(0);
});

test("the command gives a source with very many loops the library's output", async () => {
  const functions = Array.from({ length: 12 }, (_, at) =>
    SCALE.replace("scale", `scale${at}`).replace("2", `${at + 2}`),
  );
  const source = `#if 0\n${"for (;;)\n".repeat(800)}#endif\n${functions.join("")}`;
  const { code } = await optimize({ source, path: "<stdin>", options: { target: "x86-64-v3" } });
  const run = await loopwright(["optimize", "-", "--target", "x86-64-v3", "--no-config"], { input: source });
  expect([run.status, run.stderr, run.stdout === code]).toEqual([0, "", true]);
});
