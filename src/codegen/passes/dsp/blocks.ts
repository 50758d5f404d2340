/**
 * Computes the sums of products of several iterations of a loop ahead of them, into a small buffer. The iterations
 * then run as before and in their order, but take their sums from there.
 *
 * That needs no dependence test: the sums read nothing that the loop changes, and every iteration would compute its sum
 * under the same control. What an iteration does with it, such as shifting and saturating, does not matter.
 */
import { loopNamerOf } from "../../../ir/loop-names.js";
import { stemOf } from "../../../ir/name-hint.js";
import { binary, extremum, convert, index, type Element, type Expression } from "../../../ir/expression.js";
import type { Loop, Node } from "../../../ir/loop-ast.js";
import { affine, minus, plus, times, type AffineLike } from "../../../polyhedral/affine.js";
import { labelled, withInstances, type Labelled } from "../actions.js";
import {
  changeOf,
  changesOf,
  counterKey,
  definitionsThrough,
  meets,
  readsOf,
  type Definitions,
} from "../../../ir/effects.js";
import { expressionsOfNode } from "../../../ir/uses.js";
import { indexProduct, indexSum, withValue } from "../../../ir/nodes.js";
import { bodiesAlong, pairsAlong, Result } from "./along.js";
import { takesDistantRows } from "./distant-rows.js";
import type { Pairing } from "./instructions.js";
import { sumOf, wrappingType, type Term } from "./products.js";
import { runsOf, type Run } from "./runs.js";
import { generateSliding, slides, SLIDING_SUMS, type Block } from "./sliding.js";
import { interiorOf } from "./interior.js";
import { definitionsAlong, rewriteSums } from "./straight.js";
import { inStrips, offset, parameterLengthOf, stripsOf, tripCount, tripsOf } from "./strips.js";
import {
  accumulatorsOf,
  controlsOf,
  dataReadBy,
  factorsOf,
  generateParts,
  sumIn,
  sweepsOf,
  type Part,
} from "./sums.js";
import { TOGETHER } from "./totals.js";

/** The iterations of a block lie `distance` apart. */
function generateSideBySide(parts: readonly Part[], block: Block, distance: AffineLike, pairing: Pairing): Node[] {
  const { counter, start, size, buffer } = block;
  const { bits } = buffer.type;
  const results = Array.from(
    { length: size },
    (_, at) =>
      new Result("result", bits, pairing, (factor) => withValue(factor, counter, plus(start, times(distance, at)))),
  );
  const code = generateParts(parts, (sweep) => {
    const { iterations, strip, single } = bodiesAlong(sweep, results, pairing);
    return sweep.loop ? inStrips(sweep.loop, iterations, strip, single, pairing) : [...strip];
  });
  const { before, terms } = Result.termsOf(results);
  const stores = terms.map((own, at): Node => ({
    kind: "assign",
    target: { ...buffer, subscripts: [index(at)] },
    value: sumOf(own, bits),
  }));
  return [...results.flatMap((result) => result.declarations()), ...code, ...before, ...stores];
}

