/** Shows when a program runs the source of a pipeline. Its stages may be calls, so no loop need tell. */
import type { Outcome } from "../../src/pipeline/stages.js";

export function isStreamed({ recipe }: Outcome): boolean {
  return recipe?.base === "streamed";
}

/** The output, in which each of these regions prints `@source` before it falls back. */
export function announcingSources(code: string, source: string, regions: readonly Outcome[]): string {
  let [rest, done] = [code, ""];
  for (const { span } of regions.toReversed()) {
    const at = rest.lastIndexOf(`#line ${span.line}`, rest.lastIndexOf(source.slice(span.start, span.end)));
    if (at < 0) throw new Error(`the region in line ${span.line} is not in the output`);
    [rest, done] = [rest.slice(0, at), `__builtin_printf("@source");\n${rest.slice(at)}${done}`];
  }
  return rest + done;
}
