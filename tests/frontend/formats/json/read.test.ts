import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readScopJson } from "../../../../src/frontend/formats/json/read.js";
import { InputError } from "../../../../src/ir/source.js";
import { LP64 } from "../../../../src/ir/types.js";

const manual = readFileSync(new URL("../../../../docs/scop-json.md", import.meta.url), "latin1");
const [example, accesses] = [...manual.matchAll(/```json\n([^]*?)```/g)].map((match) => match[1]!) as [string, string];
const read = (text: string) => readScopJson(text, "product.json", LP64);

function errorOf(text: string): string {
  try {
    read(text);
  } catch (error) {
    if (error instanceof InputError) return `${error.place.line}:${error.place.column}: ${error.message}`;
    throw error;
  }
  return "no error";
}

const BODY = "C[i][j] += A[i][k] * B[k][j];";
const listing = (list: string) => example.replace(`"${BODY}"`, `"${BODY}", "accesses": ${list.replace(/\s+/g, " ")}`);

test("the manual's example has the accesses that the manual lists", () => {
  const [scop] = read(listing(accesses));
  expect(scop!.statements[1]!.accesses.map(({ kind, array }) => `${kind} ${array}`)).toEqual([
    "read C",
    "read A",
    "read B",
    "must-write C",
  ]);
  expect(scop!.assumptions.map(({ description }) => description)).toEqual([
    "C and A don't overlap",
    "C and B don't overlap",
  ]);
});

test("the manual's error is the one that is reported", () => {
  expect(manual).toContain(`product.json:${errorOf(example.replace("B[k][j]", "D[k][j]"))}`);
});

test("a byte-order mark, CRLF and escapes don't disturb positions", () => {
  const saved = `\xef\xbb\xbf${example.replace("C[i][j] *= beta", "\\tC[i][j] \\u002a= gamma").replaceAll("\n", "\r\n")}`;
  expect(errorOf(saved)).toBe("15:34: statements[0].body: 'gamma' is not declared");
  expect(errorOf("\xef\xbb\xbf{]")).toBe("1:2: not valid JSON: unexpected ']'");
});

test.each([
  ['"p"],', '"p",],', "4:32: not valid JSON: unexpected ']'"],
  ['"version": 1', '"version": tru', "2:17: not valid JSON: unexpected ','"],
  ['"version": 1', '"name": "x"', "3:3: the field 'name' is given twice"],
  ['"version": 1', '"version": 2', "2:14: version: expected 1, the only version that this release reads"],
  [
    '"extents"',
    '"extent"',
    "7:48: arrays[1].extent: unknown field; the known ones are name, type, extents, strides, offset, rows, temporary, restrict",
  ],
  ['"beta", "type": "double"', '"beta"', "6:5: arrays[0].type: this field is required"],
  ['"p"],', '{"name": "p", "typical": "x"}],', "4:53: parameters[2].typical: expected integer"],
  ["scaled_product", "f(); int g", "3:11: name: expected a C identifier"],
  ["scaled_product", "sqrt", "3:11: name: 'sqrt' is a name of the C library"],
  ['"beta"', '"n"', "6:15: arrays[0].name: 'n' is declared twice"],
  ['"double"', '"real"', "6:31: arrays[0].type: 'real' is no arithmetic type of C, such as double or int"],
  ['["n", "m"]', '["n", "q"]', "7:55: arrays[1].extents[1]: 'q' is not a parameter"],
  [
    '["n", "m"]',
    '["n", null]',
    "7:55: arrays[1].extents[1]: only the first extent may be null, unless the array has strides",
  ],
  ["0 <= j < m }", "0 <= j < q }", '13:55: statements[0].domain: "q" is not declared'],
  ["0 <= j < m }", "0 <= j }", "13:17: statements[0].domain: j has no upper bound"],
  [
    "S0[i, j] ->",
    "S1[i, j] ->",
    "14:19: statements[0].schedule: expected a map from S0[i, j], the tuple of the domain",
  ],
  [
    "[i, j, 0, 0] }",
    "[i, t] : t > j }",
    "14:19: statements[0].schedule: expected one affine function that gives each instance of the domain one time",
  ],
  [
    "[i, j, 0, 0] }",
    "[i, j] : i > 0 }",
    "14:19: statements[0].schedule: expected one affine function that gives each instance of the domain one time",
  ],
  ["*= beta", "*= C[i]", "15:27: statements[0].body: C takes 2 subscripts, not 1"],
  ["*= beta", "%= beta", "15:24: statements[0].body: '%=' needs integer operands"],
  ["*= beta", "= system(1)", "15:26: statements[0].body: 'system' is not one of the functions that a body may call"],
  ["*= beta", "= 1.5.2", "15:26: statements[0].body: '1.5.2' is no valid constant"],
  ["*= beta;", "= 1; } void g() {", "15:29: statements[0].body: expected an expression, found '}'"],
  ["*= beta;", "= 1;\\n#include <x>", "15:30: statements[0].body: unexpected '#'"],
  [
    "C[i][j] *= beta",
    "i++",
    "15:16: statements[0].body: only a cell of an array, a scalar or a variable of the body can be assigned",
  ],
  [
    "C[i][j] *= beta",
    "return",
    "15:16: statements[0].body: a body cannot hold 'return', only assignments, declarations, if and while",
  ],
  ["C[i][j] *=", "C[i][j + 1] *=", /^15:16: statements\[0\].body: subscript 2 of C leaves its extent, for example at /],
  ["*= beta", `= ${"(".repeat(500)}`, /nested more than 100 deep$/],
])("%s changed to %s is refused with its place", (from, to, message) => {
  expect(errorOf(example.replace(from, to))).toEqual(
    typeof message === "string" ? message : expect.stringMatching(message),
  );
});

test("listed accesses must agree with the body", () => {
  expect(errorOf(listing(accesses.replace("B[k, j]", "B[j, k]")))).toMatch(
    /accesses\[1\].relation: the body does not read these cells of B, for example at /,
  );
  expect(errorOf(listing(accesses.replace('"write"', '"read"')))).toMatch(
    /accesses: the body's write of C at 20:16 is not listed/,
  );
});

test("a write under a condition or to an unknown cell is a may-write, and division is affine only where it rounds down", () => {
  const body = "if (beta > 0) C[i][j] = 0; C[i][(int)beta] = 1; C[i / 2][(j - 3) / 2 + 1] = 2; C[i % 2][j] = 3";
  const writes = read(example.replace("C[i][j] *= beta;", body))[0]!.statements[0]!.accesses.filter(
    ({ kind }) => kind !== "read",
  );
  expect(writes.map(({ kind, subscripts }) => [kind, ...subscripts.map(Boolean)])).toEqual([
    ["may-write", true, true],
    ["may-write", true, false],
    ["may-write", true, false],
    ["must-write", true, true],
  ]);
});

test("any damage to a document gives a result or an input error", () => {
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const pieces = [
    ...'[]{}(),:;"\\-+*/%<=>!?.0 9ijnC\xff',
    "null",
    "1e999",
    "9007199254740993",
    "floor(",
    " or ",
    "min(",
    "/0",
    "-",
  ];
  const whole = listing(accesses).replace(/\s+/g, " ");
  const outcomes = Array.from({ length: 1500 }, () => {
    const at = below(whole.length);
    return errorOf(whole.slice(0, at) + pieces[below(pieces.length)] + whole.slice(at + below(3)));
  });
  expect(new Set(outcomes.map((outcome) => outcome.replace(/^[\d:]+/, ""))).size).toBeGreaterThan(100);
  expect(errorOf(`{"name": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`)).toMatch(/nested more than 32 deep/);
});
