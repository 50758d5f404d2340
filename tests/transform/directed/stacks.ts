/** Random nests under random stacks of pragmas, with the order after each pragma as plain vectors of numbers. */
import { Dice } from "../../random/dice.js";

type Point = { statement: number; counters: number[]; iterators: number[] };
type Value = (point: Point, n: number) => number;

/** One loop around a statement, or its place in a sequence. */
interface Dimension {
  value: Value;
  first?: (n: number) => number;
  last?: (n: number) => number;
  isLoop: boolean;
  mark?: "parallel" | "vectorize";
}

interface Shape {
  header: (name: string) => string;
  counters: (n: number) => number[];
  /** The iterator of the model for a value of the counter, and whether it counts down. */
  iterator: (counter: number) => number;
  sign: number;
}

const range = (from: number, to: number, step = 1) =>
  Array.from({ length: Math.max(0, Math.floor((to - from) / step) + 1) }, (_, at) => from + at * step);
const up = (low: number): Shape => ({
  header: (i) => `for (int ${i} = ${low}; ${i} < n; ${i}++)`,
  counters: (n) => range(low, n - 1),
  iterator: (i) => i,
  sign: 1,
});
const SHAPES: Shape[] = [
  up(0),
  up(0),
  up(1),
  { ...up(0), header: (i) => `for (int ${i} = 1; ${i} <= 4; ${i}++)`, counters: () => range(1, 4) },
];

interface Access {
  array: string;
  /** For each subscript, a loop and an offset. */
  subscripts: [number, number][];
}

export interface Stack {
  body: string;
  /** The pragmas in the order in which they apply, each with its line in the body and the orders of the statements. */
  steps: { line: string; orders: Dimension[][] }[];
  original: Dimension[][];
  points: (n: number) => Point[];
  accesses: Access[][];
}

const NAMES = ["i", "j", "k"];
const place = (at: number): Dimension => ({ value: () => at, isLoop: false });
const originOf = (loop: Dimension, n: number) => loop.first?.(n) ?? 0;

function groups(loop: Dimension, size: number): Dimension {
  const { first, last } = loop;
  return {
    isLoop: true,
    value: (point, n) => Math.floor((loop.value(point, n) - originOf(loop, n)) / size),
    first: first && (() => 0),
    last: last && ((n) => Math.floor((last(n) - originOf(loop, n)) / size)),
  };
}

