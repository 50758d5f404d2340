/** Sums of 16- and 8-bit products, rolled or written out, and loops with uniform work behind conditions. */
import { linear } from "../linear.js";
import type { Cell, ElementType, Statement, Value } from "../program.js";
import { assign, compare, downward, formula, literal, sum, when, type Sketch } from "../sketch.js";

export function narrowSums(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const usual = dice.pick(["int16_t", "int16_t", "int8_t", "uint8_t"]);
  const narrow = (): ElementType => (dice.chance(0.85) ? usual : dice.pick(["int16_t", "int8_t", "uint8_t"]));
  const type = dice.pick(["int", "int", "unsigned", "int64_t", "uint64_t"]);
  const isFilter = dice.chance(0.7);
  const rows = dice.chance(0.25) ? ["v"] : [];
  const x = sketch.array((isFilter ? 1 : 2) + rows.length, narrow());
  const h = sketch.array(1 + rows.length, narrow());
  const y = sketch.array(1, type);
  const copies = dice.pick([1, 1, 1, 2, 3, 4, 8]);
  const isRolled = copies === 1 || dice.chance(0.7);
  const [xSign, hSign] = [dice.pick([1, 1, -1]), dice.pick([1, 1, 1, -1])];
  const position = (sign: number, copy: number): string =>
    (isRolled ? `${sign * copies}*k` : "0") + (sign * copy < 0 ? `-${copy}` : `+${copy}`);
  const text = dice.pick(["$0 * $1", "$0 * $1", "$1 * $0", type.includes("64") ? "(int64_t)$0 * $1" : "$0 * $1"]);
  const isDifference = usual !== "int16_t" && dice.chance(0.15);
  const product = (copy: number): Value => {
    // Now and then a product is out of step, and must stay alone.
    const along = position(xSign, dice.chance(0.03) ? copy + 2 : copy);
    const factors = [isFilter ? x(...rows, `${along}+i`) : x("i", ...rows, along), h(...rows, position(hSign, copy))];
    return formula(isDifference ? "($0 - $1) * ($0 - $1)" : text, ...factors);
  };
  const operator = dice.pick(["+=", "+=", "+=", "-="]);
  const taps = (into: Cell): Statement[] => {
    const inOrder = Array.from({ length: copies }, (_, copy) => product(copy));
    const products = dice.chance(0.3) ? dice.shuffled(inOrder) : inOrder;
    const updates = dice.chance(0.5)
      ? products.map((value) => assign(into, operator, value))
      : [assign(into, operator, sum(products))];
    if (dice.chance(0.12)) {
      const target = dice.chance(0.5) ? h(...rows, position(hSign, 1)) : sketch.array(1, "int")("i");
      updates.splice(dice.between(0, updates.length), 0, assign(target, "=", literal(3)));
    }
    const loop = sketch.loop("k", 0, dice.pick(["m", "m", "m", "r", 16, 21]), updates);
    const edge = isFilter && dice.chance(0.25) ? { below: linear("i+1") } : {};
    const inner = isRolled ? [downward({ ...loop, ...edge }, dice.chance(0.15))] : updates;
    return rows.length > 0 ? [sketch.loop("v", 0, dice.pick(["r", 2]), inner)] : inner;
  };
  const finish = dice.pick([undefined, undefined, "$0 >> 3", "$0 > 99 ? 99 : $0"]);
  const body = sketch.accumulate(
    y("i"),
    dice.chance(0.8) ? literal(dice.pick([0, 64])) : y("i"),
    taps,
    finish === undefined ? undefined : (total) => formula(finish, total),
  );
  return [sketch.loop("i", 0, dice.pick(["n", "n", "2*n+m"]), body)];
}

/** A quantized matrix times a vector. Each group of `g` products has scales of its own, and rows have `w` cells. */
export function quantized(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const matrix = sketch.array(2, "int8_t", dice.chance(0.7) ? { layout: "flat", sizesAsStrides: true } : {});
  const [x, y] = [sketch.array(1, dice.pick(["int8_t", "int8_t", "uint8_t"])), sketch.array(1)];
  const by = dice.pick(["g", "g", "g", "16", "32"]);
  const group = { value: linear("j"), divided: { operator: "/", by } } as const;
  const scale = dice.chance(0.6)
    ? sketch.array(1)({ ...group, row: { counter: "i", size: "w" } })
    : sketch.array(2)("i", group);
  const dot = sketch.scalar("int", false);
  const groups = (into: Cell): Statement => ({
    ...sketch.loop(
      "j",
      0,
      `w-${by}+1`,
      assign(dot, "=", literal(0)),
      sketch.loop("k", 0, by, assign(dot, "+=", formula("$0 * $1", matrix("i", "j+k"), x("j+k")))),
      assign(into, "+=", formula(`(${sketch.real})$0 * $1 * $2`, dot, scale, sketch.array(1)(group))),
    ),
    stepBy: by,
  });
  return [sketch.loop("i", 0, "n", sketch.accumulate(y("i"), literal(0), groups))];
}

export function uniformWork(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [weight, x, y] = [sketch.array(1), sketch.array(2), sketch.array(2)];
  const [place, count] = [sketch.array(1, "int", { fill: "position" }), sketch.array(1, "int", { fill: "position" })];
  const uniform = (): Value =>
    dice.pick([
      formula("sqrt(fabs($0))", weight("i")),
      formula("pow(2 + $0, $1)", weight("i"), weight("0")),
      formula("$0 * $1 + 1", weight("i"), weight("i+1")),
      formula("$0 / 3", weight(place("i"))),
      formula("$0 != 0 ? 840 / $0 : 0", count("i")),
    ]);
  const test = (): Value =>
    dice.pick([
      formula("$0 != $1", { kind: "counter", name: "j" }, place("i")),
      formula("$0 > 0", weight("i")),
      formula("$0 > 0", x("i", "j")),
      formula("$0 < $1", x("i", "j"), uniform()),
      compare("j", dice.pick(["<", "!="]), "i"),
    ]);
  const scalar = sketch.scalar();
  const update = (depth: number): Statement[] => {
    if (depth > 0) return [when(test(), update(depth - 1), dice.chance(0.15) ? update(0) : [])];
    const target = dice.pick([y("i", "j"), y("i", "j"), y("i", "0"), weight("i+1")]);
    const add = (factor: Value): Statement => assign(target, "+=", formula("$0 * $1", factor, x("i", "j")));
    return dice.pick([
      [add(uniform())],
      [assign(scalar, "=", uniform()), add(formula("$0 / 2", scalar))],
      [when(formula("$0 != 0", count("i")), add(formula("840 / $0", count("i"))))],
    ]);
  };
  const body = dice.several(1, 3, () => update(dice.between(0, 3))).flat();
  return [sketch.loop("i", 0, "n", sketch.loop("j", 0, dice.pick(["m", "m", "i"]), body))];
}
