/** Declares variables of a function's parameter types again, in the driver. */
import type { CRecord, CType } from "../../frontend/c/syntax/index.js";
import { textOf } from "./paths.js";

/** The driver cannot make inputs for a function. */
export class Undrivable extends Error {
  override readonly name: string = "Undrivable";
}

export interface Declarations {
  /** Such as `double (*c)[m]`, without qualifiers. */
  readonly declare: (type: CType, name: string) => string;
  /** Definitions that must precede the declarations. */
  readonly definitions: readonly string[];
}

/** A struct without a tag has no name that we know, so it gets a twin with the same fields. */
export function createDeclarations(): Declarations {
  const twins = new Map<CRecord, string>();
  const definitions: string[] = [];

  function field(type: CType, name: string): string {
    try {
      return declare(type, name);
    } catch (error) {
      if (error instanceof Undrivable && type.kind === "pointer") return `void *${name}`;
      throw error;
    }
  }

  function recordName(record: CRecord): string {
    if (record.tag !== undefined) return `${record.union ? "union" : "struct"} ${record.tag}`;
    if (!twins.has(record)) {
      if (!record.fields || record.fields.some(({ overlaps }) => overlaps)) throw new Undrivable("holds a union");
      const fields = record.fields.map(({ type, name }) => `${field(type, name)};`).join(" ");
      twins.set(record, `struct lwv_twin${twins.size}`);
      definitions.push(`${twins.get(record)} { ${fields} };`);
    }
    return twins.get(record)!;
  }

  function declare(type: CType, name: string): string {
    switch (type.kind) {
      case "arithmetic":
        return `${type.scalar.name} ${name}`;
      case "void":
        return `void ${name}`;
      case "record":
        return `${recordName(type.record)} ${name}`;
      case "pointer":
        return declare(type.target, `(*${name})`);
      case "array": {
        const length = type.length ? textOf(type.length) : "";
        if (length === undefined) throw new Undrivable("has an array length that the driver cannot compute");
        return declare(type.element, `${name}[${length}]`);
      }
      case "function":
        throw new Undrivable("points to a function");
      case "complex":
        return `${type.scalar.name} _Complex ${name}`;
      case "unknown":
        throw new Undrivable(`has a type that the driver does not know (${type.cause})`);
    }
  }

  return { declare, definitions };
}
