/** Collects what the driver must know of each function that has an optimized nest. */
import { chainsOf } from "../../analysis/chains.js";
import { toText } from "../../bytes.js";
import { expressionsWithin, ownExpressionsOf, statementsWithin } from "../../frontend/c/model/walk.js";
import { parseC, type CFunction, type CSymbol, type TranslationUnit } from "../../frontend/c/syntax/index.js";
import type { Region } from "../../ir/region.js";
import type { Scop } from "../../ir/scop.js";
import { readSource } from "../../pipeline/model.js";
import type { Report } from "../../api/report.js";
import type { Job } from "../../pipeline/request.js";
import { pathOf, textOf, type Aliases } from "./paths.js";

export interface Subject {
  readonly definition: CFunction;
  /** The variables at file scope that it or its callees mention. */
  readonly globals: readonly CSymbol[];
  readonly aliases: Aliases;
  readonly scops: readonly Scop[];
  readonly tileSizes: readonly number[];
  /** Whether it calls a function that an OpenCL device may round in its own way. */
  readonly isRoundedOnDevice?: boolean;
}

function globalsOf(unit: TranslationUnit, definition: CFunction): CSymbol[] {
  const reached = new Set([definition]);
  const globals = new Set<CSymbol>();
  for (const { body } of reached) {
    const roots = statementsWithin(body).flatMap(ownExpressionsOf);
    for (const node of roots.flatMap((root) => expressionsWithin(root))) {
      if (node.kind === "variable" && node.symbol.storage === "global") globals.add(node.symbol);
      const callee = node.kind === "call" && node.callee && unit.definitionOf(node.callee);
      if (callee) reached.add(callee);
    }
  }
  return [...globals];
}

function aliasesOf(definition: CFunction): Aliases {
  const aliases = new Map<string, string>();
  const declarators = statementsWithin(definition.body).flatMap((each) =>
    each.kind === "declaration" ? each.declarators : [],
  );
  for (const { symbol, initializer } of declarators) {
    const text = initializer && textOf(initializer);
    const path = text && pathOf(text, aliases);
    if (path && /^[A-Za-z_]/.test(path)) aliases.set(symbol.name, path);
  }
  return aliases;
}

/** The functions that hold one of the regions, as yet without tile sizes. */
export async function subjectsOf(job: Job, regions: readonly Region[]): Promise<Subject[]> {
  const { defines, includeDirectories } = job.options;
  const unit = await parseC({ ...job, defines, includeDirectories, dataModel: job.target.dataModel });
  const names = new Set(regions.map((region) => region.function));
  // A static temporary of a pipeline need not be written.
  const unread = new Set(
    regions
      .flatMap(({ scop }) => (scop && chainsOf(scop).length > 0 ? scop.arrays : []))
      .flatMap(({ laterReads, layout }) => (laterReads && "base" in layout ? [layout.base] : [])),
  );
  return unit.functions
    .filter(({ name, inMainFile }) => inMainFile && names.has(name))
    .map((definition) => ({
      definition,
      globals: globalsOf(unit, definition).filter(({ name }) => !unread.has(name)),
      aliases: aliasesOf(definition),
      scops: regions.flatMap((region) => (region.function === definition.name && region.scop ? [region.scop] : [])),
      tileSizes: [],
    }));
}

export function roundsOnDevice({ reasons }: Report["regions"][number]): boolean {
  return reasons.some(({ code }) => code === "device-rounding");
}

/** `forced` is the report under `--force`, whose tiles may differ. */
export async function findSubjects(job: Job, report: Report, forced: Report): Promise<Subject[]> {
  const model = await readSource(job);
  const regions = [...model.regions, ...(model.pipelines?.() ?? [])];
  const changed = new Set(report.regions.filter(({ status }) => status === "optimized").map((entry) => entry.function));
  const entries = [...report.regions, ...forced.regions];
  const inChanged = regions.filter((region) => changed.has(toText(region.function)));
  const subjects = await subjectsOf(job, inChanged);
  return subjects.map((subject) => {
    const own = entries.filter((entry) => entry.function === toText(subject.definition.name));
    return {
      ...subject,
      tileSizes: own.flatMap((entry) => entry.tileSizes),
      isRoundedOnDevice: own.some(roundsOnDevice),
    };
  });
}
