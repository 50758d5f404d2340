import { readC } from "../../../../src/frontend/c/index.js";
import { LP64 } from "../../../../src/ir/types.js";
import { parseConstraints } from "../../../../src/polyhedral/notation.js";
import { intersect, type IntegerSet } from "../../../../src/polyhedral/set.js";
import type { Scop } from "../../../../src/ir/scop.js";
import { isEqual } from "../../../polyhedral/membership.js";

export async function regionsOf(text: string, compilerFlags: string[] = []) {
  const input = {
    path: "test.c",
    text,
    includeDirectories: [],
    defines: [],
    compilerFlags,
    readFile: () => undefined,
    dataModel: LP64,
  };
  return (await readC(input)).regions;
}

/** A function around the statements, with the usual parameters. */
export function kernel(body: string, prelude = "") {
  return `${prelude}\nvoid f(int n, int m, double *a, double *b, int *x) {\n${body}\n}\n`;
}

export async function scopOf(text: string) {
  const regions = await regionsOf(text);
  if (regions.length !== 1 || !regions[0]!.scop)
    throw new Error(JSON.stringify(regions.map((region) => region.remarks)));
  return regions[0]!.scop;
}

export function isSet(set: IntegerSet, formula: string) {
  return isEqual(set, parseConstraints(formula));
}

export function assumed(scop: Scop) {
  return intersect(
    ...scop.assumptions.flatMap((assumption) => (assumption.kind === "parameters" ? [assumption.set] : [])),
  );
}

export function checkedPairs(scop: Scop) {
  return scop.assumptions
    .flatMap((assumption) => (assumption.kind === "disjoint" ? [assumption.arrays.toSorted().join(" ")] : []))
    .sort();
}
