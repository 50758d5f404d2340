/**
 * The rewrites between one loop and several in a row: fusion and distribution.
 *
 *     for i  A(i);  for j  B(j)     ↔     for i  { A(i); B(i) }
 */
import { stronglyConnected } from "../../analysis/components.js";
import type { Dependence } from "../../ir/dependence.js";
import { arrayNamed, type Scop } from "../../ir/scop.js";
import { affineKey, minus, plus, ZERO, type Affine } from "../../polyhedral/affine.js";
import { listed } from "../members.js";
import { isDirectable, Misfit, statementsIn, withMember, type Item, type Loop } from "./loop-tree.js";
import type { Rewrite } from "./nests.js";

/** As in OpenMP, the first iterations of the loops meet, then the second ones, and so on. */
export function fuse(items: readonly Item[], range: { first: number; count: number } | undefined): Rewrite {
  if (items.some((item) => (item.kind === "loop" ? item.copies !== undefined : !item.isAside)))
    throw new Misfit("its block must hold loops and nothing else");
  const all = items.filter(isDirectable);
  const { first, count } = range ?? { first: 0, count: all.length };
  if (all.length < Math.max(1, first + count))
    throw new Misfit(`it needs ${Math.max(1, first + count)} loops, and its block has ${all.length}`);
  const loops = all.slice(first, first + count);
  const [head] = loops as [Loop];
  if (loops.length === 1) return { items };

  const shiftOf = (loop: Loop): Affine => (head.first && loop.first ? minus(head.first, loop.first) : ZERO);
  const values = loops.flatMap((loop) =>
    statementsIn(loop).map((id) => [id, plus(loop.schedule.get(id)!, shiftOf(loop))] as const),
  );
  const ends = new Set(loops.map((loop) => loop.last && affineKey(plus(loop.last, shiftOf(loop)))));
  const fused: Loop = {
    ...withMember(head, { counter: head.counter, schedule: new Map(values) }),
    last: ends.size === 1 ? head.last : undefined,
    mark: loops.find(({ mark }) => mark)?.mark,
    body: loops.flatMap(({ body }) => body),
  };
  const rest = items.filter((item) => item === head || !loops.includes(item as Loop));
  return {
    items: rest.map((item) => (item === head ? fused : item)),
    note: `loops ${listed(loops.map(({ name }) => name))} are fused`,
  };
}

/**
 * One loop for each group of the body's parts that no cycle joins (Allen and Kennedy). `open` are the dependences that
 * no outer loop carries. Parts that share a temporary stay together, unless that leaves nothing to split. Where one
 * cycle joins all, each part gets its loop all the same, so that the check finds a dependence to name.
 */
export function distribute(loop: Loop, open: readonly Dependence[], scop: Scop): Rewrite {
  const parts = new Map(loop.body.map((item, at) => [String(at), item]));
  if (parts.size < 2) return { items: [loop] };
  const partOf = new Map([...parts].flatMap(([key, item]) => statementsIn(item).map((id) => [id, key] as const)));
  const inside = open.filter(({ source, target }) => partOf.has(source.statement) && partOf.has(target.statement));
  const edgeOf = ({ source, target }: Dependence): [string, string] => [
    partOf.get(source.statement)!,
    partOf.get(target.statement)!,
  ];
  const ties = inside
    .filter(({ array }) => arrayNamed(scop, array).layout.kind === "temporary")
    .map((dependence) => edgeOf(dependence).reverse() as [string, string]);
  const keys = [...parts.keys()];
  const groups =
    [ties, []]
      .map((more) => stronglyConnected(keys, [...inside.map(edgeOf), ...more]))
      .find((found) => found.length > 1) ?? keys.map((key) => [key]);
  return {
    items: groups.map((group) => ({ ...loop, body: loop.body.filter((_, at) => group.includes(String(at))) })),
    note: `loop ${loop.name} is distributed into ${groups.length} loops`,
  };
}
