import { describe, expect, test } from "vitest";
import { certify } from "../../src/check/certificate.js";
import type { Assign } from "../../src/ir/action.js";
import { operandsOf } from "../../src/ir/expression.js";
import { bandOf, statementsOf, type Mark, type ScheduleTree } from "../../src/ir/schedule-tree.js";
import type { Scop } from "../../src/ir/scop.js";
import { DOUBLE, INT } from "../../src/ir/types.js";
import { substitute, substituteConstraint } from "../../src/polyhedral/affine.js";
import { parseAffine, parseConstraints } from "../../src/polyhedral/notation.js";
import { piecesOf } from "../../src/polyhedral/set.js";
import { assign, loop, scopOf, where, type Part } from "../analysis/small-scops.js";

const check = (scop: Scop, tree: ScheduleTree, reassociate = false) =>
  certify(scop, tree, { reassociate }) ?? "certified";

/** In these texts a capital letter is a counter, and `x0` a cell variable. */
const rename = (name: string) => (/^[A-Z]/.test(name) ? `@${name}` : name.replace(/^x(?=\d)/, "$"));
const value = (text: string) => substitute(parseAffine(text), rename);
const condition = (text: string) =>
  piecesOf(parseConstraints(text))[0]!.map((each) => substituteConstraint(each, rename));

const PARALLEL: Mark = { kind: "parallel", balance: "even", reductions: [] };
const leaf = (statement = "S0"): ScheduleTree => ({ kind: "leaf", statement });
const sequence = (...children: ScheduleTree[]): ScheduleTree => ({ kind: "sequence", children });
const forAll = <T>(child: ScheduleTree, item: T) => new Map(statementsOf(child).map((id) => [id, item]));
const filter = (text: string, child = leaf()): ScheduleTree => ({
  kind: "filter",
  conditions: forAll(child, condition(text)),
  child,
});
const choice = (text: string, child: ScheduleTree, otherwise: ScheduleTree): ScheduleTree => ({
  kind: "choice",
  cases: [{ label: "full", condition: condition(text), child }],
  otherwise,
});
const dimensions = (layout: Record<string, string>) =>
  Object.entries(layout).map(([position, size]) => ({ position: value(position), size: value(size) }));

function band(members: Record<string, string | [string, Mark]>, child = leaf()): ScheduleTree {
  return bandOf(
    Object.entries(members).map(([name, member]) => {
      const [text, mark] = typeof member === "string" ? [member] : member;
      return { counter: `@${name}`, schedule: forAll(child, value(text)), mark };
    }),
    child,
  );
}

describe("instances", () => {
  const fill = scopOf([loop("i", 0, "n", assign("a[i]", 1))]);
  const line = band({ I: "i" });

  test.each<[string, ScheduleTree, RegExp]>([
    ["filters that partition", sequence(filter("i < 3", line), filter("i >= 3", line)), /certified/],
    [
      "filters on a counter",
      band({ T: "floor(i/4)" }, sequence(filter("i = 4T", line), filter("i > 4T", line))),
      /certified/,
    ],
    ["a gap between filters", sequence(filter("i < 3", line), filter("i > 3", line)), /never run/],
    ["overlapping filters", sequence(filter("i <= 3", line), filter("i >= 3", line)), /twice/],
    ["a repeated leaf", sequence(line, line), /twice/],
    ["a missing statement", sequence(), /never run/],
    ["a case that leaves out what cannot be there", choice("n <= 0", sequence(), line), /certified/],
    ["a case that leaves out instances", choice("n <= 1", sequence(), line), /never run/],
    ["an empty otherwise that is never needed", choice("n >= 1", line, sequence()), /certified/],
    ["a tile without its points", band({ T: "floor(i/4)" }), /determine/],
    ["a quotient and a remainder", band({ T: "floor(i/4)", R: "i % 4" }), /certified/],
    ["a case on an inner counter", choice("I >= 0", line, line), /not in scope/],
    ["a counter used twice", band({ I: "i" }, line), /taken/],
    ["an unknown statement", sequence(line, leaf("S9")), /unknown/],
  ])("%s", (_, tree, verdict) => expect(check(fill, tree)).toMatch(verdict));
});

