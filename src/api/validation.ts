/** Checks the parts of a request against their schemas, and words what is wrong. */
import type { Static, TSchema } from "@sinclair/typebox";
import { Errors, ValueErrorType, type ValueError } from "@sinclair/typebox/errors";

export { oneOf } from "../ir/schema.js";

/** A request has the wrong shape. `pointer` is a JSON pointer into it, such as `/options/tileSizes/0`. */
export class RequestError extends Error {
  override readonly name: string = "RequestError";
  constructor(
    readonly pointer: string,
    readonly problem: string,
  ) {
    super(`${pointer === "" ? "the request" : pointer}: ${problem}`);
  }
}

/** The values of a schema that `oneOf` made. */
export function choicesOf(schema: TSchema): readonly string[] | undefined {
  const choices = (schema.anyOf as readonly TSchema[] | undefined)?.map((choice): unknown => choice.const);
  return choices?.every((choice) => typeof choice === "string") ? choices : undefined;
}

export function problemOf({ type, schema, message }: ValueError): string {
  const choices = choicesOf(schema);
  if (choices) return `expected one of ${choices.join(", ")}`;
  if ((type === ValueErrorType.StringPattern || type === ValueErrorType.Union) && schema.title)
    return `expected ${schema.title}`;
  if (type === ValueErrorType.ObjectAdditionalProperties) {
    const known = schema.properties as object | undefined;
    return known ? `unknown name; the known ones are ${Object.keys(known).join(", ")}` : "expected a C identifier";
  }
  return message.charAt(0).toLowerCase() + message.slice(1);
}

export function checkAgainst<Schema extends TSchema>(schema: Schema, value: unknown, pointer: string): Static<Schema> {
  const error = Errors(schema, value).First();
  if (error) throw new RequestError(pointer + error.path, problemOf(error));
  return value;
}

/** A SCoP as JSON text, alone or as the only unchecked part of a request. */
export function serializeScop(scop: object): string {
  if (typeof scop !== "object") throw new RequestError("/scop", "expected object");
  try {
    return JSON.stringify(scop);
  } catch {
    throw new RequestError("/scop", "expected JSON data that is not deeply nested");
  }
}

/** A spread in its place would have a type that no declaration file can name. */
export function described<Schema extends TSchema>(schema: Schema, description: string): Schema {
  return { ...schema, description };
}
