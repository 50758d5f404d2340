import { expect, it } from "vitest";
import { parse } from "yaml";
import { index } from "../../src/ir/expression.js";
import { printTree } from "../../src/ir/print-tree.js";
import type { ScheduleTree } from "../../src/ir/schedule-tree.js";
import { DOUBLE } from "../../src/ir/types.js";
import { affine, atLeast, equal } from "../../src/polyhedral/affine.js";

it("prints every kind of node as YAML", () => {
  const leaf: ScheduleTree = { kind: "leaf", statement: "S0" };
  const dimensions = [{ position: affine("i"), size: affine("n") }];
  const value = { kind: "element", type: DOUBLE, array: "B", subscripts: [index("i")] } as const;
  const pack: ScheduleTree = {
    kind: "promote",
    role: "pack",
    buffer: "panel",
    statement: "S0",
    value,
    within: "full",
    dimensions,
    child: leaf,
  };
  const children: ScheduleTree[] = [
    { kind: "filter", conditions: new Map([["S0", [equal("i", 0)]]]), child: leaf },
    { kind: "promote", role: "private", buffer: "row", array: "t", dimensions: [], child: leaf },
    { kind: "choice", cases: [{ label: "full", condition: [atLeast("n", 0)], child: pack }], otherwise: leaf },
  ];
  const member = {
    counter: "@i",
    schedule: new Map([["S0", affine("i")]]),
    coincident: true,
    mark: { kind: "unroll", count: 4 },
  } as const;
  const child = { leaf: "S0" };
  const packed = { promote: "panel", pack: "B in S0", within: "full", layout: ["0 <= i < n"], child };
  expect(
    parse(printTree({ kind: "band", members: [member], permutable: true, child: { kind: "sequence", children } })),
  ).toEqual({
    band: [{ "@i": "{ S0 -> i }", coincident: true, mark: "unroll 4" }],
    permutable: true,
    child: {
      sequence: [
        { filter: "{ S0 : i = 0 }", child },
        { promote: "row", private: "t", layout: [], child },
        { choice: [{ case: "full", when: "n >= 0", child: packed }], otherwise: child },
      ],
    },
  });
});
