/** What a body may hold: calls of declared functions, C23, a long `switch`, arrays of its own, and very many statements. */
import type { Statement, Value } from "../program.js";
import { assign, compare, formula, sum, when, type Sketch } from "../sketch.js";

const grid = (sketch: Sketch, ...body: (Statement | Statement[])[]): Statement[] =>
  sketch.nest(
    sketch.dice.shuffled([
      ["i", 0, "n"],
      ["j", 0, "m"],
    ] as const),
    ...body,
  );

/** The names are those of the prelude. A `pure` function may read all that is not `restrict`. */
export function declaredNames(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [x, kind] = [sketch.array(2), sketch.array(1, "int")];
  const y = sketch.array(2, sketch.real, dice.chance(0.6) ? { layout: "vla", restrict: true } : {});
  const texts = [
    "folded($0, $1)",
    "$0 > 0 ? folded($0, $1) : $0",
    "$0 * folded(1.5, $2)",
    "weighted($1) * $0",
    "GAIN * $0 + TAPS",
    "(bool)$1 * $0",
    "is_low($1) == true ? $0 : HIGH",
    "(enum level)$1 * $0 / HIGH",
    "shaped($2, $0)",
    "shaped((int)t - 2, $0)",
    "shaped((int)r, $0)",
    "stepped($1, $0)",
    "squash($0)",
  ];
  const term = (): Value => formula(dice.pick(texts), x("i", "j"), kind("j"), kind(dice.pick(["i", 0])));
  const store = assign(y("i", dice.pick(["j", "j", 0])), dice.pick(["=", "+="]), sum(dice.several(1, 3, term)));
  return grid(sketch, dice.chance(0.2) ? when(formula("$0 < 0", kind("j")), store) : store);
}

export function longSwitch(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [x, y] = [sketch.array(2), sketch.array(2)];
  const store = (at: number): Statement =>
    assign(
      y("i", "j"),
      "=",
      formula(dice.pick(["$0 * $1", "$0 > 0 ? $0 : $1", "$0 / ($1 + 1)"]), x("i", "j"), sketch.number(at)),
    );
  const cases = dice.shuffled(dice.several(6, 14, (at) => at));
  const chain = cases.reduce<Statement[]>(
    (rest, at) => [{ ...when(compare("t", "==", String(at)), store(at), rest), isSwitch: true } as Statement],
    dice.chance(0.7) ? [store(20)] : [],
  );
  return grid(sketch, chain);
}

/** Its first cell is never written, nor read. */
export function partlyWritten(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const count = dice.between(2, 5);
  const [x, y] = [sketch.array(2), sketch.array(2)];
  const own = sketch.array(1, sketch.real, { layout: "local", declaredIn: "j" });
  const valueOf = (at: string | number): Value => formula("$0 * $1", x("i", `j+${at}`), sketch.number(0.3));
  const fill = dice.chance(0.5)
    ? [sketch.loop("k", 1, count + 1, assign(own("k"), "=", valueOf("k")))]
    : dice.several(count, count, (at) => assign(own(at + 1), "=", valueOf(at)));
  const use = dice.chance(0.5)
    ? sketch.loop("k", 1, count + 1, assign(y("i", "j"), "+=", own("k")))
    : assign(y("i", "j"), "=", formula("$0 - $1", own(1), own(count)));
  const body = [...fill, use];
  const masked = dice.chance(0.3) ? when(formula("$0 > 0", x("i", "j")), body) : body;
  return [sketch.loop("i", 0, "n", sketch.loop("j", 0, "m", masked))];
}

/** More than 100 statements, which pass means along. */
export function longBody(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [x, y] = [sketch.array(2), sketch.array(2)];
  const values = dice.several(2, 4, () => sketch.scalar(sketch.real, dice.chance(0.1)));
  const cell = () =>
    dice.chance(0.1) ? y("i", `4*j+${dice.between(0, dice.chance(0.02) ? 4 : 3)}`) : dice.pick(values);
  const steps = dice.several(101, 110, () => assign(cell(), "=", formula("($0 - $1) / 2", cell(), cell())));
  const starts = values.map((value, at) => assign(value, "=", x("i", `j+${at}`)));
  return [sketch.loop("i", 0, "n", sketch.loop("j", 0, "m", starts, steps))];
}
