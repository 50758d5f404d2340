/** Checks a schedule by listing all instances for fixed sizes. It uses neither dependences nor the scheduler. */
import { statementsOf, type Band, type ScheduleTree } from "../../src/ir/schedule-tree.js";
import { iteratorNames, type Scop } from "../../src/ir/scop.js";
import { evaluate } from "../../src/polyhedral/affine.js";
import { contains } from "../polyhedral/membership.js";

type Values = Record<string, number>;
interface Tick {
  value: number;
  band?: Band;
  member?: number;
}

function timeOf(tree: ScheduleTree, id: string, values: Values): Tick[] {
  if (tree.kind === "sequence") {
    const value = tree.children.findIndex((child) => statementsOf(child).includes(id));
    return [{ value }, ...timeOf(tree.children[value]!, id, values)];
  }
  if (tree.kind !== "band") return [];
  const ticks = tree.members.map(({ schedule }, member) => ({
    value: evaluate(schedule.get(id)!, (name) => values[name]!),
    band: tree,
    member,
  }));
  return [...ticks, ...timeOf(tree.child, id, values)];
}

function firstDifference(a: Tick[], b: Tick[]): number {
  return a.findIndex((tick, at) => tick.value !== b[at]!.value);
}

function instancesOf(scop: Scop, tree: ScheduleTree, size: number) {
  const range = Array.from({ length: 2 * size + 5 }, (_, at) => at - size - 2);
  const parameters: Values = Object.fromEntries(scop.parameters.map(({ name }) => [name, size]));
  const instances = scop.statements.flatMap((statement) =>
    iteratorNames(statement)
      .reduce(
        (points, name) => points.flatMap((point) => range.map((value) => ({ ...point, [name]: value }))),
        [parameters],
      )
      .filter((values) => contains(statement.domain, (name) => values[name]!))
      .map((values) => ({
        name: `${statement.id}${JSON.stringify(values)}`,
        before: timeOf(scop.schedule, statement.id, values),
        after: timeOf(tree, statement.id, values),
        touches: statement.accesses.map(({ array, subscripts, kind }) => ({
          cell: `${array} ${subscripts.map((subscript) => evaluate(subscript!, (name) => values[name]!))}`,
          writes: kind !== "read",
        })),
      })),
  );
  return instances.sort((a, b) => {
    const at = firstDifference(a.before, b.before);
    return at < 0 ? 0 : a.before[at]!.value - b.before[at]!.value;
  });
}

function faultOfPair(first: Tick[], second: Tick[]): string | undefined {
  const at = firstDifference(first, second);
  if (at < 0 || first[at]!.value > second[at]!.value) return "out of order";
  const { band } = first[at]!;
  for (const [position, tick] of first.entries()) {
    if (!band || tick.band !== band) continue;
    const distance = second[position]!.value - tick.value;
    if (band.permutable && distance < 0) return "not permutable";
    if (band.members[tick.member!]!.coincident && distance !== 0) return "not coincident";
  }
  return undefined;
}

/** What is wrong with the tree when every parameter is `size`. */
export function faultOf(scop: Scop, tree: ScheduleTree, size: number): string | undefined {
  const instances = instancesOf(scop, tree, size);
  if (new Set(instances.map(({ after }) => after.map((tick) => tick.value).join())).size < instances.length)
    return "two instances at one time";
  const history = new Map<string, { instance: (typeof instances)[number]; writes: boolean }[]>();
  for (const instance of instances) {
    for (const { cell, writes } of instance.touches) {
      const earlier = history.get(cell) ?? [];
      for (const other of earlier) {
        const fault =
          other.instance !== instance && (writes || other.writes) && faultOfPair(other.instance.after, instance.after);
        if (fault) return `${other.instance.name} and ${instance.name} on ${cell}: ${fault}`;
      }
      earlier.push({ instance, writes });
      history.set(cell, earlier);
    }
  }
  return undefined;
}
