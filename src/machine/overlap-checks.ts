/**
 * Where pointers may overlap, a C compiler guards its vectors by one check for each stream of stores and each other
 * stream. Past a limit it leaves the loop scalar: for gcc, two outputs and five inputs are too many.
 */
import { dependsOn, expressionKey, nodesOf, type Element } from "../ir/expression.js";
import { descendantsOf } from "../ir/loop-ast.js";
import { arrayNamed, type Scop } from "../ir/scop.js";
import { expressionsOfProgram } from "../ir/uses.js";
import type { LoopBody } from "./lanes.js";
import type { Compiler } from "./target.js";

function mayOverlap(scop: Scop, a: Element, b: Element): boolean {
  // Compilers tell arrays apart by their types, unless one holds bytes.
  const hasBytes = a.type.bits === 8 || b.type.bits === 8;
  if (!hasBytes && (a.type.kind !== b.type.kind || a.type.bits !== b.type.bits)) return false;
  const arrays = [a, b].map(({ array }) => arrayNamed(scop, array));
  if (a.array === b.array || arrays.some(({ layout }) => layout.kind === "temporary")) return false;
  return (
    arrays.some(({ hasLocalRestrict }) => hasLocalRestrict) ||
    scop.assumptions.some(
      (fact) => fact.kind === "disjoint" && [a, b].every(({ array }) => fact.arrays.includes(array)),
    )
  );
}

export function needsTooManyChecks({ nodes, counter }: LoopBody, scop: Scop, { overlapChecks }: Compiler): boolean {
  // Neighbours in one row share a check, and so do rows at a fixed distance.
  const streamOf = ({ array, subscripts }: Element): string =>
    arrayNamed(scop, array).layout.kind === "nested"
      ? array
      : [array, ...subscripts.slice(0, -1).map(expressionKey)].join();
  const cells = expressionsOfProgram(nodes)
    .flatMap((root) => nodesOf(root))
    .filter((node) => node.kind === "element")
    .filter((cell) => dependsOn(cell, counter));
  const streams = [...new Map(cells.map((cell) => [streamOf(cell), cell]))];
  const targets = descendantsOf(nodes).flatMap((node) => (node.kind === "assign" ? [node.target] : []));
  const stored = new Set(targets.filter((target) => target.kind === "element").map(streamOf));
  const checks = streams.flatMap(([key, a], at) =>
    streams.slice(0, at).filter(([other, b]) => (stored.has(key) || stored.has(other)) && mayOverlap(scop, a, b)),
  );
  return checks.length > overlapChecks;
}
