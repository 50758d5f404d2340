/** Makes a failing program smaller, one greedy step at a time, for as long as it fails in the same way. */
import { isDeepStrictEqual } from "node:util";
import type { Options } from "../../src/api/options.js";
import { namesOf, type Linear } from "./linear.js";
import { isCell, placesOf, valuesOf } from "./program.js";
import type { Call, Cell, Program, Statement, Value } from "./program.js";

export interface Case {
  readonly program: Program;
  readonly options: Options;
}

/** The list with one item changed, for each change of each item. */
function withOneChanged<T>(items: readonly T[], changes: (item: T) => T[]): T[][] {
  return items.flatMap((item, index) => changes(item).map((changed) => items.with(index, changed)));
}

function withoutConstant(value: Linear): Linear {
  return Object.fromEntries(Object.entries(value).filter(([name]) => name !== ""));
}

function simplerCells(cell: Cell): Cell[] {
  const changed = withOneChanged(cell.subscripts, (at) => [{ value: isCell(at) ? {} : withoutConstant(at.value) }]);
  return changed.map((subscripts) => ({ ...cell, subscripts }));
}

function simplerValues(value: Value): Value[] {
  if (value.kind === "cell") return simplerCells(value);
  if (value.kind !== "formula") return [];
  return [
    ...value.operands,
    ...withOneChanged(value.operands, simplerValues).map((operands) => ({ ...value, operands })),
  ];
}

function simplerStatements(statement: Statement): Statement[] {
  switch (statement.kind) {
    case "continue":
      return simplerValues(statement.test).map((test) => ({ ...statement, test }));
    case "assign":
      return [
        ...simplerValues(statement.value).map((value) => ({ ...statement, value })),
        ...simplerCells(statement.target).map((target) => ({ ...statement, target })),
      ];
    case "if":
      return [
        ...simplerBodies(statement.body).map((body) => ({ ...statement, body })),
        ...simplerBodies(statement.otherwise).map((otherwise) => ({ ...statement, otherwise })),
        ...simplerValues(statement.test).map((test) => ({ ...statement, test })),
      ];
    case "loop": {
      const plainer = [
        { spelling: "<" as const },
        { step: 1 },
        { down: false },
        { lower: {} },
        { upper: withoutConstant(statement.upper) },
      ];
      return [
        ...(statement.atLeast || statement.below ? [{ ...statement, atLeast: undefined, below: undefined }] : []),
        ...plainer.map((change) => ({ ...statement, ...change })),
        ...simplerBodies(statement.body).map((body) => ({ ...statement, body })),
      ];
    }
  }
}

function simplerBodies(body: readonly Statement[]): Statement[][] {
  const replaced = body.flatMap((statement, index) => {
    const inner =
      statement.kind === "loop"
        ? [statement.body]
        : statement.kind === "if"
          ? [statement.body, statement.otherwise]
          : [];
    return [[], ...inner.filter((list) => list.length > 0)].map((list) => body.toSpliced(index, 1, ...list));
  });
  return [...replaced, ...withOneChanged(body, simplerStatements)];
}

function simplerCalls(call: Call): Call[] {
  const smaller = Object.entries(call.sizes).flatMap(([name, size]) =>
    size > 1 ? [1, size >> 1].map((less) => ({ ...call, sizes: { ...call.sizes, [name]: less } })) : [],
  );
  return [
    ...(call.alias ? [{ ...call, alias: undefined }] : []),
    { ...call, threads: 1 },
    { ...call, padding: 0 },
    ...smaller,
  ];
}

/** Every counter is used inside its loop, and so is every `continue`. */
function isWellFormed({ body, calls }: Program): boolean {
  return placesOf(body).every(({ statement, loops }) => {
    const bounds =
      statement.kind === "loop"
        ? [statement.lower, statement.upper, statement.atLeast ?? {}, statement.below ?? {}]
        : [];
    const used = valuesOf(statement).flatMap((value): Linear[] => {
      if (value.kind === "cell")
        return value.subscripts.flatMap((subscript) => (isCell(subscript) ? [] : [subscript.value]));
      return value.kind === "compare"
        ? [value.left, value.right]
        : value.kind === "counter"
          ? [{ [value.name]: 1 }]
          : [];
    });
    const known = (name: string): boolean => name in calls[0]!.sizes || loops.some(({ counter }) => counter === name);
    return [...bounds, ...used].flatMap(namesOf).every(known) && (statement.kind !== "continue" || loops.length > 0);
  });
}

function statementCount({ body }: Program): number {
  return placesOf(body).length;
}

/** The steps that gain most come first. */
function simplerCases({ program, options }: Case): Case[] {
  const bodies = simplerBodies(program.body).map((body) => ({ ...program, body }));
  const plainVariables = withOneChanged(program.variables, (variable) =>
    variable.rank > 0 && variable.layout !== "local"
      ? [{ ...variable, layout: "vla" as const, sizesAsStrides: false }]
      : [],
  );
  const programs: Program[] = [
    ...program.calls.map((call) => ({ ...program, calls: [call] })),
    ...bodies.sort((a, b) => statementCount(a) - statementCount(b)),
    { ...program, indexType: "int" },
    { ...program, counters: "in-loops" },
    ...plainVariables.map((variables) => ({ ...program, variables })),
    ...(program.calls.length === 1
      ? simplerCalls(program.calls[0]!).map((call) => ({ ...program, calls: [call] }))
      : []),
  ];
  const fewerOptions = Object.keys(options).map((dropped) =>
    Object.fromEntries(Object.entries(options).filter(([key]) => key !== dropped)),
  );
  return [
    ...programs
      .filter((other) => isWellFormed(other) && !isDeepStrictEqual(other, program))
      .map((other) => ({ program: other, options })),
    ...fewerOptions.map((fewer) => ({ program, options: fewer })),
  ];
}

/** Goes round the possible steps until a whole round brings nothing, or `attempts` are used up. */
export async function shrink(
  start: Case,
  stillFails: (candidate: Case) => Promise<boolean>,
  attempts = 150,
): Promise<Case> {
  let [best, candidates] = [start, simplerCases(start)];
  for (let position = 0, misses = 0; attempts > 0 && misses < candidates.length; attempts--) {
    const candidate = candidates[position % candidates.length]!;
    if (await stillFails(candidate)) {
      position = candidate.program.calls.length < best.program.calls.length ? 0 : position % candidates.length;
      best = candidate;
      [candidates, misses] = [simplerCases(best), 0];
    } else {
      position++;
      misses++;
    }
  }
  return best;
}
