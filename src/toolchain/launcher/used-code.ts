/** Tells which of the project's functions a compilation makes code for. Most inline functions of a header go unused. */
import { isDeclaration, itemsIn, reachable, wordsIn, type Declaration } from "./items.js";
import { holdsLoop, type Header, type Unit } from "./unit.js";

export interface UsedCode {
  /** All that the project's files declare and define. */
  readonly declarations: readonly Declaration[];
  /** The functions that are compiled. */
  readonly functions: readonly Declaration[];
  /** The headers that hold a loop of one of those. */
  readonly looping: ReadonlySet<Header>;
  /** The names of the functions with loops that are not compiled. */
  readonly unused: readonly string[];
}

const KEPT_BY_ATTRIBUTE = /\b__attribute\w*[^{]*(?:constructor|destructor|\b(?:__)?used)/;

export function usedCodeOf({ pieces }: Unit): UsedCode {
  const own = pieces.filter(({ open }) => !open.at(-1)?.isSystem);
  const declarations = itemsIn(own).filter(isDeclaration);
  const piecesOf = ({ start, end }: Declaration): Unit["pieces"] =>
    own.filter((piece) => piece.start < end && start < piece.start + piece.text.length);
  const isRoot = (item: Declaration): boolean => {
    if (!item.isFunction) return item.outline.includes("=") || /\bextern\b.*inline/s.test(item.outline);
    const isOnDemand = /\b(?:static|(?:__)?inline(?:__)?)\b/.test(item.outline) && !KEPT_BY_ATTRIBUTE.test(item.text);
    return !isOnDemand || piecesOf(item)[0]!.open.length === 0;
  };
  const all = declarations.filter(({ isFunction }) => isFunction);
  const used = reachable(
    all,
    declarations.filter(isRoot).flatMap(({ text }) => wordsIn(text)),
  );
  const withLoops = all.filter(({ text }) => holdsLoop(text));
  const headersOf = (item: Declaration): Header[] =>
    piecesOf(item).flatMap(({ open, text, start }) =>
      holdsLoop(text.slice(Math.max(0, item.start - start), item.end - start)) ? open.slice(-1) : [],
    );
  return {
    declarations,
    functions: [...used],
    looping: new Set(withLoops.filter((item) => used.has(item)).flatMap(headersOf)),
    unused: withLoops.flatMap((item) => (used.has(item) ? [] : item.names)),
  };
}
