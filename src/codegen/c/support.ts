/** The small definitions that generated code relies on. Each is written only where it is used. */
import type { Scop } from "../../ir/scop.js";
import type { Line } from "./writer.js";

export interface Definition {
  /** Without the prefix. */
  readonly name: string;
  /** `$` stands for the prefix, and a leading `FUNCTION` for a function's linkage. Two spaces are one indentation. */
  readonly text: string;
  readonly needs?: readonly Definition[];
  /** True for macros, which C lets us define again. All else gets an `#ifndef` around it. */
  readonly repeatable?: boolean;
  /** For macros alone: `text` stands where this macro is defined, and `otherwise` where it is not. */
  readonly ifdef?: string;
  readonly otherwise?: string;
}

/** A name that a definition brings along with its own. */
export function partOf(whole: Definition, name: string): Definition {
  return { name, text: "", needs: [whole] };
}

export class Support {
  /** Each after those that it needs. */
  readonly used: Map<string, Definition> = new Map();

  /** Outlined bodies by their names, each after those that it calls. */
  readonly functions: Map<string, { readonly lines: readonly Line[]; readonly scop: Scop }> = new Map();
  /** The name of the user's function, as far as it can be part of ours. */
  readonly owner: string;

  constructor(
    readonly prefix: string,
    owner: string = "region",
    /** The names that `fresh` has given in this file. */
    private readonly given: Set<string> = new Set(),
  ) {
    this.owner = owner.replace(/\W/g, "_");
  }

  /** A name for a definition, without the prefix, that is unique in the file. */
  fresh(hint: string): string {
    const stem = `${this.owner}_${hint}`;
    let name = stem;
    for (let number = 2; this.given.has(name); number++) name = `${stem}${number}`;
    this.given.add(name);
    return name;
  }

  /** The identifier of the definition. */
  use(definition: Definition): string {
    if (!this.used.has(definition.name)) {
      for (const needed of definition.needs ?? []) this.use(needed);
      if (definition.text !== "") this.used.set(definition.name, definition);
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

/** One `#ifdef` for all that depend on one macro. */
function conditionalTexts(definitions: readonly Definition[]): string[] {
  return [...new Set(definitions.flatMap(({ ifdef }) => ifdef ?? []))].flatMap((macro) => {
    const own = definitions.filter(({ ifdef }) => ifdef === macro);
    const others = own.flatMap(({ otherwise }) => otherwise ?? []);
    return [
      `#ifdef ${macro}`,
      ...own.map(({ text }) => text),
      ...(others.length > 0 ? ["#else", ...others] : []),
      "#endif",
    ];
  });
}

/** They may be written again further down, or in another file of the same translation unit. */
export function printDefinitions(definitions: readonly Definition[], style: SupportStyle): string[] {
  const [linkage, meaning] = style.forExternalInline
    ? ["$extern_inline", "extern __inline__ __attribute__((__gnu_inline__, __always_inline__))"]
    : ["$inline", "static __inline__ __attribute__((__unused__))"];
  const texts = [
    ...(definitions.some(({ text }) => /^FUNCTION/m.test(text)) ? [`#define ${linkage} ${meaning}`] : []),
    ...conditionalTexts(definitions),
    ...definitions
      .filter(({ ifdef }) => !ifdef)
      .map(({ name, text, repeatable }) =>
        repeatable ? text : `#ifndef $${name}_defined\n#define $${name}_defined\n${text.trim()}\n#endif`,
      ),
  ];
  return texts
    .flatMap((text) => text.trim().split("\n"))
    .map((line) => line.replace(/^FUNCTION/, () => linkage).replaceAll("$", style.prefix))
    .map((line) => line.replace(/^( {2})+/, (spaces) => style.indentation.repeat(spaces.length / 2)));
}
