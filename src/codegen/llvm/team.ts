/** A team of threads: its work becomes a function, which finds the values that it captures in one struct. */
import type { Team } from "../../ir/loop-ast.js";
import type { Threading } from "../../ir/threading.js";
import { outline, type Capture, type Outlined } from "../outline.js";
import { Builder } from "./builder.js";
import { emitTest } from "./expression.js";
import { emitRead } from "./memory.js";
import { remaindersIn } from "./remainders.js";
import { GOMP } from "./runtime-gomp.js";
import { KMP } from "./runtime-kmp.js";
import { THRD } from "./runtime-thrd.js";
import type { Runtime } from "./runtime.js";
import { Scope, type Setting } from "./setting.js";
import { emitNodes } from "./statement.js";
import { integer, typed, type Value } from "./value.js";

const RUNTIMES: Partial<Record<Threading["runtime"], Runtime>> = { gomp: GOMP, kmp: KMP, thrd: THRD };

export function emitTeam(team: Team, setting: Setting): void {
  const { body, when } = team;
  const { builder, threading } = setting;
  const runtime = RUNTIMES[threading.runtime];
  if (!runtime || setting.member) throw new Error("a team needs a thread runtime, and cannot be inside another");
  const outlined = outline(body, setting.program, setting.outlined);
  const values = outlined.captures.map((capture) => emitCapture(capture, setting));
  const types = values.map(({ type }) => type);
  const data = builder.allocate("captures", structOf(types));
  values.forEach((value, at) => builder.store(value, fieldOf(data, types, at, builder)));
  const wanted = integer(32, threading.threads ?? 0);
  const threads = when ? builder.select(emitTest(when, setting), wanted, integer(32, 1)) : wanted;
  runtime.fork(defineWork(outlined, types, runtime, setting), data, threads, team, setting);
}

function emitCapture(capture: Capture, setting: Setting): Value {
  const { kind, name, type, source } = capture;
  if (kind === "local") return emitRead({ kind, name, type }, setting);
  return (source.kind === "local" ? setting.scope.find("local", source.local.name) : setting.scope.find(kind, name))
    .value;
}

function structOf(types: readonly string[]): string {
  return `{ ${types.join(", ")} }`;
}

function fieldOf(data: Value, types: readonly string[], at: number, builder: Builder): Value {
  return builder.compute("field", "ptr", `getelementptr inbounds ${structOf(types)}, ${typed(data)}, i32 0, i32 ${at}`);
}

function defineWork({ captures, body }: Outlined, types: readonly string[], runtime: Runtime, outer: Setting): Value {
  const name = outer.nameTeam();
  const { span } = outer.program.scop;
  const builder = new Builder(outer.builder.module, outer.debugInfo.subprogram(name, span), span);
  const scope = new Scope();
  const { parameters, data, member } = runtime.enter({ ...outer, builder });
  // Counters come first, so the distance between the threads' buffers is known when a pointer needs it.
  captures.forEach((capture, at) => {
    let value = builder.load(capture.name, types[at]!, fieldOf(data, types, at, builder));
    if (capture.kind === "pointer" && capture.threadPitch) {
      const pitch = scope.find("counter", capture.threadPitch).value;
      const shift = builder.binary("mul nsw", builder.cast("zext", member.number(), "i64"), pitch);
      value = builder.compute(capture.name, "ptr", `getelementptr i8, ${typed(value)}, ${typed(shift)}`);
    }
    scope.bind(capture.kind, capture.name, { value });
  });
  emitNodes(body, { ...outer, builder, scope, member, remainders: remaindersIn(body) });
  builder.finish(`internal void @${name}(${parameters.map(typed).join(", ")})`, "What each thread of a team runs.");
  return { type: "ptr", text: `@${name}` };
}
