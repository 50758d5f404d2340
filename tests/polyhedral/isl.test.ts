import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { equal, minus, plus, times, type AffineLike, type Constraint } from "../../src/polyhedral/affine.js";
import { attempt } from "../../src/polyhedral/budget.js";
import { isFeasible } from "../../src/polyhedral/convex.js";
import { parseMap, printAffine, printUnion } from "../../src/polyhedral/notation.js";
import { setIn, type UnionMap } from "../../src/polyhedral/relation.js";
import {
  coalesce,
  constrain,
  intersect,
  lexmax,
  lexmin,
  projectOut,
  substituteSet,
  subtract,
  unite,
  type IntegerSet,
  type Optimum,
} from "../../src/polyhedral/set.js";
import { compile, findCompiler, run } from "../support/c.js";
import { isEqual } from "./membership.js";
import { type Piece, Random, seeds } from "./random.js";

type Map = UnionMap;
const compiler = findCompiler(["gcc", "clang"], ["-lisl"], "#include <isl/map.h>");
const BUDGET = 2_000_000;

/** Spelled out here, so that isl sees the input before any of our simplifications. */
function formula(piece: Piece) {
  return piece
    .map(({ kind, expression }) => `${printAffine(expression)} ${kind === "zero" ? "=" : ">="} 0`)
    .join(" and ");
}

/** Unbounded, but for the outputs where `bounds` says so. */
function randomMap(random: Random, bounds: string) {
  const piece = () =>
    random.several(1, 3, () => random.constraint(["n", "i", "j", "x", "y"], 3, random.pick([0, 0, 1])));
  return `[n] -> { ${random.several(1, 2, () => `[i, j] -> [x, y] : ${formula(piece())}${bounds}`).join("; ")} }`;
}

const [INPUT, OUTPUT] = [
  ["i", "j"],
  ["x", "y"],
];
const spaceOf = (outputs: string[]) =>
  [
    { name: "", variables: INPUT },
    { name: "", variables: outputs },
  ] as const;
const setOf = (map: Map) => setIn(map, spaceOf(OUTPUT));
const mapOf = (set: IntegerSet, outputs = OUTPUT): Map => ({
  parameters: ["n"],
  parts: [{ tuples: spaceOf(outputs), set }],
});
const renamed = (map: Map, names: Record<string, AffineLike>) => substituteSet(setOf(map), (name) => names[name]);
const graphOf = (optima: readonly Optimum[]) =>
  mapOf(
    unite(
      ...optima.map(({ domain, values }) =>
        constrain(
          domain,
          values.map((value, at) => equal(OUTPUT[at]!, value)),
        ),
      ),
    ),
  );

function isSameMap(a: Map, b: Map) {
  return [...a.parts, ...b.parts].every(({ tuples }) => isEqual(setIn(a, tuples), setIn(b, tuples)));
}

const OPERATIONS: Record<string, (a: Map, b: Map) => Map> = {
  intersect: (a, b) => mapOf(intersect(setOf(a), setOf(b))),
  subtract: (a, b) => mapOf(subtract(setOf(a), setOf(b))),
  compose: (a, b) =>
    mapOf(projectOut(intersect(renamed(a, { x: "p", y: "q" }), renamed(b, { i: "p", j: "q" })), ["p", "q"])),
  lexmin: (map) => graphOf(lexmin(setOf(map), OUTPUT)),
  lexmax: (map) => graphOf(lexmax(setOf(map), OUTPUT)),
  domain: (map) => mapOf(projectOut(setOf(map), OUTPUT), []),
  deltas: (map) => mapOf(projectOut(renamed(map, { i: minus("x", "i"), j: minus("y", "j") }), OUTPUT), []),
  coalesce: (map) => mapOf(coalesce(setOf(map))),
};

describe.skipIf(!compiler)("agrees with isl (needs libisl-dev)", () => {
  let driver: string;
  beforeAll(async () => {
    driver = (await compile(compiler!, readFileSync(new URL("isl-driver.c", import.meta.url)), ["-lisl"])).program;
  });

  async function ask(questions: string[][]) {
    const { status, stdout, stderr } = await run(driver, [], {
      input: questions.map((fields) => `${fields.join("\t")}\n`).join(""),
    });
    expect(status, stderr).toBe(0);
    return stdout.trimEnd().split("\n");
  }

  /** Undefined stands for a case that either side gave up on; nearly all must be decided. */
  function expectAgreement(verdicts: (boolean | undefined)[], cases: unknown[]) {
    expect(cases.filter((_, at) => verdicts[at] === false)).toEqual([]);
    expect(verdicts.filter(Boolean).length).toBeGreaterThan(0.85 * cases.length);
  }

  it("on the emptiness of unbounded systems with large numbers", async () => {
    const names = ["a", "b", "c", "d", "e", "f"];
    const pieces = seeds(300).map((seed) => {
      const random = new Random(seed);
      const large = () => random.pick([0, 0, 1, 6, 96, 4104, 2 ** 31 - 1, 2 ** 32, 2 ** 40]) * random.pick([1, -1]);
      return random
        .several(2, 7, (): Constraint[] => {
          const expression = plus(random.affine(names, 9), times(random.pick(names), seed % 2 ? large() : 0), large());
          const opposite = plus(times(expression, -1), Math.abs(large()) + random.between(0, 4));
          return [expression, opposite]
            .slice(0, random.between(1, 2))
            .map((side) => ({ kind: "nonnegative", expression: side }));
        })
        .flat();
    });
    const questions = pieces.map((piece) => ["empty", `{ [] -> [${names.join(", ")}] : ${formula(piece)} }`]);
    const answers = await ask(questions);
    expectAgreement(
      pieces.map((piece, at) => (answers[at] === "gave up" ? undefined : answers[at] === `${!isFeasible(piece)}`)),
      questions,
    );
  });

  it.each(Object.keys(OPERATIONS))("on %s", async (operation) => {
    const bounds = operation.startsWith("lex") ? " and -3 <= x <= n and 0 <= y <= i" : "";
    const questions = seeds(30).map((seed) => {
      const random = new Random(seed);
      return [operation, randomMap(random, bounds), randomMap(random, bounds)];
    });
    const verdicts = (await ask(questions)).map((answer, at) => {
      const [, a, b] = questions[at]!;
      if (answer === "gave up") return undefined;
      const ours = attempt(BUDGET, () => OPERATIONS[operation]!(parseMap(a!), parseMap(b!)));
      try {
        return ours && attempt(BUDGET, () => isSameMap(ours, parseMap(answer)));
      } catch (error) {
        if (String(error).includes("too complex")) return undefined;
        throw error;
      }
    });
    expectAgreement(verdicts, questions);
  });

  it("on what we read and print", async () => {
    const texts = [
      ...seeds(60).map((seed) => randomMap(new Random(seed), "")),
      "[n] -> { S[i, i'] -> A[-i mod 3, 2i' % 5, 0:n] : not i = n and i' <= max(i, 3) }",
      "{ [i] -> [j = floor(i/2), k] : exists (e : k = 3e and e > j) or ceil(i/4) = k }",
    ];
    const questions = texts.map((text) => ["equal", text, printUnion(parseMap(text))]);
    expectAgreement(
      (await ask(questions)).map((answer) => (answer === "gave up" ? undefined : answer === "true")),
      questions,
    );
  });
});
