/** Building blocks for the schemas of data that is stored or sent. */
import {
  Type,
  type SchemaOptions,
  type TInteger,
  type TLiteral,
  type TObject,
  type TProperties,
  type TUnion,
} from "@sinclair/typebox";

export function oneOf<const Choice extends string>(
  choices: readonly Choice[],
  options: SchemaOptions = {},
): TUnion<TLiteral<Choice>[]> {
  return Type.Union(
    choices.map((choice) => Type.Literal(choice)),
    options,
  ) as unknown as TUnion<TLiteral<Choice>[]>;
}

/** An object with these fields and no others. */
export function closed<Fields extends TProperties>(fields: Fields, description?: string): TObject<Fields> {
  return Type.Object(fields, { additionalProperties: false, ...(description === undefined ? {} : { description }) });
}

export function between(minimum: number, maximum: number): TInteger {
  return Type.Integer({ minimum, maximum });
}
