/**
 * Draws sizes that the guard admits. What is drawn are the C values that parameters come from, so a parameter for
 * `n * m` or `n / 2` has the value that it has at run time.
 */
import { nodesOf, type Expression } from "../../ir/expression.js";
import type { Parameter, Scop } from "../../ir/scop.js";
import { variablesOf, type Constraint } from "../../polyhedral/affine.js";
import { piecesOf, variablesOfSet } from "../../polyhedral/set.js";
import { Arithmetic } from "./arithmetic.js";
import { Frame, type Inputs } from "./expressions.js";
import { Fault } from "./findings.js";
import { satisfies, type Instances } from "./instances.js";
import { fractionOf, mix } from "./terms.js";

export interface Setting extends Inputs {
  readonly parameters: ReadonlyMap<string, number>;
}

/** Two strips of four vectors of 16 lanes, and a rest. */
const LARGEST = 140;
const REPAIRS = 60;

function capturedIn(expressions: readonly Expression[]): string[] {
  const nodes = expressions.flatMap((root) => nodesOf(root));
  return [
    ...new Set(nodes.flatMap((node) => (node.kind === "captured" && node.type.kind !== "float" ? [node.text] : []))),
  ];
}

export class Sizes {
  private readonly parameters: readonly Parameter[];
  /** The texts of the values that bound loops, and those of strides, offsets and the like. */
  private readonly bounds: readonly string[];
  private readonly others: readonly string[];
  private readonly context: readonly (readonly Constraint[])[];

  constructor(
    { statements, context }: Scop,
    { parameters }: Scop,
    private readonly conditions: readonly Expression[],
    private readonly instances: Instances,
  ) {
    const names = new Set(statements.flatMap(({ domain }) => variablesOfSet(domain)));
    for (const { name, value } of parameters.toReversed())
      for (const node of names.has(name) ? nodesOf(value) : [])
        if (node.kind === "index") variablesOf(node.value, names);
    this.parameters = parameters;
    this.bounds = capturedIn(parameters.flatMap(({ name, value }) => (names.has(name) ? [value] : [])));
    this.others = capturedIn([...parameters.map(({ value }) => value), ...conditions]).filter(
      (text) => !this.bounds.includes(text),
    );
    this.context = piecesOf(context);
  }

  /** The parameters for these inputs, and how many conditions they break. */
  private judge(inputs: Inputs): { parameters: Map<string, number>; broken: number } {
    const frame = new Frame(inputs, new Arithmetic(false, true));
    let broken = 0;
    const attempt = <T>(work: () => T): T | undefined => {
      try {
        return work();
      } catch (error) {
        if (error instanceof Fault) return undefined;
        throw error;
      }
    };
    for (const { name, value } of this.parameters) {
      const number = attempt(() => frame.number(value));
      if (!Number.isSafeInteger(number)) broken++;
      frame.counters.set(name, number ?? 0);
    }
    broken += Math.min(
      ...this.context.map((piece) => piece.filter((fact) => !satisfies([fact], frame.counter)).length),
    );
    broken += this.conditions.filter((condition) => !attempt(() => frame.holds(condition))).length;
    return { parameters: frame.counters, broken };
  }

  /** Sizes with about `mostInstances` at most. They start at random, and then change one by one until the guard holds. */
  draw(seed: number, mostInstances: number): Setting | undefined {
    let draws = 0;
    const random = (): number => fractionOf(mix(seed, draws++));
    const pick = <T>(choices: readonly T[]): T => choices[Math.floor(random() * choices.length)]!;
    const sizes = new Map(
      this.bounds.map((text) => [text, random() < 0.1 ? pick([-1, 0, 1]) : Math.round(LARGEST ** Math.sqrt(random()))]),
    );
    const inputs = { seed, sizes };
    const fits = (parameters: ReadonlyMap<string, number>): boolean =>
      this.instances.estimate(parameters) <= mostInstances;
    for (let round = 0; round < 4 * this.bounds.length && !fits(this.judge(inputs).parameters); round++) {
      const text = pick(this.bounds);
      sizes.set(text, Math.ceil(Math.abs(sizes.get(text)!) ** 0.6));
    }
    const longest = Math.max(4, ...sizes.values());
    for (const text of this.others) sizes.set(text, longest + pick([0, 1, 3]));

    let best = this.judge(inputs);
    const costOf = ({ parameters, broken }: typeof best): number => broken + Number(!fits(parameters));
    let cost = costOf(best);
    for (let round = 0; cost > 0 && round < REPAIRS * sizes.size; round++) {
      const text = pick(this.others.length > 0 && random() < 0.6 ? this.others : [...sizes.keys()]);
      const [old, known] = [sizes.get(text)!, [0, 1, 2, 4, 16, ...sizes.values()]];
      sizes.set(text, pick(known) * pick([1, 1, pick(known)]) + pick([0, 0, 1, 2, -1]));
      const next = this.judge(inputs);
      const own = costOf(next);
      if (own < cost || (own === cost && random() < 0.3)) [best, cost] = [next, own];
      else sizes.set(text, old);
    }
    return cost === 0 ? { ...inputs, parameters: best.parameters } : undefined;
  }
}
