/** Loops that data steers: searches for an extreme or a last match, and inner loops that end early. */
import type { ElementType, Statement, Value } from "../program.js";
import { assign, compare, formula, isFloating, literal, when, type Sketch } from "../sketch.js";

/** Long enough for the vectors at every size. */
const LONG = "2*m+n+70";

export function searches(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick<ElementType>([
    sketch.real,
    sketch.real,
    "int",
    "int8_t",
    "uint8_t",
    "int16_t",
    "int64_t",
    "unsigned",
  ]);
  // One long row leaves the planner no other vectors than those of the search.
  const isPlain = dice.chance(0.5);
  const [a, b] = [sketch.array(2, type), sketch.array(1, isPlain || dice.chance(0.7) ? type : "int")];
  const parts = dice.several(1, isPlain ? 1 : 2, () => {
    const [best, at] = [
      sketch.scalar(dice.chance(0.85) ? type : dice.pick(["double", "int64_t"]), false),
      sketch.scalar("int", false),
    ];
    // The product with 0 gives zeros of both signs.
    const keys = isFloating(type)
      ? ["$0", "$0", "fabs($0)", "$0 - $1", "$0 * 0", "$0 * $1 + 1"]
      : ["$0", "$0", "$0 & 3", "$0 ^ $1"];
    const key = formula(dice.pick(keys), a("i", "j"), b("j"));
    const order = dice.pick(["<", "<=", ">", ">="]);
    const test = formula(dice.pick([`($0) ${order} $1`, `$1 ${order} ($0)`, `!(($0) ${order} $1)`]), key, best);
    const place = assign(at, "=", { kind: "counter", name: "j" });
    const filter = dice.pick([
      formula("$0 > 0", b("j")),
      formula("$0 < $1", a("i", "j"), b("j+1")),
      compare("j", "!=", "i"),
    ]);
    const update = dice.pick([
      when(formula("($0) > $1 + 1", key, formula("$0 / 2", best)), [assign(best, "=", key), place]),
      when(test, [assign(best, "=", key), place]),
      when(test, [place, assign(best, "=", key)]),
      when(test, assign(best, "=", key)),
      assign(best, "=", formula("$0 ? $1 : ($2)", test, best, key)),
      when(formula("$0 == 1 || $0 < 0", a("i", "j")), place),
    ]);
    return {
      start: [assign(best, "=", dice.pick([literal(0), a("i", 0)])), assign(at, "=", literal(-1))],
      update: dice.chance(0.25) ? when(filter, update) : update,
      end: [assign(sketch.array(1, "double")("i"), "=", best), assign(sketch.array(1, "int")("i"), "=", at)],
    };
  });
  const along = sketch.loop(
    "j",
    dice.pick([0, 0, 1, "i"]),
    isPlain ? LONG : dice.pick([LONG, LONG, "t", 5]),
    ...parts.map(({ update }) => update),
  );
  const [starts, ends] = [parts.flatMap(({ start }) => start), parts.flatMap(({ end }) => end)];
  return [sketch.loop("i", 0, isPlain ? 1 : dice.pick(["n", "n", "r"]), starts, along, ends)];
}

export function earlyEnds(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick<ElementType>([sketch.real, sketch.real, "int", "unsigned", "uint64_t", "uint8_t"]);
  const [input, z, count] = [sketch.array(2, type), sketch.scalar(type, false), sketch.scalar("int", false)];
  const steps = isFloating(type)
    ? ["$0 * $0 + $1", "$0 / 2 - $1", "$0 > 0 ? $0 - 0.25f : -$0 * 1.5f"]
    : ["$0 / 2", "$0 >> 1", "($0 & 63) * 3 + 1", "$0 % 7 + 5"];
  const step = (): Statement =>
    assign(z, "=", formula(dice.pick(steps), z, dice.pick([input("i", "j"), literal(1), input("i", 0)])));
  const test = (): Value => formula(dice.pick(["$0 > 1", "$0 < 1", "$0 == 2", "$0 > 0 && $0 < 9"]), z);
  const stop = (): Statement => ({ kind: "continue", test: test(), breaks: true });
  const body = dice.shuffled([
    stop(),
    dice.chance(0.3) ? when(test(), step(), dice.chance(0.5) ? step() : []) : step(),
    assign(count, "+=", literal(1)),
    ...(dice.chance(0.2) ? [stop()] : []),
  ]);
  const inner = sketch.loop("k", 0, dice.pick(["t", 9]), body);
  return sketch.nest(
    [
      ["i", 0, dice.pick(["r", "n"])],
      ["j", 0, "m+40"],
    ],
    assign(z, "=", input("i", "j")),
    assign(count, "=", literal(0)),
    dice.chance(0.25) ? when(test(), inner) : inner,
    assign(sketch.array(2, "int")("i", "j"), "=", count),
    dice.chance(0.6) ? assign(sketch.array(2, type)("i", "j"), "=", z) : [],
  );
}
