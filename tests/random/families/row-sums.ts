/** Nests that only fold their rows: sums across rows, the nearest of many, and reductions that may be reordered. */
import type { Statement, Value } from "../program.js";
import { assign, formula, literal, when, type Sketch } from "../sketch.js";

export function rowSums(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [matrix, x, y] = [sketch.array(2), sketch.array(1), sketch.array(1)];
  const term = formula(dice.pick(["$0 * $1", "$0 * $1", "($0 - $1) * ($0 - $1)", "$0"]), matrix("i", "j"), x("j"));
  const length = dice.pick(["m", "m+16"]);
  const call = dice.pick([undefined, undefined, undefined, "squash($0)", "squashes[t % 3]($0)", "folded($0, 2)"]);
  const row = sketch.accumulate(
    y("i"),
    literal(0),
    (into) => sketch.loop("j", 0, length, assign(into, "+=", term)),
    call === undefined ? undefined : (total) => formula(call, total),
  );
  return [sketch.loop("i", 0, "n+16", row)];
}

export function nearest(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick(["float", "float", "int", sketch.real] as const);
  const [image, best, at] = [sketch.array(2, type), sketch.scalar(type, false), sketch.scalar("int", false)];
  const stride = dice.pick([1, 2]);
  const key = dice.chance(0.6)
    ? image("u", `${stride}*j+v`)
    : formula("($0 - $1) * ($0 - $1)", image(0, "j"), sketch.array(2, type)("u", "v"));
  const place = formula("$0 * 8 + $1", { kind: "counter", name: "u" }, { kind: "counter", name: "v" });
  const test = formula(`($0) ${dice.pick(["<", ">", ">="])} $1`, key, best);
  const window = sketch.nest(
    [
      ["u", 0, dice.pick(["r", 3])],
      ["v", 0, dice.pick(["r", 2])],
    ],
    when(test, [assign(best, "=", key), assign(at, "=", place)]),
  );
  const results = [assign(sketch.array(1, type)("j"), "=", best), assign(sketch.array(1, "int")("j"), "=", at)];
  return [sketch.loop("j", 0, "m+20", assign(best, "=", literal(1)), assign(at, "=", literal(-1)), window, results)];
}

export function reductions(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const rows = dice.chance(0.4) ? ["i"] : [];
  const [x, y, z] = [sketch.array(rows.length + 1), sketch.array(1), sketch.array(rows.length + 1)];
  const stores = dice.chance(0.3);
  const read = (): Value =>
    dice.pick([x(...rows, "j"), y(dice.pick(["j", "2*j+1", "m-j"])), (stores ? z : x)(...rows, "j")]);
  const updates = dice.several(1, 3, (): Statement => {
    const total = sketch.scalar(sketch.anyReal(), true);
    const update = dice.pick([
      () =>
        assign(
          total,
          dice.pick(["+=", "-="]),
          formula(dice.pick(["$0 * $1", "fabs($0)", "pow($0, 2)"]), read(), read()),
        ),
      () => assign(total, "*=", formula("1 + $0 / 64", read())),
      () => assign(total, "=", formula(dice.pick(["fmax($0, $1)", "$1 < $0 ? $1 : $0"]), total, read())),
    ])();
    const count = dice.chance(0.5) ? [assign(sketch.scalar("int", true), "+=", literal(1))] : [];
    return dice.chance(0.25) ? when(formula("$0 > 0", y("j")), [update, ...count]) : update;
  });
  const store = stores ? [assign(z(...rows, "j"), "=", formula("$0 / 2", x(...rows, "j")))] : [];
  const loop = sketch.loop("j", dice.pick([0, 0, 1]), dice.pick(["m", "2*m+n"]), store, updates);
  return [rows.length > 0 ? sketch.loop("i", 0, "n", loop) : loop];
}
