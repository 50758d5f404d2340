/** GNU libgomp. Its loops take an exclusive end, and hand out one share after another until they say no. */
import { scheduleOf } from "../../ir/threading.js";
import { emitTrips, inOpenMpTeam, type Member, type Runtime, type RuntimeSetting } from "./runtime.js";
import { integer, zeroOf, type Value } from "./value.js";

/** A critical section of our own cannot deadlock with one that the caller is in. */
const LOCK: Value = { type: "ptr", text: "@gomp.lock" };

export const GOMP: Runtime = {
  fork(work, data, threads, own, setting) {
    const { builder } = setting;
    builder.module.global("declare void @lw_gomp_member_v2(ptr)");
    const member: Value = { type: "ptr", text: "@lw_gomp_member_v2" };
    inOpenMpTeam([work, data, threads, emitTrips(own, setting)], false, builder, (team, size) =>
      builder.call("void", "GOMP_parallel", [member, team, size, integer(32, 0)]),
    );
  },
  enter(setting) {
    const data = setting.builder.register("data", "ptr");
    return { parameters: [data], data, member: memberIn(setting) };
  },
};

function memberIn({ builder, machine, threading }: RuntimeSetting): Member {
  return {
    number: () => builder.call("i32", "omp_get_thread_num", []),
    barrier: () => void builder.call("void", "GOMP_barrier", []),
    inTurn(body) {
      builder.module.global(`${LOCK.text} = internal global ptr null`);
      builder.call("void", "GOMP_critical_name_start", [LOCK]);
      body();
      builder.call("void", "GOMP_critical_name_end", [LOCK]);
    },
    share(last, shared, run) {
      const [kind, chunk] = [scheduleOf({ shared }, threading), threading.chunkSize ?? 1];
      // Where `long` is narrow, the forms for `unsigned long long` stand in. They first ask whether the loop counts up.
      const isNarrow = machine.dataModel.longBits < 64;
      const callee = `GOMP_loop_${isNarrow ? "ull_" : ""}${kind === "static-chunked" ? "static" : kind}`;
      const one = integer(64, 1);
      const [from, to] = [builder.allocate("from", "i64"), builder.allocate("to", "i64")];
      const range = [integer(64, 0), builder.binary("add nsw", last, one), one];
      const size = kind === "runtime" ? [] : [integer(64, kind === "static" ? 0 : chunk)];
      const direction = isNarrow ? [integer(32, 1)] : [];
      const more = builder.allocate("more", "i8");
      builder.store(builder.call("i8", `${callee}_start`, [...direction, ...range, ...size, from, to]), more);
      builder.repeat(
        () => builder.compare("icmp ne", builder.load("more", "i8", more), zeroOf("i8")),
        () => {
          run(builder.load("first", "i64", from), builder.binary("sub nsw", builder.load("end", "i64", to), one));
          builder.store(builder.call("i8", `${callee}_next`, [from, to]), more);
        },
      );
      builder.call("void", "GOMP_loop_end_nowait", []);
    },
  };
}
