/** Outlined bodies as C functions, which stand before the user's function. */
import { createHash } from "node:crypto";
import type { Capture, Outlined } from "../outline.js";
import { operation } from "./embedded.js";
import { instructionsFor } from "./instructions.js";
import type { Output } from "./output.js";
import type { Support } from "./support.js";
import { Writer, type Line, type Setting } from "./writer.js";

/** What depends on the function's name. Two spaces in `before` are one indentation. */
export interface Frame {
  readonly before: readonly string[];
  readonly parameters: string;
  /** If there is one, it has the name, and the rest is an inline function whose name goes on with `_body`. */
  readonly entry?: { readonly parameters: string; readonly body: readonly string[] };
}

function lineOf(text: string): Line {
  return { depth: text.startsWith("  ") ? 1 : 0, text: text.trim() };
}

function namespaceOf({ kind }: Capture): "counter" | "local" | "array" {
  return kind === "pointer" ? "array" : kind;
}

/**
 * Gives the function's name. That ends in a digest of its text, so files that meet in one translation unit or in one
 * program can share a function only where it is the same.
 */
export function addFunction(role: string, { support, scop }: Setting, linesFor: (name: string) => Line[]): string {
  const text = linesFor("").map((line) => line.text);
  const digest = createHash("sha256").update(text.join("\n")).digest("hex").slice(0, 8);
  const name = `${support.prefix}${support.owner}_${role}_${digest}`;
  support.functions.set(name, { lines: linesFor(name), scop });
  return name;
}

/** A function that tells whether those with the setting's instructions fuse a product and a sum. */
export function defineProbe(setting: Setting): string {
  const { attributes, start, support } = instructionsFor([], setting);
  const body = [...start, `return ${support.use(operation("contracts"))}();`].join(" ");
  return addFunction("fuses", setting, (name) => [
    lineOf(`${support.prefix}outlined ${attributes.join(" ")} int ${name}(void) { ${body} }`),
  ]);
}

/** Gives the function's name. `write` gets the identifier of each capture, and writes the body. */
export function defineFunction(
  role: string,
  outlined: Outlined,
  { setting }: Writer,
  write: (inner: Writer, identifiers: readonly string[]) => (name: string) => Frame,
): string {
  const { attributes, start, support } = instructionsFor(outlined.body, setting);
  const names = setting.names.unnested();
  const scop = { ...setting.scop, arrays: [] };
  const inner = new Writer({ ...setting, scop, names, support, hasLibrary: false, outlined, passing: undefined });
  const result = [...attributes, "void"].join(" ");
  let frameFor!: (name: string) => Frame;
  inner.indented(() => {
    for (const line of start) inner.line(line);
    const variables = outlined.captures.map((capture) => names.declare(namespaceOf(capture), capture.name));
    frameFor = write(
      inner,
      variables.map(({ identifier }) => identifier),
    );
  });
  return addFunction(role, setting, (name) => {
    const { before, parameters, entry } = frameFor(name);
    const head = (list: string): string => `${support.prefix}outlined ${result} ${name}(${list}) {`;
    const inlineHead = `${support.prefix}inlined ${result} ${name}_body(${parameters}) {`;
    return [
      ...before.map(lineOf),
      { depth: 0, text: entry ? inlineHead : head(parameters) },
      ...inner.finish(),
      { depth: 0, text: "}" },
      ...(entry ? [head(entry.parameters), ...entry.body.map((text) => `  ${text}`), "}"].map(lineOf) : []),
    ];
  });
}

/** The compiler's flags that a copy of a weak function must share with its caller. */
const BUILD_MACROS = `_OPENMP __FAST_MATH__ __SSE3__ __SSE4_1__ __SSE4_2__ __AVX__ __FMA__ __AVX2__ __BMI2__ __AVX512F__
  __AVX512VL__ __AVX512VNNI__ __AVX512VBMI__ __AVX512FP16__ __APX_F__ __ARM_ARCH __ARM_FP __ARM_NEON __ARM_FEATURE_DOTPROD
  __ARM_FEATURE_SVE __ARM_FEATURE_SVE2`.split(/\s+/);

/** Defines `for_build(name)`: the name, with the value of each of those macros, or else the macro's name, appended. */
function buildSuffixLines(prefix: string): string[] {
  const parts = BUILD_MACROS.map((_, at) => `${prefix}${at}`);
  return [
    `#define ${prefix}join(${prefix}name, ${parts.join(", ")}) ${prefix}name##_##${parts.join("##")}`,
    `#define ${prefix}join_values(...) ${prefix}join(__VA_ARGS__)`,
    `#define ${prefix}for_build(${prefix}name) ${prefix}join_values(${prefix}name, ${BUILD_MACROS.join(", ")})`,
  ];
}

/** The functions, after the definitions that they use. One that only a skipped `#if` calls draws no warning. */
export function writeFunctions(
  { functions, prefix }: Support,
  forExternalInline: boolean,
  output: Output,
  adapt: (line: Line) => Line[] = (line) => [line],
): void {
  if (functions.size === 0) return;
  // C forbids a function that is `inline` but not `static` to name a static one. The linker keeps any one copy of a weak
  // function, so a build for other instructions needs another name.
  const linkage = forExternalInline ? "__attribute__((__weak__))" : "static __attribute__((__unused__, __noinline__))";
  output.line(`${prefix}quiet`);
  output.line(`#define ${prefix}outlined ${linkage}`);
  output.line(`#define ${prefix}inlined static __inline__ __attribute__((__always_inline__))`);
  if (forExternalInline) for (const line of buildSuffixLines(prefix)) output.line(line);
  for (const [name, { lines, scop }] of functions) {
    // Were the name a macro, gcc would place a warning about a call at the `#define`, where none is switched off.
    output.line(`#ifndef ${name}_defined`);
    output.line(`#define ${name}_defined`);
    if (forExternalInline) output.line(`#define ${name} ${prefix}for_build(${name})`);
    output.lines(lines.flatMap(adapt), "", scop);
    output.line("#endif");
  }
  output.line(`#undef ${prefix}outlined`);
  output.line(`${prefix}quiet_end`);
}
