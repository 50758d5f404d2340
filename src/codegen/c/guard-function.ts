/**
 * The guard as a function of ours, which chooses a version, tests it, allocates and calls its loops. The user's function
 * keeps the test of the size and one call, so compilers inline, unroll and vectorize it as they would have:
 *
 *     if (seldom(n * m >= 60000.0) && lw_f_guarded(n, m, a, b)) { the exits } else { the original }
 *
 * It also keeps the tests that name the user's types, which compilers settle, and those that make an argument such as
 * `m->data` safe to evaluate.
 */
import { anyOf, conjunctsOf, TRUE } from "../../ir/condition.js";
import { expressionKey, nodesOf, type Expression } from "../../ir/expression.js";
import type { LoopProgram } from "../../ir/loop-ast.js";
import type { ScopArray } from "../../ir/scop.js";
import { INDEX } from "../../ir/types.js";
import { referencesIn, variablesIn } from "../../ir/uses.js";
import { rootOf } from "../guard/footprint.js";
import { guardOf, type GuardedParameter } from "../guard/index.js";
import { outline } from "../outline.js";
import { Arguments } from "./arguments.js";
import { printAlignmentTests, printLayoutTests } from "./call.js";
import { arraysIn } from "./copies.js";
import { operation } from "./embedded.js";
import { printTest } from "./expression.js";
import { printFlagTests, printModeTests, printTrapTests } from "./floating-point.js";
import {
  printConditions,
  printEnvironment,
  printLevelTests,
  printThreadTests,
  withCopies,
  writeBody,
  writeIfHead,
  writeMemoryTests,
} from "./guarded.js";
import { printFusingTests } from "./instructions.js";
import { addFunction } from "./outlined.js";
import { Writer, type Setting } from "./writer.js";

export interface Version {
  readonly program: LoopProgram;
  /** What the program changes in a setting. */
  readonly own: Pick<Setting, "scop" | "buffers" | "vectorBytes">;
}

export interface GuardedCall {
  /** Each as the steps of a comma expression. */
  readonly tests: string[][];
  /** The statements that follow where they hold. */
  readonly afterwards: string[];
}

function isComputed({ value }: GuardedParameter): boolean {
  return nodesOf(value).every(({ kind }) => kind !== "captured" && kind !== "element" && kind !== "call");
}

/** Whether evaluating it can do no harm, whatever the parameters are. */
function isHarmless(expression: Expression): boolean {
  return nodesOf(expression).every((node) =>
    node.kind === "captured" ? /^\w+$/.test(node.text) : node.kind !== "element" && node.kind !== "call",
  );
}

function arraysOf(program: LoopProgram, writer: Writer): ScopArray[] {
  const { separations, scans } = guardOf(program);
  const tested = [...separations.flat(), ...scans].map(({ array }) => array);
  const indices = separations.flat().flatMap((footprint) => footprint.scans?.flatMap(({ arrays }) => arrays) ?? []);
  return [...arraysIn(referencesIn(program.body), writer), ...tested, ...indices];
}

/** The conditions that mean the same in all programs, but for the size guard. A computed parameter may be a program's own. */
function sharedConditionsOf(programs: readonly LoopProgram[]): Expression[] {
  const guards = programs.map(guardOf);
  const parameters = guards.map((guard) => new Set(guard.parameters.map((one) => JSON.stringify(one))));
  const isShared = (parameter: GuardedParameter): boolean =>
    parameters.every((set) => set.has(JSON.stringify(parameter)));
  const shared = new Set(guards[0]!.parameters.filter(isShared).map(({ name }) => name));
  const keys = guards.map(({ conditions }) => new Set(conditions.map(expressionKey)));
  const ofSize = conjunctsOf(programs[0]!.worthwhile ?? TRUE);
  return guards[0]!.conditions.filter(
    (condition) =>
      !ofSize.includes(condition) &&
      keys.every((set) => set.has(expressionKey(condition))) &&
      [...variablesIn([condition])].every((name) => shared.has(name)),
  );
}

function printSizeTests(programs: readonly LoopProgram[], setting: Setting): string[] {
  const tests = programs.map((program) => guardOf(program).size);
  const test = anyOf([...new Map(tests.map((one) => [expressionKey(one), one])).values()]);
  if (test === TRUE) return [];
  const code = `${setting.support.use(operation("seldom"))}(${printTest(test, setting).text})`;
  return [setting.guardWatch?.watchedCondition(code, test, setting) ?? code];
}

