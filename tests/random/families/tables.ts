/** Loops whose subscripts come from data or from sizes: histograms, look-ups by index, and groups of a run-time size. */
import { linear } from "../linear.js";
import type { Cell, ElementType, Statement, Value } from "../program.js";
import { assign, formula, literal, when, type Sketch } from "../sketch.js";

/** Long enough for a histogram's copies to be used. */
const LONG = "2*m+n+90";

export function histogram(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const rows = dice.chance(0.5) ? ["i"] : [];
  const keys = sketch.array(rows.length + 1, dice.pick(["uint8_t", "int", "int16_t"]), { fill: "position" });
  const updates = dice.several(1, 2, (at): Statement => {
    const type = dice.pick<ElementType>(["int", "int", "unsigned", "int64_t", "uint8_t", sketch.real]);
    const planes = dice.chance(0.15) ? [dice.pick([0, ...rows])] : [];
    const key: Cell = { ...keys(...rows, dice.pick(["j", `2*j+${at}`])), mask: dice.chance(0.8) };
    const bin = sketch.array(planes.length + 1, type)(...planes, key);
    // The last two call for vectors of our own, whose lanes must not meet in a bin.
    const texts = ["$0", "(int)sqrtf(fabsf($0))", "(int)$0 / (int)(t + 1)"];
    const weight = dice.chance(0.4) ? literal(1) : formula(dice.pick(texts), sketch.array(1, type)("j"));
    const update = assign(bin, dice.pick(type === "unsigned" ? ["+=", "^=", "|="] : ["+=", "+=", "-="]), weight);
    return dice.chance(0.2) ? when(formula("$0 != 3", keys(...rows, "j")), update) : update;
  });
  const total = dice.chance(0.25) ? [assign(sketch.scalar("int", true), "+=", keys(...rows, "j"))] : [];
  const loop = sketch.loop("j", dice.pick([0, 1]), LONG, updates, total);
  return [rows.length > 0 ? sketch.loop("i", 0, dice.pick(["n", "r"]), loop) : loop];
}

export function lookUps(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [x, y, table] = [sketch.array(2), sketch.array(2), sketch.array(1)];
  const near = sketch.array(2, dice.pick(["int", "int", "int64_t", "unsigned"]), { fill: "position" });
  const grouped = (operator: "/" | "%"): Cell =>
    table({ value: linear(dice.pick(["j", "j", "j+i", "i"])), divided: { operator, by: dice.pick(["r+1", "t+1"]) } });
  const entry = (): Value =>
    dice.pick([() => table(near("i", "j")), () => table(near(0, "j")), () => grouped("/"), () => grouped("%")])();
  const term = formula("$0 * $1", x("i", "j"), entry());
  const across = (statement: Statement): Statement => sketch.loop("j", 0, "m", statement);
  const body = dice.chance(0.5)
    ? [across(assign(y("i", "j"), "=", formula("$0 + $1", term, entry())))]
    : sketch.accumulate(y("i", 0), literal(0), (into) => across(assign(into, "+=", term)));
  return [sketch.loop("i", 0, "n", body)];
}
