/** OpenMP 4.5 directives, behind a macro that is empty without `-fopenmp`. */
import { stemOf } from "../../ir/name-hint.js";
import { binary, index } from "../../ir/expression.js";
import type { Loop, Node, Team } from "../../ir/loop-ast.js";
import { scheduleOf, type Threading } from "../../ir/threading.js";
import { isConstant, times } from "../../polyhedral/affine.js";
import { CONDITIONAL, within } from "./code.js";
import { writeScalarCopies } from "./copies.js";
import { operation } from "./embedded.js";
import { printTest } from "./expression.js";
import { writeThreadBuffers } from "./heap.js";
import { printOpeningFor } from "./instructions.js";
import type { ThreadRuntime } from "./runtime.js";
import { endOf, writeLoop, writeNodes } from "./statement.js";
import { threadSupportOf } from "./support-threads.js";
import { partOf, type Support } from "./support.js";
import { printTripCount, writeOutlinedTeam } from "./team.js";
import type { Writer } from "./writer.js";

/** One of the names in runtime/openmp.c. */
function use(name: string, support: Support): string {
  return support.use(partOf(threadSupportOf("openmp"), name));
}

export function openMpRuntime(threading: Threading): ThreadRuntime {
  return {
    outlines: false,
    writeTeam: (team, writer) => writeTeam(team, threading, writer),
    writeSharedLoop(loop, writer) {
      writeDirective(`for${loop.simd ? " simd" : ""} schedule(${printSchedule(loop, threading)}) nowait`, writer);
      writeLoop(overTrips(loop), writer, "directed");
    },
    writeCoordination(node, writer) {
      // A critical section of our own cannot deadlock with one that the caller is in.
      const reduce = `critical(${writer.setting.support.prefix}reduce)`;
      writeDirective({ single: "single nowait", reduce, barrier: "barrier" }[node.kind], writer);
      if (node.kind !== "barrier") writer.braced("", () => writeNodes(node.body, writer));
    },
    threadCount: (support) => `${use("openmp_count", support)}()`,
    threadNumber: (support) => `${use("openmp_number", support)}()`,
  };
}

/** From 0 in steps of 1. Clang counts the trips of any other loop in a way that its own sanitizer reports. */
function overTrips(loop: Loop): Loop {
  const { counter, lower, step } = loop;
  const startsAtZero = lower.kind === "index" && isConstant(lower.value) && lower.value.constant === 0;
  if (startsAtZero && step === 1) return loop;
  const trip = `${stemOf(counter)}_trip#shared`;
  const [length, offset] = [startsAtZero ? endOf(loop) : binary("-", endOf(loop), lower), index(times(trip, step))];
  const count = step === 1 ? length : binary("/", binary("+", length, index(step - 1)), index(step));
  const body: Node[] = [
    { kind: "let", counter, value: startsAtZero ? offset : binary("+", lower, offset) },
    ...loop.body,
  ];
  return { ...loop, counter: trip, lower: index(0), upper: binary("-", count, index(1)), step: 1, body };
}

function writeDirective(text: string, writer: Writer): void {
  writer.line(`${writer.setting.support.use(operation("omp"))}("omp ${text}")`);
}

function printSchedule(loop: Loop, threading: Threading): string {
  const schedule = scheduleOf(loop, threading);
  const { chunkSize } = threading;
  if (schedule === "static-chunked") return `static, ${chunkSize ?? 1}`;
  return chunkSize === undefined || schedule === "static" || schedule === "runtime"
    ? schedule
    : `${schedule}, ${chunkSize}`;
}

/**
 * In a function of ours the team's body is one too: what clang outlines for a directive has none of the attributes of
 * the function around it, and neither compiler's has its `restrict` or its constants.
 */
function writeTeam(team: Team, threading: Threading, writer: Writer): void {
  if (writer.setting.outlined) {
    return writeOutlinedTeam(team, { parameters: "void *$data", prologue: [] }, writer, (work, data) =>
      writeParallel(team, threading, writer, () => writer.line(`${work}(${data});`)),
    );
  }
  writer.braced("", () => {
    writeScalarCopies(team.body, writer);
    writeParallel(team, threading, writer, () => {
      for (const line of printOpeningFor(team.body, writer.setting)) writer.line(line);
      writeThreadBuffers(team.body, writer);
      writeNodes(team.body, writer);
    });
  });
}

/** The directive, around what each thread does. */
function writeParallel(node: Team, threading: Threading, writer: Writer, writeWork: () => void): void {
  const [{ when }, { threads = 0 }] = [node, threading];
  const { names, support } = writer.setting;
  const call = (name: string, ...operands: string[]): string =>
    `${use(`openmp_${name}`, support)}(${operands.join(", ")})`;
  const [team, size, own] = ["team", "team_size", "own_mode"].map((name) => names.declare("own", name).identifier);
  const wanted = when ? `${within(CONDITIONAL + 1, printTest(when, writer.setting))} ? ${threads} : 1` : `${threads}`;
  const trips = printTripCount(node, threading, writer.setting);
  const open = call("open", `&${team}`, wanted, trips, use("directives_survive_fork", support));
  writer.line(`${use("openmp_team", support)} ${team} = {0};`);
  writer.line(`__attribute__((__unused__)) const int ${size} = ${open};`);
  let copied: string[] = [];
  writer.inTeam = true;
  const block = writer.aside(() => {
    const captured = names.capturing(() =>
      writer.braced("", () => {
        writer.line(`const unsigned long long ${own} = ${call("enter", `&${team}`)};`);
        writeWork();
        writer.line(`${call("leave", `&${team}`, own!)};`);
      }),
    );
    copied = captured.filter(({ copyable }) => copyable).map(({ identifier }) => identifier);
  });
  writer.inTeam = false;
  const copies = copied.length > 0 ? ` firstprivate(${copied.join(", ")})` : "";
  writeDirective(`parallel if(${size} > 1) num_threads(${size})${copies}`, writer);
  writer.append(block);
  writer.line(`${call("close", `&${team}`)};`);
}
