/** Identifiers for generated variables, which collide with nothing in the user's file and shadow nothing. */
import { stemOf } from "../../ir/name-hint.js";
import { isReservedInC } from "../../ir/c-names.js";

/** Counters and parameters, locals, arrays and buffers, copies of the user's expressions, and the printer's own. */
export type Namespace = "counter" | "local" | "array" | "copy" | "own";

export interface Variable {
  readonly identifier: string;
  /** The number of scopes around its declaration. */
  readonly depth: number;
  /** Whether threads may each take a copy of it. */
  readonly copyable: boolean;
  used: boolean;
}

export class Names {
  private readonly scopes: { bindings: Map<string, Variable>; identifiers: string[] }[] = [];
  private readonly live: Set<string> = new Set();
  private readonly parameters: Set<string> = new Set();
  private watcher: ((variable: Variable) => void) | undefined;

  constructor(
    private readonly taken: ReadonlySet<string>,
    private readonly supportPrefix: string,
    /** Taken names that are free here all the same. */
    private readonly released: ReadonlySet<string> = new Set(),
  ) {}

  /** For another function, which sees none of these variables. */
  unnested(): Names {
    return new Names(this.taken, this.supportPrefix);
  }

  /** What `work` declares is forgotten afterwards, so a sibling scope can reuse the identifiers. */
  scoped<T>(work: () => T): T {
    this.scopes.push({ bindings: new Map(), identifiers: [] });
    const result = work();
    for (const identifier of this.scopes.pop()!.identifiers) this.live.delete(identifier);
    return result;
  }

  /** Runs `work` in a new scope, and gives the variables from outside that it used. */
  capturing(work: () => void): Variable[] {
    const depth = this.scopes.length;
    const captured = new Set<Variable>();
    this.watcher = (variable) => void (variable.depth <= depth && captured.add(variable));
    this.scoped(work);
    this.watcher = undefined;
    return [...captured];
  }

  declare(namespace: Namespace, key: string, hint: string = key, copyable: boolean = true): Variable {
    return this.bind(namespace, key, this.freeIdentifier(hint), copyable);
  }

  /** An identifier that stays taken in all scopes from now on. */
  declareParameter(hint: string): string {
    const identifier = this.freeIdentifier(hint);
    this.parameters.add(identifier);
    return identifier;
  }

  /** For a variable whose identifier is given. */
  adopt(namespace: Namespace, key: string, identifier: string): void {
    this.bind(namespace, key, identifier, true);
  }

  private bind(namespace: Namespace, key: string, identifier: string, copyable: boolean): Variable {
    const variable = { identifier, depth: this.scopes.length, copyable, used: false };
    const scope = this.scopes.at(-1)!;
    scope.bindings.set(`${namespace} ${key}`, variable);
    scope.identifiers.push(identifier);
    this.live.add(identifier);
    return variable;
  }

  find(namespace: Namespace, key: string): Variable | undefined {
    const binding = `${namespace} ${key}`;
    for (let depth = this.scopes.length - 1; depth >= 0; depth--) {
      const variable = this.scopes[depth]!.bindings.get(binding);
      if (variable) return variable;
    }
    return undefined;
  }

  /** The identifier of a variable in scope. A store alone does not make it used. */
  use(namespace: Namespace, key: string, purpose: "read" | "store" = "read"): string {
    const variable = this.find(namespace, key);
    if (!variable) throw new Error(`the ${namespace} ${key} is not defined here`);
    if (purpose === "read") variable.used = true;
    this.watcher?.(variable);
    return variable.identifier;
  }

  private freeIdentifier(hint: string): string {
    const words = stemOf(hint).match(/[A-Za-z0-9]+/g) ?? [];
    const plain = words.join("_");
    const stem = /^[A-Za-z]/.test(plain) && !`${plain}_`.startsWith(this.supportPrefix) ? plain : `v${plain}`;
    for (let attempt = 0; ; attempt++) {
      const identifier = attempt === 0 ? stem : `${stem}_${attempt === 1 && !this.live.has(stem) ? "" : attempt}`;
      const isTaken = this.parameters.has(identifier) || (this.taken.has(identifier) && !this.released.has(identifier));
      if (!isTaken && !this.live.has(identifier) && !isReservedInC(identifier)) return identifier;
    }
  }
}

/** `lw_`, or `lw2_` and so on where the file has names that start like that, as our own output does. */
export function supportPrefixFor(taken: ReadonlySet<string>): string {
  const used = new Set([...taken].flatMap((name) => /^lw\d*_/.exec(name) ?? []));
  for (let number = 1; ; number++) {
    const prefix = number === 1 ? "lw_" : `lw${number}_`;
    if (!used.has(prefix)) return prefix;
  }
}
