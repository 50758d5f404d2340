/** Layers of neural networks, and updates that pass through a temporary: register tiles with windows and borders. */
import type { Cell, Statement } from "../program.js";
import { assign, compare, formula, isFloating, literal, when, type Sketch } from "../sketch.js";
import { typesOf, update, type Range } from "./products.js";

/** `out[h][j] += image[k][j + v] * weights[h][k][v]`, perhaps with padding, a batch, or a second sum over some taps. */
export function layer(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [type, input] = dice.chance(0.8) ? [sketch.real, sketch.real] : typesOf(sketch);
  const taps = dice.pick<Range>([
    ["v", 0, "r"],
    ["v", 0, 3],
    ["v", -2, 3],
    ["v", 1, "r+1"],
  ]);
  const x = dice.pick(["j+v", "j+v", "j+v-1", "j-v", "2*j+v"]);
  const batch = dice.chance(0.3) ? ["i"] : [];
  const out = sketch.array(2 + batch.length, type)(...batch, "h", dice.pick(["j", "j", "j", "2*j", "3*j+1"]));
  const pixel = sketch.array(2 + batch.length, input)(...batch, "k", x);
  const weight = (): Cell => sketch.array(3, input)("h", "k", "v");
  const first = weight();
  const [left, right] = [compare(x, ">=", "0"), compare(x, "<", "m")];
  const both = formula("$0 && $1", left, right);
  const padding = dice.pick([undefined, undefined, left, both, both]);
  const second = dice.chance(0.3) ? dice.pick([first, weight()]) : undefined;
  const some = compare("v", dice.pick([">=", "<", "!="]), dice.pick(["0", "1", "2"]));
  const around = (into: Cell): Statement[] => {
    const steps = [
      update(sketch, type, into, pixel, first),
      ...(second ? [when(some, assign(into, "-=", formula("$0 * $1", pixel, second)))] : []),
    ];
    return sketch.nest([["k", 0, "t"], taps], padding ? when(padding, steps) : steps);
  };
  const free: Range[] = [...batch.map((name): Range => [name, 0, "r"]), ["h", 0, "n"], ["j", 0, "m"]];
  const finish = isFloating(type) && dice.chance(0.3) ? "$0 > 0 ? $0 : 0" : undefined;
  return sketch.nest(
    free,
    sketch.accumulate(out, dice.pick([literal(0), out]), around, finish ? (sum) => formula(finish, sum) : undefined),
  );
}

/** An elimination whose update uses a scalar of the innermost loop twice. */
export function stagedElimination(sketch: Sketch): Statement[] {
  const a = sketch.array(2, sketch.real, { fill: "dominant" });
  const part = sketch.scalar();
  const text = sketch.dice.pick(["$0 / $2", "$0 * $1 / $2", "($0 - $1) / $2"]);
  return sketch.nest(
    [
      ["k", 0, "n"],
      ["i", "k+1", "n"],
      ["j", "k+1", "n"],
    ],
    assign(part, "=", formula(text, a("i", "k"), a("k", "j"), a("k", "k"))),
    assign(a("i", "j"), "-=", formula("$0 * $1 + $0 * $0", part, a("k", "j"))),
  );
}
