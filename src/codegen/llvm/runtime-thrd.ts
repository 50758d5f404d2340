/** Our own pool of POSIX threads, which is written into the host file. Its loops take an exclusive end. */
import type { Member, Runtime, RuntimeSetting } from "./runtime.js";
import { integer, type Value } from "./value.js";

export const THRD: Runtime = {
  fork(work, data, threads, { builder }) {
    builder.call("void", "lw_thrd_run_v1", [work, data, threads]);
  },
  enter(setting) {
    const [data, self] = [setting.builder.register("data", "ptr"), setting.builder.register("self", "ptr")];
    return { parameters: [data, self], data, member: memberIn(self, setting) };
  },
};

function memberIn(self: Value, { builder }: RuntimeSetting): Member {
  const call = (type: string, callee: string, ...operands: Value[]): Value =>
    builder.call(type, `lw_thrd_${callee}_v1`, [self, ...operands]);
  return {
    number: () => call("i32", "number"),
    barrier: () => void call("void", "barrier"),
    inTurn(body) {
      call("void", "lock");
      body();
      call("void", "unlock");
    },
    share(last, balance, run) {
      const one = integer(64, 1);
      const [from, to] = [builder.allocate("from", "i64"), builder.allocate("to", "i64")];
      const end = builder.binary("add nsw", last, one);
      call("void", "loop", integer(64, 0), end, one, integer(32, Number(balance === "uneven")));
      builder.repeat(
        () => builder.compare("icmp ne", call("i32", "next", from, to), integer(32, 0)),
        () => run(builder.load("first", "i64", from), builder.binary("sub nsw", builder.load("end", "i64", to), one)),
      );
    },
  };
}
