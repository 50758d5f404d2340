/** Proves that values packed at the start of a run are those that the statement would compute later. */
import { expressionsOf, type Action } from "../../ir/action.js";
import { expressionKey, nodesOf, operandsOf, type Expression } from "../../ir/expression.js";
import type { Promote } from "../../ir/schedule-tree.js";
import { statementNamed } from "../../ir/scop.js";
import { affineKey, substitute, type Affine } from "../../polyhedral/affine.js";
import { isBufferOf, requireFixedSize, sameRun, withinSize } from "./privates.js";
import { Refusal } from "./refusal.js";
import { holdsBelow, leavesOf, pathTo, requireScope, sitesBelow, type LocatedNode } from "./sites.js";
import { isRead, isWrite, pairwiseEqual, runsBefore, sameCell, type Source } from "./source.js";
import { all, isImpossible, renamed, renamedValues, satisfy } from "./suspects.js";

type Pack = Promote & { role: "pack" };

export function checkPacks(source: Source, root: LocatedNode, privatized: ReadonlySet<string>): void {
  const sites = sitesBelow(root);
  const labels = sites.flatMap((site) => site.label ?? []);
  for (const site of sites) {
    const { node } = site;
    if (node.kind !== "promote" || node.role !== "pack") continue;
    const leaves = readersOf(site, node);
    if (leaves.length === 0 || labels.filter((label) => label === node.within).length !== 1) {
      throw new Refusal(`${node.buffer} needs one case ${node.within} that runs ${node.statement} below it`);
    }
    checkEarlyEvaluation(source, site, node, leaves, privatized);
    checkLayout(source, site, node, leaves);
    checkSharing(source, site, node, leaves);
  }
}

function readersOf(site: LocatedNode, { statement, within }: Pack): LocatedNode[] {
  return leavesOf(site, statement).filter((leaf) => pathTo(leaf).some(({ label }) => label === within));
}

/** Of packs around each other that name one buffer, only the outermost fills it. It must hold what the others read. */
function checkSharing({ domains }: Source, site: LocatedNode, pack: Pack, leaves: readonly LocatedNode[]): void {
  const filler = pathTo(site).find(({ node }) => node.kind === "promote" && node.buffer === pack.buffer);
  if (!filler || filler === site) return;
  const first = filler.node as Pack;
  const layoutOf = ({ value, within, dimensions }: Pack): string =>
    [
      expressionKey(value),
      within,
      ...dimensions.flatMap(({ position, size }) => [position, size].map(affineKey)),
    ].join();
  const countersOf = (leaf: LocatedNode, { statement }: Pack): string =>
    [...leaf.routes.get(statement)!.counters].map(([name, value]) => `${name} ${affineKey(value)}`).join();
  const isServed = (leaf: LocatedNode): boolean =>
    readersOf(filler, first).some((other) => countersOf(other, first) === countersOf(leaf, pack)) &&
    domains.get(pack.statement)!.every((domain) => {
      const instances = all(domain, leaf.routes.get(pack.statement)!.conditions);
      return domains.get(first.statement)!.some((filled) => satisfy(instances, filled));
    });
  const between = pathTo(site).slice(pathTo(filler).length);
  const isDirect = between.every(({ node }) => node.kind === "promote");
  if (first.role !== "pack" || !isDirect || layoutOf(first) !== layoutOf(pack) || !leaves.every(isServed))
    throw new Refusal(`${pack.statement} reads ${pack.buffer}, which is not filled for it`);
}

