/**
 * The overlap checks for rows behind several tables, as in `double ***`. The guard copies the pointers that the source
 * reads into one list, and then checks that like a single table. The inner tables are rows themselves.
 */
import { TRUE } from "../../ir/condition.js";
import { binary, index, type Expression } from "../../ir/expression.js";
import { withIndices } from "../../ir/nodes.js";
import { cellVariable } from "../../ir/scop.js";
import { substitute } from "../../polyhedral/affine.js";
import type { Footprint } from "../guard/footprint.js";
import type { Separation } from "../guard/index.js";
import { printTable } from "./call.js";
import { ADDRESS } from "./cell.js";
import { printCountingHead } from "./code.js";
import { embedded } from "./embedded.js";
import { printAssigned, printTest } from "./expression.js";
import { partOf } from "./support.js";
import type { Setting } from "./writer.js";

const ROWS = embedded("rows.h");

/** The last level of pointers. A single table needs no footprint: the check of its rows covers it. */
function tableOf({ array, touched, box, levels }: Footprint): Footprint | undefined {
  if (!levels) return undefined;
  const type = { ...array.type, name: ADDRESS };
  const table = { ...array, name: `${array.name}_table`, type, extents: array.extents.slice(0, -1) };
  return { array: table, touched, box: box.slice(0, -1), ...(levels.length > 2 && { levels: levels.slice(0, -1) }) };
}

/** What must stay apart from some rows must not reach their tables either. */
export function withTables(separations: readonly Separation[]): Separation[] {
  const chainOf = (footprint: Footprint | undefined): Footprint[] =>
    footprint ? [footprint, ...chainOf(tableOf(footprint))] : [];
  const tables = new Map([...new Set(separations.flat())].map((own) => [own, chainOf(own).slice(1)]));
  return separations.flatMap(([a, b]): Separation[] => [
    [a, b],
    ...tables.get(b)!.map((table): Separation => [a, table]),
    ...(a === b ? [] : tables.get(a)!.map((table): Separation => [b, table])),
  ]);
}

function printWalk({ array, levels }: Footprint, list: string, setting: Setting): string {
  const { names, support } = setting;
  const counters = new Map(levels!.map((_, at) => [cellVariable(at), `row#table${at}`]));
  const named = (value: Expression): Expression =>
    withIndices(value, (own) => substitute(own, (name) => counters.get(name)));
  const print = (value: Expression): string => printAssigned(named(value), setting).text;
  return names.scoped(() => {
    let table = printTable(array, setting);
    const heads = levels!.map(({ when, first, last }, at) => {
      const test = when === TRUE ? "" : `if (${printTest(named(when), setting).text}) `;
      if (at === levels!.length - 1) {
        const count = binary("+", binary("-", last, first), index(1));
        return `${test}${support.use(partOf(ROWS, "add_rows"))}(&${list}, &${table}[${print(first)}], ${print(count)});`;
      }
      const { identifier: row } = names.declare("counter", counters.get(cellVariable(at))!);
      table += `[${row}]`;
      return test + printCountingHead(row, printAssigned(named(first), setting), printAssigned(named(last), setting));
    });
    return heads.join("");
  });
}

/** One test, so that the lists are freed whatever it finds. Each `variable` holds its rows while the `tests` run. */
export function printWithRowLists(
  footprints: readonly (Footprint & { readonly variable: string; readonly row: string })[],
  tests: readonly string[],
  setting: Setting,
): string {
  const { names, support } = setting;
  return names.scoped(() => {
    const lists = footprints.map(({ array }) => names.declare("own", `${array.name}_list`).identifier);
    const apart = names.declare("own", "apart").identifier;
    const steps = [
      `${support.use(partOf(ROWS, "row_list"))} ${lists.map((list) => `${list} = {0, 0, 0}`).join(", ")};`,
      ...footprints.flatMap((footprint, at) => [
        printWalk(footprint, lists[at]!, setting),
        `${footprint.variable} = ${support.use(partOf(ROWS, "rows_of"))}(${lists[at]}.${support.prefix}table, ${lists[at]}.${support.prefix}count, ${footprint.row});`,
      ]),
      `const int ${apart} = ${[...lists.map((list) => `${list}.${support.prefix}count >= 0`), ...tests].join(" && ")};`,
      ...lists.map((list) => `__builtin_free(${list}.${support.prefix}table);`),
    ];
    return `__extension__({ ${steps.join(" ")} ${apart}; })`;
  });
}
