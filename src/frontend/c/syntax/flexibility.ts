/** Which stretches of the text other flags could make into other tokens. */
import { countBefore } from "../../model/source-file.js";
import { conditionalsAround, within, type Preprocessed, type SourceRange, type Stretch } from "../preprocess/trace.js";

/** Also true where a conditional around `site` ends before the position `reach`, up to which the text is relied on. */
export type Flexibility = (stretch: Stretch, site: SourceRange, reach: number) => boolean;

export function measureFlexibility({ tokens, invocations, conditionals, macros }: Preprocessed): Flexibility {
  const positions: number[] = [];
  for (const { site, uses } of invocations) {
    if (uses.some(({ macro }) => macros.isFlexible(macro))) positions.push(site.position);
  }
  for (const { kind, text, mark, site } of tokens) {
    const flexible = mark
      ? [...mark.macros].some((macro) => macros.isFlexible(macro))
      : kind === "name" && macros.isVariableName(text);
    if (flexible) positions.push(site.position);
  }
  for (const { opening, endPosition, tests, alternatives } of conditionals) {
    // A conditional that only defines macros shows in their uses.
    // The text of a system header stands in none.
    const inside = within(tokens, { from: opening.position, to: endPosition }, ({ site }) => site.position);
    const holdsText =
      inside.some(({ site }) => site.conditional) ||
      alternatives.some((text) => text.length > 0 && !/^[;}]$/.test(text.at(-1)!.text));
    if (tests.length > 0 && holdsText) positions.push(opening.position);
  }
  positions.sort((a, b) => a - b);
  return ({ from, to }, site, reach) =>
    (positions[countBefore(positions, (position) => position < from)] ?? Infinity) < to ||
    conditionalsAround(site).some(({ tests, endPosition }) => tests.length > 0 && endPosition < reach);
}
