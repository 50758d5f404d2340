/** A place in a schedule tree as the planner sees it: with the options, and with estimates of the sizes there. */
import type { Dependence } from "../ir/dependence.js";
import { statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import type { CostModel } from "../machine/model.js";
import {
  heaviestIn,
  instancesIn,
  leadingIterator,
  positionInFilter,
  positionInMember,
  positionOf,
  type Position,
} from "../machine/position.js";
import { among } from "../transform/order.js";
import { isThreaded, rootOf, type Nest, type Setting, type Site } from "../transform/site.js";
import type { PlanOptions } from "./options.js";

export interface PlanSite extends Site {
  readonly setting: Setting & {
    readonly model: CostModel;
    readonly options: PlanOptions;
    /** The region as it was written, where a normalization has changed its loops. */
    readonly written?: PlanSite;
    /** In a pipeline, the counters of the loops in which its stages advance together, and whether by rows. */
    readonly fusedLoops?: ReadonlyMap<string, boolean>;
    /** Sentences on what was done to the Scop for this root alone. */
    readonly notes?: readonly string[];
  };
  readonly position: Position;
}

export function rootSite(
  model: CostModel,
  dependences: readonly Dependence[],
  options: PlanOptions,
  open: readonly Dependence[],
): PlanSite {
  const root = rootOf(model.scop, dependences, open);
  const vectorBytes = options.vectors ? model.target.vectorBytes : undefined;
  return { ...root, setting: { ...root.setting, vectorBytes, model, options }, position: model.root };
}

export function withModel(root: PlanSite, model: CostModel): PlanSite {
  return { ...root, setting: { ...root.setting, model }, position: model.root };
}

export function withWritten(root: PlanSite, written: PlanSite): PlanSite {
  return { ...root, setting: { ...root.setting, written } };
}

export function withOptions(site: PlanSite, changes: Partial<PlanOptions>): PlanSite {
  return { ...site, setting: { ...site.setting, options: { ...site.setting.options, ...changes } } };
}

/** `inner`, which a transformation has reached from `outer`, with its estimates. It keeps its own options. */
export function descend(outer: PlanSite, inner: Site): PlanSite {
  const position = inner.path
    .slice(outer.path.length)
    .reduce(
      (current, entry) => ("counter" in entry ? positionInMember(current, entry) : positionInFilter(current, entry)),
      outer.position,
    );
  return { ...inner, setting: { ...outer.setting, ...inner.setting }, position };
}

/** The site of one of the children of a sequence. */
export function partOf(site: PlanSite, child: ScheduleTree): PlanSite {
  const statements = statementsOf(child);
  return { ...site, open: among(site.open, statements), position: positionOf(site.position, statements) };
}

/** Those of the statements that take a noticeable part of the time, the heaviest first. */
export function heavyAmong(statements: readonly string[], position: Position): string[] {
  const weight = (id: string): number => instancesIn(position.get(id)!);
  const ranked = statements.toSorted((a, b) => weight(b) - weight(a));
  return ranked.filter((id) => weight(id) * 8 >= weight(ranked[0]!));
}

export function nestOf(tree: ScheduleTree, { position }: PlanSite): Nest {
  const members: Member[] = [];
  let body = tree;
  for (; body.kind === "band"; body = body.child)
    members.push(...body.members.map(({ counter, schedule }) => ({ counter, schedule })));
  const statements = statementsOf(body);
  return { members, body, statements, heavy: heavyAmong(statements, position) };
}

export function mayStartThreads(site: PlanSite): boolean {
  return site.setting.options.threads && !isThreaded(site);
}

/** The nest's instances as a share of those of the region's heaviest statement. */
export function shareOf(nest: Nest, { setting, position }: PlanSite): number {
  return (
    instancesIn(position.get(nest.heavy[0]!)!) / instancesIn(setting.model.root.get(heaviestIn(setting.model.root))!)
  );
}

export function extentOf(member: Member, nest: Nest, site: PlanSite): number {
  const box = site.position.get(nest.heavy[0]!)!;
  return box.extents[leadingIterator(box, member.schedule.get(nest.heavy[0]!)!)] ?? 1;
}

export function isGuessed(member: Member, { heavy: [id] }: Nest, { setting, position }: PlanSite): boolean {
  return (
    setting.model.extents.get(id!)![leadingIterator(position.get(id!)!, member.schedule.get(id!)!)]?.isGuess ?? false
  );
}

/** Whether one run of the nest has so much work that threads, where it can have them, are sure to pay. */
export function isLarge(nest: Nest, { setting, position }: PlanSite): boolean {
  const box = position.get(nest.heavy[0]!)!;
  return instancesIn(box) / box.runs >= 200 * setting.model.forkCycles;
}
