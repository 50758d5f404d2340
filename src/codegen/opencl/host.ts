/**
 * The host's C code for one region. It works on copies until the device has delivered everything, so after any failure
 * the user's data are as they were, and the original loops can run.
 */
import { stemOf } from "../../ir/name-hint.js";
import { descendantsOf, type Node } from "../../ir/loop-ast.js";
import { embedded, operation } from "../c/embedded.js";
import { printAssigned } from "../c/expression.js";
import { writeGuard, writeIfHead } from "../c/guarded.js";
import { printCount } from "../c/heap.js";
import { writeNodes } from "../c/statement.js";
import { QUIET } from "../c/support.js";
import { Writer } from "../c/writer.js";
import { writeAround } from "./control.js";
import { FUSING_LINE, printKernels, type KernelSource } from "./kernel-source.js";
import { groupShapeOf, kernelOf, type Argument, type Kernel } from "./kernels.js";
import type { DeviceProgram, Offload } from "./program.js";
import type { DeviceArray } from "./storage.js";

interface Host {
  readonly writer: Writer;
  /** The start of the names in the runtime, such as `lw_cl_`. */
  readonly runtime: string;
  /** A call of the runtime on the region's job. */
  readonly call: (step: string, ...operands: readonly (string | number)[]) => string;
}

function writeSource({ lines, fuses }: KernelSource, writer: Writer): string {
  const { identifier } = writer.setting.names.declare("own", "kernel_source");
  // The extension lets a string be longer than C promises.
  writer.line(`const char *const ${identifier} = __extension__`);
  writer.indented(() =>
    lines.forEach(({ depth, text, statement }, at) => {
      writer.statement = statement;
      const escaped = text.replace(/["\\]|\?(?=\?)/g, "\\$&");
      writer.line(`"${"  ".repeat(depth)}${escaped}\\n"${at === lines.length - 1 ? ";" : ""}`);
    }),
  );
  writer.statement = undefined;
  if (!fuses) return identifier;
  return `${identifier} + (${writer.setting.support.use(operation("contracts"))}() ? 0 : ${FUSING_LINE.length + 1})`;
}

function writeArray({ name, type, size, isUploaded, isDownloaded, isCleared }: DeviceArray, host: Host): void {
  const { writer, runtime, call } = host;
  const { setting } = writer;
  const part = setting.names.declare("own", `array ${name}`, `${stemOf(name)}_array`).identifier;
  writer.line(`${runtime}part *const ${part} = ${call("array", printCount(size, setting), `sizeof(${type.name})`)};`);
  if (!isUploaded && !isDownloaded && !isCleared) return;
  const copy = setting.names.declare("array", name, `${stemOf(name)}_host`);
  const memory = call("host", part, isDownloaded ? 1 : 0);
  writer.line(`${type.name} *const ${copy.identifier} = (${type.name} *)${memory};`, copy);
}

function writeMemory({ name, isUploaded, isCleared }: DeviceArray, { writer, call }: Host): void {
  const { names } = writer.setting;
  const memory = call("memory", names.use("own", `array ${name}`), isUploaded || isCleared ? 1 : 0);
  const variable = names.declare("own", `memory ${name}`, `${stemOf(name)}_device`);
  writer.line(`void *const ${variable.identifier} = ${memory};`, variable);
}

function writeLaunch(kernel: Kernel, { writer, runtime, call }: Host): void {
  const { setting } = writer;
  const { names } = setting;
  const shape = groupShapeOf(kernel);
  const axes = kernel.grid
    .filter(({ axis }) => axis!.level === "group")
    .sort((a, b) => a.axis!.number - b.axis!.number)
    .map(({ lower, upper, step }, number) => [
      ...[lower, upper].map((bound) => printAssigned(bound, setting).text),
      step,
      shape[number]!,
    ]);
  const grid = (axes.length > 0 ? axes : [[0, 0, 1, 1]]).map((axis) => `{${axis.join(", ")}}`);
  const variableOf = ({ namespace, name }: Argument): string =>
    namespace === "array" ? names.use("own", `memory ${name}`) : names.use(namespace, name);
  const passed = kernel.arguments.map((argument) => `${runtime}pass(${variableOf(argument)})`);
  writer.braced("", () => {
    const [bounds, values] = ["grid", "arguments"].map((hint) => names.declare("own", hint).identifier);
    writer.line(`const long long ${bounds}[][4] = {${grid.join(", ")}};`);
    if (passed.length > 0) writer.line(`const ${runtime}argument ${values}[] = {${passed.join(", ")}};`);
    const handle = names.use("own", kernel.name);
    writer.line(`${call("launch", handle, bounds!, grid.length, passed.length > 0 ? values! : 0, passed.length)};`);
  });
}

function writeIf(condition: string, nodes: readonly Node[], writer: Writer): void {
  if (nodes.length > 0) writer.braced(`if (${condition})`, () => writeNodes(nodes, writer));
}

/** Gives the C expression that ends the job, and is true if the region has run. */
function writeJob({ values, arrays, upload, launches, download }: Offload, writer: Writer): string {
  const { setting } = writer;
  const { names, support, scop } = setting;
  const teams = descendantsOf(launches).filter((node) => node.kind === "team");
  const kernels = new Map<Node, Kernel>(teams.map((team, at) => [team, kernelOf(team, `lw_kernel${at}`)]));
  const source = printKernels([...kernels.values()], setting);
  const text = writeSource(source, writer);
  writeNodes(values, writer);

  const runtime = support.use(embedded("cl-job.h")).slice(0, -"job".length);
  const job = names.declare("own", "job").identifier;
  const call: Host["call"] = (step, ...operands) => `${runtime}${step}(${[`&${job}`, ...operands].join(", ")})`;
  const host = { writer, runtime, call };
  writer.line(`${runtime}job ${job};`);
  writer.line(`${call("begin", text, source.floatNeeds, source.doubleNeeds)};`);
  for (const array of arrays) writeArray(array, host);
  writeIf(call("ok"), upload, writer);
  for (const array of arrays) writeMemory(array, host);
  for (const { name } of kernels.values()) {
    const { identifier } = names.declare("own", name, name.replace("lw_", ""));
    writer.line(`void *const ${identifier} = ${call("kernel", `"${name}"`)};`);
  }
  const launch = (team: Node): void => writeLaunch(kernels.get(team)!, host);
  writeAround({ kind: "team", write: launch, condition: call("ok") }, launches, writer);
  if (download.length > 0) writeIf(call("finish"), download, writer);
  else writer.line(`${call("finish")};`);
  return call("end", "__func__", scop.span.line);
}

/** Writes the guard and, inside it, the attempt on a device. The tests that it gives hold if that has worked. */
export function writeAttempt(program: DeviceProgram, writer: Writer): string[][] {
  const { offload } = program;
  if (!offload) return writeGuard(program, writer);
  const { names, support } = writer.setting;
  const done = names.declare("own", "ran_on_device").identifier;
  writer.line(`int ${done} = 0;`);
  // The copies follow any layout, so the guard needs none of the tests that an outlined function does.
  const guard = new Writer({ ...writer.setting, foreign: undefined });
  guard.depth = writer.depth;
  writeIfHead(writeGuard(program, guard, true), guard);
  writer.append(guard.lines);
  writer.indented(() => {
    const quiet = support.use(QUIET);
    writer.line(quiet);
    writer.line(`${done} = ${writeJob(offload, writer)};`);
    writer.line(`${quiet}_end`);
  });
  writer.line("}");
  return [[done]];
}