/** The body of one block of iterations, if the loop has sums that gain from it. Without `distance` they are neighbours. */
function blockOf(
  loop: Loop,
  start: string,
  distance: string | undefined,
  outer: Definitions,
  pairing: Pairing,
): { size: number; body: Node[] } | undefined {
  const { counter } = loop;
  const changes = changesOf([loop]);
  const part = distance && pairing.fresh(`${stemOf(counter)}_part`);
  const ahead: Node[] = [];
  let size: number | undefined;
  const varies = (factor: Expression): boolean => readsOf(factor).has(counterKey(counter));

  const sizeFor = (parts: readonly Part[], bits: number, isSliding: boolean): number => {
    // The results share the loads of a common factor, or at least the adding up of their lanes.
    const shares = ({ first }: Run): boolean => bits === 32 || !first.factors.every(varies);
    const gains = sweepsOf(parts).every(
      (sweep) => sweep.loop && pairsAlong(sweep, bits, pairing) && sweep.runs.every(shares),
    );
    if (!isSliding) return gains ? TOGETHER : Infinity;
    const whole = (SLIDING_SUMS * pairing.vectorBytes * 8) / bits;
    return [whole, whole / 2].find((results) => results <= tripsOf(loop) && (size ?? results) === results) ?? Infinity;
  };
  /** The term that stands for the parts in an iteration. */
  const precompute = (parts: readonly Part[], bits: number): Term | undefined => {
    const controls = controlsOf(parts);
    const own = new Set(controls.flatMap((node) => changeOf(node) ?? []));
    const outside = new Set([...changes].filter((key) => !own.has(key)));
    if (sweepsOf(parts).length === 0 || meets(dataReadBy(parts), changes)) return undefined;
    if (meets(readsOf(...controls.flatMap(expressionsOfNode)), outside)) return undefined;
    outside.delete(counterKey(counter));
    if (meets(readsOf(...factorsOf(parts)), outside)) return undefined;
    const isSliding =
      pairing.family === "pmaddwd" && !distance && slides(parts, counter) && sizeFor(parts, bits, true) < Infinity;
    const needed = sizeFor(parts, bits, isSliding);
    if (needed === Infinity || needed > tripsOf(loop) || (size ?? needed) !== needed) return undefined;
    size = needed;
    for (const { loop: own, runs } of isSliding ? [] : sweepsOf(parts)) {
      const length =
        own && runs.every(({ first }) => first.factors.every(varies)) && parameterLengthOf(own, pairing.scop);
      if (length) pairing.groupLengths.add(length);
    }
    const type = wrappingType(bits);
    const buffer: Element = {
      kind: "element",
      type,
      array: pairing.fresh("sums"),
      subscripts: [index(part ?? minus(counter, start))],
    };
    ahead.push({ kind: "buffer", name: buffer.array, type, size });
    const block = { counter, start, size, buffer };
    ahead.push(
      ...(isSliding
        ? generateSliding(parts, block, pairing)
        : generateSideBySide(parts, block, distance ?? 1, pairing)),
    );
    return { sign: isSliding ? sweepsOf(parts)[0]!.runs[0]!.first.sign : 1, value: buffer };
  };

  const visit = (nodes: readonly Node[], definitions: Definitions, under: (parts: Part[]) => Part[]): Node[] => {
    const list = rewriteSums(labelled(nodes), definitions, pairing, ({ bits, products, others, statement }) => {
      const term = precompute(under([{ kind: "sweep", runs: runsOf(products), statement }]), bits);
      return term && sumOf([...others, term], bits);
    });
    const before = definitionsAlong(list, definitions);
    const visitOne = ({ node, statement }: Labelled, at: number): Labelled => {
      if (node.kind === "if" && !meets(readsOf(node.condition), changes)) {
        const whenTrue = visit(node.whenTrue, before[at]!, (parts) =>
          under([{ kind: "control", node: { ...node, whenFalse: [] }, parts }]),
        );
        return { node: { ...node, whenTrue }, statement };
      }
      const [sum] = node.kind === "loop" && !node.shared ? accumulatorsOf(node) : [];
      const parts = sum && sumIn(node as Loop, sum, pairing.scop, before[at]!);
      const term = parts && precompute(under(parts), sum.type.bits);
      if (!term) return { node, statement };
      const value = convert(sumOf([{ sign: 1, value: sum }, term], sum.type.bits), sum.type);
      return { node: { kind: "assign", target: sum, value }, statement: sweepsOf(parts)[0]!.statement };
    };
    return withInstances(list.map(visitOne));
  };
  const body = visit(loop.body, definitionsThrough([loop], outer), (parts) => parts);
  if (size === undefined) return undefined;
  if (part) {
    const value = indexSum(index(start), indexProduct(index(part), affine(distance)));
    const own: Node[] = [{ kind: "let", counter, value }, ...body];
    return {
      size,
      body: [...ahead, { kind: "loop", counter: part, lower: index(0), upper: index(size - 1), step: 1, body: own }],
    };
  }
  const iterations: Loop = {
    kind: "loop",
    counter,
    lower: index(start),
    upper: index(plus(start, size - 1)),
    step: 1,
    simd: loop.simd,
    body,
  };
  return { size, body: [...ahead, iterations] };
}

/** `pairRest` pairs what it can in the iterations that fill no block, and in the loops that a block still has. */
export function inBlocks(
  loop: Loop,
  definitions: Definitions,
  pairing: Pairing,
  pairRest: (loop: Loop) => Node[],
): Node[] | undefined {
  if (pairing.family === "smlad" || loop.step !== 1) return undefined;
  const name = loop.counter.split("#")[0]!;
  const start = pairing.fresh(`${name}_block`);
  const interior = interiorOf(loop);
  const isWhole = interior.lower === loop.lower && interior.upper === loop.upper;
  const distance = isWhole && takesDistantRows(interior, pairing) ? pairing.fresh(`${name}_distance`) : undefined;
  const block = blockOf(interior, start, distance, definitions, pairing);
  if (!block) return undefined;
  pairing.notes.add(
    `the sums of ${block.size} iterations of loop ${loopNamerOf(pairing.scop)(name)} are computed together`,
  );
  const nodes: Node[] = [];
  let { lower } = loop;
  if (interior.lower !== lower) {
    const first = pairing.fresh(`${name}_interior`);
    nodes.push({ kind: "let", counter: first, value: interior.lower });
    lower = index(first);
    nodes.push(...pairRest({ ...loop, upper: extremum("min", [loop.upper, offset(lower, -1)]) }));
  }
  const upper = interior.upper === loop.upper ? loop.upper : extremum("max", [interior.upper, offset(lower, -1)]);
  const { before, lastStart, rest, hasRest } = stripsOf({ counter: loop.counter, lower, upper }, block.size, pairing);
  const body = [...block.body.slice(0, -1), ...pairRest(block.body.at(-1) as Loop)];
  const blocks: Loop = {
    kind: "loop",
    counter: start,
    lower,
    upper: lastStart,
    step: block.size,
    shared: loop.shared,
    body,
  };
  nodes.push(...before);
  if (distance) {
    nodes.push({ kind: "let", counter: distance, value: binary("/", tripCount(loop), index(block.size)) });
    nodes.push({ ...blocks, upper: indexSum(lower, index(plus(distance, -1))), step: 1 });
  } else nodes.push(blocks);
  return hasRest || upper !== loop.upper ? [...nodes, ...pairRest({ ...loop, lower: rest })] : nodes;
}
