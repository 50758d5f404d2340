/** The shape of a JSON SCoP. docs/scop-json.md says what it means. */
import { Type, type Static } from "@sinclair/typebox";
import { closed } from "../../../ir/schema.js";

export const VERSION = 1;

const Name = Type.String({ pattern: "^[A-Za-z_][A-Za-z0-9_]*$", maxLength: 200, title: "a C identifier" });
const Formula = Type.Union([Type.String(), Type.Integer()], { title: "an expression in a string, or an integer" });

const ParameterSchema = Type.Union(
  [
    Name,
    closed({
      name: Name,
      type: Type.Optional(Type.String()),
      typical: Type.Optional(Type.Integer()),
      value: Type.Optional(Type.String()),
    }),
  ],
  { title: "a C identifier, or an object with a name" },
);

const ArraySchema = closed({
  name: Name,
  type: Type.String(),
  extents: Type.Optional(
    Type.Array(
      Type.Union([...Formula.anyOf, Type.Null()], { title: "an expression in a string, an integer or null" }),
      { maxItems: 16 },
    ),
  ),
  strides: Type.Optional(Type.Array(Formula, { minItems: 1, maxItems: 16 })),
  offset: Type.Optional(Formula),
  rows: Type.Optional(Type.Boolean()),
  temporary: Type.Optional(Type.Boolean()),
  restrict: Type.Optional(Type.Boolean()),
});

const FunctionSchema = closed({
  name: Name,
  type: Type.String(),
  parameters: Type.Array(Type.String(), { minItems: 1, maxItems: 32 }),
  pure: Type.Optional(Type.Boolean()),
});

const AccessSchema = closed({
  kind: Type.Union([Type.Literal("read"), Type.Literal("write")], { title: '"read" or "write"' }),
  relation: Type.String(),
});

const StatementSchema = closed({
  name: Type.Optional(Name),
  domain: Type.String(),
  schedule: Type.Optional(Type.String()),
  body: Type.String(),
  accesses: Type.Optional(Type.Array(AccessSchema, { maxItems: 1000 })),
});

const content = {
  name: Name,
  parameters: Type.Optional(Type.Array(ParameterSchema, { maxItems: 200 })),
  context: Type.Optional(Type.String()),
  guards: Type.Optional(Type.Array(Type.String(), { maxItems: 1000 })),
  arrays: Type.Array(ArraySchema, { maxItems: 200 }),
  functions: Type.Optional(Type.Array(FunctionSchema, { maxItems: 200 })),
  statements: Type.Array(StatementSchema, { maxItems: 1000 }),
};
const version = Type.Optional(Type.Literal(VERSION, { title: `${VERSION}, the only version that this release reads` }));

/** Checked first, since a file of a later version may differ in anything else. */
export const VersionedSchema = Type.Object({ version });
export const ScopSchema = closed({ version, ...content });
/** What OpenScop has no place for. */
export const DeclarationsSchema = Type.Omit(ScopSchema, ["context", "statements"], { additionalProperties: false });
export const ScopListSchema = closed({ version, scops: Type.Array(ScopSchema) });

export type ArrayJson = Static<typeof ArraySchema>;
export type AccessJson = Static<typeof AccessSchema>;
export type StatementJson = Static<typeof StatementSchema>;
export type DeclarationsJson = Static<typeof DeclarationsSchema>;
export type ScopJson = Static<typeof ScopSchema>;