describe("order and marks", () => {
  const sweep = scopOf([
    loop("t", 0, "n", loop("i", 1, "n", assign("a[i]", [["a[i - 1]", "*", "a[i]"], "+", "a[i + 1]"]))),
  ]);
  const points = band({ T: "t", I: "t + i" });

  test.each<[string, ScheduleTree, RegExp]>([
    ["skewed tiles", band({ A: "floor(t/16)", B: "floor((t + i)/32)" }, points), /certified/],
    ["tiles without the skew", band({ A: "floor(t/16)", B: "floor(i/32)" }, points), /@B reverses/],
    [
      "a wavefront",
      band({ W: "floor(t/16) + floor((t + i)/32)", B: ["floor((t + i)/32)", PARALLEL] }, points),
      /certified/,
    ],
    [
      "parallel tiles without a wavefront",
      band({ A: "floor(t/16)", B: ["floor((t + i)/32)", PARALLEL] }, points),
      /carries/,
    ],
    ["an interchange", band({ I: "i", T: "t" }), /@I reverses/],
    ["a reversal", band({ T: "t", I: "-i" }), /@I reverses/],
    ["a simd recurrence", band({ T: "t", I: ["i", { kind: "simd" }] }), /simd member @I carries/],
    ["a vector recurrence", band({ T: "t", I: ["i", { kind: "vector", count: 4, lanes: 4 }] }), /carries/],
    ["an unrolled recurrence", band({ T: "t", I: ["i", { kind: "unroll", count: 4 }] }), /certified/],
    [
      "a split in the wrong order",
      band({ T: "t" }, sequence(filter("i >= 5", band({ I: "i" })), filter("i < 5", band({ I: "i" })))),
      /sequence reverses/,
    ],
    ["a fault in one case", band({ T: "t" }, choice("T = 7", band({ I: "-i" }), band({ I: "i" }))), /reverses/],
    [
      "an otherwise that needs the negated condition",
      choice("n >= 3", points, band({ T: "t", I: ["i", PARALLEL] })),
      /certified/,
    ],
  ])("%s", (_, tree, verdict) => expect(check(sweep, tree)).toMatch(verdict));
});

describe("reductions", () => {
  const sum = (...more: Part[]) => [
    loop("i", 0, "n", loop("j", 0, "n", assign("s[0]", ["s[0]", "+", "a[i][j]"]), ...more)),
  ];
  const listing = (subscript: string, operator: "+" | "*" = "+"): Mark => ({
    ...PARALLEL,
    reductions: [{ array: "s", subscripts: [value(subscript)], operator }],
  });
  const swapped = band({ J: "j", I: "i" });

  test("updates may be swapped only where neither bits nor overflow can change", () => {
    expect(check(scopOf(sum()), swapped)).toBe("certified");
    expect(check(scopOf(sum(), { type: INT }), swapped)).toMatch(/reverses/);
    expect(check(scopOf(sum(), { type: DOUBLE }), swapped)).toMatch(/reverses/);
    expect(check(scopOf(sum(), { type: DOUBLE }), swapped, true)).toBe("certified");
  });

  test("updates run at once only in a loop that lists their cell and operator", () => {
    const parallel = (mark: Mark) => band({ J: ["-j", mark], I: "i" });
    expect(check(scopOf(sum(), { type: INT }), parallel(listing("0")))).toBe("certified");
    expect(check(scopOf(sum()), parallel(PARALLEL))).toMatch(/carries/);
    expect(check(scopOf(sum()), parallel(listing("1")))).toMatch(/not as its update/);
    expect(check(scopOf(sum()), parallel(listing("0", "*")))).toMatch(/not as its update/);
    expect(check(scopOf(sum()), parallel(listing("n - 5")))).toMatch(/not as its update/);
    expect(check(scopOf(sum(), { type: DOUBLE }), parallel(listing("0")))).toMatch(/not as its update/);
    expect(check(scopOf(sum()), band({ I: ["i", listing("0")], J: ["j", { kind: "simd" }] }))).toMatch(/simd member/);
  });

  test("a listed array has no other use in the loop", () => {
    const tree = band({ I: ["i", listing("0")], J: "j" }, sequence(leaf(), leaf("S1")));
    expect(check(scopOf(sum(assign("b[i][j]", "a[i][j]"))), tree)).toBe("certified");
    expect(check(scopOf(sum(assign("b[i][j]", "s[j]"))), tree)).toMatch(/S1 touches/);
  });
});

