/** The text that generated code can stand in for. */
import type { Span } from "../../../ir/source.js";
import { spanIn } from "../../model/source-file.js";
import { isLoopHint } from "../preprocess/loop-pragmas.js";
import { conditionalsAround, type Preprocessed, type Token } from "../preprocess/trace.js";
import type { CStatement } from "./ast.js";
import type { Unit } from "./context.js";

const rereadOffsets = new WeakMap<Preprocessed, readonly number[]>();

/** Whether the main file includes itself, and so reads this text once more with other macros. */
function isReread(source: Preprocessed, start: number, end: number): boolean {
  const { main, tokens } = source;
  const offsets =
    rereadOffsets.get(source) ??
    tokens.filter(({ site }) => site.file !== main && site.file.path === main.path).map(({ site }) => site.start);
  rereadOffsets.set(source, offsets);
  return offsets.some((offset) => start <= offset && offset < end);
}

export function replaceableSpan({ source, tokens }: Unit, first: CStatement, last: CStatement): Span | undefined {
  if (!first.cleanStart || !last.cleanEnd) return undefined;
  const own = tokens.rangeIn(source.stretchIn({ start: first.span.start, end: last.span.end }));
  const atEnd = conditionalsAround(tokens.site(own.last));
  const isInOtherBranch = ({ skipped, site }: Token): boolean => !!skipped && atEnd.includes(site.conditional!);
  if (isInOtherBranch(tokens.all[own.first]!)) return undefined;
  // Hints stay with their loop, since a compiler that knows them wants one after them.
  const range = { ...own };
  while (isLoopHint(tokens.all[range.first - 1]!) && !isInOtherBranch(tokens.all[range.first - 1]!)) range.first--;
  const opening = tokens.site(range.first);
  if (opening.file !== source.main) return undefined;
  const atStart = conditionalsAround(opening);
  const start = atStart.findLast((conditional) => !atEnd.includes(conditional))?.opening.start ?? opening.start;
  const end = atEnd.findLast((conditional) => !atStart.includes(conditional))?.endOffset ?? last.span.end;
  if (isReread(source, start, end)) return undefined;
  const widened = tokens.rangeIn(source.stretchIn({ start, end }));
  const attributed = tokens.attributesBefore(range.first) < range.first;
  return widened.first === range.first && widened.last === range.last && !attributed
    ? spanIn(source.main, start, end)
    : undefined;
}
