/** Loops that compilers leave scalar: roots, rounding, division, strided cells, masks, fixed tests, and sums of such terms. */
import { linear } from "../linear.js";
import type { Cell, Statement, Value } from "../program.js";
import { assign, compare, downward, formula, sum, when, type Sketch } from "../sketch.js";

export function scalarLoop(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const rows = dice.chance(0.6) ? ["i"] : [];
  const isReal = dice.chance(0.6);
  const anyArray = () =>
    sketch.array(rows.length + 1, isReal ? undefined : dice.pick(["int", "unsigned", "int16_t", "uint8_t"]));
  const [x, y] = [anyArray(), anyArray()];
  const [place, fixed] = [sketch.array(1, "int", { fill: "position" }), sketch.array(1, "int", { fill: "position" })];
  const channels = dice.pick([1, 1, 1, 2, 3, 4, 9]);
  const channel = (at: number): string => `${channels}*j+${at}`;
  const f = sketch.real === "float" ? "f" : "";
  const read = (): Cell =>
    dice.pick([
      () => x(...rows, channel(dice.between(0, channels - 1))),
      () => x(...rows, channel(0)),
      () => x(...rows, { value: linear(dice.pick(["j", "j+1"])), divided: { operator: "/", by: dice.pick([2, 4]) } }),
      () => (!sketch.variables.every(({ restrict }) => restrict) ? x(...rows, "j") : x(...rows, place("j"))),
    ])();
  const term = (): Value => {
    const rounding = dice.pick(["floor", "ceil", "trunc", "rint", "round", "lrint", "lround"]);
    const texts = isReal
      ? [
          `sqrt${f}(fabs${f}($0))`,
          `${rounding}${f}(4 * $0)`,
          `$0 > 0 ? sqrt${f}($0) : $0 / 2`,
          "$0 / sqrt($1 + 1)",
          "(float)hypot($0, $1 + 0.5)",
          `fmin${f}($0, $1 + 0.5${f})`,
          `sqrt${f}(1 / ($0 * $0 + 1)) / (2 + 1 / ($0 * $0 + 3))`,
        ]
      : ["$0 / ($1 + 1)", "$0 % ($1 + 2)", "$0 / (-1 - $1)", "$0 >> 1"];
    return formula(dice.pick(texts), read(), fixed(rows[0] ?? 0));
  };
  const total =
    isReal && dice.chance(0.4) ? (dice.chance(0.7) ? sketch.scalar(sketch.real, true) : y(...rows, "0")) : undefined;
  const stored = (): Value[] =>
    dice.chance(0.4) ? [formula("1 / sqrt($0 * $0 + 1)", y(...rows, channel(dice.pick([0, 0, 1]))))] : [];
  const sums = (): Statement[] => (total ? [assign(total, "+=", sum([...dice.several(1, 3, term), ...stored()]))] : []);
  const stores = (): Statement[] => (total && dice.chance(0.4) ? sums() : dice.shuffled([...ownStores(), ...sums()]));
  const ownStores = (): Statement[] =>
    dice
      .shuffled(Array.from({ length: channels }, (_, at) => at))
      .filter((_, at) => at === 0 || dice.chance(0.9))
      .map((at) => {
        const own = dice.chance(0.2) ? [y(...rows, channel(dice.between(0, channels - 1)))] : [];
        return assign(y(...rows, channel(at)), "=", sum([...dice.several(1, 2, term), ...own]));
      });
  const cases = (count: number): Statement[] =>
    count === 0 ? stores() : [when(compare("r", dice.pick(["==", "<"]), String(count)), stores(), cases(count - 1))];
  const body = dice.pick([
    stores,
    stores,
    () => [when(formula(dice.pick(["$0 != 0", "$0 > 6"]), place("j")), stores(), dice.chance(0.3) ? stores() : [])],
    () => cases(dice.between(1, 3)),
  ])();
  const loop = downward(sketch.loop("j", dice.pick([0, 0, 1]), dice.pick(["m", "2*m+n"]), body), dice.chance(0.1));
  return [rows.length > 0 ? sketch.loop("i", 0, "n", loop) : loop];
}
