/** A team as one phase of the thread pool: into how many parts its work can be cut, and how threads claim them. */
import { nodesOf } from "../ir/expression.js";
import { descendantsOf, type Loop, type Team } from "../ir/loop-ast.js";
import type { Threading } from "../ir/threading.js";
import { variablesIn } from "../ir/uses.js";

/** In the order of runtime/task.h. */
export const POLICIES = ["even_parts", "uneven_parts", "block_parts", "ordered_parts"] as const;

/** For a team whose loops have bounds that only the team can work out. A part without trips costs little. */
export const UNKNOWN_TRIPS = 256;

export interface Phase {
  /** The shared loop whose trips are the parts. The caller can work out its bounds. */
  readonly loop?: Loop;
  readonly policy: (typeof POLICIES)[number];
}

export function phaseOf({ body }: Team, { schedule }: Threading): Phase {
  const all = descendantsOf(body);
  const loop = all.find((node): node is Loop => node.kind === "loop" && node.shared !== undefined);
  const bounds = loop ? [loop.lower, loop.upper] : [];
  const named = variablesIn(bounds);
  const isKnown =
    !all.some((node) => "counter" in node && named.has(node.counter)) &&
    bounds.flatMap((bound) => nodesOf(bound)).every(({ kind }) => !/^(?:local|element|captured)$/.test(kind));
  const combinations = descendantsOf(all.filter(({ kind }) => kind === "reduce"));
  const rounds = combinations.some((node) => node.kind === "assign" && node.target.type.kind === "float");
  const policy = rounds
    ? "ordered_parts"
    : schedule === "static"
      ? "block_parts"
      : (`${loop?.shared ?? "even"}_parts` as const);
  return { loop: isKnown ? loop : undefined, policy };
}
