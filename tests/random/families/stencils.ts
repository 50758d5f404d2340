/** Nests over neighbours: time-iterated stencils, in-place sweeps, pipelines and recurrences. */
import { linear } from "../linear.js";
import type { Statement, Value } from "../program.js";
import { assign, downward, formula, literal, sum, type Indexer, type Position, type Sketch } from "../sketch.js";

interface Grid {
  readonly counters: readonly string[];
  readonly over: (...body: Statement[]) => Statement[];
  /** A mean of cells around the point, which keeps the values bounded. */
  readonly mean: (...arrays: Indexer[]) => Value;
}

function gridOf(sketch: Sketch, rank: number): Grid {
  const { dice } = sketch;
  const counters = ["h", "i", "j"].slice(3 - rank);
  const sizes = ["p", "n", "m"].slice(3 - rank);
  const reach = rank < 3 && dice.chance(0.2) ? 2 : 1;
  const point = (): string[] => {
    const axis = dice.chance(0.7) ? dice.pick(counters) : undefined;
    return counters.map((counter) =>
      (axis ?? counter) === counter ? `${counter}+${dice.between(-reach, reach)}` : counter,
    );
  };
  return {
    counters,
    over: (...body) =>
      sketch.nest(
        counters.map((counter, axis) => [counter, reach, `${sizes[axis]}-${reach}`]),
        body,
      ),
    mean: (...arrays) => {
      const terms = dice.several(2, 6, () => dice.pick(arrays)(...point()));
      if (dice.chance(0.2)) return formula("$0 / $1", sum(terms), sketch.number(terms.length));
      return formula("$1 * $0", sum(terms), sketch.number(1.03 / terms.length));
    },
  };
}

export function timeStencil(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const rank = dice.pick([1, 1, 2, 2, 2, 3]);
  const { counters, over, mean } = gridOf(sketch, rank);
  const form = dice.pick(["there-and-back", "there-and-back", "copy", "coupled", "parity", "history", "periodic"]);
  const steps = (...body: Statement[][]): Statement[] => [sketch.loop("s", 0, rank === 3 ? "r" : "t", ...body)];
  if (form === "parity" || form === "history") {
    const u = sketch.array(rank + 1);
    const time = (step: string): Position =>
      form === "history" ? step : { value: linear(step), divided: { operator: "%", by: 2 } };
    return steps(
      over(
        assign(
          u(time("s+1"), ...counters),
          "=",
          mean((...point) => u(time("s"), ...point)),
        ),
      ),
    );
  }
  const [a, b] = [sketch.array(rank), sketch.array(rank)];
  const forth = over(assign(b(...counters), "=", form === "coupled" ? mean(a, b) : mean(a)));
  const back = over(assign(a(...counters), "=", form === "copy" ? b(...counters) : mean(b)));
  if (form !== "periodic") return steps(forth, back);
  const leading = counters.slice(0, -1);
  const border = sketch.nest(
    leading.map((counter) => [counter, 0, counter === "i" ? "n" : "p"]),
    assign(a(...leading, 0), "=", a(...leading, dice.pick(["m", 1]))),
  );
  return steps(border, forth, back);
}

export function sweep(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const rank = dice.pick([1, 2, 2, 2, 2, 3]);
  const { counters, over, mean } = gridOf(sketch, rank);
  const a = sketch.array(rank);
  const value = dice.chance(0.3) ? sum([mean(a), sketch.array(rank)(...counters)]) : mean(a);
  const pass = (down: boolean): Statement[] =>
    over(assign(a(...counters), "=", value)).map((loop) => (loop.kind === "loop" ? downward(loop, down) : loop));
  const body = dice.chance(0.15) ? [...pass(false), ...pass(true)] : pass(dice.chance(0.15));
  return dice.chance(0.7) ? [sketch.loop("s", 0, rank === 3 ? "r" : "t", body)] : body;
}

export function pipeline(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const rank = dice.pick([1, 2, 2]);
  const { counters, over, mean } = gridOf(sketch, rank);
  const stages = [sketch.array(rank, dice.pick([sketch.real, sketch.real, "uint8_t"]))];
  const between = dice.several(1, 3, () => {
    const value = mean(stages.at(-1)!, dice.pick(stages));
    stages.push(sketch.array(rank, sketch.anyReal(), dice.chance(0.3) ? { layout: "local" } : {}));
    return over(assign(stages.at(-1)!(...counters), "=", value));
  });
  const last = dice.chance(0.3) ? sketch.stream() : sketch.array(rank)(...counters);
  return [...between.flat(), ...over(assign(last, "=", mean(stages.at(-1)!)))];
}

export function recurrence(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  let input = sketch.array(2);
  const passes = dice.several(1, 3, (): Statement => {
    const [from, to] = [input, dice.chance(0.25) ? input : sketch.array(2)];
    input = to;
    const [line, along, lines, length] = dice.pick([
      ["i", "j", "n", "m"],
      ["j", "i", "m", "n"],
    ]);
    const down = dice.chance(0.35);
    const mix = (x: Value, y: Value): Value =>
      formula("$2 * $0 + $3 * $1", x, y, sketch.number(0.6), sketch.number(-0.7));
    if (dice.chance(0.5)) {
      const earlier = to(
        ...["i", "j"].map((counter) => (counter === along ? `${counter}${down ? "+" : "-"}1` : counter)),
      );
      const value = dice.chance(0.3)
        ? formula("$0 / (2 + $1 * $1)", from("i", "j"), earlier)
        : mix(from("i", "j"), earlier);
      const step = assign(to("i", "j"), "=", value);
      return sketch.loop(
        line,
        0,
        lines,
        downward(sketch.loop(along, down ? 0 : 1, down ? `${length}-1` : length, step), down),
      );
    }
    const [last, older] = [sketch.scalar(), sketch.scalar()];
    const step = [
      assign(to("i", "j"), "=", mix(from("i", "j"), mix(older, last))),
      assign(older, "=", last),
      assign(last, "=", to("i", "j")),
    ];
    const reset = (dice.chance(0.9) ? [last, older] : [last]).map((state) => assign(state, "=", literal(0)));
    return sketch.loop(line, 0, lines, reset, downward(sketch.loop(along, 0, length, step), down));
  });
  return dice.chance(0.2) ? [sketch.loop("s", 0, "r", passes)] : passes;
}
