/** A whole program: the copies of its parameters, then one `if` with the guard, the new loops and the exits. */
import type { Expression, Local } from "../../ir/expression.js";
import { descendantsOf, mapBodies, type LoopProgram, type Node } from "../../ir/loop-ast.js";
import { INDEX, INT } from "../../ir/types.js";
import { allOf, FALSE, TRUE } from "../../ir/condition.js";
import { referencesIn } from "../../ir/uses.js";
import { guardOf, type GuardedExit, type GuardedParameter } from "../guard/index.js";
import type { Foreign } from "./options.js";
import { printAlignmentTests, printLayoutTests } from "./call.js";
import { CONDITIONAL, infix, postfix, within } from "./code.js";
import { arraysIn, writeInvariantCopies } from "./copies.js";
import { printAssigned, printExpression, printTest } from "./expression.js";
import { printFiniteTest } from "./finite.js";
import { printFlagTests, printModeTests } from "./floating-point.js";
import { buffersOf, printAvailability, writeAllocation, writeBuffers, writeRelease } from "./heap.js";
import {
  printBuildTest,
  printFusingTests,
  printOpeningFor,
  printProcessorTests,
  printRegisterTests,
} from "./instructions.js";
import { leavesFunction, writeOutOfLine } from "./out-of-line.js";
import { defineProbe } from "./outlined.js";
import { writeOverlapChecks } from "./overlap.js";
import { withoutThreads } from "./runtime-none.js";
import { writeNodes } from "./statement.js";
import { QUIET } from "./support.js";
import type { Setting, Writer } from "./writer.js";

const LINE_WIDTH = 100;
/** Holds whether the guard's environment does. */
const AS_ANALYZED: Local = { kind: "local", type: INT, name: "as_analyzed#guard" };

/** An operand of `&&`. */
function printConjunct(condition: Expression, setting: Setting): string {
  const code = printTest(condition, setting);
  // The front end's rechecks can be joined as they are.
  if (condition.kind === "captured" && !/\|\||\?/.test(code.text)) return code.text;
  const text = infix("&&", postfix("", INT), code, INT).text.slice(" && ".length);
  return setting.guardWatch?.watchedCondition(text, condition, setting) ?? text;
}

/**
 * Declares the parameters for what `write` writes, and puts before it the copies of those that it used. Warnings are off
 * for all of it: the guard, too, may read a variable that the source reads only under a condition.
 */
export function withParameters(program: LoopProgram, writer: Writer, write: () => void): void {
  const { setting } = writer;
  const quiet = setting.support.use(QUIET);
  writer.line(quiet);
  const { environment, parameters } = guardOf(program);
  const tests = environment.map((condition) => printConjunct(condition, setting));
  const head = tests.length > 0 ? `const int ${setting.names.declare("local", AS_ANALYZED.name).identifier} = ` : "";
  tests.forEach((test, at) =>
    writer.line(`${at === 0 ? head : "    && "}${test}${at === tests.length - 1 ? ";" : ""}`),
  );
  withCopies(parameters, writer, write);
  writer.line(`${quiet}_end`);
}

export function withCopies(parameters: readonly GuardedParameter[], writer: Writer, write: () => void): void {
  const { setting } = writer;
  const variables = parameters.map(({ name }) => setting.names.declare("counter", name));
  const lines = writer.aside(write);
  const copies: string[] = [];
  // Last first, since a parameter may make earlier ones used.
  for (let at = parameters.length - 1; at >= 0; at--) {
    const { used, identifier } = variables[at]!;
    if (used) copies.unshift(`const ${INDEX.name} ${identifier} = ${printParameter(parameters[at]!, writer)};`);
  }
  for (const copy of copies) writer.line(copy);
  writer.append(lines);
}

function printParameter(parameter: GuardedParameter, { setting }: Writer): string {
  const { value } = parameter;
  const readWhen = allOf([parameter.needsEnvironment ? AS_ANALYZED : TRUE, parameter.readWhen]);
  const code = printAssigned(value, setting);
  const exact =
    code.type.name === value.type.name || value.type.name === INDEX.name ? code : printExpression(value, setting);
  if (readWhen === TRUE) return within(CONDITIONAL, exact);
  return `${within(CONDITIONAL + 1, printTest(readWhen, setting))} ? ${within(CONDITIONAL + 1, exact)} : 0`;
}

export function printConditions(conditions: readonly Expression[], { setting }: Writer): string[] {
  return conditions.map((condition) => printConjunct(condition, setting));
}

export function printEnvironment(program: LoopProgram, writer: Writer): string[] {
  return guardOf(program).environment.length > 0 ? printConditions([AS_ANALYZED], writer) : [];
}

export function printThreadTests(
  { needsThreads, leastThreads = 2, sizesFor }: LoopProgram,
  { setting }: Writer,
): string[] {
  if (!needsThreads || !setting.runtime) return [];
  const threads = `${setting.runtime.threadCount(setting.support)} > ${leastThreads - 1}`;
  if (!sizesFor) return [threads];
  const several = sizesFor.several === TRUE ? threads : `(${printConjunct(sizesFor.several, setting)} && ${threads})`;
  return [`((${printTest(sizesFor.one, setting).text}) || ${several})`];
}

/** Whether our functions can run the nodes. Under a pragma, a version that is not the last counts on the flags too. */
export function printLevelTests(nodes: readonly Node[], isLast: boolean, { setting }: Writer): string[] {
  if (setting.sharesTarget && !isLast) return [printBuildTest(setting)];
  return printProcessorTests(nodes, setting, () => defineProbe(setting));
}