/** The first version whose instructions can be used is the only one to be tried. `known` holds already. */
function writeVersions(versions: readonly Version[], known: readonly Expression[], outer: Writer): void {
  const knownKeys = new Set(known.map(expressionKey));
  const writeVersion = ({ program }: Version, writer: Writer): void => {
    const { parameters, conditions } = guardOf(program);
    const computed = parameters.filter(isComputed).map((parameter) => ({ ...parameter, needsEnvironment: false }));
    withCopies(computed, writer, () => {
      const open = conditions.filter((condition) => !knownKeys.has(expressionKey(condition)));
      const tests = [...printConditions(open, writer), ...printThreadTests(program, writer)];
      writeIfHead([...tests.map((test) => [test]), ...writeMemoryTests(program, writer)], writer);
      writer.indented(() => {
        writeBody(program, writer);
        writer.line("return 1;");
      });
      writer.line("}");
    });
  };
  for (const [at, version] of versions.entries()) {
    const isOpen = outer.changing(version.own, (writer) => {
      const tests = printLevelTests(version.program.body, at === versions.length - 1, writer);
      if (tests.length === 0 && at === 0) return (writeVersion(version, writer), false);
      const head = [...(at > 0 ? ["else"] : []), ...(tests.length > 0 ? [`if (${tests.join(" && ")})`] : [])];
      writer.braced(head.join(" "), () => writeVersion(version, writer));
      return tests.length > 0;
    });
    if (!isOpen) break;
  }
  outer.line("return 0;");
}

/** The versions are of one region, the widest first. The caller has the parameters of the first. */
export function writeGuardedCall(versions: readonly Version[], caller: Writer): GuardedCall {
  const { setting } = caller;
  const programs = versions.map(({ program }) => program);
  const arrays = programs.flatMap((program) => arraysOf(program, caller));
  const values = programs.flatMap((program) =>
    outline(program.body, program).captures.flatMap(({ source }) =>
      source.kind === "expression" ? [source.value] : [],
    ),
  );
  const shared = sharedConditionsOf(programs);
  const computesValues = values.some(({ kind }) => kind !== "captured");
  const isEager =
    !computesValues &&
    [...values, ...shared].every(isHarmless) &&
    arrays.every((array) => /^\w+$/.test(rootOf(array)!));
  const known = isEager ? [] : shared;
  // Such an argument, or the test for fusing, could trap.
  const testsMode = computesValues || setting.hasOwnTarget;

  const names = setting.names.unnested();
  const passing = new Arguments(caller, names);
  const inner = new Writer({ ...setting, names, hasLibrary: false, passing });
  const read = guardOf(programs[0]!).parameters.filter((parameter) => !isComputed(parameter));
  let sizes: { readonly name: string; readonly identifier: string }[] = [];
  inner.indented(() => {
    const variables = read.map(({ name }) => ({ name, variable: names.declare("counter", name) }));
    if (!testsMode) for (const test of printTrapTests(inner.setting)) inner.line(`if (${test}) return 0;`);
    writeVersions(versions, known, inner);
    sizes = variables.flatMap(({ name, variable: { used, identifier } }) => (used ? [{ name, identifier }] : []));
  });
  const parameters = [
    ...sizes.map(({ identifier }) => `${INDEX.name} ${identifier}`),
    ...[...passing.passed.values()].map(({ declaration }) => declaration),
  ];
  const name = addFunction("guarded", setting, (own) => [
    { depth: 0, text: `${setting.support.prefix}outlined int ${own}(${parameters.join(", ") || "void"}) {` },
    ...inner.finish(),
    { depth: 0, text: "}" },
  ]);

  const operands = [...sizes.map((size) => setting.names.use("counter", size.name)), ...passing.passed.keys()];
  const tests = [
    ...printEnvironment(programs[0]!, caller),
    ...printSizeTests(programs, setting),
    ...printConditions(known, caller),
    ...printLayoutTests(arrays, setting),
    ...programs.flatMap(({ body }) => printAlignmentTests(body, caller)),
    ...printFlagTests(setting),
    ...(testsMode ? printModeTests(setting) : []),
    ...printFusingTests(setting),
  ];
  const copies = [...passing.copies];
  return {
    tests: [
      ...[...new Set(tests)].map((test) => [test]),
      [...copies.map(([place, copy]) => `${copy} = ${place}`), `${name}(${operands.join(", ")})`],
    ],
    afterwards: copies.map(([place, copy]) => `${place} = ${copy};`),
  };
}
