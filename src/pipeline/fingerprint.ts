/**
 * A digest of what a region computes: its loops, domains, accesses, types and operations. It holds no position, path
 * or spelling, and variables count by their order. Stored entries go stale when it changes, so it names each
 * ingredient and doesn't follow the shape of `Scop`. It guards speed alone: every recipe is certified when it is used.
 */
import { createHash } from "node:crypto";
import { expressionsOf } from "../ir/action.js";
import { nodesOf, type Expression } from "../ir/expression.js";
import { subtreesOf } from "../ir/schedule-tree.js";
import { isContiguous, iteratorNames, type Scop, type Statement } from "../ir/scop.js";
import { printConstraints } from "../polyhedral/notation.js";

function operationOf(node: Expression): string[] {
  const name = "operator" in node ? node.operator : "callee" in node ? node.callee : node.kind;
  return node.kind === "index" ? [] : [`${name} ${node.type.kind}${node.type.bits}`];
}

function describeStatement(statement: Statement, scop: Scop): unknown {
  const variables = [...scop.parameters.map(({ name }) => name), ...iteratorNames(statement)];
  const nameOf = (name: string): string => (variables.includes(name) ? `v${variables.indexOf(name)}` : name);
  return [
    printConstraints(statement.domain, nameOf),
    statement.accesses.map(({ kind, array, cells }) => [
      kind,
      scop.arrays.findIndex(({ name }) => name === array),
      printConstraints(cells, nameOf),
    ]),
    expressionsOf(statement.body).map((root) => nodesOf(root).flatMap(operationOf)),
  ];
}

export function fingerprintOf(scop: Scop): string {
  const description = [
    scop.arrays.map((array) => [array.type.kind, array.type.bits, array.layout.kind, isContiguous(array)]),
    scop.statements.map((statement) => describeStatement(statement, scop)),
    subtreesOf(scop.schedule).map((node) => (node.kind === "sequence" ? node.children.length : node.kind)),
    ...(scop.threaded ? ["threaded"] : []),
    ...(scop.inTeam ? ["in a team"] : []),
  ];
  return createHash("sha256").update(JSON.stringify(description)).digest("hex").slice(0, 32);
}
