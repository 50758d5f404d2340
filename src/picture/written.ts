/** Instances as the user wrote them, also where the optimizer has changed their variables. */
import { writtenCounters } from "../ir/reindexed.js";
import { evaluate } from "../polyhedral/affine.js";
import type { Coordinates } from "./axes.js";
import type { Instance } from "./instances.js";

export function countersOf(instance: Instance): Coordinates {
  return writtenCounters(instance.statement).map(({ name, value }) => ({
    name,
    value: evaluate(value, instance.valueOf),
  }));
}

/** `instances` are in the order of their Scop. One that the optimizer added follows the one before it. */
export function inWrittenOrder(instances: readonly Instance[]): Instance[] {
  const times = new Map<Instance, readonly number[]>();
  let time: readonly number[] = [];
  for (const instance of instances) {
    time = instance.statement.written?.time.map((value) => evaluate(value, instance.valueOf)) ?? time;
    times.set(instance, time);
  }
  return instances.toSorted((a, b) => {
    const [first, second] = [times.get(a)!, times.get(b)!];
    const at = first.findIndex((value, depth) => value !== (second[depth] ?? value));
    return at < 0 ? first.length - second.length : first[at]! - second[at]!;
  });
}
