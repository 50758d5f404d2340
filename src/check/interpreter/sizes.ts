/**
 * Draws sizes that the guard admits. What is drawn are the C values that parameters come from, so a parameter for
 * `n * m` or `n / 2` has the value that it has at run time.
 */
import { nodesOf, type Expression } from "../../ir/expression.js";
import type { Parameter, Scop } from "../../ir/scop.js";
import { mentions, variablesOf, type Constraint } from "../../polyhedral/affine.js";
import { implies } from "../../polyhedral/convex.js";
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
const MOST_AT_EDGES = 400;
/** For each value. */
const REPAIRS = 60;
/** Later draws leave room in declared rows for the constants in subscripts and bounds. */
const TIGHT_SEEDS = 12;
const SPARE_CELLS = 1000;

class Dice {
  private throws: number = 0;

  constructor(private readonly seed: number) {}

  next(): number {
    return fractionOf(mix(this.seed, this.throws++));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.next() * choices.length)]!;
  }
}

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
  /** For those others that are declared lengths of arrays, their present values or 0. */
  private readonly lengths: Map<string, number> = new Map();
  /** What is known of the parameters. What is only assumed is left to the guard, which is under test. */
  private readonly context: readonly (readonly Constraint[])[];
  private readonly fixedValues: NonNullable<Scop["fixedValues"]>;

  constructor(
    { statements, arrays, context, assumptions, fixedValues = [] }: Scop,
    { parameters }: Scop,
    private readonly conditions: readonly Expression[],
    private readonly instances: Instances,
  ) {
    const names = new Set(statements.flatMap(({ domain }) => variablesOfSet(domain)));
    for (const { name, value } of parameters.toReversed())
      for (const node of names.has(name) ? nodesOf(value) : [])
        if (node.kind === "index") variablesOf(node.value, names);
    this.parameters = parameters;
    this.fixedValues = fixedValues;
    this.bounds = capturedIn(parameters.flatMap(({ name, value }) => (names.has(name) ? [value] : [])));
    this.others = capturedIn([...parameters.map(({ value }) => value), ...conditions]).filter(
      (text) => !this.bounds.includes(text),
    );
    const extents = arrays.flatMap((array) => array.extents);
    for (const { name, value, typical = 0 } of parameters)
      if (extents.some((extent) => extent && mentions(extent, name)))
        for (const text of capturedIn([value])) this.lengths.set(text, typical);
    const assumed = assumptions
      .map((fact) => (fact.kind === "parameters" ? piecesOf(fact.set) : []))
      .flatMap(([piece = [], another]) => (another ? [] : piece));
    this.context = piecesOf(context).map((piece) => piece.filter((fact) => !implies(assumed, fact)));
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

  /** For each bound, sizes at which it is 0, 1 and 2 and all others are small too. */
  edges(): Setting[] {
    const settings = this.bounds.flatMap((pinned, place) =>
      [0, 1, 2].map((size) => {
        const sizes = this.bounds.map((text, at) => [text, text === pinned ? size : 2 + ((at + size) % 3)] as const);
        return this.admitted({ seed: 3 * place + size, sizes: new Map(sizes) }, MOST_AT_EDGES, REPAIRS / 10);
      }),
    );
    return settings.filter((setting) => setting !== undefined);
  }

  /** Random sizes with about `mostInstances` at most. */
  draw(seed: number, mostInstances: number): Setting | undefined {
    const dice = new Dice(~seed);
    const sizes = new Map(
      this.bounds.map((text) => [
        text,
        dice.next() < 0.1 ? dice.pick([-1, 0, 1]) : Math.round(LARGEST ** Math.sqrt(dice.next())),
      ]),
    );
    for (let round = 0; round < 4 * sizes.size; round++) {
      if (this.instances.estimate(this.judge({ seed, sizes }).parameters) <= mostInstances) break;
      const text = dice.pick(this.bounds);
      sizes.set(text, Math.ceil(Math.abs(sizes.get(text)!) ** 0.6));
    }
    return this.admitted({ seed, sizes }, mostInstances, REPAIRS);
  }

  /** Adds the values that bound no loop, and then changes one value after another until the guard holds. */
  private admitted(
    inputs: Inputs & { readonly sizes: Map<string, number> },
    mostInstances: number,
    repairs: number,
  ): Setting | undefined {
    const { seed, sizes } = inputs;
    const dice = new Dice(seed);
    const longest = Math.max(4, ...sizes.values());
    for (const text of this.others) {
      const length = this.lengths.get(text);
      // Now and then a stride is too short, and the guard must turn that away if it matters.
      const isShort = dice.next() < 0.5 / this.others.length;
      if (length !== undefined) sizes.set(text, Math.max(length, 4 * longest + (seed < TIGHT_SEEDS ? 0 : SPARE_CELLS)));
      else sizes.set(text, dice.pick(isShort ? [0, 1, 2, longest - 1] : [longest, longest + 1, longest + 3]));
    }

    let best = this.judge(inputs);
    const costOf = ({ parameters, broken }: typeof best): number =>
      broken + Number(this.instances.estimate(parameters) > mostInstances);
    let cost = costOf(best);
    for (let round = 0; cost > 0 && round < repairs * sizes.size; round++) {
      const text = dice.pick(this.others.length > 0 && dice.next() < 0.6 ? this.others : [...sizes.keys()]);
      const [old, known] = [sizes.get(text)!, [0, 1, 2, 4, 16, ...sizes.values()]];
      sizes.set(text, dice.pick(known) * dice.pick([1, 1, dice.pick(known)]) + dice.pick([0, 0, 1, 2, -1]));
      const next = this.judge(inputs);
      const own = costOf(next);
      if (own < cost || (own === cost && dice.next() < 0.3)) [best, cost] = [next, own];
      else sizes.set(text, old);
    }
    return cost === 0
      ? { seed, sizes: new Map([...this.fixedValues, ...sizes]), parameters: best.parameters }
      : undefined;
  }
}
