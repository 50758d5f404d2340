/** The kinds of value that several options have. */
import { Type, type TArray, type TBoolean, type TInteger } from "@sinclair/typebox";

export function onByDefault(description: string): TBoolean {
  return Type.Boolean({ default: true, description });
}

export function offByDefault(description: string): TBoolean {
  return Type.Boolean({ default: false, description });
}

export function sizeList(maximum: number, description: string, example: readonly number[]): TArray<TInteger> {
  return Type.Array(Type.Integer({ minimum: 1, maximum }), { maxItems: 16, description, examples: [example] });
}
