import { expect, test } from "vitest";
import { languageOf } from "../../src/pipeline/language.js";

test.each([
  ["", "c"],
  ["#include <stdio.h>\nint main(void) {}", "c"],
  ["[[nodiscard]] int f(void);", "c"],
  ["domain *p;", "c"],
  ["#define BODY \\\n{ a[0] = 1; }\nvoid f(int *a) BODY", "c"],
  ["#define BODY \\\r\n{ a[0] = 1; }\r\n", "c"],
  ["#if 0\n<OpenScop>\n#endif\n", "c"],
  ["#include <a.h> /* an example:\ndomain: ... */", "c"],
  ["/* <OpenScop> */", "c"],
  ['\xEF\xBB\xBF {"name": "f", "arrays": [], "statements": [{"schedule": "", "body": ""}]}', "scop"],
  ["{}", "scop"],
  ["{ name: 1 }", "scop"],
  ['{"context": "{ : }", "statements": [{"schedule": "{ S[] -> [0] }"}]}', "jscop"],
  ['[{"context": "{ : }"}]', "jscop"],
  ["#   /.\\\n# if you like\n\n<OpenScop>\n", "openscop"],
  ["[Clan] Info: parsing file #1 (k.c)\r\n#   /.\\ \r\n\r\n<OpenScop>\r\n", "openscop"],
  ["t9 {loop with stmts: S5, }\n<OpenScop>\n", "openscop"],
  ["int x; /*\n<OpenScop>\n*/", "c"],
  ["int x;\n#if 0\n<OpenScop>\n#endif\n", "c"],
  ["int x; // \\\n<OpenScop>\n", "c"],
  ["#NULL\n", "openscop"],
  ['# a tree\n---\ndomain: "{ S[] }"', "isl"],
  ['{ domain: "{ S[] }" }', "isl"],
  ["[n, m] -> { S[i] -> [i] }", "isl"],
  ["{ S[i] -> [i] }", "isl"],
])("%j is %s", (text, language) => {
  expect(languageOf(text)).toBe(language);
});
