/** Counted loops, in the form that LLVM's passes expect: a guard, then a body that tests at its end. */
import { stemOf } from "../../ir/name-hint.js";
import type { Loop } from "../../ir/loop-ast.js";
import { emitExpression } from "./expression.js";
import { hintsFor } from "./loop-hints.js";
import { Scope, type Setting } from "./setting.js";
import { emitNodes } from "./statement.js";
import { integer, type Value } from "./value.js";

export function emitLoop(loop: Loop, setting: Setting): void {
  const { builder, member } = setting;
  const [lower, upper] = [emitExpression(loop.lower, setting), emitExpression(loop.upper, setting)];
  if (!member || !loop.shared) return emitRange(loop, lower, upper, setting);
  // The runtimes count iterations from 0, so each share starts on a multiple of the step.
  builder.when(builder.compare("icmp sle", lower, upper), () => {
    const step = integer(64, loop.step);
    const length = builder.binary("sub nsw", upper, lower);
    const last = loop.step === 1 ? length : builder.binary("udiv", length, step);
    const counterAt = (iteration: Value): Value =>
      builder.binary("add nsw", lower, loop.step === 1 ? iteration : builder.binary("mul nsw", iteration, step));
    member.share(last, loop.shared!, (from, to) => emitRange(loop, counterAt(from), counterAt(to), setting));
  });
}

function emitRange(loop: Loop, lower: Value, upper: Value, setting: Setting): void {
  const { builder } = setting;
  const hint = stemOf(loop.counter);
  const [head, latch, end] = [
    builder.fresh(`for_${hint}`),
    builder.fresh(`step_${hint}`),
    builder.fresh(`end_${hint}`),
  ];
  const entered = builder.compare("icmp sle", lower, upper);
  const before = builder.block;
  builder.branch(entered, head, end, head);
  const counter = builder.register(hint, "i64");
  const complete = builder.phi(counter);
  const scope = new Scope(setting.scope);
  scope.bind("counter", loop.counter, { value: counter });
  const group = loop.simd ? builder.module.distinct(() => "!{}") : undefined;
  emitNodes(loop.body, { ...setting, scope, accessGroup: group ?? setting.accessGroup });
  // The metadata goes on a branch of its own. From one that also leaves the loop, LLVM may move it to the loop outside.
  const limit = loop.step === 1 ? upper : builder.binary("sub nsw", upper, integer(64, loop.step - 1), "limit");
  builder.branch(builder.compare("icmp slt", counter, limit), latch, end, latch);
  const next = builder.binary("add nsw", counter, integer(64, loop.step), `next_${hint}`);
  complete([
    [lower, before],
    [next, latch],
  ]);
  const properties = hintsFor(loop, group, setting.remainders.has(loop), setting.machine).map((property) =>
    builder.module.metadata(`!{${property}}`),
  );
  const identity = builder.module.distinct((self) => `!{${[self, builder.location(), ...properties].join(", ")}}`);
  builder.jump(head, end, `, !llvm.loop ${identity}`);
}
