/** Random imperfect nests, with triangles, temporaries, sums and conditions, under random pragmas. */
import { Dice } from "../../random/dice.js";

const NAMES = ["i", "j", "k"];

export function irregularNest(seed: number): string {
  const dice = new Dice(seed);
  const pragma = (depth: number) =>
    dice.pick([
      `omp tile sizes(${dice.several(1, Math.min(depth, 2), () => dice.between(2, 4)).join(", ")})`,
      depth > 1 ? "omp interchange" : "loopwright vectorize",
      depth > 1 ? "loopwright skew(1)" : "omp unroll",
      depth > 1 ? "loopwright unroll_and_jam(2)" : "clang loop unroll_count(3)",
      dice.pick(["omp reverse", "omp unroll partial(2)"]),
      dice.pick(["loopwright parallel", "clang loop distribute(enable)"]),
    ]);
  const statement = (depth: number) => {
    const [x, y] = [NAMES[Math.max(0, depth - 2)], NAMES[depth - 1]];
    return dice.pick([
      `A[${x}][${y}] += B[${y}][${x}] * 3;`,
      `F[${x}][${y}] = F[${x}][${y}] / 3 + G[${x}][${y} + 1];`,
      `{ unsigned t = B[${x}][${y}] + 1; A[${x}][${y}] ^= t; H[${x}][${y}] += (float)t; }`,
      `if (${y} ${dice.pick(["% 2 == 0", "> 1", "!= 2"])}) A[${x}][${y}] += 5;`,
      `total += B[${x}][${y}];`,
      `signedTotal += (int)(B[${x}][${y}] & 255) - 100;`,
      `{ last = G[${x}][${y}]; H[${x}][${y}] += last; }`,
      `A[${x} + 1][${y} + 1] += A[${x}][${y} + ${dice.between(0, 2)}];`,
    ]);
  };
  const loop = (level: number, depth: number): string => {
    const [name, outer = "1"] = [NAMES[level]!, NAMES[level - 1]];
    const header = dice.pick([
      `int ${name} = 0; ${name} < n; ${name}++`,
      `int ${name} = 0; ${name} < n; ${name}++`,
      `int ${name} = ${outer}; ${name} < n; ${name}++`,
      `int ${name} = 0; ${name} <= ${outer}; ${name}++`,
      `int ${name} = n - 1; ${name} >= 0; ${name}--`,
      `int ${name} = 0; ${name} < n; ${name} += 3`,
      `int ${name} = 0; ${name} < 3; ${name}++`,
      `int ${name} = ${dice.pick([outer, "n"])} >> 1; ${name} < n; ${name}++`,
    ]);
    let body = level + 1 < depth ? loop(level + 1, depth) : dice.several(1, 2, () => statement(depth)).join("\n");
    if (level + 2 === depth && dice.chance(0.4)) {
      const summed = body.replace(/\n\}$/, `\nsum += G[${name}][${NAMES[level + 1]}];\n}`);
      body = `float sum = 0;\n${summed}\nH[${NAMES[0]} + 20][${name}] = sum;`;
    } else if (level + 1 < depth && dice.chance(0.2)) body = `${statement(level + 1)}\n${body}`;
    const pragmas = dice.several(level === 0 ? 1 : 0, level === 0 ? 2 : 1, () => `#pragma ${pragma(depth - level)}\n`);
    return `${pragmas.join("")}for (${header}) {\n${body}\n}`;
  };
  return loop(0, dice.pick([1, 2, 2, 2, 3]));
}
