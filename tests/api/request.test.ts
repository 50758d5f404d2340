import { describe, expect, test } from "vitest";
import { InputError } from "../../src/ir/source.js";
import { OptionsSchema, resolveOptions } from "../../src/api/options.js";
import { answerRequest, openRequest } from "../../src/pipeline/request.js";
import { PRESETS } from "../../src/machine/targets.js";
import { choicesOf } from "../../src/api/validation.js";

describe("options", () => {
  test("get their defaults", () => {
    expect(resolveOptions({ force: undefined })).toMatchObject({ emit: "c", fp: "exact", force: false, tileSizes: [] });
  });

  test("offer every preset as a target", () => {
    expect(choicesOf(OptionsSchema.properties.target)).toEqual(["native", ...Object.keys(PRESETS)]);
  });

  test("hold no size that was not given, whatever its name", () => {
    expect(resolveOptions({ size: { n: 3 } }).size.constructor).toBeUndefined();
  });

  test.each([
    [{ emit: "fortran" }, "/options/emit: expected one of c, llvm, opencl, scop, jscop, openscop, isl"],
    [{ tileSizes: [8, 0] }, "/options/tileSizes/1: expected integer to be greater or equal to 1"],
    [{ tile: 8 }, "/options/tile: unknown name"],
    [{ size: { "n m": 1 } }, "expected a C identifier"],
    [{ force: "yes" }, "/options/force: expected boolean"],
    [{ defines: ["N=1\n#error"] }, "/options/defines/0: expected NAME or NAME=VALUE"],
    [null, "/options: expected object"],
  ])("%j is refused with its place", (options, message) => {
    expect(() => resolveOptions(options)).toThrow(message);
  });
});

describe("a request", () => {
  const echo = async ({ text }: { text: string }) => ({ code: text, outcomes: [] });

  test("gets text for text, and the very bytes for bytes", async () => {
    expect((await answerRequest({ source: "\uFEFF/* é 漢 */" }, echo)).code).toBe("\uFEFF/* é 漢 */");
    const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    expect([...(await answerRequest({ source: bytes }, echo)).code]).toEqual([...bytes]);
  });

  test("is a SCoP where its source starts with a brace", () => {
    expect(openRequest({ source: "\uFEFF\r\n {}" }).language).toBe("scop");
    expect(openRequest({ source: "int a[] = {1};" }).language).toBe("c");
  });

  test("finds headers among its files first, under any spelling of the path", () => {
    const { readFile } = openRequest({ source: "", files: { "./é/a.h": "given" }, readFile: (path) => `read ${path}` });
    expect(readFile("x/../\xC3\xA9/a.h")).toBe("given");
    expect(readFile("constructor")).toBe("read constructor");
  });

  test("takes native for its machine, or else for x86-64-v3", () => {
    expect(openRequest({ source: "", machine: PRESETS.armv7 }).target).toMatchObject(PRESETS.armv7);
    expect(openRequest({ source: "" }).target).toMatchObject(PRESETS["x86-64-v3"]);
  });

  test.each([
    [null, "the request: expected object"],
    [{ source: "", force: true }, /^\/force: unknown name; the known ones are source, /],
    [{ source: "", path: 1 }, "/path: expected string"],
    [{ source: "", files: { "a.h": 1 } }, "/files/a.h: expected a string or bytes"],
    [{ source: "", machine: { ...PRESETS.armv7, cores: 0 } }, /^\/machine\/cores: /],
  ])("is refused with a pointer: %j", (request, message) => {
    expect(() => openRequest(request)).toThrow(message);
  });

  test("takes a member that is undefined for absent, and refuses a reader of headers that gives a promise", () => {
    expect(openRequest({ source: "", scop: undefined }).language).toBe("c");
    expect(openRequest({ source: undefined, scop: {} }).language).toBe("scop");
    expect(() => openRequest({ source: "", readFile: async () => "" }).readFile("a.h")).toThrow("/readFile: expected");
  });

  test("gets errors as proper text", async () => {
    const failing = answerRequest({ source: "é", path: "ü.c" }, ({ text, path }) => {
      throw new InputError(text, { file: path, line: 1, column: 2 });
    });
    await expect(failing).rejects.toMatchObject({ message: "é", place: { file: "ü.c", line: 1, column: 2 } });
  });
});
