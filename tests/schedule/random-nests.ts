import { seeded } from "./seeded.js";

/** An imperfect nest with triangles, steps, reversed loops, conditions, divisions and a scalar. */
export function randomNest(seed: number): string {
  const { between, pick } = seeded(seed);
  const subscript = (names: string[]): string => {
    if (names.length === 0) return `${between(20, 22)}`;
    const [a, b] = [pick(names), pick(names)];
    const form = pick([a, a, a, a, a, a, a, a, `${a} + ${b}`, `2 * ${a}`, `n - ${a}`, `${a} / 2`, "0"]);
    return `${form} + ${pick([20, 20, 20, 19, 21, 22])}`;
  };
  const cell = (names: string[]): string => {
    const array = pick(["A", "A", "A", "B", "B", "B", "C", "C", "x", "x", "y", "s"]);
    if (array === "s") return array;
    return array < "a" ? `${array}[${subscript(names)}][${subscript(names)}]` : `${array}[${subscript(names)}]`;
  };
  const loop = (names: string[]): string => {
    const name = ["i", "j", "k"][names.length]!;
    const [lower, upper] = [pick(["0", "0", "1", ...names]), pick(["n", "n", "m", "3", ...names])];
    const up = `${name} = ${lower}; ${name} < ${upper}; ${name} += ${pick([1, 1, 1, 1, 2])}`;
    const down = `${name} = ${upper}; ${name} > ${lower}; ${name}--`;
    return `for (int ${pick([up, up, up, down])}) { ${block([...names, name])} }`;
  };
  const statement = (names: string[]): string => {
    const guard =
      between(0, 7) === 0 ? `if (${pick(names)} ${pick(["==", "!=", "<"])} ${pick([...names, "2"])} + 1) ` : "";
    return `${guard}${cell(names)} = ${cell(names)} + ${pick([cell(names), "1"])};`;
  };
  const block = (names: string[]): string =>
    Array.from({ length: pick([1, 1, 2]) }, () => (between(1, 3) > names.length ? loop(names) : statement(names))).join(
      " ",
    );
  // The last loop keeps the region alive where the bounds leave all others empty.
  return `${block([])} for (i: 0, n) z[i] = x[i + 20];`;
}
