/** The loops that fill a packed buffer: those loops of the statement that its layout names, around one copy. */
import { nodesOf, type Element, type Expression } from "../../ir/expression.js";
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import { add, enter, restrict, shadowOf, valueIn, type Placement } from "../../ir/placement.js";
import { childrenOf, statementsOf, type Member, type Pack, type ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed } from "../../ir/scop.js";
import { mentions, plus, times } from "../../polyhedral/affine.js";
import { shadow } from "../../polyhedral/convex.js";
import { cellOf } from "./buffers.js";
import { generateCopy, stripsOf } from "./copy.js";
import { withIndices, withValue } from "../../ir/nodes.js";
import type { Scope } from "./scope.js";

interface Reader {
  readonly placement: Placement;
  readonly members: readonly Member[];
}

/** Follows the placement down to its leaf in the pack's case. */
function findReader(tree: ScheduleTree, pack: Pack, reader: Reader, isInCase: boolean): Reader | undefined {
  const { placement, members } = reader;
  switch (tree.kind) {
    case "leaf":
      return isInCase && tree.statement === pack.statement ? reader : undefined;
    case "band":
      if (!statementsOf(tree).includes(pack.statement)) return undefined;
      return findReader(
        tree.child,
        pack,
        { placement: tree.members.reduce(enter, placement), members: [...members, ...tree.members] },
        isInCase,
      );
    case "filter":
      return findReader(
        tree.child,
        pack,
        { members, placement: restrict(placement, tree.conditions.get(pack.statement) ?? []) },
        isInCase,
      );
    default: {
      const chosen = tree.kind === "choice" ? tree.cases.find(({ label }) => label === pack.within) : undefined;
      if (chosen) return findReader(chosen.child, pack, { members, placement: add(placement, chosen.condition) }, true);
      return childrenOf(tree).reduce<Reader | undefined>(
        (found, child) => found ?? findReader(child, pack, reader, isInCase),
        undefined,
      );
    }
  }
}

/** Where the innermost loop walks along rows, the strips of one row come together: memory is then read in order. */
function inMemoryOrder(members: readonly Member[], value: Expression): Member[] {
  const innermost = members.at(-1)!;
  const alongRows = nodesOf(value).some((node) => {
    const last = node.kind === "element" ? node.subscripts.at(-1) : undefined;
    return last?.kind === "index" && mentions(last.value, innermost.counter);
  });
  const isStrip = (member: Member): boolean => member.tile !== undefined;
  if (!alongRows) return [...members];
  const outer = members.slice(0, -1);
  return [...outer.filter((member) => !isStrip(member)), ...outer.filter(isStrip), innermost];
}

/** The hardware's prefetcher finds no stream in pieces of rows that are this short, so later rows are asked for. */
const SHORT_ROW_BYTES = 2048;
const ROWS_AHEAD = 8;

function withPrefetches(
  copy: readonly Node[],
  [row, strips, ...points]: readonly Member[],
  source: Expression,
  { dimensions }: Pack,
  { output }: Scope,
): readonly Node[] {
  const [point] = stripsOf(points);
  if (!row || !point || strips?.counter !== point.strip) return copy;
  if ((dimensions[0]!.size.constant * point.count * source.type.bits) / 8 > SHORT_ROW_BYTES) return copy;
  const prefetches = nodesOf(source).flatMap((node): Node[] => {
    // A row pointer past the last row must not be read.
    if (node.kind !== "element" || !["flat", "nested"].includes(arrayNamed(output.scop, node.array).layout.kind))
      return [];
    const ahead = withValue(node, row.counter, plus(row.counter, ROWS_AHEAD));
    return [{ kind: "prefetch", element: withValue(ahead, point.counter, times(point.strip, point.count)) as Element }];
  });
  const visit = (node: Node): Node => {
    if (node.kind !== "loop" || node.counter !== row.counter) return mapBodies(node, (body) => body.map(visit));
    const whole = node.body.find((inner) => inner.kind === "loop" && inner.counter === point.strip);
    const body = node.body.map((inner) =>
      inner === whole ? mapBodies(inner, (stores) => [...prefetches, ...stores]) : inner,
    );
    return { ...node, body };
  };
  return copy.map(visit);
}

export function generatePacking(pack: Pack, scope: Scope): Node[] {
  return scope.placements.flatMap((outer) => {
    const reader =
      outer.statement.id === pack.statement
        ? findReader(pack.child, pack, { placement: outer, members: [] }, false)
        : undefined;
    if (!reader) return [];
    const { placement } = reader;
    const source = withIndices(pack.value, (value) => valueIn(placement, value));
    const target = cellOf(pack, pack.value.type, []) as Element;
    const indices = [source, target]
      .flatMap((root) => nodesOf(root))
      .flatMap((node) => (node.kind === "index" ? [node.value] : []));
    const kept = reader.members.filter(({ counter }) => indices.some((value) => mentions(value, counter)));
    const dropped = reader.members.filter((member) => !kept.includes(member)).map(({ counter }) => counter);

    const members = inMemoryOrder(kept, source).map((member, at) => ({
      ...member,
      mark: at === 0 ? pack.copying : member.mark?.kind === "parallel" ? undefined : member.mark,
    }));
    const domain = shadow(shadowOf(placement), dropped.reverse());
    const copy = generateCopy({ statement: outer.statement, target, source, members, domain, fills: true }, scope);
    return withPrefetches(copy, members, source, pack, scope);
  });
}