describe("pipelines", () => {
  const stages = (temporary = ["t"], result = "b[i]") =>
    scopOf([loop("i", 0, "n", assign("t[i]", "a[i]")), loop("i", 2, "n", assign(result, ["t[i - 2]", "+", "t[i]"]))], {
      temporary,
    });
  const together = (mark?: Mark) => band({ I: mark ? ["i", mark] : "i" }, sequence(leaf(), leaf("S1")));
  const buffer = (child: ScheduleTree, position: string, size: string, window?: string): ScheduleTree => ({
    kind: "promote",
    role: "private",
    buffer: "buffer",
    array: "t",
    dimensions: [{ position: value(position), size: value(size), ...(window && { window: value(window) }) }],
    child,
  });
  const ring = (size = "3", window = "I - 2", child = together()) => buffer(child, "x0", size, window);
  const strips = (steps: Record<string, number>, child: ScheduleTree): ScheduleTree => {
    const warmUp = new Map(Object.entries(steps).map(([id, count]) => [id, { time: value("i"), steps: count }]));
    return bandOf(
      [{ counter: "@T", schedule: forAll(child, value("floor(i/8)")), tile: 8, warmUp, mark: PARALLEL }],
      child,
    );
  };
  const apart = sequence(band({ I: "i" }), band({ I: "i" }, leaf("S1")));

  test.each<[string, Scop, ScheduleTree, RegExp]>([
    ["a ring", stages(), ring(), /certified/],
    ["a ring that is too short", stages(), ring("2"), /outside the buffer/],
    ["a window that lags", stages(), ring("3", "I - 3"), /outside the buffer/],
    ["a window that moves back", stages(), ring("3", "-I"), /slide forwards/],
    ["a ring before a vector loop", stages(), ring("3", "I - 2", together({ kind: "simd" })), /no sequential loop/],
    ["a ring before two loops", stages(), ring("3", "I - 2", apart), /no sequential loop/],
    ["strips that start early enough", stages(), strips({ S0: 2 }, ring()), /certified/],
    ["strips that start too late", stages(), strips({ S0: 1 }, ring()), /between private buffers/],
    ["strips that don't overlap", stages(), strips({}, ring()), /between private buffers/],
    ["a consumer that starts earlier too", stages(["t", "b"]), strips({ S0: 2, S1: 1 }, ring()), /runs twice/],
    [
      "a buffer for a strip and its overlap",
      stages(),
      strips({ S0: 2 }, buffer(apart, "x0 - 8T + 2", "10")),
      /certified/,
    ],
    ["a buffer without room for the overlap", stages(), strips({ S0: 2 }, buffer(apart, "x0 - 8T", "10")), /outside/],
    ["strips that share what they repeat", stages([]), strips({ S0: 2 }, together()), /runs twice/],
    ["one buffer for all strips", stages(), buffer(strips({ S0: 2 }, together()), "x0", "n"), /runs twice/],
    ["a result in the place of the input", stages(["t"], "a[i]"), strips({ S0: 2 }, ring()), /repeats an end/],
  ])("%s", (_, scop, tree, expected) => {
    expect(check(scop, tree)).toMatch(expected);
  });
});

describe("private buffers", () => {
  const rows = (fill: Part, temporary = ["row"]) =>
    scopOf([loop("i", 0, "n", loop("j", 0, "n", fill), loop("j", 0, "n", assign("b[i][j]", "row[n - 1 - j]")))], {
      temporary,
    });
  const fill = assign("row[j]", "a[i][j]");
  const [first, second] = [band({ J: "j" }), band({ J: "j" }, leaf("S1"))];
  const own = (child: ScheduleTree, layout: Record<string, string> = { x0: "n" }): ScheduleTree => ({
    kind: "promote",
    role: "private",
    buffer: "buffer",
    array: "row",
    dimensions: dimensions(layout),
    child,
  });
  const each = (child: ScheduleTree) => band({ I: ["i", PARALLEL] }, child);
  const both = sequence(first, second);

  test.each<[string, Scop, ScheduleTree, RegExp]>([
    ["a buffer for each iteration", rows(fill), each(own(both)), /certified/],
    ["a buffer in each branch", rows(fill), each(choice("I >= 2", own(both), own(both))), /certified/],
    ["no buffer", rows(fill), each(both), /carries/],
    ["one buffer for all threads", rows(fill), own(each(both)), /carries/],
    ["a wrong order inside the run", rows(fill), each(own(sequence(second, first))), /reverses/],
    ["two buffers that pass a value", rows(fill), each(sequence(own(first), own(second))), /passes/],
    ["an access outside the buffer", rows(fill), each(sequence(own(first), second)), /under 0/],
    ["nested buffers", rows(fill), each(own(own(both))), /under 2/],
    ["a buffer that is too short", rows(fill), each(own(both, { x0: "n - 1" })), /outside/],
    ["a negative position", rows(fill), each(own(both, { "x0 - 1": "n" })), /outside/],
    ["cells that share a position", rows(fill), each(own(both, { "x0 % 8": "8" })), /share/],
    ["an array that lives on", rows(fill, []), each(own(both)), /no temporary/],
    ["cells that an iteration inherits", rows(where("i = 0 or j >= 1", fill)), each(own(both)), /passes/],
    ["cells that may be inherited", rows(assign("row[j]", 1, "a[i][j]")), each(own(both)), /passes/],
  ])("%s", (_, scop, tree, verdict) => expect(check(scop, tree)).toMatch(verdict));
});

