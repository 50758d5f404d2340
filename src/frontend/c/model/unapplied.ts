/** Gives a remark to each pragma that directs loops and that no region follows or explains. */
import type { Region } from "../../../ir/region.js";
import type { Remark } from "../../../ir/remark.js";
import type { Span } from "../../../ir/source.js";
import type { CFunction, CPragma, TranslationUnit } from "../syntax/ast.js";
import { isDirected, pragmasOf, remarkOnPragma } from "./directives.js";
import { statementsWithin } from "./walk.js";

/** Stands for the function of a pragma that is in none. */
const FILE_SCOPE = "(file scope)";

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

/** For places in ascending order, gives the innermost of the items, which are in the order of their starts. */
function finderIn<Item extends { readonly span: Span }>(items: readonly Item[]): (place: Span) => Item | undefined {
  const open: Item[] = [];
  let next = 0;
  return (place) => {
    for (; next < items.length && items[next]!.span.start <= place.start; next++) open.push(items[next]!);
    while (open.length > 0 && !holds(open.at(-1)!.span, place)) open.pop();
    return open.at(-1);
  };
}

/** `regions` are those of the whole file, in source order. `marked` says that the file has `#pragma scop`. */
export function withUnappliedPragmas(unit: TranslationUnit, regions: readonly Region[], marked: boolean): Region[] {
  const file = unit.loopPragmas[0]?.span.file;
  const startsOf = (places: readonly { readonly span: Span }[]): number[] =>
    places.flatMap(({ span }) => (span.file === file ? [span.start] : []));
  const explained = new Set(
    regions.flatMap(({ scop, remarks }) => startsOf([...(scop?.directions?.directives ?? []), ...remarks])),
  );
  const regionAt = finderIn(regions.filter(({ span }) => span.file === file));
  const functionAt = finderIn(unit.functions.filter(({ inMainFile }) => inMainFile));
  const parsed = new Map<CFunction, ReturnType<typeof pragmasIn>>();
  const remarks = new Map(regions.map((region) => [region, [...region.remarks]]));
  const added: Region[] = [];
  for (const written of unit.loopPragmas.filter(({ span }) => !explained.has(span.start))) {
    const { span } = written;
    const [region, definition] = [regionAt(span), functionAt(span)];
    if (region?.remarks[0]?.code === "already-optimized") continue;
    if (definition && !parsed.has(definition)) parsed.set(definition, pragmasIn(definition));
    const found = definition && parsed.get(definition)!.get(span.start);
    const pragma = found?.pragma ?? written;
    const { kind } = pragma.directive!;
    if (kind === "off" && found) continue;

    let remark = remarkOnPragma(pragma, "no statement follows");
    if (definition?.body.kind === "opaque") remark = notApplied(pragma, `${definition.name} cannot be parsed`);
    else if (kind === "steps" && found?.isBound) remark = notApplied(pragma, causeIn(region, marked));
    if (region) remarks.get(region)!.push(remark);
    else added.push({ function: definition?.name ?? FILE_SCOPE, functionStart: 0, span, remarks: [remark] });
  }
  const all = [...remarks].map(([region, own]) => ({ ...region, remarks: own }));
  return added.length === 0 ? all : [...all, ...added].sort((a, b) => a.span.start - b.span.start);
}
