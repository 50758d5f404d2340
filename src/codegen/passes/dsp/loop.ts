/** An innermost loop that adds products to locals, as a loop over strips of paired instructions and one for the rest. */
import { convert, type Local } from "../../../ir/expression.js";
import type { Loop, Node } from "../../../ir/loop-ast.js";
import { plus } from "../../../polyhedral/affine.js";
import { inInstance, labelled, withInstances, withoutDeadLocals, type Labelled } from "../actions.js";
import { changesOf, definitionsThrough, meets, storageOf, usesOf, type Definitions } from "../../../ir/effects.js";
import { mapExpressions, renamed, withValue } from "../../../ir/nodes.js";
import { bodiesAlong, pairsAlong, Result } from "./along.js";
import type { Pairing } from "./instructions.js";
import { sumOf } from "./products.js";
import { runsAlong } from "./runs.js";
import { definitionsAlong } from "./straight.js";
import { inStrips } from "./strips.js";
import { accumulatorsOf, dataReadBy, productsAddedBy, type Sweep } from "./sums.js";

/** A longer strip, as from runs of unlike lengths, would be much code. */
const MOST_NODES = 32;

interface Candidate {
  readonly sum: Local;
  readonly sweep: Sweep;
  readonly updates: readonly Labelled[];
}

/** The sum qualifies if the loop uses it only to add products whose cells the loop never stores to. */
function candidateOf(
  sum: Local,
  loop: Loop,
  list: readonly Labelled[],
  before: readonly Definitions[],
  pairing: Pairing,
): Candidate | undefined {
  const updates = list.filter(({ node }) => usesOf([node]).has(storageOf(sum)));
  const products = updates.map((update) =>
    productsAddedBy(update.node, sum, pairing.scop, before[list.indexOf(update)]!),
  );
  const runs = products.every((own) => own !== undefined) ? runsAlong(products.flat(), loop.counter) : undefined;
  if (!runs || runs.length === 0) return undefined;
  const sweep: Sweep = { kind: "sweep", loop, runs, statement: updates[0]!.statement };
  const isSafe = !meets(dataReadBy([sweep]), changesOf(loop.body));
  return isSafe && pairsAlong(sweep, sum.type.bits, pairing) ? { sum, sweep, updates } : undefined;
}

export function pairLoop(loop: Loop, outer: Definitions, pairing: Pairing): Node[] | undefined {
  const list = labelled(loop.body);
  if (
    loop.step !== 1 ||
    list.some(({ node }) => node.kind !== "assign" && node.kind !== "declare" && node.kind !== "if")
  )
    return undefined;
  const before = definitionsAlong(list, definitionsThrough([loop], outer));
  const candidates = accumulatorsOf(loop).flatMap((sum) => candidateOf(sum, loop, list, before, pairing) ?? []);
  if (candidates.length === 0) return undefined;
  const others = withInstances(
    withoutDeadLocals(list.filter((entry) => !candidates.some(({ updates }) => updates.includes(entry)))),
  );
  // With vectors, the other statements are best left to the compiler's own vectorizer, and the sums with them.
  if (others.length > 0 && pairing.family !== "smlad") return undefined;

  const results = candidates.map(
    ({ sum }) => new Result(sum.name.replace(/(_new|_part)?(#.*)?$/s, ""), sum.type.bits, pairing),
  );
  const bodies = candidates.map(({ sweep }, at) => bodiesAlong(sweep, [results[at]!], pairing));
  const size = bodies[0]!.iterations;
  if (bodies.some(({ iterations }) => iterations !== size)) return undefined;
  const copies = Array.from({ length: size }, (_, at) =>
    renamed(
      mapExpressions(others, (value) => withValue(value, loop.counter, plus(loop.counter, at))),
      pairing.fresh,
    ),
  );
  const ofSums = (part: "strip" | "single"): Node[] =>
    bodies.flatMap((body, at) => inInstance(candidates[at]!.sweep.statement, body[part]));
  const strip = [...ofSums("strip"), ...copies.flat()];
  if (labelled(strip).length > MOST_NODES) return undefined;
  const loops = inStrips(loop, size, strip, [...ofSums("single"), ...others], pairing);
  const totals = candidates.flatMap(({ sum, sweep }, at) => {
    const value = convert(sumOf([{ sign: 1, value: sum }, ...results[at]!.terms()], sum.type.bits), sum.type);
    return inInstance(sweep.statement, [{ kind: "assign", target: sum, value }]);
  });
  return [...results.flatMap((result) => result.declarations()), ...loops, ...totals];
}
