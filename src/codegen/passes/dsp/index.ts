/**
 * DSP pairing: in 32- and 64-bit integer sums, neighbouring products of 16- and 8-bit values become instructions that
 * take several at once. The new sums are unsigned, so they wrap where the source's would not have, and end with its bits.
 *
 *     s += x[i] * h[i];
 *     s += x[i + 1] * h[i + 1];    =>    s = smlad(x[i : 2], h[i : 2], s);
 */
import { binary, index, nodesOf, type Expression } from "../../../ir/expression.js";
import { descendantsOf, mapBodies, type Loop, type Node } from "../../../ir/loop-ast.js";
import { paired, pairedOperationOf, type Feature } from "../../../ir/paired.js";
import { INT } from "../../../ir/types.js";
import type { PairedInstructions, Target } from "../../../machine/target.js";
import { mapExpressions, withValue } from "../../../ir/nodes.js";
import { affine } from "../../../polyhedral/affine.js";
import { labelled, tidied, withInstances } from "../actions.js";
import { definitionsThrough, type Definitions } from "../../../ir/effects.js";
import { expressionsOfProgram } from "../../../ir/uses.js";
import type { PassContext } from "../pass.js";
import { inBlocks } from "./blocks.js";
import type { Pairing } from "./instructions.js";
import { pairLoop } from "./loop.js";
import { definitionsAlong, pairedSum, rewriteSums } from "./straight.js";

const FAMILY_NAMES: Readonly<Record<PairedInstructions, string>> = {
  pmaddwd: "pmaddwd",
  neon: "NEON's widening multiply-accumulates",
  smlad: "smlad and its kin",
};

export function pairsIn(nodes: readonly Node[]): number {
  const operations = expressionsOfProgram(nodes).flatMap((root) => nodesOf(root).map(pairedOperationOf));
  return operations.filter((operation) => operation === "dot" || operation === "spread").length;
}

/** A quick test that most code fails. */
export function mayPair(expressions: readonly Expression[]): boolean {
  const nodes = expressions.flatMap((root) => nodesOf(root)).filter(({ type }) => type.kind === "integer");
  return (
    nodes.some((node) => node.kind === "element" && node.type.bits <= 16) &&
    nodes.some((node) => node.kind === "binary" && node.operator === "*")
  );
}

export function familiesOf({ pairedInstructions = [], unalignedLoads }: Target): readonly PairedInstructions[] {
  return unalignedLoads ? pairedInstructions : [];
}

function pairInside(loop: Loop, definitions: Definitions, pairing: Pairing): Node[] {
  const whole = pairLoop(loop, definitions, pairing);
  if (whole) return whole;
  // A vector loop runs its sums in lanes already.
  if (loop.simd && pairing.family !== "smlad") return [loop];
  const body = pairList(loop.body, definitionsThrough([loop], definitions), pairing);
  return [pairsIn(body) > 0 ? { ...loop, body, simd: undefined } : loop];
}

function pairList(nodes: readonly Node[], outer: Definitions, pairing: Pairing): readonly Node[] {
  const list = rewriteSums(labelled(nodes), outer, pairing, (sum) => pairedSum(sum, pairing));
  const before = definitionsAlong(list, outer);
  const changed = list.flatMap(({ node, statement }, at) => {
    const definitions = before[at]!;
    if (node.kind !== "loop")
      return [
        {
          node: mapBodies(node, (body) => pairList(body, definitionsThrough([node], definitions), pairing)),
          statement,
        },
      ];
    const inside = (loop: Loop): Node[] => pairInside(loop, definitions, pairing);
    return labelled(inBlocks(node, definitions, pairing, inside) ?? inside(node), statement);
  });
  return pairsIn(changed.map(({ node }) => node)) > 0 ? withInstances(changed) : nodes;
}

/** The lengths in which weights are mostly quantized. */
const USUAL_GROUPS = [32, 64];

/** Such a group is one or two instructions, and the loops for any length around them would take most of the time. */
function withUsualGroups(
  source: readonly Node[],
  general: readonly Node[],
  lengths: readonly number[],
  pairing: Pairing,
): readonly Node[] {
  const [parameter, other] = pairing.groupLengths;
  if (!parameter || other || lengths.length === 0) return general;
  pairing.notes.add(`groups of ${lengths.join(" and ")} products have versions of their own`);
  return lengths.reduceRight((whenFalse, length): readonly Node[] => {
    const fixed = mapExpressions(source, (root) => withValue(root, parameter, affine(length)));
    const whenTrue = tidied(pairList(fixed, new Map(), pairing));
    return [{ kind: "if", condition: binary("==", index(parameter), index(length)), whenTrue, whenFalse }];
  }, general);
}

type Unit = Pick<Pairing, "family" | "vectorBytes">;

/**
 * The C compiler's flags may not allow the target's best instructions, and it handles vectors that it has no registers
 * for very badly. So C gets the code a second time for what all processors of the architecture have, and the compiler
 * drops one of the two. IR is lowered well for any processor, and on 32-bit ARM takes the instructions that all have.
 */
function unitsOf(target: Target, language: "c" | "llvm"): { best: Unit; otherwise?: [Feature, Unit] } | undefined {
  const { vectorBytes } = target;
  const [best, second] = familiesOf(target).map((family): Unit => ({ family, vectorBytes }));
  if (!best || language === "llvm") return best && { best: second ?? best };
  if (second) return { best, otherwise: ["NEON", second] };
  if (best.family !== "pmaddwd" || vectorBytes <= 16) return { best };
  return { best, otherwise: [vectorBytes > 32 ? "AVX512BW" : "AVX2", { ...best, vectorBytes: 16 }] };
}

export function pairProducts(nodes: readonly Node[], context: PassContext): readonly Node[] {
  const units = unitsOf(context.pairing!.target, context.pairing!.language);
  if (!units || !mayPair(expressionsOfProgram(nodes))) return nodes;
  const pairFor = (
    unit: Unit,
    usualLengths: readonly number[] = [],
  ): { body: readonly Node[]; pairs: number; notes: string[] } => {
    const notes = new Set([`products are paired for ${FAMILY_NAMES[unit.family]}`]);
    const pairing: Pairing = { ...unit, scop: context.scop, fresh: context.fresh, notes, groupLengths: new Set() };
    const own = pairList(nodes, new Map(), pairing);
    const pairs = pairsIn(own);
    if (pairs === 0) return { body: nodes, pairs, notes: [] };
    const body = withUsualGroups(nodes, tidied(own), usualLengths, pairing);
    return { body, pairs, notes: [...notes] };
  };
  const best = pairFor(units.best, USUAL_GROUPS);
  context.counts.pairs = best.pairs;
  for (const note of best.notes) context.notes.add(note);
  if (!units.otherwise) return best.body;
  const [feature, unit] = units.otherwise;
  const other = pairFor(unit);
  if (best.pairs + other.pairs === 0) return nodes;
  context.counts.pairs = Math.max(best.pairs, other.pairs);
  context.notes.add(
    other.pairs > 0 && feature === "NEON"
      ? `without NEON, ${other.notes[0]}`
      : `a second version runs without ${feature}`,
  );
  return [{ kind: "if", condition: paired(feature, INT), whenTrue: best.body, whenFalse: other.body }];
}

/** The ids of the statements that have paired instructions. */
export function pairedStatements(body: readonly Node[]): Set<string> {
  return new Set(
    descendantsOf(body).flatMap((node) => (node.kind === "instance" && pairsIn(node.body) > 0 ? [node.statement] : [])),
  );
}
