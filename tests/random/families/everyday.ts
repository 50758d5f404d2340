/** Loops of application code: sparse rows, copied blocks, maxima over windows of bytes, and long bodies. */
import { POSITIONS, type Cell, type Loop, type Statement, type Value } from "../program.js";
import { assign, compare, formula, literal, when, type Sketch } from "../sketch.js";

export function sparseRows(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const positions = () => sketch.array(1, "int", { fill: "position" });
  const [start, column, entry] = [positions(), positions(), sketch.array(1)];
  const others = dice.chance(0.5) ? ["j"] : [];
  const [x, y] = [sketch.array(1 + others.length), sketch.array(1 + others.length)];
  const stop: Statement[] = dice.chance(0.2)
    ? [{ kind: "continue", test: formula("$0 > 0.5", entry("e")), breaks: dice.chance(0.7) }]
    : [];
  const row = (...body: Statement[]): Loop => ({
    ...sketch.loop("e", 0, POSITIONS, stop, body),
    fromData: dice.chance(0.9) ? [start("i"), start("i+1")] : undefined,
  });
  const across = (body: Statement[]): Statement[] => (others.length > 0 ? [sketch.loop("j", 0, "m", body)] : body);
  const add = (into: Cell, factor: Value): Statement => assign(into, "+=", formula("$0 * $1", entry("e"), factor));
  const [own, far] = [
    ["i", ...others],
    [column("e"), ...others],
  ];
  const forms = {
    gather: () => across(sketch.accumulate(y(...own), literal(0), (into) => row(add(into, x(...far))))),
    rows: () => [row(...across([add(y(...own), x(...far))]))],
    scatter: () => across([row(add(y(...far), x(...own)))]),
    relax: () =>
      across(
        sketch.accumulate(
          y(...own),
          x(...own),
          (into) => row(add(into, y(...far))),
          (total) => formula("$0 / 9", total),
        ),
      ),
  };
  return [sketch.loop("i", 0, "n", forms[dice.weighted({ gather: 4, rows: 2, scatter: 1, relax: 1 })]())];
}

export function rowBlocks(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick([sketch.real, sketch.real, "uint8_t", "unsigned"]);
  const [a, b, c] = [sketch.array(2, type), sketch.array(2, type), sketch.array(2, type)];
  const scratch = sketch.array(1, type, dice.chance(0.6) ? { layout: "local" } : {});
  const whole = (target: Cell, value: Value): Loop => ({
    ...sketch.loop("j", 0, dice.pick(["m", "m", "m", "m+1", "i+1"]), assign(target, "=", value)),
    spelling: "library",
  });
  const into = dice.chance(0.5) ? scratch("j") : c("i", "j");
  const first = whole(into, dice.pick([literal(0), literal(0), b("i", "j"), b("i+1", "j+1")]));
  const product = assign(into, "+=", formula("$0 * $1", a("i", "k"), b("k", "j")));
  const work = dice.chance(0.6)
    ? sketch.nest(
        dice.shuffled([
          ["k", 0, "p"],
          ["j", 0, "m"],
        ] as const),
        product,
      )
    : [sketch.loop("j", 0, "m", assign(a("i", "j"), "=", formula("$0 + $1", into, a(dice.pick(["i", "i-1"]), "j"))))];
  const last = into.variable === scratch("j").variable ? [whole(c("i", "j"), into)] : [];
  return [sketch.loop("i", 0, "n", first, work, last)];
}

export function windowExtremes(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick(["uint8_t", "uint8_t", "int8_t", "int16_t", sketch.real]);
  const anyType = () => (dice.chance(0.7) ? type : dice.pick(["int", "unsigned", "uint8_t", "int8_t"]));
  const [image, result] = [sketch.array(2, type), sketch.array(2, type)];
  const stride = dice.pick([1, 1, 2]);
  const pixel = image(`${stride}*i+u`, `${stride}*j+v`);
  const isReal = type === sketch.real;
  const candidate = dice.chance(0.7)
    ? pixel
    : formula(dice.pick(["$0 + $1", "$0 - $1"]), pixel, sketch.array(2, type)("u", "v"));
  const best = dice.chance(0.3) ? result("i", "j") : sketch.scalar(isReal ? type : anyType());
  const test = formula(`$0 ${dice.pick([">", ">", ">=", "<"])} $1`, candidate, best);
  const place = dice.chance(0.2) ? sketch.array(2, "int")("i", "j") : undefined;
  const note = place ? [assign(place, "=", { kind: "counter", name: "v" })] : [];
  const update = dice.chance(0.7)
    ? when(test, [assign(best, "=", candidate), ...note])
    : assign(best, "=", formula("$0 ? $1 : $2", test, candidate, best));
  const size = dice.pick(["r", "r", 2, 3]);
  const window = sketch.nest(
    [
      ["u", 0, size],
      ["v", 0, size],
    ],
    dice.chance(0.2) ? when(compare("j+v", "<", "m"), update) : update,
  );
  const start = dice.chance(0.9) ? [assign(best, "=", dice.pick([literal(0), image("i", "j")]))] : [];
  return sketch.nest(
    [
      ["i", 0, "n"],
      ["j", 0, "m"],
    ],
    start,
    window,
    assign(result("i", "j"), "=", best),
  );
}

/** Each value is an input or a mean of such, so the sums stay small. */
export function pairForces(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const inputs = dice.several(1, 2, () => sketch.array(1));
  const values: Value[] = [...inputs.flatMap((input) => [input("i"), input("j")]), sketch.array(2)("i", "j")];
  const any = (): Value => dice.pick([...values, ...values.slice(-2)]);
  const mix = (): Value =>
    formula(
      dice.pick(["($0 - $1) / 2", "$0 * $1", "$0 / (1 + $1 * $1)", "$0 < $1 ? $0 : $1", "$0 > 0 ? $1 : 0"]),
      any(),
      any(),
    );
  const temporaries: Cell[] = [];
  const steps = dice.several(1, 3, (): Statement => {
    const again = temporaries.length > 0 && dice.chance(0.3);
    const target = again ? dice.pick(temporaries) : sketch.scalar(sketch.anyReal(), dice.chance(0.15));
    const step = assign(target, "=", mix());
    const test = formula("$0 > $1", any(), any());
    temporaries.push(target);
    values.push(target);
    return dice.chance(again ? 0.6 : 0.05) ? when(test, step) : step;
  });
  const sums = dice.several(1, 3, () => ({ total: sketch.scalar(), result: sketch.array(1) }));
  const updates = sums.map(({ total }) => assign(total, dice.pick(["+=", "+=", "-="]), mix()));
  const reaction = dice.chance(0.15) ? [assign(sums[0]!.result("j"), "-=", any())] : [];
  const test = dice.pick([undefined, undefined, compare("i", "!=", "j"), formula("$0 > 0", any())]);
  const work = [...updates, ...reaction];
  const moved = dice.chance(0.1) ? [assign(inputs[0]!("i"), "=", formula("$0 / 80", sums[0]!.total))] : [];
  return [
    sketch.loop(
      "i",
      0,
      "n",
      sums.map(({ total, result }) => assign(total, "=", dice.chance(0.7) ? literal(0) : result("i"))),
      sketch.loop("j", 0, dice.pick(["m", "m", "n", "i"]), steps, test ? when(test, work) : work),
      sums.map(({ total, result }) => assign(result("i"), dice.pick(["=", "+="]), total)),
      moved,
    ),
  ];
}
