/** Random JSON SCoPs with schedules that no C nest has, and their results by sorting all instances by time. */
import { Dice } from "../../../random/dice.js";

/** Text that both JavaScript and the notation of sets read, but for `mod` and `floor`. */
interface Piece {
  readonly iterators: readonly string[];
  readonly conditions: readonly string[];
  readonly times: readonly string[];
  readonly body: string;
}

export const CELLS = 40;
const ARRAYS = ["A", "B"];

function pieceOf(dice: Dice, isFirst: boolean, usual: readonly string[]): Piece {
  const iterators = ["i", "j"].slice(0, dice.pick([0, 1, 1, 1, 2, 2, 2]));
  const any = (): string => (iterators.length > 0 ? dice.pick(iterators) : "1");
  const odd = [
    `${any()} mod 2 == 0`,
    `${any()} <= ${any()}`,
    `${any()} + ${any()} >= 2`,
    `(${any()} < 2 || ${any()} > 3)`,
  ];
  const conditions = [
    ...iterators.flatMap((name) => [`${name} >= ${dice.pick([0, 0, 0, 1])}`, `${name} < n`]),
    ...(dice.chance(0.3) ? [dice.pick(odd)] : []),
  ];
  const times = usual.map((time) => {
    if (time === "text") return isFirst ? "0" : String(dice.between(0, 2));
    if (dice.chance(0.85)) return iterators.includes(time.at(-1)!) ? time : dice.pick(["0", "-9", "n"]);
    return dice.pick([
      `-${any()}`,
      `${any()} + ${any()}`,
      `floor(${any()}/2)`,
      `${any()} mod 3`,
      `2*${any()} + 1`,
      `floor(${any()}/2) + floor(${any()}/3)`,
    ]);
  });
  const subscript = (): string => dice.pick([any(), any(), `${any()} + 1`, `${any()} + ${any()}`, `9 - ${any()}`]);
  const cell = (): string =>
    dice.pick(["s", "s", `${dice.pick(ARRAYS)}[${subscript()}]`, `${dice.pick(ARRAYS)}[${subscript()}]`]);
  const target = isFirst ? dice.pick(["s", cell()]) : cell();
  const update = isFirst
    ? `${target} = B[${subscript()}] + 1;`
    : `${target} ${dice.pick(["=", "=", "+=", "^="])} ${cell()} * 3 + ${dice.pick([cell(), any()])};`;
  const body = dice.chance(0.15) ? `if (${cell()} > ${cell()}) ${update}` : update;
  return { iterators, conditions, times, body };
}

export function randomScop(seed: number): { scop: object; resultsFor: (n: number) => number[] } {
  const dice = new Dice(seed);
  const usual = dice.pick([
    ["i", "text", "j"],
    ["-i", "text", "j", "text"],
    ["i", "j", "text"],
    ["j", "text", "i"],
    ["i"],
  ]);
  const pieces = dice.several(2, 4, (at) => pieceOf(dice, at === 0, usual));
  const scop = {
    name: `scop_${seed}`,
    parameters: ["n"],
    arrays: [...ARRAYS.map((name) => ({ name, type: "unsigned", extents: [CELLS] })), { name: "s", type: "unsigned" }],
    statements: [
      ...pieces.map(({ iterators, conditions, times, body }) => ({
        domain: `{ S[${iterators.join()}] : ${["n >= 0", ...conditions].join(" and ").replaceAll("==", "=").replaceAll("||", "or")} }`,
        schedule: `{ S[${iterators.join()}] -> [${times.join()}] }`,
        body,
      })),
      // So that `s` is always passed by its address.
      { domain: "{ S[] }", schedule: "{ S[] -> [-99] }", body: "s = 5;" },
    ],
  };
  return { scop, resultsFor: (n) => resultsOf(pieces, n) };
}

/** The cells of `A` and `B`, then `s`. Cell `k` of the arrays starts as `k * k`. */
function resultsOf(pieces: readonly Piece[], n: number): number[] {
  const memory = Uint32Array.from({ length: 2 * CELLS + 1 }, (_, k) => (k < 2 * CELLS ? k * k : 5));
  const state = { n, A: memory, B: memory.subarray(CELLS), s: memory.subarray(2 * CELLS) };
  const compile = (text: string): ((point: object) => number) => {
    const script = text.replaceAll("mod", "%").replaceAll("floor", "Math.floor").replace(/\bs\b/g, "s[0]");
    return new Function("{ n, A, B, s, i, j }", script) as (point: object) => number;
  };
  const instances = pieces.flatMap(({ iterators, conditions, times, body }) => {
    const [exists, run] = [compile(`return ${["true", ...conditions].join(" && ")}`), compile(body)];
    const clocks = times.map((time) => compile(`return ${time}`));
    return Array.from({ length: n ** iterators.length }, (_, at) =>
      iterators.length === 2 ? { ...state, i: Math.floor(at / n), j: at % n } : { ...state, i: at },
    )
      .filter(exists)
      .map((point) => ({ time: clocks.map((clock) => clock(point)), run: () => run(point) }));
  });
  instances.sort((a, b) => a.time.map((value, at) => value - b.time[at]!).find((gap) => gap !== 0) ?? 0);
  for (const { run } of instances) run();
  return [...memory];
}
