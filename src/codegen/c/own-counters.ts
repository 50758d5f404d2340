/** The source's counters whose names the new loops can have too, so that `i` stays `i`. */
import { expressionsOf } from "../../ir/action.js";
import type { Scop } from "../../ir/scop.js";
import { rootOf } from "../guard/footprint.js";
import { wordsIn } from "../../ir/uses.js";

/**
 * Those that a `for` of the region declares, unless the generated code has to reach something else by that name. Such a
 * name is no macro here, and declaring it hides nothing that the source does not hide.
 */
export function ownCounters(scop: Scop, regionText: string): Set<string> {
  const declared = new Set(Array.from(regionText.matchAll(/\bfor\s*\(\s*(?:\w+\s+)+(\w+)\s*=/g), (match) => match[1]));
  const needed = new Set([
    ...wordsIn([
      ...scop.parameters.map(({ value }) => value),
      ...scop.statements.flatMap(({ body }) => expressionsOf(body)),
      ...scop.assumptions.flatMap((fact) => ("condition" in fact ? [fact.condition] : [])),
      ...scop.exits.map(({ value }) => value),
    ]),
    ...scop.arrays.flatMap((array) => rootOf(array)?.match(/\w+/g) ?? []),
    ...scop.exits.map(({ variable }) => variable),
    ...scop.exits.flatMap(({ base }) => base?.match(/\w+/g) ?? []),
  ]);
  const counters = scop.statements.flatMap(({ iterators }) =>
    iterators.map(({ name, source }) => source?.name ?? name),
  );
  return new Set(counters.filter((name) => declared.has(name) && !needed.has(name)));
}
