/** LLVM's libomp. Its loops take an inclusive end. */
import { KMP_SCHEDULES, scheduleOf } from "../../ir/threading.js";
import type { Builder } from "./builder.js";
import { emitIntrinsic } from "./calls.js";
import { emitTrips, inOpenMpTeam, type Member, type Runtime, type RuntimeSetting } from "./runtime.js";
import { integer, typed, type Value } from "./value.js";

/** The flags of an `ident_t`, which tell tools what a call is for. */
const PURPOSES = { call: 0x2, barrier: 0x22, loop: 0x202 } as const;
const LOCK: Value = { type: "ptr", text: "@kmp.lock" };

function locationFor(purpose: keyof typeof PURPOSES, { module }: Builder): Value {
  const source = ";unknown;unknown;0;0;;";
  const fields = `i32 0, i32 ${PURPOSES[purpose]}, i32 0, i32 ${source.length}, ptr @kmp.source`;
  module.global(`@kmp.source = private constant [${source.length + 1} x i8] c"${source}\\00"`);
  module.global(`@kmp.${purpose} = private constant { i32, i32, i32, i32, ptr } { ${fields} }`);
  return { type: "ptr", text: `@kmp.${purpose}` };
}

export const KMP: Runtime = {
  fork(work, data, threads, own, setting) {
    const { builder } = setting;
    const location = locationFor("call", builder);
    builder.module.global("declare void @lw_kmp_member_v2(ptr, ptr, ptr)");
    builder.module.global("declare void @__kmpc_fork_call(ptr, i32, ptr, ...)");
    inOpenMpTeam([work, data, threads, emitTrips(own, setting)], true, builder, (team, size) => {
      const thread = builder.call("i32", "__kmpc_global_thread_num", [location]);
      builder.call("void", "__kmpc_push_num_threads", [location, thread, size]);
      const operands = `${typed(location)}, i32 1, ptr @lw_kmp_member_v2, ${typed(team)}`;
      builder.perform(`call void (ptr, i32, ptr, ...) @__kmpc_fork_call(${operands})`);
    });
  },
  enter(setting) {
    const { builder } = setting;
    const parameters = ["global_id", "team_id", "data"].map((name) => builder.register(name, "ptr"));
    const thread = builder.load("thread", "i32", parameters[0]!);
    const number = builder.load("number", "i32", parameters[1]!);
    return { parameters, data: parameters[2]!, member: memberIn(thread, number, setting) };
  },
};

function memberIn(thread: Value, number: Value, { builder, threading }: RuntimeSetting): Member {
  const call = (type: string, callee: string, purpose: keyof typeof PURPOSES, ...operands: Value[]): Value =>
    builder.call(type, `__kmpc_${callee}`, [locationFor(purpose, builder), thread, ...operands]);
  return {
    number: () => number,
    barrier: () => void call("void", "barrier", "barrier"),
    inTurn(body) {
      builder.module.global(`${LOCK.text} = internal global [8 x i32] zeroinitializer, align 8`);
      call("void", "critical", "call", LOCK);
      body();
      call("void", "end_critical", "call", LOCK);
    },
    share(last, shared, run) {
      const [kind, chunk] = [scheduleOf({ shared }, threading), threading.chunkSize ?? 1];
      const [zero, one, size] = [integer(64, 0), integer(64, 1), integer(64, chunk)];
      const schedule = integer(32, KMP_SCHEDULES[kind]);
      const cell = (name: string): Value => builder.allocate(name, "i64");
      const [from, to, stride] = [cell("from"), cell("to"), cell("stride")];
      const results = [builder.allocate("is_last", "i32"), from, to, stride];
      const read = (address: Value): Value => builder.load("bound", "i64", address);
      // A static share may reach past the end.
      const runShare = (): void => run(read(from), emitIntrinsic("smin", [read(to), last], builder));
      if (kind !== "static" && kind !== "static-chunked") {
        call("void", "dispatch_init_8", "loop", schedule, zero, last, one, size);
        const next = (): Value => call("i32", "dispatch_next_8", "loop", ...results);
        return builder.repeat(() => builder.compare("icmp ne", next(), integer(32, 0)), runShare);
      }
      [integer(32, 0), zero, last, one].forEach((value, at) => builder.store(value, results[at]!));
      call("void", "for_static_init_8", "loop", schedule, ...results, one, size);
      // The runtime gives only the first chunk, and the distance to each next one.
      const runAndAdvance = (): void => {
        runShare();
        for (const end of [from, to]) builder.store(builder.binary("add nsw", read(end), read(stride)), end);
      };
      if (kind === "static") runShare();
      else builder.repeat(() => builder.compare("icmp sle", read(from), last), runAndAdvance);
      call("void", "for_static_fini", "loop");
    },
  };
}
