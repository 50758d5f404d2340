/** Our own pool of POSIX threads, which is written into the host file. A team's function runs once for each task. */
import { phaseOf, POLICIES } from "../phase.js";
import type { Builder } from "./builder.js";
import { emitTrips, type Member, type Runtime } from "./runtime.js";
import { integer, typed, type Value } from "./value.js";

export const THRD: Runtime = {
  fork(work, data, threads, team, setting) {
    const { builder } = setting;
    const { policy } = phaseOf(team, setting.threading);
    const trips = emitTrips(team, setting);
    builder.call("void", "lw_thrd_run_v2", [work, data, threads, trips, integer(32, POLICIES.indexOf(policy))]);
  },
  enter({ builder }) {
    const [data, self] = [builder.register("data", "ptr"), builder.register("self", "ptr")];
    return { parameters: [data, self], data, member: memberIn(self, builder) };
  },
};

/** `self` is a task of runtime/task.h, and `share` is its `task_range`. */
function memberIn(self: Value, builder: Builder): Member {
  const field = (name: string, at: number, type: string = "i32"): Value => {
    const address = `getelementptr inbounds { i32, i32, i32, i32, ptr }, ${typed(self)}, i32 0, i32 ${at}`;
    return builder.load(name, type, builder.compute("field", "ptr", address));
  };
  const takeTurn = (enters: number): void => {
    const callee = field("take_turn", 4, "ptr");
    builder.when(builder.compare("icmp ne", callee, { type: "ptr", text: "null" }), () =>
      builder.perform(`call void ${callee.text}(${typed(self)}, i32 ${enters})`),
    );
  };
  return {
    number: () => field("thread", 3),
    barrier() {
      throw new Error("the pool's teams cannot wait for each other");
    },
    inTurn(body) {
      takeTurn(1);
      body();
      takeTurn(0);
    },
    share(last, _, run) {
      const one = integer(64, 1);
      const [from, to, parts] = ["from", "to", "parts"].map((name, at) => builder.cast("zext", field(name, at), "i64"));
      const count = builder.binary("add nsw", last, one);
      const [each, more] = [builder.binary("udiv", count, parts!), builder.binary("urem", count, parts!)];
      const startOf = (part: Value): Value =>
        builder.binary(
          "add nsw",
          builder.binary("mul nsw", each, part),
          builder.binary("udiv", builder.binary("mul nsw", more, part), parts!),
        );
      run(startOf(from!), builder.binary("sub nsw", startOf(to!), one));
    },
  };
}
