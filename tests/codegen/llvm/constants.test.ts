import { describe, expect, test } from "vitest";
import { constantOf } from "../../../src/codegen/llvm/constants.js";
import { run } from "../../support/c.js";
import { clang, hasTools, opt } from "./build.js";

test.each([
  ["0x7Ful", "i64", "127"],
  ["017", "i32", "15"],
  ["4294967295u", "i32", "-1"],
  ["1'000", "i32", "1000"],
  ["'A'", "i32", "65"],
  ["0.5f", "float", "0.5"],
  ["(float)__builtin_inf()", "float", "0x7FF0000000000000"],
  ["L'a'", "i32", undefined],
  ["1e999999999", "double", undefined],
])("%s as %s is %s", (text, type, spelled) => expect(constantOf(text, type)?.text).toBe(spelled));

describe.skipIf(!hasTools)("floating constants", () => {
  let seed = 11;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const texts = [
    ...[
      "0.0",
      "1.",
      ".1",
      "1e-45",
      "7e-46",
      "4.9e-324",
      "2.4703282292062328e-324",
      "4e-4951",
      "3.4028236e38",
      "1e5000",
    ],
    // Ties, and a value that goes wrong if it is first rounded to a double.
    ...[
      "16777217.0",
      "16777219.0",
      "9007199254740993.0",
      "1.00000005960464477539062500001",
      "0x1.fffffffp3",
      "0x.8p-149",
    ],
    ...Array.from({ length: 200 }, () => `${below(1e6)}.${below(1e9)}${below(1e9)}e${below(700) - 350}`),
  ];

  test.each([
    ["float", "float", "f", "x86_64"],
    ["double", "double", "", "x86_64"],
    ["x86_fp80", "long double", "L", "x86_64"],
    ["fp128", "long double", "L", "aarch64"],
  ])("of the type %s are rounded as clang rounds them", async (type, name, suffix, architecture) => {
    const valuesIn = async (input: string) => {
      const { stdout } = await run(opt!, ["-S"], { input });
      return [...stdout.matchAll(/global \w+ ([^\s,]+)/g)].map((match) => match[1]);
    };
    const input = texts.map((text, at) => `${name} x${at} = ${text}${suffix};`).join("\n");
    const flags = [`--target=${architecture}-linux-gnu`, "-w", "-S", "-emit-llvm", "-xc", "-", "-o", "-"];
    const expected = await valuesIn((await run(clang!, flags, { input })).stdout);
    expect(expected).toHaveLength(texts.length);
    const ours = texts.map((text, at) => `@x${at} = global ${type} ${constantOf(text + suffix, type)!.text}`);
    expect(await valuesIn(ours.join("\n"))).toEqual(expected);
  });
});
