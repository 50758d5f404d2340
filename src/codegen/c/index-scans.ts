/** The guard's look at index arrays, for the least and the greatest index. */
import { conditionOfSet, TRUE } from "../../ir/condition.js";
import { index, type Expression } from "../../ir/expression.js";
import type { IndexScan } from "../../ir/scop.js";
import { INDEX } from "../../ir/types.js";
import { printAssigned, printExpression, printTest } from "./expression.js";
import type { Setting, Writer } from "./writer.js";

/** Compilers vectorize a loop of a fixed length also at `-O2`. */
const BLOCK = 256;

function printScan({ least, most, when, loops, low, high, arrays }: IndexScan, outer: Setting): string {
  const setting = { ...outer, scop: { ...outer.scop, arrays } };
  const { names } = setting;
  const [first, last] = [least, most].map((name) => names.use("counter", name));
  const print = (value: Expression): string => printAssigned(value, setting).text;
  const reached = conditionOfSet(when);
  const test = reached === TRUE ? "" : `if (${printTest(reached, setting).text}) `;
  const bounds = loops.map((loop) => [print(index(loop.first)), print(index(loop.last))] as const);
  return names.scoped(() => {
    const own = (hint: string): string => names.declare("own", hint).identifier;
    const counters = loops.map(({ counter }) => names.declare("counter", counter).identifier);
    const heads = bounds.map(([from, to], at) => {
      const counter = counters[at]!;
      return `for (${INDEX.name} ${counter} = ${from}; ${counter} <= ${to}; ${counter}++) `;
    });
    const [small, large, a, b] = [own("small"), own("large"), own("low"), own("high")];
    const value = printExpression(low, setting).text;
    if (high) {
      const fits = `${small} >= 0 && ${large} <= 2147483647`;
      const ending = `${first} = ${small}, ${last} = ${large};`;
      const total = own("total");
      const point = `const ${INDEX.name} ${a} = ${value}, ${b} = ${printExpression(high, setting).text};`;
      const note = `${small} = ${a} < ${small} ? ${a} : ${small}, ${large} = ${b} > ${large} ? ${b} : ${large}`;
      const body = `{ ${point} if (${a} <= ${b}) ${note}, ${total} += (unsigned)${b} - (unsigned)${a} + 1u; }`;
      const start = `${INDEX.name} ${small} = 2147483647, ${large} = -2147483647; unsigned long long ${total} = 0;`;
      const isDense = `${large} - ${small} < 64 + 2 * (long long)(${total} & 0xffffffffffull)`;
      return `__extension__({ ${start} ${test}${heads.join("")}${body} ${ending} ${fits} && ${isDense}; })`;
    }
    const { name, bits, signed } = low.type;
    const top = `(${name})${2n ** BigInt(bits - Number(signed)) - 1n}ull`;
    const start = `${name} ${small} = ${top}, ${large} = ${signed ? `-${top} - 1` : 0};`;
    const body = `{ const ${name} ${a} = ${value}; ${small} = ${a} < ${small} ? ${a} : ${small}; ${large} = ${a} > ${large} ? ${a} : ${large}; }`;
    const [block, counter, [from, to]] = [own("block"), counters.at(-1), bounds.at(-1) ?? []];
    const inBlocks = `{ ${INDEX.name} ${block} = ${from}; for (; ${block} + ${BLOCK} <= ${to}; ${block} += ${BLOCK}) for (${INDEX.name} ${counter} = ${block}; ${counter} < ${block} + ${BLOCK}; ${counter}++) ${body} for (${INDEX.name} ${counter} = ${block}; ${counter} <= ${to}; ${counter}++) ${body} }`;
    const scan = `${test}${heads.slice(0, -1).join("")}${counter ? inBlocks : body}`;
    const isSmall = `${large} <= 2147483647${signed ? ` && ${small} >= -2147483647` : ""}`;
    const result = `if (${small} > ${large}) ${first} = 2147483647, ${last} = -2147483647; else ${first} = (long long)${small}, ${last} = (long long)${large};`;
    return `__extension__({ ${start} ${scan} ${result} ${isSmall}; })`;
  });
}

/** Declares what the scans find. The function gives the test that runs a scan, or none where an earlier test has. */
export function writeIndexScans(scans: readonly IndexScan[], writer: Writer): (scan: IndexScan) => string[][] {
  const { setting } = writer;
  const found = scans.flatMap(({ least, most }) => [least, most]).map((name) => setting.names.declare("counter", name));
  if (found.length > 0) writer.line(`${INDEX.name} ${found.map(({ identifier }) => `${identifier} = 0`).join(", ")};`);
  const open = new Set(scans);
  return (scan) => (open.delete(scan) ? [[printScan(scan, setting)]] : []);
}
