/** The overlap checks of a guard: one range of addresses for each array, and one call for each pair. */
import { binary, index, type Expression } from "../../ir/expression.js";
import type { ScopArray } from "../../ir/scop.js";
import { minus, plus } from "../../polyhedral/affine.js";
import { FALSE, TRUE } from "../../ir/condition.js";
import type { Footprint, Interval } from "../guard/footprint.js";
import type { Separation } from "../guard/index.js";
import { addressingOf, suffixesOf } from "../outline-layout.js";
import { printMeasure, printStart, printTable } from "./call.js";
import { ADDRESS, geometryOf, printRoot, type Geometry } from "./cell.js";
import { CONDITIONAL, within } from "./code.js";
import { embedded } from "./embedded.js";
import { printAssigned, printTest } from "./expression.js";
import { watched } from "./guard-watch.js";
import { writeIndexScans } from "./index-scans.js";
import { printWithRowLists, withTables } from "./row-lists.js";
import { partOf } from "./support.js";
import type { Setting, Writer } from "./writer.js";

const [RANGE, ROWS] = [embedded("range.h"), embedded("rows.h")];

function hasRows({ array }: Footprint): boolean {
  return array.layout.kind === "rows";
}

/** Declares the ranges, and gives the guard's tests, each as the steps of a comma expression. */
export function writeOverlapChecks(all: readonly Separation[], writer: Writer): string[][] {
  const { setting } = writer;
  const { names, support } = setting;
  const touched = all.filter((pair) => pair.every((footprint) => footprint.touched !== FALSE));
  const separations = withTables(touched);
  const footprints = [...new Set(separations.flat())];
  const variables = new Map(
    footprints.map((footprint) => [footprint, names.declare("own", `${footprint.array.name}_cells`).identifier]),
  );
  for (const type of [RANGE, ROWS]) {
    const declared = footprints.filter((footprint) => hasRows(footprint) === (type === ROWS));
    if (declared.length > 0)
      writer.line(`${support.use(type)} ${declared.map((footprint) => variables.get(footprint)).join(", ")};`);
  }
  const computed = new Set<Footprint>();
  const stepsOf = (pair: Separation): string[] => {
    const steps: string[] = [];
    for (const footprint of pair) {
      if (!computed.has(footprint) && !footprint.levels)
        steps.push(`${variables.get(footprint)} = ${printFootprint(footprint, setting)}`);
      computed.add(footprint);
    }
    const [first, second] = pair.map(({ array }) => array.name);
    const demand = first === second ? `the rows of ${first} don't overlap` : `${first} does not overlap ${second}`;
    const ending = (test: string): string[] => [...steps, watched(test, "overlap", demand, setting)];
    const [a, b] = hasRows(pair[0]) ? pair : [pair[1], pair[0]];
    if (!hasRows(a))
      return ending(`${support.use(partOf(RANGE, "apart"))}(${variables.get(pair[0])}, ${variables.get(pair[1])})`);
    const other = hasRows(b) ? variables.get(b) : `${support.use(partOf(ROWS, "rows_of"))}(0, 1, ${variables.get(b)})`;
    return ending(`${support.use(partOf(ROWS, "rows_apart"))}(${variables.get(a)}, ${other}, ${a === b ? 1 : 0})`);
  };
  const isDeep = (pair: Separation): boolean => pair.some(({ levels }) => levels);
  const testOf = writeIndexScans([...new Set(footprints.flatMap(({ scans = [] }) => scans))], writer);
  const plain = separations
    .filter((pair) => !isDeep(pair))
    .flatMap((pair) => [...(pair[1].scans ?? []).flatMap(testOf), stepsOf(pair)]);
  const lists = footprints.flatMap((own) =>
    own.levels ? [{ ...own, variable: variables.get(own)!, row: printRow(own, setting) }] : [],
  );
  const deep = separations.filter(isDeep).map((pair) => `(${stepsOf(pair).join(", ")})`);
  return lists.length > 0 ? [...plain, [printWithRowLists(lists, deep, setting)]] : plain;
}

function printFootprint(footprint: Footprint, setting: Setting): string {
  const cells = printCells(footprint, setting);
  if (footprint.touched === TRUE) return cells;
  const nowhere = `${setting.support.use(partOf(RANGE, "nowhere"))}()`;
  const empty = hasRows(footprint) ? `${setting.support.use(partOf(ROWS, "rows_of"))}(0, 0, ${nowhere})` : nowhere;
  return `${within(CONDITIONAL + 1, printTest(footprint.touched, setting))} ? ${cells} : ${empty}`;
}

function geometryFor(array: ScopArray, setting: Setting): Geometry {
  const suffixes = suffixesOf(array);
  if (!setting.passing) {
    const root = printRoot(array, setting);
    return geometryOf(array.layout.kind === "scalar" ? `&${root}` : root, suffixes);
  }
  const { measures } = addressingOf(array);
  const cell = `sizeof(${array.type.name})`;
  const sizes = suffixes.map((_, at) => {
    const measure = measures.find(({ depth }) => depth === at + 1);
    return measure ? `${measure.cells ?? printMeasure(measure, setting)} * (long long)${cell}` : cell;
  });
  return { origin: `(${ADDRESS})${printStart(array, setting)}`, sizes };
}

function printCells({ array, box }: Footprint, setting: Setting): string {
  const { support } = setting;
  const { layout } = array;
  const print = (value: Expression): string => printAssigned(value, setting).text;
  const cell = (address: string): string =>
    `${support.use(partOf(RANGE, "cell"))}(${address}, sizeof(${array.type.name}))`;
  const sweep = (range: string, { first, last }: Interval, stride: Expression, size: string): string =>
    `${support.use(partOf(RANGE, "sweep"))}(${range}, ${print(first)}, ${print(last)}, ${print(stride)}, ${size})`;
  switch (layout.kind) {
    case "nested": {
      const { origin, sizes } = geometryFor(array, setting);
      return box.reduce((range, interval, at) => sweep(range, interval, index(1), sizes[at]!), cell(origin));
    }
    case "flat": {
      const { origin, sizes } = geometryFor(array, setting);
      const { offset, strides } = layout;
      const start = offset ? sweep(cell(origin), { first: offset, last: offset }, index(1), sizes[0]!) : cell(origin);
      return box.reduce((range, interval, at) => sweep(range, interval, strides[at]!, sizes[0]!), start);
    }
    case "rows": {
      const { first, last } = box[0]!;
      const count =
        first.kind === "index" && last.kind === "index"
          ? index(plus(minus(last.value, first.value), 1))
          : binary("+", binary("-", last, first), index(1));
      return `${support.use(partOf(ROWS, "rows_of"))}(&${printTable(array, setting)}[${print(first)}], ${print(count)}, ${printRow({ array, box }, setting)})`;
    }
    default:
      return cell(geometryFor(array, setting).origin);
  }
}

/** The bytes of one row, counted from its pointer. */
function printRow({ array, box }: Pick<Footprint, "array" | "box">, setting: Setting): string {
  const { first, last } = box.at(-1)!;
  const [sweep, cell] = ["sweep", "cell"].map((name) => setting.support.use(partOf(RANGE, name)));
  const [from, to] = [first, last].map((end) => printAssigned(end, setting).text);
  return `${sweep}(${cell}(0, sizeof(${array.type.name})), ${from}, ${to}, 1, sizeof(${array.type.name}))`;
}
