/** The optimizer's view of the nests. */
import type { Options } from "../../src/api/options.js";
import type { Region, SourceModel } from "../../src/ir/region.js";
import type { Machine } from "../../src/machine/target.js";
import { readSource } from "../../src/pipeline/model.js";
import { openRequest, type Job } from "../../src/pipeline/request.js";
import type { Nest } from "./nests.js";

export interface NestFile {
  readonly job: Job;
  readonly model: SourceModel;
}

/** The nest under another name. */
export function copyOf(nest: Nest, suffix: string): Nest {
  const name = `${nest.name}_${suffix}`;
  return { ...nest, name, text: nest.text.replace(`${nest.name}(`, `${name}(`) };
}

export function textOf(nests: readonly Nest[]): string {
  return [...new Set(nests.map(({ headers }) => headers)), ...nests.map(({ text }) => text)].join("");
}

export async function readNests(nests: readonly Nest[], machine: Machine, options: Options = {}): Promise<NestFile> {
  const job = openRequest({
    source: textOf(nests),
    path: "nests.c",
    machine,
    options: { ...options, target: "native" },
  });
  return { job, model: await readSource(job) };
}

/** A recipe speaks of one region, so a function with several, or with loops that are not modelled, has none. */
export function regionOf({ model }: NestFile, { name }: Nest): Region | undefined {
  const [region, other] = model.regions.filter((one) => one.function === name);
  return region?.scop && !other ? region : undefined;
}
