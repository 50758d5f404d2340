/** The macros in force, their history, and which of them other flags could change. */
import { sameDefinition, type Macro } from "./macro.js";
import { countBefore } from "../../model/source-file.js";
import { BY_FLAGS, BY_UNKNOWNS, FIXED, type Variability } from "./trace.js";

/** A `#define` or `#undef`. */
interface Change {
  readonly position: number;
  /** In force afterwards. */
  readonly macro: Macro | undefined;
}

export class MacroTable {
  private readonly current = new Map<string, Macro>();
  private readonly history = new Map<string, Change[]>();
  private readonly definitions = new Map<string, Macro[]>();
  private readonly variabilities = new Map<string, Variability>([["__cplusplus", FIXED]]);
  private readonly everVariable = new Set<string>();
  private readonly words = new Map<string, ReadonlySet<string>>();
  private lastUnreadHeader = -Infinity;
  /** A header was included that we neither read nor know. */
  sawUnknownHeader: boolean = false;

  get(name: string): Macro | undefined {
    return this.current.get(name);
  }

  /** Defines or undefines a macro, under conditionals of the given variability. */
  set(name: string, macro: Macro | undefined, position: number, variability: Variability): void {
    const before = this.current.get(name);
    if (macro === undefined) this.current.delete(name);
    else if (before?.origin !== macro.origin || !sameDefinition(before, macro)) this.current.set(name, macro);
    this.variabilities.set(name, FIXED);
    this.mayChange(name, macro, position, variability);
  }

  /** Records a `#define` or `#undef` that takes effect under some flags. */
  mayChange(name: string, macro: Macro | undefined, position: number, variability: Variability): void {
    this.variabilities.set(name, Math.max(this.variability(name), variability));
    if (variability !== FIXED) this.everVariable.add(name);
    append(this.history, name, { position, macro: this.current.get(name) });
    if (macro) append(this.definitions, name, macro);
    if (this.words.size > 0) this.words.clear();
  }

  /** A header that we don't see may define any name, and one of the user's own may also redefine earlier macros. */
  noteUnreadHeader(position: number, usersOwn: boolean, included: boolean): void {
    if (usersOwn) this.lastUnreadHeader = position;
    if (included) this.sawUnknownHeader = true;
  }

  /** What can change the present meaning of a name. */
  variability(name: string): Variability {
    const macro = this.current.get(name);
    const known = this.variabilities.get(name);
    if (macro?.origin === "compiler") return BY_UNKNOWNS;
    if (macro) return Math.max(known ?? FIXED, this.mayBeOverridden(macro) ? BY_FLAGS : FIXED);
    if (known === FIXED) return FIXED;
    return this.sawUnknownHeader || name.startsWith("_") ? BY_UNKNOWNS : (known ?? BY_FLAGS);
  }

  /** Whether other flags may give the name another definition, or one at all, anywhere in the unit. */
  isVariableName(name: string): boolean {
    return this.everVariable.has(name);
  }

  /** Whether the name ends up as a macro that expands to the same under all flags. */
  isFixed(name: string): boolean {
    const names = [...this.possibleWords(name)].filter((word) => /^[A-Za-z_]/.test(word));
    return names.every((word) => this.current.has(word) && !this.isFlexible(this.current.get(word)!));
  }

  /** Whether other flags may change what the uses of a macro expand to. */
  isFlexible(macro: Macro): boolean {
    // POSIX fixes the values of M_PI and its like; only their presence varies.
    const guessed = macro.origin === "compiler" && !macro.name.startsWith("M_");
    return guessed || this.everVariable.has(macro.name) || this.mayBeOverridden(macro);
  }

  /** Whether the name has a definition anywhere in the unit, taken or skipped. */
  isEverDefined(name: string): boolean {
    return this.definitions.has(name);
  }

  inForceAt(name: string, position: number): Macro | undefined {
    const changes = this.history.get(name) ?? [];
    return changes[countBefore(changes, (change) => change.position < position) - 1]?.macro;
  }

  /** Whether the name means the same at two positions, under all flags. */
  isUnchanged(name: string, a: number, b: number): boolean {
    const changes = this.history.get(name) ?? [];
    return (
      countBefore(changes, ({ position }) => position < a) === countBefore(changes, ({ position }) => position < b)
    );
  }

  /** The texts of all tokens that a name may expand to, by any definition we saw, taken or skipped. */
  possibleWords(name: string): ReadonlySet<string> {
    if (this.words.has(name)) return this.words.get(name)!;
    const words = new Set([name]);
    this.words.set(name, words);
    for (const word of words) {
      for (const macro of this.definitions.get(word) ?? []) {
        for (const { text } of macro.body) if (!macro.parameters?.includes(text)) words.add(text);
      }
    }
    return words;
  }

  private mayBeOverridden(macro: Macro): boolean {
    return macro.origin === "file" && macro.position < this.lastUnreadHeader;
  }
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
