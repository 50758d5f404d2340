/** Whether a static variable of the file is named in just one place, under any flags. */
import type { Span } from "../../../ir/source.js";
import { lex } from "../preprocess/lexer.js";
import type { CFunction, CSymbol, TranslationUnit } from "./ast.js";
import type { Unit } from "./context.js";
import { contextOf } from "./index.js";

type Place = Pick<Span, "file" | "start">;

const knownPlaces = new WeakMap<Unit, Map<string, Place[]>>();

/** For each name, its tokens after preprocessing, and those of the main file as written, with skipped text and macros. */
function placesIn(unit: Unit): ReadonlyMap<string, readonly Place[]> {
  const places = knownPlaces.get(unit) ?? new Map<string, Place[]>();
  if (knownPlaces.has(unit)) return places;
  const add = (name: string, place: Place): unknown => places.get(name)?.push(place) ?? places.set(name, [place]);
  const { main, tokens } = unit.source;
  for (const { kind, text, site } of tokens)
    if (kind === "name") add(text, { file: site.file.path, start: site.start });
  for (const { kind, text, start } of lex(main)) if (kind === "name") add(text, { file: main.path, start });
  knownPlaces.set(unit, places);
  return places;
}

/** Only the span names the variable, itself or in `callees` that nothing else can call. */
export function isNamedOnlyIn(
  variable: CSymbol,
  { unit: { functions }, function: host }: { readonly unit: TranslationUnit; readonly function: CFunction },
  span: Span,
  callees: readonly CFunction[],
): boolean {
  const { unit } = contextOf(host);
  const isPrivate = (name: string): boolean => {
    const declarations = unit.declarations.get(name) ?? [];
    const isPlain = declarations.every(({ attributes }) => attributes.every((one) => /aligned|inline/.test(one.name)));
    return isPlain && declarations.some(({ storage }) => storage.has("static"));
  };
  const lies = (place: Place, { file, start, end }: Span): boolean =>
    place.file === file && start <= place.start && place.start < end;
  const isConfined = ({ name, span: own }: Pick<CSymbol, "name" | "span">, outer: readonly CFunction[]): boolean =>
    isPrivate(name) &&
    (placesIn(unit).get(name) ?? []).every((place) => {
      if (lies(place, own) || lies(place, span)) return true;
      const user = functions.find((one) => lies(place, one.span));
      // A parameter hides it, unless the body declares it anew.
      if (user?.parameters.some((one) => one.name === name) && unit.declarations.get(name)!.length === 1) return true;
      return (
        user !== undefined && callees.includes(user) && !outer.includes(user) && isConfined(user, [...outer, user])
      );
    });
  return isConfined(variable, []);
}
