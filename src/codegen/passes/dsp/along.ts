/**
 * Pairing along a sum: the lanes of an instruction take neighbouring products of one result, and are added up at the
 * end. Several results can be computed side by side, and then share the loads of a factor that they have in common.
 */
import { expressionKey, type Expression, type Local } from "../../../ir/expression.js";
import type { Node } from "../../../ir/loop-ast.js";
import type { ValueType } from "../../../ir/types.js";
import {
  accumulated,
  instructionFor,
  operandsFor,
  totalOf,
  zeroOf,
  type Instruction,
  type Pairing,
} from "./instructions.js";
import { sumOf, termOf, wrappingType, type Term } from "./products.js";
import { mapFactors, partOf, productAt, type Run } from "./runs.js";
import { iterationsFor, tripsOf } from "./strips.js";
import type { Sweep } from "./sums.js";
import { totalsOf } from "./totals.js";

/** The partial sums of one result: one for each sign and type that occurs. */
export class Result {
  private readonly parts: Map<string, { readonly sign: 1 | -1; readonly local: Local }> = new Map();

  constructor(
    private readonly name: string,
    readonly bits: number,
    private readonly pairing: Pairing,
    /** Turns a factor of the sweep into this result's. */
    readonly own: (factor: Expression) => Expression = (factor) => factor,
  ) {}

  part(sign: 1 | -1, type: ValueType): Local {
    const key = `${sign} ${type.lanes}`;
    if (!this.parts.has(key)) {
      const name = this.pairing.fresh(`${this.name}_${type.lanes ? "lanes" : "sum"}`);
      this.parts.set(key, { sign, local: { kind: "local", type, name } });
    }
    return this.parts.get(key)!.local;
  }

  declarations(): Node[] {
    return [...this.parts.values()].map(({ local }) => ({ kind: "declare", local, value: zeroOf(local.type) }));
  }

  terms(): Term[] {
    return [...this.parts.values()].map(({ sign, local }) => ({ sign, value: totalOf(local) }));
  }

  /** The terms of results that were computed side by side, and so have the same parts, and the code before them. */
  static termsOf(results: readonly Result[]): { before: Node[]; terms: Term[][] } {
    const [{ parts, pairing }] = results as [Result];
    const joint = [...parts].map(([key, { sign }]) => ({
      sign,
      ...totalsOf(
        results.map((result) => result.parts.get(key)!.local),
        pairing,
      ),
    }));
    return {
      before: joint.flatMap(({ before }) => before),
      terms: results.map((_, at) => joint.map(({ sign, totals }) => ({ sign, value: totals[at]! }))),
    };
  }
}

/** What a sweep becomes: `strip` does `iterations` of its loop at once, and `single` does one. */
export interface Bodies {
  readonly iterations: number;
  readonly strip: readonly Node[];
  readonly single: readonly Node[];
}

/** On a 32-bit processor, counting an iteration costs as much as a paired instruction with its loads. */
const LEAST_PRODUCTS = 4;

function instructionOf(run: Run, { loop }: Sweep, bits: number, pairing: Pairing): Instruction | undefined {
  return instructionFor(run.first, bits, pairing, run.length * (loop ? tripsOf(loop) : 1));
}

export function pairsAlong(sweep: Sweep, bits: number, pairing: Pairing): boolean {
  return sweep.runs.every((run) => instructionOf(run, sweep, bits, pairing));
}

function ownRun(run: Run, result: Result): Run {
  return { ...run, first: mapFactors(run.first, result.own) };
}

function oneByOne(run: Run, result: Result): Node[] {
  const target = result.part(1, wrappingType(result.bits));
  return Array.from({ length: run.length }, (_, at) => ({
    kind: "assign",
    target,
    value: sumOf([{ sign: 1, value: target }, termOf(productAt(ownRun(run, result), at))], result.bits),
  }));
}

/** One instruction for each result. A factor that all have in common is loaded, and mirrored if need be, once. */
function atOnce(run: Run, instruction: Instruction, results: readonly Result[], { fresh }: Pairing): Node[] {
  const isCommon = (factor: Expression): boolean =>
    results.length > 1 && new Set(results.map(({ own }) => expressionKey(own(factor)))).size === 1;
  const common = run.first.factors.findIndex(isCommon);
  const operands = results.map((result) => operandsFor(ownRun(run, result), instruction, common === 0 ? 1 : 0));
  const value = operands[0]![common];
  const local: Local | undefined = value && { kind: "local", type: value.type, name: fresh("common") };
  const updates = results.map((result, at): Node => {
    const target = result.part(run.first.sign, instruction.sum);
    return {
      kind: "assign",
      target,
      value: accumulated(target, local ? operands[at]!.with(common, local) : operands[at]!, instruction),
    };
  });
  return local ? [{ kind: "declare", local, value }, ...updates] : updates;
}

/** `pairsAlong` must hold. */
export function bodiesAlong(sweep: Sweep, results: readonly Result[], pairing: Pairing): Bodies {
  const { loop, runs } = sweep;
  const instruction = (run: Run): Instruction => instructionOf(run, sweep, results[0]!.bits, pairing)!;
  const least = (run: Run): number => (loop && run.length * tripsOf(loop) >= 2 * LEAST_PRODUCTS ? LEAST_PRODUCTS : 1);
  const iterations = loop ? iterationsFor(runs, (run) => Math.max(instruction(run).lanes, least(run))) : 1;
  const singly = (run: Run): Node[] => (run.length > 0 ? results.flatMap((result) => oneByOne(run, result)) : []);
  const strip = runs.flatMap((run) => {
    const { lanes } = instruction(run);
    const products = run.length * iterations;
    const whole = Array.from({ length: Math.floor(products / lanes) }, (_, at) => partOf(run, at * lanes, lanes));
    return [
      ...whole.flatMap((part) => atOnce(part, instruction(run), results, pairing)),
      ...singly(partOf(run, whole.length * lanes, products % lanes)),
    ];
  });
  const hasRest = loop !== undefined && iterations > 1 && tripsOf(loop) % iterations !== 0;
  return { iterations, strip, single: hasRest ? runs.flatMap(singly) : [] };
}
