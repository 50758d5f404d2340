/** Options on the input, the output and the machine. */
import { Type } from "@sinclair/typebox";
import { DEFAULT_TARGET, TARGET_NAMES } from "../../machine/targets.js";
import { OUTPUT_NAMES } from "../outputs.js";
import { oneOf } from "../validation.js";
import { offByDefault } from "./kinds.js";

const IDENTIFIER = "[A-Za-z_][A-Za-z0-9_]*";

export const GENERAL_OPTIONS = {
  emit: oneOf(OUTPUT_NAMES, {
    default: "c",
    description: "What to write: C, LLVM IR, C that calls OpenCL kernels, or the regions in an exchange format.",
  }),
  fp: oneOf(["exact", "reassociate"], {
    default: "exact",
    description: "Whether floating-point reductions may be reordered, which changes low bits.",
  }),
  target: oneOf(["native", ...TARGET_NAMES], {
    default: "native",
    description: `The machine to tune for. In the service and the library, native means the request's machine, or else ${DEFAULT_TARGET}.`,
  }),
  size: Type.Record(Type.String({ pattern: `^${IDENTIFIER}$` }), Type.Integer({ minimum: 0, maximum: 2 ** 40 }), {
    additionalProperties: false,
    description: "Typical values of size parameters. They guide the cost model and are never assumed.",
    examples: [{ n: 2000 }],
  }),
  force: offByDefault("Transform despite the cost model, and drop the size guards."),
  defines: Type.Array(
    Type.String({
      pattern: `^${IDENTIFIER}(\\([^()\\r\\n]*\\))?(=[^\\r\\n]*)?$`,
      title: "NAME or NAME=VALUE, on one line",
    }),
    { description: "Macros, as NAME or NAME=VALUE.", examples: [["N=100"]] },
  ),
  includeDirectories: Type.Array(Type.String({ minLength: 1 }), {
    description: "Directories to search for headers. The service searches only the request's files.",
    examples: [["include"]],
  }),
  compilerFlags: Type.Array(Type.String({ pattern: "^-[!-~]+$", title: "a flag of gcc or clang" }), {
    description:
      "Flags that the output will be compiled with and that change what C means, such as -fvisibility=hidden.",
    examples: [["-fno-semantic-interposition"]],
  }),
  advice: offByDefault(
    "List all obstacles of each nest in the report, and try each suggestion. It takes time, and changes no code. explain has it on.",
  ),
  trees: offByDefault("Put each region's schedule tree at each stage into the report, in isl's YAML form."),
  statistics: offByDefault(
    "Put counts and the time of each stage into the report, which then differs from run to run.",
  ),
};
