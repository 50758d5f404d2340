/** Turns the schema of the options into plain data while the page is built, so that the browser needs no TypeBox. */
import type { TSchema } from "@sinclair/typebox";
import { flagOf } from "../src/cli/flags.js";
import { OPTION_GROUPS, type Options } from "../src/api/options.js";
import { choicesOf } from "../src/api/validation.js";
import type { Control } from "./src/state/controls.js";

function kindOf(schema: TSchema): Control["kind"] {
  if (choicesOf(schema)) return "choice";
  if (schema.type === "array") return (schema.items as TSchema).type === "string" ? "names" : "numbers";
  return ({ boolean: "switch", integer: "number", string: "text", object: "bindings" } as const)[
    schema.type as "boolean" | "integer" | "string" | "object"
  ];
}

export function describeControls(): Control[] {
  return Object.entries(OPTION_GROUPS).flatMap(([group, options]) =>
    (Object.entries(options) as [keyof Options, TSchema][]).map(([name, schema]) => ({
      name,
      group,
      kind: kindOf(schema),
      description: schema.description!,
      flag: flagOf(name).long!,
      choices: choicesOf(schema),
      usual: schema.default as Control["usual"],
      example: (schema.examples as Control["example"][] | undefined)?.[0],
    })),
  );
}
