import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { referencePage } from "../scripts/reference.js";
import { openApiDocument } from "../src/server/openapi.js";

const read = (path: string) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

test("openapi.yaml is current; npm run generate renews it", () => {
  expect(read("openapi.yaml")).toBe(openApiDocument());
});

test("docs/reference.md is current; npm run generate renews it", () => {
  expect(read("docs/reference.md")).toBe(referencePage());
});

test("openapi.yaml refers to each of its components, and to no other", () => {
  const referred = new Set(read("openapi.yaml").match(/(?<=#\/components\/schemas\/)\w+/g));
  expect(referred).toEqual(new Set(Object.keys(parse(read("openapi.yaml")).components.schemas)));
});

test("the lock file names no registry", () => {
  expect(read("package-lock.json")).not.toContain('"resolved"');
});
