import { expect, test } from "vitest";
import { expressionsOfProgram } from "../../src/ir/uses.js";
import { outline, type Outlined } from "../../src/codegen/outline.js";
import { binary, nodesOf, type Local } from "../../src/ir/expression.js";
import type { Node } from "../../src/ir/loop-ast.js";
import { DOUBLE } from "../../src/ir/types.js";
import { array, assign, at, captured, cell, loop, parameter, program } from "./c/fixture.js";

const local = (name: string): Local => ({ kind: "local", type: DOUBLE, name });
const arrays = [
  array("a", 2),
  array("x", 1, { kind: "nested", base: "p", suffixes: [".x"] }),
  array("r", 2, { kind: "rows", base: "r" }),
  array("scale", 0),
  array("sum", 0),
];
const team: Node[] = [
  loop("i", "n - 1", [
    assign(cell("a", ["i", "t"]), binary("*", cell("x", ["i"]), captured("m->gain"))),
    assign(cell("own", ["i"]), binary("*", cell("r", ["i", "t"]), cell("scale", []))),
    { kind: "assign", target: local("last"), value: binary("+", local("first"), cell("small", ["0"])) },
    assign(cell("sum", []), cell("own", ["i"])),
  ]),
];
const whole = program(
  { parameters: [parameter("n")], arrays },
  [
    { kind: "declare", local: local("first") },
    { kind: "declare", local: local("last") },
    { kind: "buffer", name: "small", type: DOUBLE, size: 4 },
    loop("t", "n - 1", [{ kind: "team", body: team }]),
  ],
  { buffers: [{ name: "own", type: DOUBLE, size: [at("n")], perThread: true }] },
);

const summaryOf = ({ captures }: Outlined) =>
  captures
    .map((one) => `${one.kind} ${one.name.replace(/#.*/, "")}${"written" in one && one.written ? " written" : ""}`)
    .sort();

test("captures what a body takes from outside, and nothing that it declares", () => {
  expect(summaryOf(outline(whole.body, whole))).toEqual([
    ...["counter a_stride", "counter n", "counter thread_pitch", "counter x_stride", "local m_gain", "local scale"],
    ...["pointer a written", "pointer own written", "pointer r", "pointer sum written", "pointer x"],
  ]);
});

test("leaves no text of the user's, and one subscript but for a table of rows", () => {
  const leaves = expressionsOfProgram(outline(whole.body, whole).body).flatMap((expression) => nodesOf(expression));
  expect(leaves.filter(({ kind }) => kind === "captured")).toEqual([]);
  const ranks = Object.fromEntries(
    leaves.flatMap((leaf) => (leaf.kind === "element" ? [[leaf.array, leaf.subscripts.length]] : [])),
  );
  expect(ranks).toEqual({ a: 1, x: 1, own: 1, r: 2, small: 1, sum: 1 });
});

test("passes a team the stack buffers and written locals by address, alike inside an outlined body", () => {
  const direct = summaryOf(outline(team, whole));
  expect(direct).toEqual(expect.arrayContaining(["counter t", "local first", "pointer last written", "pointer small"]));
  const outer = outline(whole.body, whole);
  const [inner] = (outer.body.at(-1) as { body: readonly { body: Node[] }[] }).body;
  const nested = outline(inner!.body, whole, outer);
  expect(summaryOf(nested)).toEqual(direct);
  expect(new Set(nested.captures.map(({ source }) => source.kind))).toEqual(new Set(["variable", "local"]));
});
