/**
 * Multiply-add slicing. A chain starts at a multiply-add of an innermost body, and follows its value from statement to
 * statement. Loads belong to no chain. Interleaved chains hide each other's latency on a processor that issues in order, and
 * clustered ones need the fewest registers.
 *
 *     p = p * x + a;  p = p * x + b;          p = p * x + a;  q = q * y + a;
 *     q = q * y + a;  q = q * y + b;    =>    p = p * x + b;  q = q * y + b;
 *
 * Whatever the order, a statement is written after all earlier ones that it conflicts with.
 */
import {
  expressionKey,
  nodesOf,
  operandsOf,
  type Element,
  type Expression,
  type Local,
} from "../../../ir/expression.js";
import { mapBodies, type Node } from "../../../ir/loop-ast.js";
import { isPaired, pairedOperationOf } from "../../../ir/paired.js";
import { isConstant, minus } from "../../../polyhedral/affine.js";
import { labelled, withInstances, type Labelled } from "../actions.js";
import { expressionsOfProgram } from "../../../ir/uses.js";
import type { ChainOrder, PassContext } from "../pass.js";
import { mapRoutines } from "../walk.js";
import { isCostly } from "../../../ir/traps.js";

/** Comparing all pairs of statements must stay cheap. */
const MOST_STATEMENTS = 160;
/** So many chains fill the multipliers of current processors, and more would only take registers. */
const INTERLEAVED = 8;

type Place = Element | Local;

interface Step {
  readonly action: Labelled;
  readonly target: Place;
  readonly reads: readonly Place[];
  readonly isMultiplyAdd: boolean;
}

function isMultiplyAdd(node: Expression): boolean {
  const isProduct = (operand: Expression): boolean =>
    operand.kind === "convert" ? isProduct(operand.operand) : operand.kind === "binary" && operand.operator === "*";
  if (node.kind === "call")
    return /^(__builtin_)?fma[fl]?$/.test(node.callee) || ["dot", "spread"].includes(pairedOperationOf(node) ?? "");
  return (
    node.kind === "binary" &&
    (node.operator === "+" || node.operator === "-") &&
    [node.left, node.right].some(isProduct)
  );
}

function computesMultiplyAdd(node: Expression): boolean {
  return node.kind !== "element" && (isMultiplyAdd(node) || operandsOf(node).some(computesMultiplyAdd));
}

function stepOf(action: Labelled): Step | undefined {
  const { node } = action;
  if (node.kind !== "assign" && node.kind !== "declare") return undefined;
  const target = node.kind === "assign" ? node.target : node.local;
  const roots = [...(node.value ? [node.value] : []), ...operandsOf(target)];
  const reads = roots
    .flatMap((root) => nodesOf(root))
    .filter((part) => part.kind === "element" || part.kind === "local");
  return { action, target, reads, isMultiplyAdd: node.value !== undefined && computesMultiplyAdd(node.value) };
}

function mayCoincide(a: Place, b: Place): boolean {
  if (a.kind === "local" || b.kind === "local") return a.kind === "local" && b.kind === "local" && a.name === b.name;
  if (a.array !== b.array) return false;
  return a.subscripts.every((left, at) => {
    const right = b.subscripts[at]!;
    if (left.kind !== "index" || right.kind !== "index") return true;
    const distance = minus(left.value, right.value);
    const width = ({ type }: Element): number => (at === a.subscripts.length - 1 ? (type.lanes ?? 1) : 1);
    return !isConstant(distance) || (distance.constant < width(b) && -distance.constant < width(a));
  });
}

function conflict(a: Step, b: Step): boolean {
  return (
    [b.target, ...b.reads].some((place) => mayCoincide(a.target, place)) ||
    a.reads.some((place) => mayCoincide(b.target, place))
  );
}

/** A step continues the chain that last wrote its target, or else the only one that it reads. */
function chainsOf(steps: readonly Step[]): Step[][] {
  const chains: Step[][] = [];
  const holders = new Map<string, Step[] | undefined>();
  for (const step of steps) {
    const target = expressionKey(step.target);
    const keys = step.reads.map(expressionKey);
    const sources = [...new Set(keys.map((key) => holders.get(key)))].filter((chain) => chain !== undefined);
    let chain =
      (keys.includes(target) ? holders.get(target) : undefined) ?? (sources.length === 1 ? sources[0] : undefined);
    if (!chain && step.isMultiplyAdd) chains.push((chain = []));
    chain?.push(step);
    holders.set(target, chain);
  }
  return chains;
}

/** The n-th multiply-add of each chain in turn, and then what the chains do with their results. */
function interleaved(chains: readonly Step[][]): Step[] {
  const links = chains.map((chain) => chain.filter((step) => step.isMultiplyAdd));
  const rounds = Array.from({ length: Math.max(...links.map(({ length }) => length)) }, (_, at) =>
    links.flatMap((own) => own[at] ?? []),
  );
  return [...rounds.flat(), ...chains.flat()];
}

function sliced(body: readonly Node[], order: ChainOrder): { body: Node[]; chains: number } | undefined {
  const list = labelled(body);
  const steps = list.length <= MOST_STATEMENTS ? list.map(stepOf) : [];
  if (!steps.every((step) => step !== undefined) || steps.filter((step) => step.isMultiplyAdd).length < 4)
    return undefined;
  const chains = chainsOf(steps).filter((chain) => chain.filter((step) => step.isMultiplyAdd).length > 1);
  if (chains.length < 2) return undefined;
  const groups = Array.from({ length: Math.ceil(chains.length / INTERLEAVED) }, (_, at) =>
    chains.slice(at * INTERLEAVED, (at + 1) * INTERLEAVED),
  );
  const written = new Set<Step>();
  const write = (step: Step): void => {
    if (written.has(step)) return;
    for (const earlier of steps.slice(0, steps.indexOf(step)))
      if (!written.has(earlier) && conflict(earlier, step)) write(earlier);
    written.add(step);
  };
  for (const step of [...(order === "cluster" ? chains.flat() : groups.flatMap(interleaved)), ...steps]) write(step);
  const [before, after] = [steps, [...written]].map((own) => own.filter((step) => step.isMultiplyAdd));
  if (before!.every((step, at) => step === after![at])) return undefined;
  return { body: withInstances([...written].map(({ action }) => action)), chains: chains.length };
}

/** Where a division or a call sets the pace, a new order gains nothing and may take more registers. */
function hasCostlyStep(body: readonly Node[]): boolean {
  return expressionsOfProgram(body).some((root) =>
    nodesOf(root).some((node) => isCostly(node) && !isMultiplyAdd(node) && !isPaired(node)),
  );
}

/** Counts the chains of the bodies whose order changed. Unless `isAskedFor`, it leaves those that cannot gain. */
export function sliceChains(nodes: readonly Node[], context: PassContext): readonly Node[] {
  const { order, isAskedFor } = context.slicing!;
  const visit = (list: readonly Node[]): readonly Node[] => {
    const found = sliced(list, order);
    const result = found && (isAskedFor || !hasCostlyStep(list)) ? found : undefined;
    context.counts.slicedChains += result?.chains ?? 0;
    return result?.body ?? list.map((node) => mapBodies(node, visit));
  };
  return mapRoutines(nodes, context, visit);
}