/** A pragma that fits these loops, and what it makes of them. */
function randomStep(dice: Dice, loops: Dimension[]): [string, (loops: Dimension[]) => Dimension[]] {
  const depth = loops.findIndex(({ isLoop }) => !isLoop);
  const isMarked = loops.some(({ mark }) => mark);
  const isVector = loops.some(({ mark }) => mark === "vectorize");
  const kind = dice.weighted({
    tile: loops.length > 5 || isVector ? 0 : 3,
    interchange: depth > 1 && !isVector ? 4 : 0,
    skew: depth > 1 ? 2 : 0,
    reverse: 2,
    unroll: loops.length > 5 ? 0 : 1,
    jam: loops.length > 5 ? 0 : 2,
    parallel: isMarked ? 0 : 2,
    vectorize: isMarked || loops.slice(1).some(({ isLoop }) => isLoop) ? 0 : 2,
  });
  const count = dice.between(2, 3);
  if (kind === "tile") {
    const sizes = dice.several(1, Math.min(2, depth), () => dice.between(2, 3));
    return [
      `omp tile sizes(${sizes.join(", ")})`,
      (old) => [
        ...sizes.map((size, at) => ({ ...groups(old[at]!, size), mark: old[at]!.mark })),
        ...old.map((loop, at) => (at < sizes.length ? { ...loop, last: undefined, mark: undefined } : loop)),
      ],
    ];
  }
  if (kind === "interchange") {
    const order = dice.shuffled(range(0, dice.between(1, Math.min(depth, 3) - 1)));
    const text = `omp interchange permutation(${order.map((at) => at + 1).join(", ")})`;
    return [text, (old) => [...order.map((at) => old[at]!), ...old.slice(order.length)]];
  }
  if (kind === "skew") {
    const factor = dice.pick([1, 1, 2, -1]);
    return [
      `loopwright skew(${factor})`,
      ([outer, inner, ...rest]) => [
        outer!,
        {
          isLoop: true,
          mark: inner!.mark,
          value: (point, n) => inner!.value(point, n) + factor * outer!.value(point, n),
        },
        ...rest,
      ],
    ];
  }
  if (kind === "reverse") {
    const reversed = ({ value, first, last, mark }: Dimension): Dimension => ({
      isLoop: true,
      mark,
      value: (point, n) => -value(point, n),
      first: last && ((n) => -last(n)),
      last: first && ((n) => -first(n)),
    });
    return ["omp reverse", ([loop, ...rest]) => [reversed(loop!), ...rest]];
  }
  if (kind === "parallel" || kind === "vectorize")
    return [`loopwright ${kind}`, ([loop, ...rest]) => [{ ...loop!, mark: kind }, ...rest]];
  return [
    kind === "jam" ? `loopwright unroll_and_jam(${count})` : `omp unroll partial(${count})`,
    ([loop, ...rest]) => {
      const strip = { ...groups(loop!, count), mark: loop!.mark };
      const copy: Dimension = {
        isLoop: false,
        value: (point, n) => loop!.value(point, n) - originOf(loop!, n) - count * strip.value(point, n),
      };
      return kind === "jam" ? [strip, ...rest.slice(0, -1), copy, rest.at(-1)!] : [strip, copy, ...rest];
    },
  ];
}

SHAPES.push(
  {
    header: (i) => `for (int ${i} = n; ${i} > 0; ${i}--)`,
    counters: (n) => range(n, 1, -1),
    iterator: (i) => i,
    sign: -1,
  },
  {
    header: (i) => `for (int ${i} = 1; ${i} < n; ${i} += 2)`,
    counters: (n) => range(1, n - 1, 2),
    iterator: (i) => (i - 1) / 2,
    sign: 1,
  },
);

function dimensionOf(shape: Shape, depth: number): Dimension {
  const valueOf = (counter: number) => shape.sign * shape.iterator(counter);
  return {
    isLoop: true,
    value: (point) => shape.sign * point.iterators[depth]!,
    first: (n) => valueOf(shape.counters(n)[0] ?? 0),
    last: (n) => valueOf(shape.counters(n).at(-1) ?? 0),
  };
}

