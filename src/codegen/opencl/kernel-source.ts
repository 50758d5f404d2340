/** The kernels of a region in OpenCL C 1.2. Their statements go through the C printer. */
import { multiplyAddOf } from "../../ir/contraction.js";
import { mapOperands, nodesOf, type Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { INDEX, type ScalarType } from "../../ir/types.js";
import { infix, postfix } from "../c/code.js";
import { printAssigned } from "../c/expression.js";
import { Names } from "../c/names.js";
import { Support, type Definition } from "../c/support.js";
import { Writer, type Line, type Setting } from "../c/writer.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { mapExpressions } from "../../ir/nodes.js";
import { writeAround } from "./control.js";
import { familyOf, wrapperOf } from "./functions.js";
import { groupShapeOf, type Argument, type Kernel } from "./kernels.js";
import { RESERVED_IN_OPENCL } from "./reserved.js";
import type { KernelBuffer } from "../../ir/device.js";

const PREFIX = "lw_";
const SIGNATURE_WIDTH = 90;

/** Bits of `cl_device_fp_config`. */
const IEEE_ARITHMETIC = 0b111;
const EXACT_DIVIDE_AND_ROOT = 1 << 7;

/** The host skips this line unless its own compiler fuses multiply-adds. */
export const FUSING_LINE = `#define ${PREFIX}fuses`;
const MULTIPLY_ADD = `${PREFIX}multiply_add`;
const MULTIPLY_ADD_LINES = [
  `#ifdef ${PREFIX}fuses`,
  `#define ${MULTIPLY_ADD}(a, b, c) fma(a, b, c)`,
  "#else",
  `#define ${MULTIPLY_ADD}(a, b, c) ((a) * (b) + (c))`,
  "#endif",
];

/** Neither a macro nor an overloaded function converts its arguments. */
function explicitly(operand: Expression): Expression {
  return operand.kind === "convert" ? { ...operand, implicit: false } : operand;
}

export interface KernelSource {
  readonly lines: readonly Line[];
  /** Whether the first line is `FUSING_LINE`. */
  readonly fuses: boolean;
  /** The bits of `cl_device_fp_config` that a device needs for the results of C. */
  readonly floatNeeds: number;
  readonly doubleNeeds: number;
}

function needsOf(kernels: readonly Kernel[]): Pick<KernelSource, "floatNeeds" | "doubleNeeds"> {
  const nodes = kernels.flatMap(({ body }) => expressionsOfProgram(body)).flatMap((root) => nodesOf(root));
  const [singles, doubles] = [32, 64].map((bits) =>
    nodes.filter(({ type }) => type.kind === "float" && type.bits === bits),
  );
  const divides = singles!.some(
    (node) => (node.kind === "binary" && node.operator === "/") || (node.kind === "call" && familyOf(node) === "sqrt"),
  );
  return {
    floatNeeds: (singles!.length > 0 ? IEEE_ARITHMETIC : 0) | (divides ? EXACT_DIVIDE_AND_ROOT : 0),
    doubleNeeds: doubles!.length > 0 ? IEEE_ARITHMETIC : 0,
  };
}

/** The size of `bool` is open in OpenCL C, so it can't cross from the host. */
function storedName({ kind, name }: ScalarType): string {
  return kind === "bool" ? "unsigned char" : name;
}

function declareFormal({ namespace, name, type, isWritten }: Argument, { names }: Setting): string {
  const { identifier } = names.declare(namespace, name);
  if (namespace !== "array") return `const ${storedName(type)} ${identifier}`;
  return `__global ${isWritten ? "" : "const "}${storedName(type)} *${identifier}`;
}

function writeSignature(kernel: Kernel, writer: Writer): void {
  writer.line(`__kernel __attribute__((reqd_work_group_size(${groupShapeOf(kernel).join(", ")})))`);
  const formals = kernel.arguments.map((argument) => declareFormal(argument, writer.setting));
  let line = `void ${kernel.name}(${formals[0] ?? "void"}`;
  for (const formal of formals.slice(1)) {
    const isFull = line.length + formal.length > SIGNATURE_WIDTH;
    if (isFull) writer.line(`${line},`);
    line = isFull ? `    ${formal}` : `${line}, ${formal}`;
  }
  writer.line(`${line}) {`);
}

function writeKernel(kernel: Kernel, body: readonly Node[], writer: Writer): void {
  const { setting } = writer;
  const isLocal = (node: Node): node is KernelBuffer => (node as KernelBuffer).isLocal === true;
  setting.names.scoped(() => {
    writeSignature(kernel, writer);
    writer.indented(() => {
      for (const { name, type, size } of body.filter(isLocal))
        writer.line(`__local ${storedName(type)} ${setting.names.declare("array", name).identifier}[${size}];`);
      for (const { counter, lower, step, axis } of kernel.grid) {
        const first = printAssigned(lower, setting);
        const number = `(long)get_${axis!.level === "group" ? "group" : "local"}_id(${axis!.number})`;
        const offset = postfix(step === 1 ? number : `${step} * ${number}`, INDEX);
        const value = first.text === "0" ? offset : infix("+", first, offset, INDEX);
        const { identifier } = setting.names.declare("counter", counter);
        writer.line(`const long ${identifier} = ${value.text};`);
      }
      const barrier = (): void => writer.line("barrier(CLK_LOCAL_MEM_FENCE);");
      const work = body.filter((node) => !isLocal(node));
      writeAround({ kind: "barrier", write: barrier }, work, writer);
    });
    writer.line("}");
  });
}

/** C's spellings of the types that OpenCL C calls otherwise. */
function respelled(text: string): string {
  return text
    .replaceAll("long long", "long")
    .replace(/\b(\d+)LL\b/g, "$1L")
    .replace(/\b_Bool\b/g, "bool");
}

/** Each operation that a kernel uses is one line, and its form for any compiler comes last. */
function portableFormOf({ text }: Definition): string {
  const line = text.split("\n").findLast((one) => one !== "#endif")!;
  return line.replace("FUNCTION", "static inline").replaceAll("$", PREFIX);
}

export function printKernels(kernels: readonly Kernel[], host: Setting): KernelSource {
  const wrappers = new Map<string, string>();
  let fuses = false;
  const wrapped = (root: Expression): Expression => {
    const operands = multiplyAddOf(root);
    if (operands) {
      fuses = true;
      return { kind: "call", type: root.type, callee: MULTIPLY_ADD, operands: operands.map(explicitly).map(wrapped) };
    }
    const node = mapOperands(root, wrapped);
    if (node.kind !== "call") return node;
    const { name, definition } = wrapperOf(node, PREFIX);
    wrappers.set(name, definition);
    return { ...node, callee: name };
  };
  const support = new Support(PREFIX);
  const names = new Names(RESERVED_IN_OPENCL, PREFIX);
  const writer = new Writer({ ...host, names, support, buffers: [], hasLibrary: true });
  for (const kernel of kernels) writeKernel(kernel, mapExpressions(kernel.body, wrapped), writer);

  const needs = needsOf(kernels);
  const opening = [
    ...(fuses ? [FUSING_LINE, ...MULTIPLY_ADD_LINES] : []),
    "#pragma OPENCL FP_CONTRACT OFF",
    ...(needs.doubleNeeds === 0 ? [] : ["#pragma OPENCL EXTENSION cl_khr_fp64 : enable"]),
    ...[...support.used.values()].map(portableFormOf),
    ...wrappers.values(),
  ];
  const lines = [...opening.map((text) => ({ depth: 0, text })), ...writer.lines];
  return {
    ...needs,
    fuses,
    lines: lines.map((line) => ({ ...line, text: respelled(line.text), declares: undefined })),
  };
}
