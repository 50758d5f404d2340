/** Counted loops, in the form that LLVM's passes expect: a guard, then a body that tests at its end. */
import type { Loop } from "../../ir/loop-ast.js";
import { emitExpression } from "./expression.js";
import { hintsFor } from "./loop-hints.js";
import { Scope, type Setting } from "./setting.js";
import { emitNodes } from "./statement.js";
import { integer, type Value } from "./value.js";

export function emitLoop(loop: Loop, isRemainder: boolean, setting: Setting): void {
  const { builder, member } = setting;
  const [lower, upper] = [emitExpression(loop.lower, setting), emitExpression(loop.upper, setting)];
  if (!member || !loop.shared) return emitRange(loop, lower, upper, isRemainder, setting);
  // The runtimes count iterations from 0, so each share starts on a multiple of the step.
  builder.when(builder.compare("icmp sle", lower, upper), () => {
    const step = integer(64, loop.step);
    const length = builder.binary("sub nsw", upper, lower);
    const last = loop.step === 1 ? length : builder.binary("udiv", length, step);
    const counterAt = (iteration: Value): Value =>
      builder.binary("add nsw", lower, loop.step === 1 ? iteration : builder.binary("mul nsw", iteration, step));
    member.share(last, loop.shared!, (from, to) => emitRange(loop, counterAt(from), counterAt(to), false, setting));
  });
}

function emitRange(loop: Loop, lower: Value, upper: Value, isRemainder: boolean, setting: Setting): void {
  const { builder } = setting;
  const hint = loop.counter.replace(/#.*/s, "");
  const [head, end] = [builder.fresh(`for_${hint}`), builder.fresh(`end_${hint}`)];
  const entered = builder.compare("icmp sle", lower, upper);
  const before = builder.block;
  builder.branch(entered, head, end, head);
  const counter = builder.register(hint, "i64");
  const complete = builder.phi(counter);
  const scope = new Scope(setting.scope);
  scope.bind("counter", loop.counter, { value: counter });
  const group = loop.simd ? builder.module.distinct(() => "!{}") : undefined;
  emitNodes(loop.body, { ...setting, scope, accessGroup: group ?? setting.accessGroup });
  const next = builder.binary("add nsw", counter, integer(64, loop.step), `next_${hint}`);
  const continues = builder.compare("icmp sle", next, upper);
  complete([
    [lower, before],
    [next, builder.block],
  ]);
  const properties = hintsFor(loop, group, isRemainder).map((property) => builder.module.metadata(`!{${property}}`));
  const identity = builder.module.distinct((self) => `!{${[self, builder.location(), ...properties].join(", ")}}`);
  builder.branch(continues, head, end, end, `, !llvm.loop ${identity}`);
}
