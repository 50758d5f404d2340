/** A raw post: the source is the body, and the rest of the request stands in the query string. */
import type { TSchema } from "@sinclair/typebox";
import { isUtf8, type Buffer } from "node:buffer";
import { OptionsSchema } from "../api/options.js";

export type Query = Readonly<Record<string, string | readonly string[]>>;

const SCHEMAS = new Map<string, TSchema>(Object.entries(OptionsSchema.properties));
const BOOLEANS = new Map([
  ["", true],
  ["true", true],
  ["false", false],
]);

/** Text that does not fit stays text, so that the check of the request names it. */
function scalarOf(schema: TSchema, text: string): unknown {
  if (schema.type === "boolean") return BOOLEANS.get(text) ?? text;
  return schema.type === "integer" && /^-?\d+$/.test(text) ? Number(text) : text;
}

function bindingOf(text: string): [string, unknown] {
  const [, name = text, value] = /^([^=]*)=(\d+)$/.exec(text) ?? [];
  return [name, value === undefined ? text : Number(value)];
}

/** As with the flags: names come one at a time, and numbers with commas between them. */
function valueOf(schema: TSchema | undefined, texts: readonly string[]): unknown {
  if (!schema) return texts;
  const parts = texts.flatMap((text) => text.split(","));
  if (schema.type === "object") return Object.fromEntries(parts.map(bindingOf));
  if (schema.type !== "array") return scalarOf(schema, texts.at(-1)!);
  const item = schema.items as TSchema;
  return item.type === "string" ? texts : parts.map((part) => scalarOf(item, part));
}

/** Unchecked. The bytes are kept exactly: they travel as text only where that gives them back. */
export function rawRequest(body: Buffer, { path, ...named }: Query): object {
  const options = Object.entries(named).map(([name, given]) => [name, valueOf(SCHEMAS.get(name), [given].flat())]);
  return {
    ...(isUtf8(body) ? { source: body.toString() } : { source: body.toString("base64"), encoding: "base64" }),
    ...(path !== undefined && { path }),
    options: Object.fromEntries(options) as object,
  };
}
