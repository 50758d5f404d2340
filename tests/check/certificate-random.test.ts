import { expect, test } from "vitest";
import { certify } from "../../src/check/certificate.js";
import { isPartOf, updateOf } from "../../src/analysis/reductions.js";
import {
  bandOf,
  childrenOf,
  mapChildren,
  statementsOf,
  type Mark,
  type Member,
  type ScheduleTree,
} from "../../src/ir/schedule-tree.js";
import type { Scop } from "../../src/ir/scop.js";
import { atLeast, floorDiv, lessThan, plus, times, type Affine } from "../../src/polyhedral/affine.js";
import { clashesOf, partingOf, visitsOf, type Clash } from "../analysis/brute-force.js";
import { Dice, randomParts, SEEDS } from "../analysis/random-scops.js";
import { scopOf } from "../analysis/small-scops.js";

const PARALLEL: Mark = { kind: "parallel", balance: "even", reductions: [] };
const sequence = (...children: ScheduleTree[]): ScheduleTree => ({ kind: "sequence", children });

/** Changes some nodes at random, mostly for the worse. */
function mutate(tree: ScheduleTree, dice: Dice, fresh: () => string): ScheduleTree {
  const node = mapChildren(tree, (child) => mutate(child, dice, fresh));
  if (dice.below(3) > 0) return node;
  if (node.kind === "sequence") return { ...node, children: dice.shuffle(node.children) };
  if (node.kind !== "band") return node;
  const member = node.members[0]!;
  const { child } = node;
  const changed = (change: (time: Affine) => Affine): Member => ({
    ...member,
    schedule: new Map([...member.schedule].map(([id, time]) => [id, change(time)])),
  });
  const tile = (): Member => ({ ...changed((time) => floorDiv(time, 2)), counter: fresh() });
  const part = (limit: (time: Affine) => ReturnType<typeof atLeast>): ScheduleTree => ({
    kind: "filter",
    conditions: new Map([...member.schedule].map(([id, time]) => [id, [limit(time)]])),
    child: node,
  });
  return dice.pick<() => ScheduleTree>([
    () => bandOf([{ ...member, mark: dice.pick<Mark>([PARALLEL, { kind: "simd" }]) }], child),
    () => bandOf([changed((time) => times(time, -1))], child),
    () => bandOf([changed((time) => plus(time, dice.below(2)))], child),
    () => bandOf([{ ...tile(), mark: dice.pick([PARALLEL, undefined]) }], node),
    () => (child.kind === "band" ? bandOf(child.members, bandOf([member], child.child)) : node),
    () => (child.kind === "band" ? bandOf([tile(), ...child.members, member], child.child) : node),
    () => (child.kind === "sequence" ? sequence(...child.children.map((each) => bandOf([member], each))) : node),
    () =>
      sequence(
        ...dice.shuffle([part((time) => lessThan(time, dice.pick([0, 1, 1, 1, 2]))), part((time) => atLeast(time, 1))]),
      ),
    () =>
      bandOf([member], {
        kind: "choice",
        cases: [{ label: fresh(), condition: [atLeast(member.counter, 2)], child: mutate(child, dice, fresh) }],
        otherwise: child,
      }),
  ])();
}

/** Puts each use of the scalar `s` under one private buffer, at a random height. */
function privatize(tree: ScheduleTree, scop: Scop, dice: Dice, fresh: () => string): ScheduleTree {
  const users = scop.statements.filter(({ accesses }) => accesses.some(({ array }) => array === "s"));
  if (!users.some(({ id }) => statementsOf(tree).includes(id))) return tree;
  if (childrenOf(tree).length > 0 && dice.below(4) > 0)
    return mapChildren(tree, (child) => privatize(child, scop, dice, fresh));
  return { kind: "promote", role: "private", array: "s", buffer: fresh(), dimensions: [], child: tree };
}

function isRight(scop: Scop, tree: ScheduleTree): boolean {
  const [visits, original] = [visitsOf(scop, 0, tree), visitsOf(scop, 0)];
  const names = (list: typeof visits) => list.map(({ name }) => name);
  if (names(visits).sort().join() !== names(original).sort().join()) return false;
  const byName = new Map(visits.map((visit) => [visit.name, visit]));
  const updates = new Map(scop.statements.map((statement) => [statement, updateOf(statement, { reassociate: false })]));
  const order = names(original);
  const passesValue = ({ earlier, source, later, target }: Clash) =>
    source.kind !== "read" &&
    target.kind === "read" &&
    !original
      .slice(order.indexOf(earlier.name) + 1, order.indexOf(later.name))
      .some(({ statement }) => statement.accesses.some(({ array, kind }) => array === "s" && kind === "must-write"));
  return clashesOf(scop, 0).every((clash) => {
    const { earlier, source, later, target } = clash;
    const [first, second] = [byName.get(earlier.name)!, byName.get(later.name)!];
    if (source.array === "s" && first.buffer !== second.buffer) return !passesValue(clash);
    const at = partingOf(first, second);
    const [one, other] = [updates.get(earlier.statement), updates.get(later.statement)];
    const commute = isPartOf(one, source.id) && isPartOf(other, target.id) && one.operator === other.operator;
    return !first.time[at]!.member?.mark && (commute || first.time[at]!.value < second.time[at]!.value);
  });
}

test("on randomly changed trees the verdict is that of enumeration", () => {
  const counts = { right: 0, wrong: 0 };
  for (let seed = 0; seed < SEEDS; seed++) {
    const dice = new Dice(seed);
    const scop = scopOf(randomParts(dice, "3"), { temporary: ["s"] });
    let names = 0;
    const fresh = () => `@c${names++}`;
    const changed = seed % 4 === 0 ? scop.schedule : mutate(scop.schedule, dice, fresh);
    const tree = seed % 2 === 0 ? privatize(changed, scop, dice, fresh) : changed;
    const [fault, expected] = [certify(scop, tree, { reassociate: false }), isRight(scop, tree)];
    expect(fault === undefined, `seed ${seed}: ${fault}`).toBe(expected);
    counts[expected ? "right" : "wrong"]++;
  }
  expect(Math.min(counts.right, counts.wrong)).toBeGreaterThan(30);
});