/** One perfect nest, or two loops to fuse. */
export function randomStack(seed: number): Stack {
  const dice = new Dice(seed);
  const isFusion = dice.chance(0.2);
  const depth = isFusion ? 1 : dice.pick([1, 2, 2, 2, 2, 3]);
  const shapes = range(1, depth).map(() => dice.pick(SHAPES));
  const statements = isFusion ? [shapes, [dice.pick(SHAPES)]] : dice.several(1, 2, () => shapes);
  const access = (array: string, reach: number): Access => ({
    array,
    subscripts: [Math.max(0, depth - 2), depth - 1].map((loop) => [loop, dice.between(-reach, reach)]),
  });
  const accesses = statements.map((_, at) => [access(at === 0 ? "A" : "B", 0), access(dice.pick(["A", "B"]), 1)]);
  if (depth === 1) for (const each of accesses.flat()) each.subscripts[0]![1] = each.subscripts[1]![1];
  const spell = ({ array, subscripts }: Access) =>
    array + subscripts.map(([loop, offset]) => `[${NAMES[loop]} + ${offset + 2}]`).join("");
  const texts = accesses.map(
    ([write, read]) => `${spell(write!)} = 3 * ${spell(read!)} + ${NAMES.slice(0, depth).join(" + 7 * ")};`,
  );

  const original = statements.map((own, at) => (isFusion ? [place(at)] : []).concat(own.map(dimensionOf), place(at)));
  let orders = original;
  const steps: Stack["steps"] = [];
  const record = (text: string) => {
    steps.push({ line: `#pragma ${text} /* ${steps.length} */\n`, orders });
    return steps.at(-1)!.line;
  };
  const stack = (level: number, most: number, least: number, only?: number) =>
    dice
      .several(least, most, () => {
        const [text, change] = randomStep(dice, orders[only ?? 0]!.slice(level));
        orders = orders.map((order, at) =>
          at === (only ?? at) ? [...order.slice(0, level), ...change(order.slice(level))] : order,
        );
        return record(text);
      })
      .reverse()
      .join("");

  let body = `{ ${texts.join(" ")} }`;
  if (isFusion) {
    const loops = statements.map(([shape], at) => {
      let pragma = "";
      if (dice.chance(0.25)) {
        const [text, change] = Array.from({ length: 50 }, () => randomStep(dice, orders[at]!.slice(1))).find(
          ([candidate]) => candidate === "omp reverse",
        )!;
        orders = orders.map((order, other) => (other === at ? [order[0]!, ...change(order.slice(1))] : order));
        pragma = record(text);
      }
      return `${pragma}${shape!.header("i")} ${texts[at]}\n`;
    });
    const head = orders[0]![1]!;
    orders = orders.map(([, loop, rest]) => [
      {
        isLoop: true,
        first: head.first,
        value: (point, n) => loop!.value(point, n) - loop!.first!(n) + head.first!(n),
      },
      rest!,
    ]);
    body = `${record("omp fuse")}{\n${loops.join("")}}`;
    if (dice.chance(0.4)) {
      orders = orders.map(([loop, rest]) => [{ ...loop!, mark: "parallel" }, rest!]);
      body = record("loopwright parallel") + body;
    }
  } else {
    for (let level = depth - 1; level >= 0; level--)
      body = `${level === 0 ? stack(0, 3, 1) : stack(level, dice.between(0, 1), 0)}${shapes[level]!.header(NAMES[level]!)}\n${body}`;
  }
  const points = (n: number) =>
    statements.flatMap((own, statement) =>
      own
        .reduce<number[][]>((outer, shape) => outer.flatMap((at) => shape.counters(n).map((i) => [...at, i])), [[]])
        .map((counters) => ({ statement, counters, iterators: counters.map((i, at) => own[at]!.iterator(i)) })),
    );
  return { body, steps, original, points, accesses };
}

/** Whether `a` surely runs before `b`. */
function precedes(orders: Dimension[][], a: Point, b: Point, n: number): boolean {
  for (const [at, dimension] of orders[a.statement]!.entries()) {
    const difference = orders[b.statement]![at]!.value(b, n) - dimension.value(a, n);
    if (difference !== 0) return difference > 0 && !dimension.mark;
  }
  return false;
}

/** The pairs of instances that touch one cell, one by a write, and that the orders no longer keep in turn. */
export function brokenPairs(stack: Stack, orders: Dimension[][], n: number): string[] {
  const touches = new Map<string, { point: Point; writes: boolean }[]>();
  for (const point of stack.points(n)) {
    stack.accesses[point.statement]!.forEach(({ array, subscripts }, at) => {
      const cell = `${array} ${subscripts.map(([loop, offset]) => point.counters[loop]! + offset).join()}`;
      touches.set(cell, [...(touches.get(cell) ?? []), { point, writes: at === 0 }]);
    });
  }
  return [...touches].flatMap(([cell, all]) =>
    all.flatMap((a) =>
      all
        .filter((b) => (a.writes || b.writes) && precedes(stack.original, a.point, b.point, n))
        .filter((b) => !precedes(orders, a.point, b.point, n))
        .map((b) => {
          const kind = !a.writes ? "anti" : b.writes ? "output" : "flow";
          const [source, sink] = [a, b].map(({ point }) => `S${point.statement}[${point.iterators.join()}]`);
          return `${kind} ${cell[0]} ${source} ${sink}`;
        }),
    ),
  );
}
