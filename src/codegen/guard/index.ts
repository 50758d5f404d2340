/**
 * The run-time guard of a program, as data for any output language.
 *
 * A printer tests `environment`, reads `parameters` in order, then evaluates `conditions` and after them `separations`, stopping at the
 * first that fails. That order is what makes each step safe: a parameter is bounded before any arithmetic on it, and
 * no pointer is followed until all facts on the parameters hold. `worthwhile` comes as early as that allows, so a tiny
 * call pays for little else.
 */
import { binary, index, isTruthValued, type Expression } from "../../ir/expression.js";
import type { LoopProgram, Node } from "../../ir/loop-ast.js";
import { sourceTypeOf } from "../../ir/parameter-type.js";
import {
  arrayNamed,
  cellVariable,
  type Finiteness,
  type Parameter,
  type ScannedCells,
  type Scop,
} from "../../ir/scop.js";
import { INDEX, INT } from "../../ir/types.js";
import { allOf, conditionOfSet, conjunctsOf, TRUE } from "../../ir/condition.js";
import { footprintOf, scannedFootprintOf, type Footprint, type Level } from "./footprint.js";
import { checkMagnitudes, isWide, PARAMETER_LIMIT } from "./magnitude.js";
import { expressionsOfProgram, layoutExpressions, variablesIn, wordsIn } from "../../ir/uses.js";
import { withoutKnownPowers } from "./known-powers.js";
import { quickPartsOf } from "./size.js";

export interface GuardedParameter {
  readonly name: string;
  readonly value: Expression;
  /** Where this fails, `value` must not be evaluated and the parameter is 0. The guard then fails too. */
  readonly readWhen: Expression;
  /** Whether the same goes for a failure of the environment, as for a macro that may have become a call. */
  readonly needsEnvironment: boolean;
}

/** Two footprints that must not overlap. One of `rows` paired with itself means that its rows don't. */
export type Separation = readonly [Footprint, Footprint];

export interface GuardedExit {
  readonly variable: string;
  readonly operator: "=" | "+=";
  readonly when: Expression;
  readonly value: Expression;
  readonly base?: string;
}

export interface Guard {
  /** Conditions that name no parameter, such as rechecks of macros and types. */
  readonly environment: readonly Expression[];
  readonly parameters: readonly GuardedParameter[];
  readonly conditions: readonly Expression[];
  /** A first test that is safe alone, and that a small call fails. */
  readonly size: Expression;
  readonly separations: readonly Separation[];
  /** They take longest, and so come after the separations. */
  readonly scans: readonly Finiteness[];
  /** Last, the source's allocations are tried together. Each is a product of sizes in bytes. */
  readonly allocations: readonly (readonly Expression[])[];
  /** To run after the body, where the guard held. Those of one variable stand together, and the first that holds applies. */
  readonly exits: readonly GuardedExit[];
}

const guards = new WeakMap<LoopProgram, Guard>();

/**
 * Throws `TooComplex` where no guard can make the program safe. The result is kept, so a caller can find that out
 * within its own budget before a printer asks.
 */
export function guardOf(program: LoopProgram): Guard {
  const guard = guards.get(program) ?? planGuard(program);
  guards.set(program, guard);
  return guard;
}

function planGuard(program: LoopProgram): Guard {
  const { scop } = program;
  const environment = scop.assumptions.flatMap((fact) => (fact.kind === "environment" ? [fact.condition] : []));
  const facts = scop.assumptions.flatMap((fact) => {
    if (fact.kind === "parameters") return [conditionOfSet(fact.set)];
    return fact.kind === "condition" ? [fact.condition] : [];
  });
  const separations = separationsOf(scop);
  const scans = scop.assumptions.filter((fact) => fact.kind === "finite");
  const allocations = scop.assumptions.flatMap((fact) => (fact.kind === "allocation" ? [fact.factors] : []));
  const exits = scop.exits.map((exit) => ({ ...exit, when: conditionOfSet(exit.when) }));
  const worthwhile = program.worthwhile ? [program.worthwhile] : [];

  const bounded = (expressions: readonly Expression[]): Expression[] => {
    if (!scop.parameters.some(isWide)) return [];
    const used = variablesIn(expressions);
    const computed = variablesIn(expressions.flatMap(withoutPlainComparisons));
    return scop.parameters
      .filter((parameter) => (sourceTypeOf(parameter).signed ? computed : used).has(parameter.name))
      .flatMap(boundsOf);
  };
  const rechecked = new Set(wordsIn(environment));
  const parameters = scop.parameters.map(({ name, value, safeWhen }): GuardedParameter => {
    const safe = safeWhen ? conditionOfSet(safeWhen) : TRUE;
    const isRechecked = wordsIn([value]).some((word) => rechecked.has(word));
    const needsEnvironment = environment.length > 0 && (safe !== TRUE || isRechecked);
    return { name, value, readWhen: allOf([...bounded([safe, value]), safe]), needsEnvironment };
  });
  const footprints = [...new Set(separations.flat())];
  const afterwards = [
    ...facts,
    ...Object.values(program.sizesFor ?? {}),
    ...footprints.flatMap((footprint) => [footprint.touched, ...(footprint.scans ? [] : endsOf(footprint))]),
    ...scans.flatMap(({ when, box }) => [conditionOfSet(when), ...box.flatMap(({ first, last }) => [first, last])]),
    ...scop.arrays.flatMap(layoutExpressions),
    ...exits.flatMap((exit) => [exit.when, exit.value]),
    ...program.buffers.flatMap((buffer) => buffer.size),
    ...allocations.flat(),
  ];
  const walks = footprints.flatMap((footprint) => [...walkOf(footprint.levels ?? []), ...scansOf(footprint)]);
  const conditions = [
    ...bounded(worthwhile),
    ...parameters.map((parameter) => parameter.readWhen),
    ...worthwhile,
    ...bounded([...afterwards, ...expressionsOfProgram([...walks, ...program.body])]),
    ...facts,
    ...withoutKnownPowers(scop),
  ];
  const reading = parameters.flatMap((parameter) => [parameter.readWhen, parameter.value]);
  checkMagnitudes(scop, [...reading, ...worthwhile, ...afterwards], [...walks, ...program.body]);
  const quick = quickPartsOf(worthwhile.flatMap(conjunctsOf));
  const size = allOf([...bounded(quick), ...quick]);
  const all = distinct(conditions.flatMap(conjunctsOf));
  return { environment, parameters, conditions: all, size, separations, scans, allocations, exits };
}

