/** The state that the parts of the IR printer share while they write one function. */
import type { Loop, LoopProgram } from "../../ir/loop-ast.js";
import type { Threading } from "../../ir/threading.js";
import type { Outlined } from "../outline.js";
import type { Builder } from "./builder.js";
import type { DebugInfo } from "./debug-info.js";
import type { Machine } from "./machine.js";
import type { Member } from "./runtime.js";
import type { Value } from "./value.js";

export interface Binding {
  readonly value: Value;
  /** For a local that is declared here: `value` is its address. */
  readonly isAddress?: boolean;
  /** For a stack buffer: the access group of the loop whose iterations all reuse its memory. */
  readonly reusedBy?: string;
}

/** Counters, locals and pointers each have their own names. */
export type Namespace = "counter" | "local" | "pointer";

export class Scope {
  private readonly bindings: Map<string, Binding> = new Map();

  constructor(private readonly outer?: Scope) {}

  bind(namespace: Namespace, name: string, binding: Binding): void {
    this.bindings.set(`${namespace} ${name}`, binding);
  }

  find(namespace: Namespace, name: string): Binding {
    const binding = this.bindings.get(`${namespace} ${name}`) ?? this.outer?.find(namespace, name);
    if (!binding) throw new Error(`the ${namespace} ${name} is not defined here`);
    return binding;
  }
}

/** What is the same for a region's function and those of its teams. */
export interface RegionSetting {
  readonly name: string;
  readonly program: LoopProgram;
  readonly outlined: Outlined;
  readonly machine: Machine;
  readonly threading: Threading;
  readonly debugInfo: DebugInfo;
  /** The alias metadata for an access through a pointer, or to the table of its rows. */
  readonly aliasing: (pointer: string, part: "cells" | "table") => string;
  /** A new name for the function of a team. */
  readonly nameTeam: () => string;
}

export interface Setting extends RegionSetting {
  readonly builder: Builder;
  readonly scope: Scope;
  readonly remainders: ReadonlySet<Loop>;
  /** Whether a product and a sum may be rounded once. */
  readonly contracts: boolean;
  /** Inside a loop whose iterations are independent, the group of its accesses. */
  readonly accessGroup?: string;
  /** Inside a team, the running thread. */
  readonly member?: Member;
}
