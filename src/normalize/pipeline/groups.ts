/**
 * Divides a chain of nests into groups whose stages can advance together. On the way, what a stage sets up for itself moves
 * to the front, and a loop that writes two borders becomes one for each, since they lie in different rows.
 */
import type { Chain } from "../../analysis/chains.js";
import {
  alignStages,
  borderRowOf,
  repeatedStagesOf,
  stageOf,
  writesOf,
  type Alignment,
} from "../../analysis/stages.js";
import type { Dependence } from "../../ir/dependence.js";
import { restrictTo, statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed, statementNamed, type Scop } from "../../ir/scop.js";

/** One nest, or with an alignment several that advance together. */
export interface Group {
  readonly nests: readonly ScheduleTree[];
  readonly alignment?: Alignment;
}

/** Whether strips can do without each other, once the arrays of the repeated stages are private to them. */
function allowsStrips(alignment: Alignment): boolean {
  const { links } = alignment;
  const repeated = repeatedStagesOf(alignment);
  const flows = links.filter(({ dependence }) => dependence.kind === "flow");
  const isSupplied = (access: string): boolean => flows.some(({ dependence }) => dependence.target.access === access);
  const isPrivate = (array: string): boolean =>
    flows.some(({ dependence, from }) => dependence.array === array && repeated.has(from));
  return links.every(({ dependence: { kind, array, source }, from, to, longest }) => {
    if (longest === 0 && (from === to || !repeated.has(from))) return true;
    // A neighbouring strip would overwrite an input.
    return from !== to && isPrivate(array) && (kind !== "anti" || isSupplied(source.access));
  });
}

function arranged({ sequence, depth, hasRows }: Chain, scop: Scop, within: readonly Dependence[]) {
  const leadsTo = (from: readonly string[], to: readonly string[]): boolean =>
    within.some(({ source, target }) => from.includes(source.statement) && to.includes(target.statement));
  const isSetUp = (ids: readonly string[]): boolean =>
    ids
      .map((id) => statementNamed(scop, id))
      .every((statement) => {
        const loops = statement.iterators.length - depth;
        return loops === 0 || (hasRows && loops === 1 && writesOf(statement).every((one) => one.subscripts.length < 2));
      });
  const [front, rest]: [ScheduleTree[], ScheduleTree[]] = [[], []];
  for (const child of sequence.children) {
    const ids = statementsOf(child);
    const isBorders = ids.every(
      (id, at) => borderRowOf(statementNamed(scop, id), scop, depth) && !leadsTo(ids.slice(at + 1), [id]),
    );
    if (isSetUp(ids) && !leadsTo(rest.flatMap(statementsOf), ids)) front.push(child);
    else rest.push(...(isBorders ? ids.map((id) => restrictTo(child, new Set([id]))!) : [child]));
  }
  return { front, rest, isSetUp };
}

/** Each group is as long as it can be, from the first nest on. With `inStrips`, it ends where strips would have to wait. */
export function groupsOf(chain: Chain, scop: Scop, dependences: readonly Dependence[], inStrips: boolean): Group[] {
  const { depth } = chain;
  const within = dependences.filter((dependence) => dependence.depth >= depth);
  const { front, rest, isSetUp } = arranged(chain, scop, within);
  const stages = rest.map((nest) => (isSetUp(statementsOf(nest)) ? undefined : stageOf(nest, scop, depth)));
  const givesResult = (nest: ScheduleTree): boolean =>
    statementsOf(nest)
      .flatMap((id) => writesOf(statementNamed(scop, id)))
      .some(({ array }) => arrayNamed(scop, array).liveOut);
  const groups: Group[] = front.map((nest) => ({ nests: [nest] }));
  for (let start = 0; start < rest.length;) {
    const found: Group[] = [];
    for (let end = start + 1; stages[start] && stages[end]; end++) {
      const own = stages.slice(start, end + 1).map((stage) => stage!);
      const alignment = alignStages(own, within, scop, depth);
      if (!alignment || (inStrips && !allowsStrips(alignment))) break;
      // A stage that uses nothing of the others may be the start of the next group.
      const last = end - start;
      if (alignment.links.some(({ dependence, from, to }) => dependence.kind === "flow" && from < last && to === last))
        found.push({ nests: rest.slice(start, end + 1), alignment });
    }
    // A group that ends in a temporary would have to store all of it.
    const best = found.findLast(({ nests }) => givesResult(nests.at(-1)!)) ?? found.at(-1) ?? { nests: [rest[start]!] };
    groups.push(best);
    start += best.nests.length;
  }
  return groups;
}
