/** The options, declared once. This schema gives the flags, the request validation, openapi.yaml and the reference. */
import { Type, type Static } from "@sinclair/typebox";
import { checkAgainst, oneOf } from "./validation.js";

const IDENTIFIER = "[A-Za-z_][A-Za-z0-9_]*";

export const OptionsSchema = Type.Partial(
  Type.Object({
    emit: oneOf(["c", "scop"], { default: "c", description: "What to write: C, or the regions as JSON SCoPs." }),
    runtime: oneOf(["openmp", "none"], {
      default: "openmp",
      description: "How loops run on threads; none keeps the code on one thread.",
    }),
    fp: oneOf(["exact", "reassociate"], {
      default: "exact",
      description: "Whether floating-point reductions may be reordered, which changes low bits.",
    }),
    target: oneOf(["native", "x86-64-v2", "x86-64-v3", "x86-64-v4", "armv7", "aarch64"], {
      default: "native",
      description: "The machine to tune for. In the service and the library, native means x86-64-v3.",
    }),
    tileSizes: Type.Array(Type.Integer({ minimum: 1, maximum: 65536 }), {
      maxItems: 16,
      description: "Tile sizes, outermost loop first, in place of the cost model's.",
      examples: [[32, 32, 8]],
    }),
    size: Type.Record(Type.String({ pattern: `^${IDENTIFIER}$` }), Type.Integer({ minimum: 0, maximum: 2 ** 40 }), {
      additionalProperties: false,
      description: "Typical values of size parameters. They guide the cost model and are never assumed.",
      examples: [{ n: 2000 }],
    }),
    force: Type.Boolean({ default: false, description: "Transform despite the cost model, and drop the size guards." }),
    defines: Type.Array(
      Type.String({
        pattern: `^${IDENTIFIER}(\\([^()\\r\\n]*\\))?(=[^\\r\\n]*)?$`,
        title: "NAME or NAME=VALUE, on one line",
      }),
      {
        description: "Macros, as NAME or NAME=VALUE.",
        examples: [["N=100"]],
      },
    ),
    includeDirectories: Type.Array(Type.String({ minLength: 1 }), {
      description: "Directories to search for headers. The service searches only the request's files.",
      examples: [["include"]],
    }),
  }),
  { additionalProperties: false },
);

export type Options = Static<typeof OptionsSchema>;

/** An empty `tileSizes` leaves them to the cost model. `size` has no prototype, so any name can be looked up. */
export type ResolvedOptions = Readonly<Required<Options>>;

/** Validates the options and fills in the defaults. Throws `RequestError`. */
export function resolveOptions(given: unknown = {}): ResolvedOptions {
  const options = checkAgainst(OptionsSchema, given, "/options");
  const declared = OptionsSchema.properties;
  return {
    emit: options.emit ?? (declared.emit.default as ResolvedOptions["emit"]),
    runtime: options.runtime ?? (declared.runtime.default as ResolvedOptions["runtime"]),
    fp: options.fp ?? (declared.fp.default as ResolvedOptions["fp"]),
    target: options.target ?? (declared.target.default as ResolvedOptions["target"]),
    tileSizes: options.tileSizes ?? [],
    size: Object.assign(Object.create(null) as Record<string, number>, options.size),
    force: options.force ?? false,
    defines: options.defines ?? [],
    includeDirectories: options.includeDirectories ?? [],
  };
}
