/** The small definitions that generated code relies on. Each is written only where it is used. */
import type { Scop } from "../../ir/scop.js";
import { embedded, operation } from "./embedded.js";
import type { Line } from "./writer.js";

export interface Definition {
  /** Without the prefix. */
  readonly name: string;
  /** `$` stands for the prefix, and a leading `FUNCTION` for a function's linkage. Two spaces are one indentation. */
  readonly text: string;
  readonly needs?: readonly Definition[];
  /** True for macros, which C lets us define again. All else gets an `#ifndef` around it. */
  readonly repeatable?: boolean;
  /** It adds a portable form to the instruction of that name, and so takes its place. */
  readonly hasFallback?: true;
}

const QUIET_END = operation("quiet_end");
/** With `_end` after it, it switches warnings on again. */
export const QUIET: Definition = { ...operation("quiet"), needs: [...operation("quiet").needs!, QUIET_END] };
export const QUIET_HINTS: Definition = { ...embedded("quiet-hints.h"), repeatable: true };

/** This file's own definition of a function, also where the dynamic linker gives its name to another. */
export function localAliasOf(name: string): Definition {
  const lines = [
    "#ifdef __ELF__",
    `static void LOOPWRIGHT_OWN_${name}(void) __attribute__((__alias__("${name}"), __unused__));`,
    "#else",
    `#define LOOPWRIGHT_OWN_${name} (void (*)(void))${name}`,
    "#endif",
  ];
  return { name: `own_${name}`, text: lines.join("\n") };
}

/** The address of a function that is declared further down; without aliases, one that no pointer has. */
export function laterAliasOf(name: string): Definition {
  const lines = [
    "#ifdef __ELF__",
    `static void LOOPWRIGHT_LATER_${name}(void) __attribute__((__alias__("${name}"), __unused__));`,
    "#else",
    `#define LOOPWRIGHT_LATER_${name} -1`,
    "#endif",
  ];
  return { name: `later_${name}`, text: lines.join("\n") };
}

/** A name that a definition brings along with its own. */
export function partOf(whole: Definition, name: string): Definition {
  return { name, text: "", needs: [whole] };
}

export class Support {
  /** Each after those that it needs. */
  readonly used: Map<string, Definition>;

  /** Outlined bodies by their names, each after those that it calls. */
  readonly functions: Map<string, { readonly lines: readonly Line[]; readonly scop: Scop }>;
  /** The name of the user's function, as far as it can be part of ours. */
  readonly owner: string;
  /** The one that takes definitions as they are. */
  readonly general: Support;

  constructor(
    readonly prefix: string,
    owner: string = "region",
    /** The names that `fresh` has given in this file. */
    private readonly given: Set<string> = new Set(),
    private readonly adapter?: { readonly general: Support; readonly adapt: (definition: Definition) => Definition },
  ) {
    this.owner = owner.replace(/\W/g, "_");
    this.general = adapter?.general ?? this;
    this.used = adapter?.general.used ?? new Map<string, Definition>();
    this.functions = adapter?.general.functions ?? new Map<string, never>();
  }

  /** The same, but it uses what `adapt` makes of each definition. */
  adapted(adapt: (definition: Definition) => Definition): Support {
    return new Support(this.prefix, this.owner, this.given, { general: this.general, adapt });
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
    if (this.adapter) return this.general.use(this.adapter.adapt(definition));
    const known = this.used.get(definition.name);
    if (!known || (definition.hasFallback && !known.hasFallback)) {
      for (const needed of definition.needs ?? []) this.use(needed);
      if (definition.text !== "") this.used.set(definition.name, definition);
    }
    return this.prefix + definition.name;
  }
}

/**
 * C forbids a function that is `inline` but not `static` to call a static one, so its helpers are always inlined. gcc
 * refuses that where the caller has a target of its own, which leaves weak functions.
 */
const LINKAGES = {
  inline: "static __inline__ __attribute__((__unused__))",
  extern_inline: "extern __inline__ __attribute__((__gnu_inline__, __always_inline__))",
  weak_inline: '__attribute__((__weak__, __visibility__("hidden"))) $baseline',
} as const;

export interface SupportStyle {
  readonly prefix: string;
  readonly indentation: string;
  readonly linkage: keyof typeof LINKAGES;
}

/** All that the definition needs, each after its own needs, and last itself. */
function withNeeds(definition: Definition): Definition[] {
  return [...(definition.needs ?? []).flatMap(withNeeds), definition];
}

function guardedText({ name, text, repeatable }: Definition): string {
  return repeatable ? text : `#ifndef $${name}_defined\n#define $${name}_defined\n${text.trim()}\n#endif`;
}

/** The macros that test the build, to be defined anew where a pragma may have changed the answer. */
export function redefinitionsOf(definitions: readonly Definition[]): Definition[] {
  return definitions
    .filter(({ name, text, repeatable }) => repeatable && text.startsWith("#if") && text.includes(`#define $${name}`))
    .filter(({ name }) => name !== QUIET.name)
    .map((definition) => ({ ...definition, text: `#undef $${definition.name}\n${definition.text}` }));
}

/**
 * They may be written again further down, or in another file of the same translation unit. `QUIET` must be among them
 * or stand further up.
 */
export function printDefinitions(definitions: readonly Definition[], style: SupportStyle): string[] {
  const linkage = `$${style.linkage}`;
  const leading = new Set([...withNeeds(QUIET), QUIET_HINTS].map(({ name }) => name));
  const rest = definitions.filter(({ name }) => !leading.has(name));
  const hasFunctions = rest.some(({ text }) => /^FUNCTION/m.test(text));
  const quieted = [
    ...(hasFunctions && style.linkage === "weak_inline" ? [guardedText(embedded("local.h"))] : []),
    ...(hasFunctions ? [`#define ${linkage} ${LINKAGES[style.linkage]}`] : []),
    ...rest.map(guardedText),
  ];
  const texts = [
    ...definitions.filter(({ name }) => leading.has(name)).map(guardedText),
    ...(quieted.length > 0 ? ["$quiet", ...quieted, "$quiet_end"] : []),
  ];
  return texts
    .flatMap((text) => text.trim().split("\n"))
    .map((line) => line.replace(/^FUNCTION/, () => linkage).replaceAll("$", style.prefix))
    .map((line) => line.replace(/^( {2})+/, (spaces) => style.indentation.repeat(spaces.length / 2)));
}
