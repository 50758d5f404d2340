/** Seeded random loop programs, dense in reused scalars, scratch rows and updates. */
import { assign, backwards, loop, where, type Part, type Value } from "./small-scops.js";

/** How many programs a property test tries. */
export const SEEDS = Number(process.env.LOOPWRIGHT_SEEDS ?? 150);

export class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]!);
  }
}

/** `size` is the upper bound of most loops: the parameter `n`, or a constant. */
export function randomParts(dice: Dice, size: string, outer: string[] = []): Part[] {
  const subscript = () => {
    const name = dice.pick(outer.length > 0 ? outer : ["0"]);
    return dice.pick([name, name, name, name, name, `${name} - 1`, `${name} + 1`, "0", `${size} - 1 - ${name}`]);
  };
  const row = () => `row[${dice.below(8) === 0 ? "?" : subscript()}]`;
  const result = () => `c[${outer[0] ?? 0}][${outer[1] ?? 0}]`;
  const cell = () => dice.pick([() => "s", () => "t", row, () => `a[${subscript()}][${subscript()}]`, result])();
  const value = (): Value =>
    dice.pick([cell, () => `b[${subscript()}]`, (): Value => [cell(), "+", [cell(), "*", 3]]])();
  const nest = (body: (inner: string[]) => Part[]): Part => {
    const name = "ijk"[outer.length]!;
    const part = loop(
      name,
      dice.pick([0, 0, 0, 1]),
      dice.pick([size, size, size, ...outer]),
      ...body([...outer, name]),
    );
    return dice.below(6) === 0 ? backwards(part) : part;
  };
  const scalar = () => dice.pick(["s", "t"]);
  const simple = [
    () => [assign(cell(), value(), dice.below(6) === 0 ? [value(), "&", 1] : undefined)],
    () => [assign(scalar(), value())],
    (target = cell()) => [assign(target, [target, "+", value()])],
    () => [where(`${dice.pick([...outer, size])} ${dice.pick([">= 2", "<= 1", "% 2 = 0"])}`, assign(cell(), value()))],
  ];
  const deeper = () => [nest((inner) => randomParts(dice, size, inner))];
  const nested = [
    deeper,
    deeper,
    (sum = scalar()) => [
      assign(sum, value()),
      nest((inner) => [assign(sum, [sum, "+", dice.pick([value(), `c[${inner[0]}][${inner.at(-1)}]`])])]),
      assign(result(), dice.pick<Value>([sum, [sum, "*", 5], [sum, "+", value()]])),
    ],
    (part = scalar()) => [
      assign(part, value()),
      nest((inner) => [assign(`a[${inner[0]}][${inner.at(-1)}]`, [part, "+", value()])]),
    ],
    () => [
      nest((inner) => [assign(`row[${inner.at(-1)}]`, value())]),
      nest((inner) => [assign(`c[${inner[0]}][${inner.at(-1)}]`, `row[${inner.at(-1)}]`)]),
    ],
  ];
  const choices =
    outer.length === 0 ? [deeper, deeper, deeper, simple[0]!] : outer.length < 3 ? [...simple, ...nested] : simple;
  return Array.from({ length: 1 + dice.below(2) }, () => dice.pick<() => Part[]>(choices)()).flat();
}