function checkEarlyEvaluation(
  source: Source,
  site: LocatedNode,
  { buffer, statement, value }: Pack,
  leaves: readonly LocatedNode[],
  privatized: ReadonlySet<string>,
): void {
  const { body, accesses } = statementNamed(source.scop, statement);
  const key = expressionKey(value);
  if (
    nodesOf(value).some((node) => node.kind === "local") ||
    !alwaysEvaluated(body).some((node) => expressionKey(node) === key)
  ) {
    throw new Refusal(`${buffer} holds a value that not every instance of ${statement} computes from memory`);
  }
  // Equal nodes elsewhere in the body may be served by the buffer too.
  const elements = expressionsOf(body)
    .flatMap((expression) => nodesOf(expression))
    .filter((node) => expressionKey(node) === key)
    .flatMap((node) => nodesOf(node));
  const ids = new Set(elements.flatMap((node) => (node.kind === "element" ? [node.access] : [])));
  const reads = source.touches.filter(
    (touch) => touch.statement === statement && isRead(touch) && touch.accesses.some((access) => ids.has(access.id)),
  );
  const isOneAssignment = body.length === 1 && body[0]!.kind === "assign";
  for (const read of reads) {
    const stale = new Refusal(`${read.array} may change after it is packed into ${buffer}`);
    const writesItself = accesses.some((access) => access.array === read.array && access.kind !== "read");
    // The order of updates is free, so the source does not tell which comes first.
    if (read.update || (writesItself && !isOneAssignment)) throw stale;
    if (privatized.has(read.array) && !pathTo(site).some((outer) => isBufferOf(outer, read.array))) throw stale;
    for (const write of source.touches) {
      if (write.array !== read.array || !isWrite(write) || !site.routes.has(write.statement)) continue;
      const meeting = all(sameCell(write, read, source.second), sameRun(source, site, write.statement, statement));
      const isSafe = runsBefore(source, [write.statement], [statement, source.second]).every((order) =>
        leaves.every((leaf) => {
          const packed = renamed(leaf.routes.get(statement)!.conditions, source.second);
          return holdsBelow(site, write.statement, ({ conditions }) =>
            isImpossible(all(order, meeting, packed, conditions)),
          );
        }),
      );
      if (!isSafe) throw stale;
    }
  }
}

/** The nodes that every instance evaluates, so that evaluating them early adds no trap. */
function alwaysEvaluated(body: readonly Action[]): Expression[] {
  const visit = (node: Expression): Expression[] => {
    const isLazy =
      (node.kind === "conditional" && !node.eager) ||
      (node.kind === "binary" && (node.operator === "&&" || node.operator === "||"));
    return [
      node,
      ...operandsOf(node)
        .slice(0, isLazy ? 1 : undefined)
        .flatMap(visit),
    ];
  };
  return body.flatMap((action) => {
    if (action.kind === "if" || action.kind === "while") return visit(action.condition);
    return [
      ...(action.value ? [action.value] : []),
      ...(action.kind === "assign" ? operandsOf(action.target) : []),
    ].flatMap(visit);
  });
}

function checkLayout(source: Source, site: LocatedNode, pack: Pack, leaves: readonly LocatedNode[]): void {
  const { buffer, statement, value, dimensions } = pack;
  requireFixedSize(source, pack);
  const users = leaves.flatMap((leaf) => {
    const { counters, conditions } = leaf.routes.get(statement)!;
    requireScope(
      dimensions.map((dimension) => dimension.position),
      leaf.scope,
      [],
      `the layout of ${buffer}`,
    );
    const positions = dimensions.map(({ position }) => substitute(position, (name) => counters.get(name)));
    return source.domains.get(statement)!.map((domain) => ({ positions, instances: all(domain, conditions) }));
  });
  // The cells are functions of the index nodes, so equal indices give equal values.
  const indices = nodesOf(value).flatMap((node): Affine[] => (node.kind === "index" ? [node.value] : []));
  const isOneValue = pairwiseEqual(indices, renamedValues(indices, source.second));
  users.forEach(({ positions, instances }, at) => {
    if (!satisfy(instances, withinSize(positions, dimensions))) {
      throw new Refusal(`${statement} reaches outside the buffer ${buffer}`);
    }
    for (const other of users.slice(at)) {
      const collision = all(
        sameRun(source, site, statement, statement),
        pairwiseEqual(positions, renamedValues(other.positions, source.second)),
      );
      if (satisfy(collision, isOneValue)) continue;
      if (!satisfy(all(collision, instances, renamed(other.instances, source.second)), isOneValue)) {
        throw new Refusal(`two different values share a position in ${buffer}`);
      }
    }
  });
}