describe("packed operands", () => {
  const product = (operand: string, predicate?: string) =>
    scopOf(
      [
        loop(
          "i",
          0,
          "n",
          loop(
            "j",
            0,
            "n",
            loop("k", 0, "n", assign("c[i][j]", ["c[i][j]", "+", ["a[i][k]", "*", operand]], predicate)),
          ),
        ),
      ],
      { type: DOUBLE },
    );
  const packed = (scop: Scop, layout: Record<string, string>, within = "full") => {
    const [action] = scop.statements[0]!.body;
    const { value: sum } = (action!.kind === "if" ? action!.whenTrue[0] : action) as Assign;
    const operand = operandsOf(operandsOf(sum)[1]!)[1]!;
    const points = band({ I: "i", J: "j", K: "k" });
    const child = choice("8T + 7 < n", points, points);
    return check(
      scop,
      band(
        { T: "floor(j/8)" },
        {
          kind: "promote",
          role: "pack",
          buffer: "panel",
          statement: "S0",
          value: operand,
          within,
          dimensions: dimensions(layout),
          child,
        },
      ),
    );
  };
  const panel = { K: "n", "J - 8T": "8" };

  test("a panel of an unchanged operand", () => expect(packed(product("b[k][j]"), panel)).toBe("certified"));
  test("a panel that is too narrow", () =>
    expect(packed(product("b[k][j]"), { K: "n", "J - 8T": "7" })).toMatch(/outside/));
  test("a layout that forgets a counter", () => expect(packed(product("b[k][j]"), { K: "n" })).toMatch(/share/));
  test("an operand that the run writes first", () => expect(packed(product("c[k][j]"), panel)).toMatch(/may change/));
  test("an operand that only other runs write", () =>
    expect(packed(product("c[i][j - 8]"), { I: "n", "J - 8T": "8" })).toBe("certified"));
  test("an operand that an instance may skip", () =>
    expect(packed(product("b[k][j]", "p[k]"), panel)).toMatch(/not every instance/));
  test("an unknown case", () => expect(packed(product("b[k][j]"), panel, "other")).toMatch(/needs one case/));

  const shared = (firstPredicate: string | undefined, secondLayout: Record<string, string>) => {
    const copy = (target: string) => assign(target, "b[j]");
    const first = firstPredicate ? where(firstPredicate, copy("c[j]")) : copy("c[j]");
    const scop = scopOf([loop("j", 0, "n", first, copy("d[j]"))], { type: DOUBLE });
    const points = band({ J: "j" }, sequence(leaf("S0"), leaf("S1")));
    const packOf = (at: number, layout: Record<string, string>, child: ScheduleTree): ScheduleTree => ({
      kind: "promote",
      role: "pack",
      buffer: "panel",
      statement: `S${at}`,
      value: (scop.statements[at]!.body[0] as Assign).value,
      within: "full",
      dimensions: dimensions(layout),
      child,
    });
    return check(scop, packOf(0, { J: "n" }, packOf(1, secondLayout, choice("n > 7", points, points))));
  };
  test("one panel for two statements", () => expect(shared(undefined, { J: "n" })).toBe("certified"));
  test("one panel in two layouts", () => expect(shared(undefined, { "J + 1": "n + 1" })).toMatch(/not filled/));
  test("a panel that its first statement fills in part", () =>
    expect(shared("j > 0", { J: "n" })).toMatch(/not filled/));
});
