import { deflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { OptionsSchema } from "../../src/api/options.js";
import { describeControls } from "../../web/describe-controls.js";
import { supportCodeOf } from "../../web/src/editor/support-code.js";
import { locatorOf } from "../../web/src/places.js";
import { parseValue, printValue } from "../../web/src/state/controls.js";
import { MAX_LINK_BYTES, readLink, writeLink } from "../../web/src/state/link.js";

const controls = describeControls();
const WORKSPACE = {
  source: "/* é 🙂 */\nvoid f(void) {}\n",
  options: {
    target: "aarch64",
    tileSizes: [32, 8],
    size: { n: 9 },
    parallel: false,
    loopSchedule: "{ S0[i] -> [-i] }",
  },
  picture: { region: 1, sizes: { n: 5 } },
  axes: { down: "j", across: "i" },
};
/** Links are kept for years: this one must always open. */
const FROZEN =
  "#v1.eJwtjj1OAzEUhK_yNBVEjkL4U_IKLrHlZgvL6yQvsvxWthdQVm5yCypqzsGFOAJaQjUaab5PMyHrmJwHY7Wg7y_6-fy40GK1i68qPe1v5rilqe4iDHQoojGDJxSbDr6AYW1yx-dHGBQJvpGzz-D24d5sOoMsZz-vI3hbDQabbAg-gPc2ZG8QVIfGHX0_hvnCRM1dKx0tX6hdSkcVMySujOlPk_xBNILXV3P-Vz_VamDfr73XtwjGCQbWJc0ZDEGtvwp-TKs";
const linkOf = (data: unknown) => `#v1.${deflateSync(JSON.stringify(data)).toString("base64url")}`;

describe("a share link", () => {
  test("of version 1 opens, and so does a new one", async () => {
    expect(await readLink(FROZEN, controls)).toEqual(WORKSPACE);
    expect(await readLink((await writeLink(WORKSPACE))!, controls)).toEqual(WORKSPACE);
  });

  test("gives the editor's line ends", async () => {
    expect((await readLink(linkOf({ ...WORKSPACE, source: "a\r\nb\rc" }), controls)).source).toBe("a\nb\nc");
  });

  test.each([
    ["cut short", FROZEN.slice(0, -8), "damaged"],
    ["with a changed letter", FROZEN.slice(0, 60) + (FROZEN[60] === "A" ? "B" : "A") + FROZEN.slice(61), "damaged"],
    ["of something else", "#section", "damaged"],
    ["with a list for a source", linkOf({ ...WORKSPACE, source: [] }), "damaged"],
    ["with a text for sizes", linkOf({ ...WORKSPACE, options: { tileSizes: "8" } }), "damaged"],
    ["of a later version", FROZEN.replace("v1", "v2"), "newer"],
    ["with an unknown option", linkOf({ ...WORKSPACE, options: { warp: 9 } }), "newer"],
    ["with an unknown target", linkOf({ ...WORKSPACE, options: { target: "abacus" } }), "newer"],
    [
      "that expands past the limit",
      linkOf({ ...WORKSPACE, source: " ".repeat(8 * MAX_LINK_BYTES) }),
      "more than 1 MiB",
    ],
  ])("%s is refused", async (_, link, words) => {
    await expect(readLink(link, controls)).rejects.toThrow(words);
  });

  test("is not written where it could not be read", async () => {
    expect(await writeLink({ ...WORKSPACE, source: " ".repeat(MAX_LINK_BYTES) })).toBeUndefined();
  });
});

test("each option has a control, whose field reads back the schema's example", () => {
  expect(controls.map(({ name }) => name).sort()).toEqual(Object.keys(OptionsSchema.properties).sort());
  for (const control of controls.filter(({ example }) => example))
    expect(parseValue(control, printValue(control, control.example))).toEqual(control.example);
  const sizes = controls.find(({ name }) => name === "tileSizes")!;
  expect([" ", "32 x 8,", "3a"].map((text) => parseValue(sizes, text))).toEqual([undefined, [32, 8], null]);
});

test("places in bytes become places in the editor", () => {
  const { textOf, rangeAt } = locatorOf("é🙂 a\n€ name;");
  expect(textOf({ start: 2, end: 8 })).toBe("🙂 a");
  expect(rangeAt(2, 5)).toEqual({ from: 8, to: 12 });
});

test("support code is folded, but neither the user's lines nor a function with a statement", () => {
  const own = Array.from({ length: 8 }, (_, at) => `#define lw_mine${at}`);
  const support = Array.from({ length: 7 }, (_, at) => `#define lw_ours${at}`);
  const code = [...own, ...support, "static void loops(void) {", "  for (;;)", "    work();", "}", "#line 9"];
  expect(supportCodeOf(code.join("\n"), own.join("\n"), [{ firstLine: 18, lastLine: 18 }])).toEqual([
    { firstLine: 9, lastLine: 15 },
  ]);
});