function endsOf({ box }: Footprint): Expression[] {
  return box.flatMap(({ first, last }) => [first, last]);
}

/** All that the scans of a footprint compute with. What they find fits an `int`. */
function scansOf(footprint: Footprint): Node[] {
  const { scans, array } = footprint;
  const named = (counter: string, value: Expression): Node => ({ kind: "let", counter, value });
  const unknown: Expression = { kind: "local", type: INT, name: "found" };
  const steps = scans?.flatMap(({ least, most, when, loops, low, high }): Node[] => [
    named("when", conditionOfSet(when)),
    ...loops.reduceRight(
      (body: Node[], { counter, first, last }): Node[] => [
        { kind: "loop", counter, lower: index(first), upper: index(last), step: 1, body },
      ],
      [named("low", low), named("high", high ?? low)],
    ),
    named(least, unknown),
    named(most, unknown),
  ]);
  return steps
    ? [...steps, ...[...endsOf(footprint), ...layoutExpressions(array)].map((end) => named("end", end))]
    : [];
}

/** The loops over the tables of an array, without their work. */
function walkOf(levels: readonly Level[]): Node[] {
  return levels.reduceRight((body: Node[], { when, first, last }, at): Node[] => {
    const loop: Node = { kind: "loop", counter: cellVariable(at), lower: first, upper: last, step: 1, body };
    return [{ kind: "if", condition: when, whenTrue: [loop], whenFalse: [] }];
  }, []);
}

/** The parts of a condition that compute. A parameter that is only compared as it is needs no bound. */
function withoutPlainComparisons(value: Expression): Expression[] {
  if (value.kind !== "binary" || !isTruthValued(value.operator)) return [value];
  const isPlain = (side: Expression): boolean => {
    if (side.kind !== "index" || side.type.name !== INDEX.name || side.value.constant !== 0) return false;
    const [term, other] = side.value.terms;
    return !other && typeof term?.atom === "string" && term.coefficient === 1;
  };
  return [value.left, value.right].flatMap((side) => (isPlain(side) ? [] : withoutPlainComparisons(side)));
}

/** An unsigned value of 2^63 or more is negative in its 64-bit copy. */
function boundsOf(parameter: Parameter): Expression[] {
  if (!isWide(parameter)) return [];
  const value = index(parameter.name);
  return [
    sourceTypeOf(parameter).signed ? binary(">", value, index(-PARAMETER_LIMIT)) : binary(">=", value, index(0)),
    binary("<", value, index(PARAMETER_LIMIT)),
  ];
}

function separationsOf(scop: Scop): Separation[] {
  const footprints = new Map<string, Footprint>();
  const footprint = (name: string): Footprint => {
    if (!footprints.has(name)) footprints.set(name, footprintOf(scop, arrayNamed(scop, name)));
    return footprints.get(name)!;
  };
  const found = new Map<ScannedCells, Footprint>();
  const separations = scop.assumptions.flatMap((fact): Separation[] => {
    if (fact.kind !== "disjoint") return [];
    if (fact.arrays.some((name) => arrayNamed(scop, name).layout.kind === "temporary")) return [];
    const { arrays, scanned } = fact;
    if (scanned && !found.has(scanned)) found.set(scanned, scannedFootprintOf(scop, scanned));
    return [[footprint(arrays[0]), scanned ? found.get(scanned)! : footprint(arrays[1])]];
  });
  // Comparing rows takes a sort, so the constant-time checks go first. A scan trusts the arrays that earlier ones read.
  const cost = (pair: Separation): number =>
    2 * (pair[1].scans?.length ?? 0) + (pair.some(({ array }) => array.layout.kind === "rows") ? 1 : 0);
  return separations.sort((a, b) => cost(a) - cost(b));
}

function distinct(conditions: readonly Expression[]): Expression[] {
  return [...new Map(conditions.map((condition) => [JSON.stringify(condition), condition])).values()];
}
