/** Hand-built loop programs, spliced into a C text at the part between two `/*@` comments. */
import { expect } from "vitest";
import { spliceC } from "../../../src/codegen/c/splice.js";
import { index, type Element, type Expression } from "../../../src/ir/expression.js";
import type { Loop, LoopProgram, Node } from "../../../src/ir/loop-ast.js";
import type { Region } from "../../../src/ir/region.js";
import type { Layout, Parameter, Scop, ScopArray, Statement } from "../../../src/ir/scop.js";
import type { Threading } from "../../../src/ir/threading.js";
import { DOUBLE, INT, type ScalarType, type ValueType } from "../../../src/ir/types.js";
import { parseAffine, parseConstraints } from "../../../src/polyhedral/notation.js";
import { equal } from "../../../src/polyhedral/affine.js";
import { setOf, UNIVERSE } from "../../../src/polyhedral/set.js";
import { compile, findClang, findGcc, outputOf } from "../../support/c.js";

export const compilers = [findGcc(), findClang()].filter((name) => name !== undefined);
export const WARNINGS = ["-std=c99", "-Wall", "-Wextra"];
const span = { file: "a.c", start: 0, end: 0, line: 1, column: 1 };

export const at = (text: string | number, type?: ValueType) => index(parseAffine(`${text}`), type);
export const literal = (text: string, type: ValueType = DOUBLE): Expression => ({ kind: "literal", type, text });
export const captured = (text: string, type: ValueType = DOUBLE): Expression => ({ kind: "captured", type, text });
export const parameter = (name: string, type: ScalarType = INT): Parameter => ({ name, value: captured(name, type) });
export const assign = (target: Element, value: Expression): Node => ({ kind: "assign", target, value });

export function cell(array: string, subscripts: string[], type: ValueType = DOUBLE): Element {
  return { kind: "element", type, array, subscripts: subscripts.map((subscript) => at(subscript)) };
}

export function loop(counter: string, upper: string, body: Node[], rest: Partial<Loop> = {}): Node {
  return { kind: "loop", counter, lower: at(0), upper: at(upper), step: 1, body, ...rest };
}

export function array(name: string, rank: number, layout?: Layout, type: ScalarType = DOUBLE): ScopArray {
  const plain: Layout =
    rank === 0 ? { kind: "scalar", place: name } : { kind: "nested", base: name, suffixes: Array(rank).fill("") };
  return { name, type, extents: Array(rank).fill(undefined), layout: layout ?? plain, liveOut: true };
}

/** Only what the guard looks at. An access is its array and its subscripts; a `?` before the array makes it conditional. */
export function statement(iterators: string[], domain: string, ...accesses: string[][]): Statement {
  return {
    id: "S0",
    iterators: iterators.map((name) => ({ name, span })),
    domain: parseConstraints(domain),
    body: [],
    span,
    accesses: accesses.map(([name, ...texts], position) => {
      const subscripts = texts.map((text) => (text === "?" ? undefined : parseAffine(text)));
      const cells = setOf(subscripts.flatMap((value, dimension) => (value ? [equal(`$${dimension}`, value)] : [])));
      const facts = { exact: !texts.includes("?"), conditional: name!.startsWith("?") };
      return { id: `${position}`, array: name!.replace("?", ""), kind: "read", cells, subscripts, span, ...facts };
    }),
  };
}

export function program(scop: Partial<Scop>, body: Node[], rest: Partial<LoopProgram> = {}): LoopProgram {
  const empty = { parameters: [], arrays: [], statements: [], assumptions: [], exits: [] };
  const schedule = { kind: "sequence", children: [] } as const;
  return {
    scop: { name: "kernel", span, context: UNIVERSE, schedule, ...empty, ...scop },
    buffers: [],
    body,
    summary: "test",
    ...rest,
  };
}

/** Functions start at `void`. */
export function splice(
  text: string,
  programs: LoopProgram[],
  {
    threading = { runtime: "openmp" } as Threading,
    vectorBytes = undefined as number | undefined,
    configuration = undefined as string | undefined,
  } = {},
) {
  const regions = [...text.matchAll(/(?<=\/\*@<\*\/)[^]*?(?=\/\*@>\*\/)/g)].map((match): Region => {
    const head = [...text.slice(0, match.index).matchAll(/(?:static |inline )*void (\w+)\(/g)].at(-1)!;
    const own = { ...span, start: match.index, end: match.index + match[0].length };
    const isExternalInline = head[0].includes("inline") && !head[0].includes("static");
    return { function: head[1]!, functionStart: head.index, isExternalInline, span: own, remarks: [], configuration };
  });
  const presumedPlace = (offset: number) => ({ line: text.slice(0, offset).split("\n").length });
  const model = { regions, takenNames: new Set(text.match(/[A-Za-z_]\w*/g)), mayBeMacro: () => false, presumedPlace };
  return spliceC(text, model, new Map(regions.map((region, position) => [region, programs[position]!])), {
    threading,
    vectorBytes,
  });
}

/** What the program prints, which must be the same, and free of warnings, under each compiler and set of flags. */
export async function runEverywhere(code: string, flagSets = [["-O2", "-fopenmp"], ["-O2"]]) {
  const outputs = await Promise.all(
    compilers.flatMap((compiler) =>
      flagSets.map(async (flags) => {
        const built = await compile(compiler, Buffer.from(code, "latin1"), [...WARNINGS, ...flags]);
        expect(built.warnings, code).toBe("");
        return outputOf(built.program);
      }),
    ),
  );
  expect(new Set(outputs).size, outputs.join("--\n")).toBe(1);
  return outputs[0]!;
}
