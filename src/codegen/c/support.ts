/** The small definitions that generated code relies on. Each is written only where it is used. */

export interface Definition {
  /** Without the prefix. */
  readonly name: string;
  /** `$` stands for the prefix, and a leading `FUNCTION` for a function's linkage. Two spaces are one indentation. */
  readonly text: string;
  readonly needs?: readonly Definition[];
  /** True for macros, which C lets us define again. All else gets an `#ifndef` around it. */
  readonly repeatable?: boolean;
}

export class Support {
  /** Each after those that it needs. */
  readonly used: Map<string, Definition> = new Map();

  constructor(readonly prefix: string) {}

  /** The identifier of the definition. */
  use(definition: Definition): string {
    if (!this.used.has(definition.name)) {
      for (const needed of definition.needs ?? []) this.use(needed);
      this.used.set(definition.name, definition);
    }
    return this.prefix + definition.name;
  }
}

export interface SupportStyle {
  readonly prefix: string;
  readonly indentation: string;
  /** C forbids a function that is `inline` but not `static` to call a static one. */
  readonly forExternalInline: boolean;
}

/** They may be written again further down, or in another file of the same translation unit. */
export function printDefinitions(definitions: readonly Definition[], style: SupportStyle): string[] {
  const linkage = style.forExternalInline
    ? "extern __inline__ __attribute__((__gnu_inline__, __always_inline__))"
    : "static __inline__ __attribute__((__unused__))";
  return definitions.flatMap(({ name, text, repeatable }) => {
    const body = text.trim().replace(/^FUNCTION/gm, linkage);
    return (repeatable ? body : `#ifndef $${name}\n#define $${name} $${name}\n${body}\n#endif`)
      .replaceAll("$", style.prefix)
      .split("\n")
      .map((line) => line.replace(/^( {2})+/, (spaces) => style.indentation.repeat(spaces.length / 2)));
  });
}
