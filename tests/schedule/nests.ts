/** Scops from short C fragments, and their schedules on one line. */
import { computeDependences } from "../../src/analysis/dependences.js";
import { readC } from "../../src/frontend/c/index.js";
import { statementsOf, type ScheduleTree } from "../../src/ir/schedule-tree.js";
import { LP64 } from "../../src/ir/types.js";
import { printAffine } from "../../src/polyhedral/notation.js";

/** `for (i: 1, n)` stands for the loop from 1 up to `n - 1`. */
export async function modelOf(nest: string) {
  const body = nest.replace(/for \((\w+): ([^,]+), ([^)]+)\)/g, "for (int $1 = $2; $1 < $3; $1++)");
  const text = `
    double A[2000][2000], B[2000][2000], C[2000][2000], D[2000][2000], x[2000], y[2000], z[2000], s;
    void kernel(int n, int m) {
    #pragma scop
    ${body}
    #pragma endscop
    }`;
  const input = {
    path: "nest.c",
    text,
    includeDirectories: [],
    defines: [],
    readFile: () => undefined,
    dataModel: LP64,
  };
  const scop = (await readC(input)).regions[0]?.scop;
  if (!scop) throw new Error(`not modelled: ${nest}`);
  return { scop, dependences: computeDependences(scop, { reassociate: false }) };
}

/** `[i*, 0|j] {S0; S1}` is a band whose first loop is parallel and whose second is 0 for S0 and j for S1. */
export function outline(tree: ScheduleTree): string {
  if (tree.kind === "leaf") return tree.statement;
  if (tree.kind === "sequence") return `{${tree.children.map(outline).join("; ")}}`;
  if (tree.kind !== "band") throw new Error(`unexpected ${tree.kind}`);
  const members = tree.members.map(({ schedule, coincident }) => {
    const rows = statementsOf(tree).map((id) => printAffine(schedule.get(id)!).replaceAll(" ", ""));
    return (new Set(rows).size === 1 ? rows[0] : rows.join("|")) + (coincident ? "*" : "");
  });
  return `[${members.join(", ")}] ${outline(tree.child)}`;
}
