/**
 * Teams for a runtime that is a library of calls. The team's body becomes a function, whose captured values travel in
 * one struct. A shared loop runs over the chunks that the library hands out.
 */
import { stemOf } from "../../ir/name-hint.js";
import { changesOf } from "../../ir/effects.js";
import { index } from "../../ir/expression.js";
import { descendantsOf, type Loop, type Team } from "../../ir/loop-ast.js";
import type { Threading } from "../../ir/threading.js";
import { minus } from "../../polyhedral/affine.js";
import { smallSizeOf } from "../outline-layout.js";
import { outline, type Capture, type Outlined } from "../outline.js";
import { phaseOf, UNKNOWN_TRIPS } from "../phase.js";
import { printCaptureType, writeCall } from "./call.js";
import { CONDITIONAL, within } from "./code.js";
import { printAssigned, printTest } from "./expression.js";
import { writeThreadBuffers } from "./heap.js";
import { defineFunction, type Frame } from "./outlined.js";
import type { ThreadRuntime } from "./runtime.js";
import { endOf, writeLoop, writeNodes } from "./statement.js";
import type { Definition, Support } from "./support.js";
import type { Setting, Writer } from "./writer.js";

/** The C text for one library. In its plain strings, `$` stands for the prefix of our names. */
export interface Library {
  /** Of a team's function. One of them is `void *$data`. */
  readonly parameters: string;
  /** The statements that open that function. */
  readonly prologue: readonly string[];
  /** The statement that runs the function on the team and waits for it. With 0 threads the library decides. */
  launch(operands: Record<"work" | "data" | "threads", string>, team: Team, setting: Setting): string;
  /** The statement that starts a shared loop, and the head of the one that runs for each chunk, `from` up to `to`. */
  share(
    operands: Record<"trips" | "from" | "to", string>,
    loop: Loop,
    prefix: string,
  ): { start?: string; head: string };
  readonly barrier?: string;
  readonly lock: string;
  readonly unlock: string;
  readonly threadCount: string;
  readonly threadNumber: string;
}

export function printTrips(loop: Loop, setting: Setting): string {
  const range = [loop.lower, endOf(loop), index(loop.step)].map((value) => printAssigned(value, setting).text);
  return `${setting.support.prefix}trips_of(${range.join(", ")})`;
}

/** Of the team's shared loop, by which a runtime tells its short phases from its long ones. */
export function printTripCount(team: Team, threading: Threading, setting: Setting): string {
  const { loop } = phaseOf(team, threading);
  return loop ? `${printTrips(loop, setting)}.${setting.support.prefix}count` : `${UNKNOWN_TRIPS}`;
}

/** `restrict` would also promise that no other thread changes the cells during a barrier, or before a lock is taken. */
function isRestricted({ kind, name }: Capture, { body }: Outlined): boolean {
  const all = descendantsOf(body);
  const reduced = changesOf(all.filter((node) => node.kind === "reduce"));
  return kind === "pointer" && !reduced.has(`array ${name}`) && !all.some((node) => node.kind === "barrier");
}

/**
 * The entry unpacks the struct for an inline function, as only parameters are surely taken for `restrict`. With short
 * rows, such as the 3 colours of a pixel, that function is compiled twice: for those, and for any.
 */
function frameOf(
  name: string,
  outlined: Outlined,
  identifiers: readonly string[],
  own: string,
  setting: Setting,
): Frame {
  const captured = `${setting.support.prefix}captured`;
  const members = outlined.captures.map((capture, at) => {
    const [type, identifier] = [printCaptureType(capture, setting), identifiers[at]!];
    const field = `${type}${capture.kind === "pointer" ? "" : " "}${identifier}`;
    const { source } =
      setting.outlined?.captures.find(({ kind, name }) => kind === capture.kind && name === capture.name) ?? capture;
    return {
      field,
      parameter: isRestricted(capture, outlined) ? `${type}__restrict ${identifier}` : field,
      value: `${captured}->${identifier}`,
      small: source.kind === "stride" ? smallSizeOf(source, setting.scop) : undefined,
    };
  });
  const others = own.split(", ").filter((parameter) => !parameter.endsWith("data"));
  const call = (values: readonly unknown[]): string =>
    `${name}_body(${[...others.map((parameter) => /\w+$/.exec(parameter)![0]), ...values].join(", ")});`;
  const general = call(members.map(({ value }) => value));
  const known = members.flatMap(({ value, small }) => (small === undefined ? [] : `${value} == ${small}`));
  const body = [
    `__attribute__((__unused__)) const struct ${name} *const ${captured} = (const struct ${name} *)${setting.support.prefix}data;`,
    ...(known.length > 0
      ? [`if (${known.join(" && ")}) ${call(members.map(({ value, small }) => small ?? value))}`, `else ${general}`]
      : [general]),
  ];
  const fields = members.length > 0 ? members.map(({ field }) => `  ${field};`) : ["  char none;"];
  return {
    before: [`struct ${name} {`, ...fields, "};"],
    parameters: [...others, ...members.map(({ parameter }) => parameter)].join(", ") || "void",
    entry: { parameters: own, body },
  };
}

