/** Cells with two parts: structs on a periodic grid, and complex numbers. */
import { linear } from "../linear.js";
import type { Cell, Statement, Value } from "../program.js";
import { assign, formula, literal, sum, when, type Position, type Sketch } from "../sketch.js";

export function records(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const grid = () => sketch.array(2, sketch.real, { layout: dice.pick(["fields", "members"]) });
  const to = grid();
  const from = dice.chance(0.25) ? to : grid();
  const isPeriodic = dice.chance(0.5);
  const near = (counter: string, size: string): Position =>
    isPeriodic && dice.chance(0.5)
      ? dice.pick<Position>([
          { value: linear(`${counter}+1`), divided: { operator: "%", by: size } },
          { value: linear(counter), before: size },
        ])
      : counter;
  const read = (): Cell => ({ ...from(near("i", "n"), near("j", "m")), isOther: dice.chance(0.5) });
  const value = (): Value => formula(dice.pick(["$0", "($0 - $1) / 2", "$0 / (2 + $1 * $1)"]), read(), read());
  const stores = (): Statement[] =>
    dice
      .shuffled([false, true])
      .slice(dice.pick([0, 0, 0, 1]))
      .map((isOther) => assign({ ...to("i", "j"), isOther }, "=", value()));
  const body = dice.chance(0.35)
    ? when(formula("$0 > 0", sketch.array(2, "int")("i", "j")), stores(), dice.chance(0.5) ? stores() : [])
    : stores();
  return [sketch.loop("i", 0, "n", sketch.loop("j", 0, "m", body))];
}

export function complexSums(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const array = (rank: number) => sketch.array(rank, sketch.real, { layout: "complex" });
  const f = sketch.real === "float" ? "f" : "";
  const [target, left, right] = dice.chance(0.6)
    ? [array(2)("i", "j"), array(2)("i", "k"), dice.chance(0.7) ? array(2)("k", "j") : array(2)("j", "k")]
    : [array(2)("i", "j"), array(2)("i", "j+k"), array(1)("k")];
  const texts = ["$0 * $1", "$0 * $1", `$0 * conj${f}($1)`, `creal${f}($0) * $1`, "($0 - $1) / 3"];
  const term = sum(dice.several(1, dice.pick([1, 2]), () => formula(dice.pick(texts), left, right)));
  const start = dice.chance(0.5) ? [assign(target, "=", literal(0))] : [];
  const sums = sketch.loop("k", 0, dice.pick(["p", "r"]), assign(target, dice.pick(["+=", "-="]), term));
  return [sketch.loop("i", 0, "n", sketch.loop("j", 0, "m", start, sums))];
}
