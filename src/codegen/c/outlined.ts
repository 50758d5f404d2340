/** Outlined bodies as C functions, which stand before the user's function. */
import { createHash } from "node:crypto";
import type { Capture, Outlined } from "../outline.js";
import type { Output } from "./output.js";
import { QUIET } from "./support-loops.js";
import type { Support, SupportStyle } from "./support.js";
import { wideAttributeOf } from "./wide-vectors.js";
import { Writer, type Line } from "./writer.js";

/** What depends on the function's name. Two spaces in `before` are one indentation. */
export interface Frame {
  readonly before: readonly string[];
  readonly parameters: string;
  readonly opening: readonly string[];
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
 * program can share a function only where it is the same. `write` gets the identifier of each capture, and writes the body.
 */
export function defineFunction(
  role: string,
  outlined: Outlined,
  { setting }: Writer,
  write: (inner: Writer, identifiers: readonly string[]) => (name: string) => Frame,
): string {
  const { support, scop } = setting;
  const names = setting.names.unnested();
  const inner = new Writer({ ...setting, scop: { ...scop, arrays: [] }, names, hasLibrary: false, outlined });
  const quiet = support.use(QUIET);
  const wide = wideAttributeOf(outlined.body, setting);
  const result = wide ? `${wide} void` : "void";
  let frameFor!: (name: string) => Frame;
  inner.indented(() => {
    const variables = outlined.captures.map((capture) => names.declare(namespaceOf(capture), capture.name));
    frameFor = write(
      inner,
      variables.map(({ identifier }) => identifier),
    );
  });
  const linesFor = (name: string): Line[] => {
    const { before, parameters, opening, entry } = frameFor(name);
    const head = (list: string): string => `${support.prefix}outlined ${result} ${name}(${list}) {`;
    const inlineHead = `static __inline__ __attribute__((__always_inline__)) ${result} ${name}_body(${parameters}) {`;
    return [
      { depth: 0, text: quiet },
      ...before.map(lineOf),
      { depth: 0, text: entry ? inlineHead : head(parameters) },
      ...opening.map((text) => ({ depth: 1, text })),
      ...inner.finish(),
      { depth: 0, text: "}" },
      ...(entry ? [head(entry.parameters), ...entry.body.map((text) => `  ${text}`), "}"].map(lineOf) : []),
      { depth: 0, text: `${quiet}_end` },
    ];
  };
  const text = linesFor("").map((line) => line.text);
  const digest = createHash("sha256").update(text.join("\n")).digest("hex").slice(0, 8);
  const name = `${support.prefix}${support.owner}_${role}_${digest}`;
  support.functions.set(name, { lines: linesFor(name), scop });
  return name;
}

/** The functions, after the definitions that they use. One that only a skipped `#if` calls draws no warning. */
export function writeFunctions(
  { functions, prefix }: Support,
  { forExternalInline }: SupportStyle,
  output: Output,
  adapt: (line: Line) => Line[] = (line) => [line],
): void {
  if (functions.size === 0) return;
  // C forbids a function that is `inline` but not `static` to name a static one.
  const linkage = forExternalInline ? "__attribute__((__weak__))" : "static __attribute__((__unused__, __noinline__))";
  output.line(`#define ${prefix}outlined ${linkage}`);
  for (const [name, { lines, scop }] of functions) {
    output.line(`#ifndef ${name}`);
    output.line(`#define ${name} ${name}`);
    output.lines(lines.flatMap(adapt), "", scop);
    output.line("#endif");
  }
  output.line(`#undef ${prefix}outlined`);
}