/** Defines the team's function, and declares its struct for the statements that `launch` writes. */
export function writeOutlinedTeam(
  team: Team,
  { parameters, prologue }: Pick<Library, "parameters" | "prologue">,
  writer: Writer,
  launch: (work: string, data: string) => void,
): void {
  const { setting } = writer;
  const spell = (text: string): string => text.replaceAll("$", setting.support.prefix);
  const outlined = outline(team.body, setting, setting.outlined);
  const work = defineFunction("team", outlined, writer, (inner, identifiers) => {
    for (const line of prologue) inner.line(spell(line));
    inner.inTeam = true;
    writeThreadBuffers(outlined.body, inner);
    writeNodes(outlined.body, inner);
    return (name) => frameOf(name, outlined, identifiers, spell(parameters), setting);
  });
  writer.braced("", () =>
    writeCall(outlined, writer, (values) => {
      const data = setting.names.declare("own", "captured").identifier;
      writer.line(`struct ${work} ${data} = {${values.join(", ") || 0}};`);
      launch(work, `&${data}`);
    }),
  );
}

export function runtimeOf(library: Library, definition: Definition, { threads = 0 }: Threading): ThreadRuntime {
  const spell = (text: string, support: Support): string => {
    support.use(definition);
    return text.replaceAll("$", support.prefix);
  };
  const writeText = (text: string, writer: Writer): void => writer.line(spell(text, writer.setting.support));
  return {
    outlines: true,
    threadCount: (support) => spell(library.threadCount, support),
    threadNumber: (support) => spell(library.threadNumber, support),

    writeTeam(team, writer) {
      const { setting } = writer;
      setting.support.use(definition);
      writeOutlinedTeam(team, library, writer, (work, data) => {
        const condition = team.when && within(CONDITIONAL + 1, printTest(team.when, setting));
        const count = condition && threads !== 1 ? `${condition} ? ${threads} : 1` : `${threads}`;
        writer.line(library.launch({ work, data, threads: count }, team, setting));
      });
    },

    writeSharedLoop(loop, writer) {
      const { names, support } = writer.setting;
      const trips = printTrips(loop, writer.setting);
      const stem = stemOf(loop.counter);
      const [first, end] = [`${stem}_from#chunk`, `${stem}_to#chunk`];
      const [from, to] = [names.declare("counter", first).identifier, names.declare("counter", end).identifier];
      const { start, head } = library.share({ trips, from, to }, loop, support.prefix);
      writer.line(`long long ${from} = 0, ${to} = 0;`);
      if (start) writer.line(start);
      writer.braced(head, () =>
        writeLoop({ ...loop, lower: index(first), upper: index(minus(end, 1)) }, writer, "chunk"),
      );
    },

    writeCoordination(node, writer) {
      if (node.kind === "reduce")
        return writer.braced("", () => {
          writeText(library.lock, writer);
          writeNodes(node.body, writer);
          writeText(library.unlock, writer);
        });
      if (!library.barrier) throw new Error("the pool's teams cannot wait for each other");
      if (node.kind === "barrier") return writeText(library.barrier, writer);
      writer.braced(`if (${spell(library.threadNumber, writer.setting.support)} == 0)`, () =>
        writeNodes(node.body, writer),
      );
    },
  };
}