/** The last tests of a guard, which look at addresses and cells, and allocate. It writes their declarations. */
export function writeMemoryTests(program: LoopProgram, writer: Writer): string[][] {
  const { separations, scans, allocations } = guardOf(program);
  const buffers = buffersOf(program.body, program.buffers);
  const overlaps = writeOverlapChecks(separations, writer);
  const finite = scans.map((scan) => [printFiniteTest(scan, writer.setting)]);
  const granted = allocations.length > 0 ? [[printAvailability(allocations, writer.setting)]] : [];
  return [...overlaps, ...finite, ...granted, ...(buffers.length > 0 ? [writeAllocation(buffers, writer)] : [])];
}

/** A whole guard in the user's function. Writes its declarations, and gives its tests, each as the steps of a comma expression. */
export function writeGuard(program: LoopProgram, writer: Writer, isOnDevice: boolean = false): string[][] {
  const { setting } = writer;
  const { body } = program;
  const moves = isOutlined(program, writer);
  const tests = [
    ...printEnvironment(program, writer),
    ...printConditions(guardOf(program).conditions, writer),
    ...printThreadTests(program, writer),
    ...(moves ? printLayoutTests(arraysIn(referencesIn(body), writer), setting) : []),
    ...printAlignmentTests(body, writer),
    ...printRegisterTests(stayingIn(program, writer), setting),
    ...printFlagTests(setting),
    ...printModeTests(setting, isOnDevice),
    ...(moves && !setting.foreign ? [...printLevelTests(body, true, writer), ...printFusingTests(setting)] : []),
  ];
  return [...tests.map((test) => [test]), ...writeMemoryTests(program, writer)];
}

function outsideTeams(nodes: readonly Node[]): Node[] {
  return nodes.flatMap((node) => (node.kind === "team" ? [] : [mapBodies(node, outsideTeams)]));
}

/** The nodes that stay in the user's function. */
function stayingIn(program: LoopProgram, writer: Writer): readonly Node[] {
  if (leavesFunction(program, writer.setting)) return [];
  return writer.setting.runtime?.outlines ? outsideTeams(program.body) : program.body;
}

/** Whether some of the nodes will stand in another function. */
function isOutlined(program: LoopProgram, writer: Writer): boolean {
  const { foreign, runtime } = writer.setting;
  if (foreign || leavesFunction(program, writer.setting)) return true;
  return runtime?.outlines === true && descendantsOf(program.body).some(({ kind }) => kind === "team");
}

/** `if (tests) {`, on as many lines as it needs. */
export function writeIfHead(tests: readonly (readonly string[])[], writer: Writer): void {
  const lines: string[] = [];
  let mayContinue = false;
  for (const steps of tests.length > 0 ? tests : [["1"]]) {
    const lead = lines.length === 0 ? "if (" : "    && ";
    const [only] = steps;
    if (steps.length > 1) {
      lines.push(
        ...steps.map(
          (step, at) =>
            `${at === 0 ? `${lead}(` : " ".repeat(lead.length + 1)}${step}${at < steps.length - 1 ? "," : ")"}`,
        ),
      );
    } else if (mayContinue && lines.at(-1)!.length + only!.length < LINE_WIDTH) lines.push(`${lines.pop()} && ${only}`);
    else lines.push(lead + only);
    mayContinue = steps.length === 1;
  }
  lines.forEach((line, at) => writer.line(at === lines.length - 1 ? `${line}) {` : line));
}

/** The nodes with their copies and buffers. The buffers are allocated already, and are released here. */
export function writeBody(program: LoopProgram, writer: Writer, foreign?: Foreign): void {
  const { setting } = writer;
  const body = setting.runtime ? program.body : withoutThreads(program.body);
  const writeLoops = (): void => {
    const staying = setting.runtime?.outlines ? outsideTeams(body) : body;
    for (const line of printOpeningFor(staying, setting)) writer.line(line);
    writeInvariantCopies(staying, writer);
    writeNodes(body, writer);
  };
  writeBuffers(body, isOutlined(program, writer) ? body : outsideTeams(body), writer);
  if (foreign) foreign(body === program.body ? program : { ...program, body }, writer, writeLoops);
  else if (leavesFunction(program, writer.setting)) writeOutOfLine(body, writer);
  else writeLoops();
  if (buffersOf(body, setting.buffers).length > 0) writeRelease(writer);
}

export function writeExits(all: readonly GuardedExit[], writer: Writer): void {
  const { setting } = writer;
  const exits = all.filter(({ when }) => when !== FALSE);
  // Pointers may trade places, so all bases are read before one is set.
  const bases = new Map<string, string>();
  for (const { base } of exits) {
    if (base === undefined || bases.has(base)) continue;
    const hint = `${base.match(/\w+/g)!.at(-1)}_before`.replace(/^\d/, "row$&");
    bases.set(base, setting.names.declare("own", `${base}#before`, hint).identifier);
    writer.line(`const void *const ${bases.get(base)} = ${base};`);
  }
  for (const [at, { variable, operator, when, value, base }] of exits.entries()) {
    const code = (base === undefined ? printExpression : printAssigned)(value, setting);
    const start = base && `(__typeof__(${variable}))${bases.get(base)}`;
    const text = !start ? code.text : code.text === "0" ? start : `${start} + (${code.text})`;
    const assignment = `${variable} ${operator} ${text};`;
    const head = [
      ...(exits[at - 1]?.variable === variable ? ["else"] : []),
      ...(when === TRUE ? [] : [`if (${printTest(when, setting).text})`]),
    ];
    if (head.length === 0) writer.line(assignment);
    else {
      writer.line(head.join(" "));
      writer.indented(() => writer.line(assignment));
    }
  }
}
