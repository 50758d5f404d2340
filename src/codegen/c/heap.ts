/**
 * Heap buffers: one allocation that the guard makes, cut into whole cache lines. The shared buffers come first, and
 * then one slice for each thread with all of that thread's buffers.
 */
import { stemOf } from "../../ir/name-hint.js";
import type { Expression } from "../../ir/expression.js";
import type { HeapBuffer, Node } from "../../ir/loop-ast.js";
import { referencesIn } from "../../ir/uses.js";
import { embedded } from "./embedded.js";
import { printAssigned } from "./expression.js";
import { watched } from "./guard-watch.js";
import { partOf } from "./support.js";
import type { Setting, Writer } from "./writer.js";

const ALLOCATE = embedded("allocate.h");
const AVAILABLE = embedded("available.h");
const TIMES = partOf(ALLOCATE, "times");

/** A product of sizes that cannot overflow. */
export function printCount(size: readonly Expression[], setting: Setting): string {
  const factors = size.map((factor) => printAssigned(factor, setting).text);
  return factors.length === 0 ? "1" : factors.reduce((a, b) => `${setting.support.use(TIMES)}(${a}, ${b})`);
}

/** Whether the source would get all of these at once. Each is a product of sizes in bytes. */
export function printAvailability(allocations: readonly (readonly Expression[])[], setting: Setting): string {
  const bytes = allocations.map((factors) => printCount(factors, setting)).join(" + ");
  const test = `${setting.support.use(AVAILABLE)}(${bytes})`;
  return watched(test, "environment", "the source's allocations would succeed", setting);
}

/** Those that the code mentions, in the order in which they lie in memory. */
export function buffersOf(body: readonly Node[], buffers: readonly HeapBuffer[]): HeapBuffer[] {
  if (buffers.length === 0) return [];
  const named = new Set(referencesIn(body).flatMap((leaf) => (leaf.kind === "element" ? [leaf.array] : [])));
  return buffers.filter(({ name }) => named.has(name)).sort((a, b) => Number(a.perThread) - Number(b.perThread));
}

function bytesOf(buffers: readonly HeapBuffer[], { names }: Setting): string[] {
  return buffers.map(({ name }) => names.use("own", `bytes ${name}`));
}

/** The buffers that this allocation holds. */
function allocated({ buffers, names }: Setting): HeapBuffer[] {
  const held = buffers.filter(({ name }) => names.find("own", `bytes ${name}`));
  return held.sort((a, b) => Number(a.perThread) - Number(b.perThread));
}

/** The bytes from one thread's buffers to the next thread's. */
export function printThreadPitch(setting: Setting): string {
  return bytesOf(
    allocated(setting).filter(({ perThread }) => perThread),
    setting,
  ).join(" + ");
}

/** Declares the variables, and gives the steps of a comma expression that allocates and is true if that worked. */
export function writeAllocation(buffers: readonly HeapBuffer[], writer: Writer): string[] {
  const { setting } = writer;
  const { names, runtime, support } = setting;
  const memory = names.declare("own", "memory").identifier;
  const sizes = buffers.map(({ name }) => names.declare("own", `bytes ${name}`, `${stemOf(name)}_bytes`).identifier);
  writer.line(`char *${memory} = 0;`);
  writer.line(`long long ${sizes.map((size) => `${size} = 0`).join(", ")};`);
  const lines = support.use(partOf(ALLOCATE, "lines"));
  const steps = buffers.map(
    ({ size, type }, at) => `${sizes[at]} = ${lines}(${printCount(size, setting)}, sizeof(${type.name}))`,
  );
  const parts = bytesOf(
    buffers.filter(({ perThread }) => !perThread),
    setting,
  );
  if (parts.length < buffers.length) {
    const slice = printThreadPitch(setting);
    parts.push(runtime ? `${support.use(TIMES)}(${slice}, ${runtime.threadCount(support)})` : slice);
  }
  const test = `(${memory} = ${support.use(ALLOCATE)}(${parts.join(" + ")})) != 0`;
  return [...steps, watched(test, "environment", "memory for the buffers is available", setting)];
}

function printPlace(buffer: HeapBuffer, shift: readonly string[], setting: Setting): string {
  const all = allocated(setting);
  const offset = [...bytesOf(all.slice(0, all.indexOf(buffer)), setting), ...shift].join(" + ") || "0";
  return `${setting.support.use(partOf(ALLOCATE, "place"))}(${setting.names.use("own", "memory")}, ${offset})`;
}

function writePointer(buffer: HeapBuffer, place: string, writer: Writer): void {
  const variable = writer.setting.names.declare("array", buffer.name);
  writer.line(`${buffer.type.name} *const ${variable.identifier} = __builtin_assume_aligned(${place}, 64);`, variable);
}

/** The pointers for code outside teams, which uses the first thread's slice. */
export function writeBuffers(body: readonly Node[], outsideTeams: readonly Node[], writer: Writer): void {
  const outside = buffersOf(outsideTeams, writer.setting.buffers);
  for (const buffer of buffersOf(body, writer.setting.buffers)) {
    if (!buffer.perThread || outside.includes(buffer))
      writePointer(buffer, printPlace(buffer, [], writer.setting), writer);
  }
}

export function writeThreadBuffers(body: readonly Node[], writer: Writer): void {
  const { setting } = writer;
  for (const buffer of buffersOf(body, setting.buffers).filter(({ perThread }) => perThread)) {
    const thread = setting.runtime!.threadNumber(setting.support);
    const captured = setting.outlined?.captures.find(({ kind, name }) => kind === "pointer" && name === buffer.name);
    if (captured?.kind === "pointer") {
      const [first, pitch] = [
        setting.names.use("array", buffer.name),
        setting.names.use("counter", captured.threadPitch!),
      ];
      writePointer(buffer, `(char *)${first} + ${thread} * ${pitch}`, writer);
    } else {
      const pitch = printThreadPitch(setting);
      writePointer(
        buffer,
        printPlace(buffer, [`${thread} * ${pitch.includes("+") ? `(${pitch})` : pitch}`], setting),
        writer,
      );
    }
  }
}

export function writeRelease(writer: Writer): void {
  writer.line(`__builtin_free(${writer.setting.names.use("own", "memory")});`);
}
