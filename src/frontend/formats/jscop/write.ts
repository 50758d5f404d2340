/** JSCoP text: a whole file from relations, or Polly's own file with new schedules in place of the old ones. */
import { cellVariable } from "../../../ir/scop.js";
import type { ScalarType } from "../../../ir/types.js";
import { equal, ZERO } from "../../../polyhedral/affine.js";
import { printAffine, printUnion } from "../../../polyhedral/notation.js";
import type { Tuple } from "../../../polyhedral/relation.js";
import { constrain, gist, unite, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";
import { spliced, type Edit } from "../isl/document.js";
import { timeVariables, type Instances, type Relations } from "../isl/relations.js";
import type { JscopScop } from "./read.js";

function mapText({ parameters }: Relations, { name, iterators }: Instances, output: Tuple, set: IntegerSet): string {
  const tuples = [{ name, variables: iterators }, output] as const;
  return printUnion({ parameters: parameters.map((parameter) => parameter.name), parts: [{ tuples, set }] });
}

/** Polly needs vectors of one length, and a map for each statement, even if that never runs. */
function scheduleTexts(relations: Relations): string[] {
  const lengths = relations.statements.flatMap(({ times }) => times.map(({ values }) => values.length));
  const variables = timeVariables(Math.max(1, ...lengths));
  return relations.statements.map((statement) => {
    const { times, domain } = statement;
    const pieces = (times.length > 0 ? times : [{ domain, values: [] }]).map(({ domain: part, values }) =>
      constrain(
        times.length > 1 ? gist(part, domain) : UNIVERSE,
        variables.map((name, at) => equal(name, values[at] ?? ZERO)),
      ),
    );
    return mapText(relations, statement, { name: "", variables }, unite(...pieces));
  });
}

/**
 * `updates` has those of the file's SCoPs whose times have changed. Polly 22 aborts on the sizes that it exports for
 * arrays of variable length, and needs no list of its own arrays, so such a list is emptied. Every other byte stays.
 */
export function rewriteJscop(
  text: string,
  scops: readonly JscopScop[],
  updates: ReadonlyMap<JscopScop, Relations>,
): string {
  const lists = scops.flatMap(({ variableArrays }): Edit[] =>
    variableArrays ? [{ ...variableArrays, text: "[]" }] : [],
  );
  const edits = [...updates].flatMap(([{ schedules }, relations]) =>
    scheduleTexts(relations).map((schedule, at): Edit => ({ ...schedules[at]!, text: JSON.stringify(schedule) })),
  );
  return spliced(text, [...lists, ...edits]);
}

function llvmType({ kind, name, bits }: ScalarType): string {
  if (kind !== "float") return `i${bits}`;
  return name === "long double" ? (bits === 64 ? "double" : "x86_fp80") : name;
}

function jscopOf(relations: Relations): object {
  const parameters = relations.parameters.map(({ name }) => name);
  const schedules = scheduleTexts(relations);
  return {
    name: relations.name,
    context: printUnion({ parameters, parts: [{ tuples: [], set: relations.context }] }),
    arrays: relations.arrays
      .filter(({ extents }) => extents.length > 0)
      .map(({ name, type, extents }) => ({
        name,
        sizes: extents.map((extent) => (extent ? printAffine(extent) : "*")),
        type: llvmType(type),
      })),
    statements: relations.statements.map((statement, position) => {
      const { name, iterators: variables, domain, touches } = statement;
      return {
        name,
        domain: printUnion({ parameters, parts: [{ tuples: [{ name, variables }], set: domain }] }),
        schedule: schedules[position],
        accesses: touches.map(({ array, kind, rank, cells }) => {
          const cell = { name: array, variables: Array.from({ length: rank }, (_, at) => cellVariable(at)) };
          return { kind: kind === "read" ? kind : "write", relation: mapText(relations, statement, cell, cells) };
        }),
      };
    }),
  };
}

/** A list unless there is exactly one SCoP. */
export function writeJscop(scops: readonly Relations[]): string {
  const entries = scops.map(jscopOf);
  return `${JSON.stringify(entries.length === 1 ? entries[0] : entries, undefined, 2)}\n`;
}
