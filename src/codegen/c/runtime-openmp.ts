/** OpenMP 4.5 directives, behind a macro that is empty without `-fopenmp`. */
import type { Loop } from "../../ir/loop-ast.js";
import { scheduleOf, type Threading } from "../../ir/threading.js";
import { variablesIn } from "../../ir/uses.js";
import { writeScalarCopies } from "./copies.js";
import { printTest } from "./expression.js";
import { writeThreadBuffers } from "./heap.js";
import type { Team, ThreadRuntime } from "./runtime.js";
import { writeLoop, writeNodes } from "./statement.js";
import { QUIET_HINTS } from "./support-loops.js";
import type { Definition } from "./support.js";
import type { Writer } from "./writer.js";

const DIRECTIVE: Definition = {
  name: "omp",
  ifdef: "_OPENMP",
  text: "#define $omp($directive) _Pragma($directive)",
  otherwise: "#define $omp($directive)",
};

function query(name: string, callee: string, serial: number): Definition {
  const text = `int ${callee}(void);\n#define $${name}() ${callee}()`;
  return { name, ifdef: "_OPENMP", text, otherwise: `#define $${name}() ${serial}` };
}

const THREAD_COUNT = query("thread_count", "omp_get_max_threads", 1);
const THREAD_NUMBER = query("thread_number", "omp_get_thread_num", 0);

export function openMpRuntime(threading: Threading): ThreadRuntime {
  return {
    outlines: false,
    writeTeam: (team, writer) => writeTeam(team, threading, writer),
    writeSharedLoop(loop, writer) {
      if (loop.simd) writer.setting.support.use(QUIET_HINTS);
      writeDirective(`for${loop.simd ? " simd" : ""} schedule(${printSchedule(loop, threading)}) nowait`, writer);
      writeLoop(loop, writer, "directed");
    },
    writeCoordination(node, writer) {
      // A critical section of our own cannot deadlock with one that the caller is in.
      const reduce = `critical(${writer.setting.support.prefix}reduce)`;
      writeDirective({ single: "single nowait", reduce, barrier: "barrier" }[node.kind], writer);
      if (node.kind !== "barrier") writer.braced("", () => writeNodes(node.body, writer));
    },
    threadCount: (support) => `${support.use(THREAD_COUNT)}()`,
    threadNumber: (support) => `${support.use(THREAD_NUMBER)}()`,
  };
}

function writeDirective(text: string, writer: Writer): void {
  writer.line(`${writer.setting.support.use(DIRECTIVE)}("omp ${text}")`);
}

function printSchedule(loop: Loop, threading: Threading): string {
  const schedule = scheduleOf(loop, threading);
  const { chunkSize } = threading;
  if (schedule === "static-chunked") return `static, ${chunkSize ?? 1}`;
  return chunkSize === undefined || schedule === "static" || schedule === "runtime"
    ? schedule
    : `${schedule}, ${chunkSize}`;
}

/** The copies that the team works from, its directive, and each thread's own buffers. */
function writeTeam({ body, when }: Team, { threads }: Threading, writer: Writer): void {
  const { names } = writer.setting;
  let hasCopies = false;
  const lines = writer.aside(() =>
    names.scoped(() => {
      writeScalarCopies(body, writer);
      hasCopies = writer.lines.length > 0;
      let copied: string[] = [];
      writer.inTeam = true;
      const block = writer.aside(() => {
        const captured = names.capturing(() =>
          writer.braced("", () => {
            writeThreadBuffers(body, writer);
            writeNodes(body, writer);
          }),
        );
        copied = captured.filter(({ copyable }) => copyable).map(({ identifier }) => identifier);
      });
      writer.inTeam = false;
      const clauses = [
        when ? ` if(${printTest(when, writer.setting).text})` : "",
        threads === undefined ? "" : ` num_threads(${threads})`,
        copied.length > 0 ? ` firstprivate(${copied.join(", ")})` : "",
      ];
      // Where the directive is not compiled, a parameter that only its condition names would be unused.
      for (const name of variablesIn(when ? [when] : [])) {
        const { identifier } = names.find("counter", name)!;
        if (!copied.includes(identifier)) writer.line(`(void)${identifier};`);
      }
      writeDirective(`parallel${clauses.join("")}`, writer);
      writer.append(block);
    }),
  );
  if (!hasCopies) return writer.append(lines);
  writer.braced("", () => writer.append(lines.map((line) => ({ ...line, depth: line.depth + 1 }))));
}
