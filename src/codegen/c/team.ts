/**
 * Teams for a runtime that is a library of calls. The team's body becomes a function, whose captured values travel in
 * one struct. A shared loop becomes a loop over the chunks that the library hands out, around the loop itself.
 */
import { index } from "../../ir/expression.js";
import type { Loop } from "../../ir/loop-ast.js";
import type { Threading } from "../../ir/threading.js";
import { minus } from "../../polyhedral/affine.js";
import { smallSizeOf } from "../outline-layout.js";
import { outline, type Outlined } from "../outline.js";
import { printDeclaration, writeCall } from "./call.js";
import { CONDITIONAL, within } from "./code.js";
import { printAssigned, printTest } from "./expression.js";
import { writeThreadBuffers } from "./heap.js";
import { defineFunction, type Frame } from "./outlined.js";
import type { Team, ThreadRuntime } from "./runtime.js";
import { endOf, writeLoop, writeNodes } from "./statement.js";
import type { Support } from "./support.js";
import type { Setting, Writer } from "./writer.js";

/** C expressions. */
export interface Launch {
  readonly work: string;
  readonly data: string;
  /** 0 leaves the number to the library. */
  readonly threads: string;
}

/** The C text for one library. In it `$` stands for the prefix of our names. */
export interface Library extends Pick<ThreadRuntime, "threadCount" | "threadNumber"> {
  /** Of a team's function. One of them is `void *$data`. */
  readonly parameters: string;
  /** The statements that open that function. */
  prologue(support: Support): readonly string[];
  /** The statement that runs the function on all threads and waits for them. */
  launch(launch: Launch, team: Team, setting: Setting): string;
  /** The statement that starts a shared loop, and the function that gets `$self` its next chunk, if there is one. */
  share(loop: Loop, team: Team, setting: Setting): { readonly start: string; readonly next: string };
  readonly barrier: string;
  readonly lock: string;
  readonly unlock: string;
}

/** The loop's first value, its exclusive end and its step, as arguments. */
export function printRange(loop: Loop, setting: Setting): string {
  return [loop.lower, endOf(loop), index(loop.step)].map((value) => printAssigned(value, setting).text).join(", ");
}

/** With short rows, such as the 3 colours of a pixel, the body is compiled twice: for those, and for any. */
function frameOf(
  name: string,
  { captures }: Outlined,
  identifiers: readonly string[],
  parameters: string,
  setting: Setting,
): Frame {
  const { prefix } = setting.support;
  const members = captures.map((capture, at) => ({
    field: `  ${printDeclaration(capture, identifiers[at]!, false, setting)};`,
    constant: printDeclaration(capture, identifiers[at]!, true, setting),
    value: `${prefix}captured->${identifiers[at]}`,
    small: capture.source.kind === "stride" ? smallSizeOf(capture.source, setting.scop) : undefined,
  }));
  const before = [
    `struct ${name} {`,
    ...(members.length > 0 ? members.map(({ field }) => field) : ["  char none;"]),
    "};",
  ];
  const unpack = `__attribute__((__unused__)) const struct ${name} *const ${prefix}captured = (const struct ${name} *)${prefix}data;`;
  const opening = [
    unpack,
    ...members.flatMap(({ constant, value, small }) => (small === undefined ? `${constant} = ${value};` : [])),
  ];
  const known = members.filter(({ small }) => small !== undefined);
  if (known.length === 0) return { before, parameters, opening };
  const passed = parameters.match(/\w+(?=,|$)/g)!;
  const call = (values: readonly unknown[]): string => `${name}_body(${[...passed, ...values].join(", ")});`;
  const body = [
    unpack,
    `if (${known.map(({ value, small }) => `${value} == ${small}`).join(" && ")}) ${call(known.map(({ small }) => small))}`,
    `else ${call(known.map(({ value }) => value))}`,
  ];
  const all = [parameters, ...known.map(({ constant }) => constant)].join(", ");
  return { before, parameters: all, opening, entry: { parameters, body } };
}

export function runtimeOf(library: Library, { threads = 0 }: Threading): ThreadRuntime {
  let current: Team | undefined;
  const spell = (text: string, { setting }: Writer): string => text.replaceAll("$", setting.support.prefix);
  return {
    outlines: true,
    threadCount: library.threadCount,
    threadNumber: library.threadNumber,

    writeTeam(team, writer) {
      const { setting } = writer;
      const outlined = outline(team.body, setting, setting.outlined);
      current = { ...team, body: outlined.body };
      const work = defineFunction("team", outlined, writer, (inner, identifiers) => {
        for (const line of library.prologue(setting.support)) inner.line(spell(line, writer));
        inner.inTeam = true;
        writeThreadBuffers(outlined.body, inner);
        writeNodes(outlined.body, inner);
        return (name) => frameOf(name, outlined, identifiers, spell(library.parameters, writer), setting);
      });
      const condition = team.when && within(CONDITIONAL + 1, printTest(team.when, setting));
      writer.braced("", () =>
        writeCall(outlined, writer, (values) => {
          const data = setting.names.declare("own", "captured").identifier;
          writer.line(`struct ${work} ${data} = {${values.join(", ") || 0}};`);
          const count = condition && threads !== 1 ? `${condition} ? ${threads} : 1` : `${threads}`;
          writer.line(library.launch({ work, data: `&${data}`, threads: count }, team, setting));
        }),
      );
    },

    writeSharedLoop(loop, writer) {
      const { names, support } = writer.setting;
      const { start, next } = library.share(loop, current!, writer.setting);
      writer.line(start);
      names.scoped(() => {
        const stem = loop.counter.replace(/#.*/s, "");
        const [from, to] = [`${stem}_from#chunk`, `${stem}_to#chunk`];
        const [first, end] = [from, to].map((name) => names.declare("counter", name).identifier);
        const chunk = { ...loop, lower: index(from), upper: index(minus(to, 1)) };
        writer.braced(`for (long long ${first}, ${end}; ${next}(${support.prefix}self, &${first}, &${end});)`, () =>
          writeLoop(chunk, writer, "chunk"),
        );
      });
    },

    writeCoordination(node, writer) {
      if (node.kind === "barrier") return writer.line(spell(library.barrier, writer));
      if (node.kind === "single") {
        const isFirst = `if (${library.threadNumber(writer.setting.support)} == 0)`;
        return writer.braced(isFirst, () => writeNodes(node.body, writer));
      }
      writer.braced("", () => {
        writer.line(spell(library.lock, writer));
        writeNodes(node.body, writer);
        writer.line(spell(library.unlock, writer));
      });
    },
  };
}
