/** Gives a remark to each pragma that directs loops and that no region follows or explains. */
import type { Region } from "../../../ir/region.js";
import type { Remark } from "../../../ir/remark.js";
import type { Span } from "../../../ir/source.js";
import type { CFunction, CPragma, TranslationUnit } from "../syntax/ast.js";
import { isDirected, pragmasOf, remarkOnPragma } from "./directives.js";
import { rejected } from "./region.js";
import { statementsWithin } from "./walk.js";

function holds(outer: Span, inner: Span): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

function notApplied({ text, span }: CPragma, cause: string): Remark {
  return { code: "directive-not-applied", message: `#pragma ${text} is not applied: ${cause}`, span };
}

/** The pragmas of a function as its tree has them, by their offsets, and whether each stands before a statement. */
function pragmasIn({ body }: CFunction): Map<number, { pragma: CPragma; isBound: boolean }> {
  const statements = statementsWithin(body);
  const bound = new Set(statements.filter(isDirected).flatMap(pragmasOf));
  const pragmas = statements.filter((statement) => statement.kind === "pragma");
  return new Map(
    pragmas.flatMap((pragma) =>
      pragma.directive ? [[pragma.span.start, { pragma, isBound: bound.has(pragma) }]] : [],
    ),
  );
}

function causeIn(region: Region | undefined, marked: boolean): string {
  if (!region) return marked ? "it stands outside #pragma scop" : "no nest holds it";
  if (region.scop) return "its loop stores nothing, or never runs";
  return "its nest stays as it is";
}

/** `regions` are those of the whole file, in source order. `marked` says that the file has `#pragma scop`. */
export function withUnappliedPragmas(unit: TranslationUnit, regions: readonly Region[], marked: boolean): Region[] {
  const explained = new Set(
    regions.flatMap(({ scop, remarks }) =>
      [...(scop?.directions?.directives ?? []), ...remarks].map(({ span }) => `${span.file}:${span.start}`),
    ),
  );
  const result = [...regions];
  const parsed = new Map<CFunction, ReturnType<typeof pragmasIn>>();
  for (const written of unit.loopPragmas) {
    const { span } = written;
    if (explained.has(`${span.file}:${span.start}`)) continue;
    const at = result.findLastIndex((region) => holds(region.span, span));
    const region = result[at];
    if (region?.remarks[0]?.code === "already-optimized") continue;
    const definition = unit.functions.find((candidate) => holds(candidate.span, span));
    if (definition && !parsed.has(definition)) parsed.set(definition, pragmasIn(definition));
    const { pragma = written, isBound = false } = (definition && parsed.get(definition)!.get(span.start)) ?? {};
    const { kind } = pragma.directive!;
    if (kind === "off" && definition) continue;

    let remark = remarkOnPragma(pragma, "no statement follows");
    if (definition?.body.kind === "opaque") remark = notApplied(pragma, `${definition.name} cannot be parsed`);
    else if (kind === "steps" && isBound) remark = notApplied(pragma, causeIn(region, marked));
    if (region) result[at] = { ...region, remarks: [...region.remarks, remark] };
    else {
      const own = definition
        ? rejected({ function: definition }, span, remark)
        : { function: "", functionStart: 0, span, remarks: [remark] };
      const before = result.findLastIndex((other) => other.span.file === span.file && other.span.start < span.start);
      result.splice(before + 1, 0, own);
    }
  }
  return result;
}
