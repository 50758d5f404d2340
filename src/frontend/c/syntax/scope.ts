/** What names stand for. */
import type { Stretch } from "../preprocess/trace.js";
import type { CRecord, CSymbol, CType } from "./ast.js";

export type Mutable<Value> = { -readonly [Key in keyof Value]: Value[Key] };

/** Where something was declared. */
export interface Origin {
  readonly stretch: Stretch;
  /** Other flags may give it another type or value. */
  readonly flexible: boolean;
}

export type Entity = {
  readonly name: string;
  readonly token: number;
  readonly origin: Origin;
  readonly local: boolean;
} &
  /** `value` is that of a `constexpr` integer. */
  (
    | { readonly kind: "symbol"; readonly symbol: Mutable<CSymbol>; readonly value?: bigint }
    | { readonly kind: "typedef"; readonly type: CType }
    /** Without a `type`, it is an `int`. */
    | { readonly kind: "enumerator"; readonly value: bigint | undefined; readonly type?: CType }
    /** Named with its keyword, as in `struct point`. */
    | { readonly kind: "tag"; readonly type: CType; readonly record?: Mutable<CRecord> }
  );

export const BUILT_IN: Origin = { stretch: { from: -1, to: -1 }, flexible: false };

export class Scope {
  /** The token at which it ends. */
  last: number = Infinity;
  private readonly entities = new Map<string, Entity>();

  constructor(readonly parent?: Scope) {}

  own(name: string): Entity | undefined {
    return this.entities.get(name);
  }

  /** Bodies are built after the whole file scope is known, so what is declared after the token `last` is passed over. */
  find(name: string, last: number): Entity | undefined {
    const entity = this.entities.get(name);
    return entity && entity.token <= last ? entity : this.parent?.find(name, last);
  }

  declare(entity: Entity): void {
    this.entities.set(entity.name, entity);
  }

  all(): Entity[] {
    return [...this.entities.values()];
  }
}
