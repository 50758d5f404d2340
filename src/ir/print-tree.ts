/** Schedule trees as YAML, in the manner of isl's, for dumps and tests. */
import type { Affine, Constraint } from "../polyhedral/affine.js";
import { printAffine } from "../polyhedral/notation.js";
import { nodesOf } from "./expression.js";
import type { Mark, Member, Promote, ScheduleTree } from "./schedule-tree.js";

export function printTree(tree: ScheduleTree): string {
  return `${linesOf(tree).join("\n")}\n`;
}

function linesOf(tree: ScheduleTree): string[] {
  switch (tree.kind) {
    case "leaf":
      return [`leaf: ${tree.statement}`];
    case "sequence":
      return listOf("sequence", tree.children.map(linesOf));
    case "band":
      return [
        ...listOf("band", tree.members.map(memberLines)),
        ...(tree.permutable ? ["permutable: true"] : []),
        ...subtreeLines("child", tree.child),
      ];
    case "filter":
      return [
        `filter: ${perStatement(tree.conditions, (id, all) => `${id} : ${conditionText(all)}`)}`,
        ...subtreeLines("child", tree.child),
      ];
    case "choice": {
      const cases = tree.cases.map(({ label, condition, child }) => [
        `case: ${quoted(label)}`,
        `when: ${quoted(conditionText(condition))}`,
        ...subtreeLines("child", child),
      ]);
      return [...listOf("choice", cases), ...subtreeLines("otherwise", tree.otherwise)];
    }
    case "promote":
      return [...promoteLines(tree), ...subtreeLines("child", tree.child)];
  }
}

function subtreeLines(key: string, tree: ScheduleTree): string[] {
  return [`${key}:`, ...linesOf(tree).map((line) => `  ${line}`)];
}

function listOf(key: string, items: readonly (readonly string[])[]): string[] {
  if (items.length === 0) return [`${key}: []`];
  return [`${key}:`, ...items.flatMap((lines) => lines.map((line, at) => `${at === 0 ? "-" : " "} ${line}`))];
}

function memberLines({ counter, schedule, coincident, mark }: Member): string[] {
  return [
    `${quoted(counter)}: ${perStatement(schedule, (id, value) => `${id} -> ${printAffine(value)}`)}`,
    ...(coincident ? ["coincident: true"] : []),
    ...(mark ? [`mark: ${quoted(markText(mark))}`] : []),
  ];
}

function markText(mark: Mark): string {
  switch (mark.kind) {
    case "parallel": {
      const reductions = mark.reductions.map(
        (cell) => `, reduction ${cell.operator} on ${cell.array}${subscriptsText(cell.subscripts)}`,
      );
      return `parallel, ${mark.balance}${reductions.join("")}`;
    }
    case "simd":
      return "simd";
    case "unroll":
      return `unroll ${mark.count}`;
    case "vector":
      return `vector ${mark.count} in ${mark.lanes} lanes`;
  }
}

function promoteLines(tree: Promote): string[] {
  const layout = tree.dimensions.map(({ position, size }) => [
    quoted(`0 <= ${printAffine(position)} < ${printAffine(size)}`),
  ]);
  const head = `promote: ${quoted(tree.buffer)}`;
  if (tree.role === "private") return [head, `private: ${quoted(tree.array)}`, ...listOf("layout", layout)];
  const arrays = nodesOf(tree.value).flatMap((node) => (node.kind === "element" ? [node.array] : []));
  const packed = `${arrays.join(", ") || "a value"} in ${tree.statement}`;
  return [head, `pack: ${quoted(packed)}`, `within: ${quoted(tree.within)}`, ...listOf("layout", layout)];
}

function perStatement<Value>(values: ReadonlyMap<string, Value>, print: (id: string, value: Value) => string): string {
  return quoted(`{ ${[...values].map(([id, value]) => print(id, value)).join("; ")} }`);
}

function conditionText(constraints: readonly Constraint[]): string {
  const parts = constraints.map(
    ({ kind, expression }) => `${printAffine(expression)} ${kind === "zero" ? "=" : ">="} 0`,
  );
  return parts.join(" and ") || "true";
}

function subscriptsText(subscripts: readonly Affine[]): string {
  return subscripts.map((subscript) => `[${printAffine(subscript)}]`).join("");
}

function quoted(text: string): string {
  return JSON.stringify(text);
}
