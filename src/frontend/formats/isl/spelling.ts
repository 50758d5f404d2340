/** The names of a Scop in isl's notation, and its sets and maps as text. */
import { iteratorNames, type Scop, type Statement } from "../../../ir/scop.js";
import { islSpelling, printConstraints } from "../../../polyhedral/notation.js";
import type { IntegerSet } from "../../../polyhedral/set.js";

export interface Spelling {
  /** Of a parameter or an iterator. */
  readonly variable: (name: string) => string;
  /** Of a statement or an array. */
  readonly tuple: (name: string) => string;
  /** Such as `[n, m] -> `. */
  readonly prefix: string;
}

export function spellingOf({ parameters, statements, arrays }: Scop): Spelling {
  const names = parameters.map(({ name }) => name);
  const variable = islSpelling([...names, ...statements.flatMap(iteratorNames)]);
  return {
    variable,
    tuple: islSpelling([...statements.map(({ id }) => id), ...arrays.map(({ name }) => name)]),
    prefix: names.length === 0 ? "" : `[${names.map(variable).join(", ")}] -> `,
  };
}

/** Such as `S0[i, j]`. */
export function printInstance(statement: Statement, { variable, tuple }: Spelling): string {
  return `${tuple(statement.id)}[${iteratorNames(statement).map(variable).join(", ")}]`;
}

/** Such as ` : i < n`, or nothing where the condition always holds. */
export function printWhere(condition: IntegerSet, { variable }: Spelling): string {
  const text = printConstraints(condition, variable);
  return text === "true" ? "" : ` : ${text}`;
}

export function printParts(parts: readonly string[], { prefix }: Spelling): string {
  return `${prefix}{ ${parts.join("; ")} }`;
}
