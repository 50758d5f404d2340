/** Nests that the optimizer counts in another way first: blocks, channels, moving windows, scatters and padded filters. */
import { linear } from "../linear.js";
import type { Cell, Loop, Statement } from "../program.js";
import { assign, compare, downward, formula, literal, type Sketch } from "../sketch.js";
import { update } from "./products.js";

function blocked(sketch: Sketch): Statement[] {
  const { dice, real } = sketch;
  const size = dice.pick([2, 4, 5, 8]);
  const [c, a] = [sketch.array(2), sketch.array(2)];
  const blocks = (...body: Statement[]): Loop => ({ ...sketch.loop("u", 0, "m", body), step: size });
  const block = (...body: Statement[]): Loop => ({ ...sketch.loop("j", "u", `u+${size}`, body), below: linear("m") });
  if (dice.chance(0.5)) {
    // A neighbour in the next block forbids joining the two loops.
    const neighbour = c("i", dice.pick(["j", "j+1", "j+2"]));
    return [blocks(sketch.loop("i", 0, "n", block(update(sketch, real, c("i+1", "j+1"), a("i", "j"), neighbour))))];
  }
  const b = sketch.array(2);
  const around = (into: Cell): Statement => block(update(sketch, real, into, a("i", "j"), b("j", "k")));
  const start = dice.pick([c("i", "k"), literal(0)]);
  return [blocks(sketch.loop("i", 0, "n", sketch.loop("k", 0, "p", sketch.accumulate(c("i", "k"), start, around))))];
}

/** A block of rows that accumulates in a local array. */
function jammed(sketch: Sketch): Statement[] {
  const { dice, real } = sketch;
  const size = dice.pick([2, 4, 8]);
  const [c, a, b] = [sketch.array(2), sketch.array(2), sketch.array(2)];
  const goesOn = dice.chance(0.15);
  const sums = sketch.array(1, real, {
    layout: "local",
    declaredIn: goesOn ? "u" : dice.pick(["j", "j", "u", undefined]),
  });
  const row = `${size}*u+v`;
  const block = (statement: Statement): Loop => sketch.loop("v", 0, size, statement);
  // Rows that read each other's results, or sums that go on from the last block, must stay as they are.
  const start = dice.pick([literal(0), literal(0), c(row, "j"), c(`${row}+1`, "j"), c(`${row}-1`, "j")]);
  const first = block(assign(sums("v"), "=", start));
  const body = [
    ...(goesOn ? [] : [first]),
    sketch.loop("k", 0, "p", block(update(sketch, real, sums("v"), a(row, "k"), b("j", "k")))),
    block(assign(c(row, "j"), dice.pick(["=", "+="]), sums("v"))),
  ];
  const clear = goesOn ? [block(assign(sums("v"), "=", literal(0)))] : [];
  return [sketch.loop("u", 0, "t", clear, sketch.loop("j", 0, "m", body))];
}

function channels(sketch: Sketch): Statement[] {
  const count = sketch.dice.between(2, 4);
  const [out, image] = [sketch.array(2), sketch.array(2)];
  const at = (shift: number): string => `${count}*j+k+${count * shift}`;
  const other = sketch.dice.pick([image("i", at(2)), image("i", `${count}*j`), out("i", at(0))]);
  const value = formula("$0 * $2 + $1", image("i", at(0)), other, sketch.number(0.4));
  return [
    sketch.loop("i", 0, "n", sketch.loop("j", 0, "m", sketch.loop("k", 0, count, assign(out("i", at(1)), "=", value)))),
  ];
}

/** A loop that is unrolled by hand. Some have a copy out of step, or a step that leaves a gap. */
function unrolled(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [count, gap] = [dice.between(2, 4), dice.pick([0, 0, 0, 1])];
  const [out, a, b] = [sketch.array(2), sketch.array(2), sketch.array(1)];
  const isSum = dice.chance(0.6);
  const copies = Array.from({ length: count }, (_, copy) => {
    const at = `${count + gap}*j+${copy + Number(dice.chance(0.05))}`;
    return assign(out("i", isSum ? 0 : at), "+=", formula("$0 * $1", a("i", at), b(at)));
  });
  return [sketch.loop("i", 0, "n", sketch.loop("j", dice.pick([0, 1]), "m", copies))];
}

function movingWindow(sketch: Sketch): Statement[] {
  const { dice, real } = sketch;
  const [out, image, weights] = [sketch.array(2), sketch.array(2), sketch.array(1)];
  const radius = dice.pick(["r", "2"]);
  const around = (into: Cell): Statement => ({
    ...downward(
      sketch.loop("v", `j-${radius}`, `j+${radius}+1`, update(sketch, real, into, image("i", "v"), weights("v-j"))),
      dice.chance(0.2),
    ),
    atLeast: linear(0),
    below: linear("m"),
  });
  return [sketch.loop("i", 0, "n", sketch.loop("j", 0, "m", sketch.accumulate(out("i", "j"), literal(0), around)))];
}

function scatter(sketch: Sketch): Statement[] {
  const { dice, real } = sketch;
  const [c, a, b] = [sketch.array(1), sketch.array(1), sketch.array(1)];
  const step = update(sketch, real, c(dice.pick(["i+j", "i-j", "j-i"])), a("i"), b("j"));
  const inner = downward(sketch.loop("j", 0, dice.pick(["m", "r", 3]), step), dice.chance(0.3));
  return [downward(sketch.loop("i", 0, "n", inner), dice.chance(0.3))];
}

function paddedFilter(sketch: Sketch): Statement[] {
  const { dice, real } = sketch;
  const [out, image, weights] = [sketch.array(2), sketch.array(2), sketch.array(1)];
  const tests = [compare("j+v", ">=", "1"), compare("j+v", "<=", "m")];
  const pixel = formula(
    "($0 && $1 ? $2 : $3)",
    ...tests,
    image("i", "j+v-1"),
    dice.pick([literal(0), image("i", "j")]),
  );
  const around = (into: Cell): Statement =>
    sketch.loop("v", 0, dice.pick(["r", 3]), update(sketch, real, into, pixel, weights("v")));
  return [sketch.loop("i", 0, "n", sketch.loop("j", 0, "m", sketch.accumulate(out("i", "j"), literal(0), around)))];
}

export function recounted(sketch: Sketch): Statement[] {
  return sketch.dice.pick([blocked, blocked, jammed, jammed, channels, unrolled, movingWindow, scatter, paddedFilter])(
    sketch,
  );
}
