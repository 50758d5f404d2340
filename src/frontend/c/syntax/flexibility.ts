/** Which stretches of the text other flags could make into other tokens. */
import { countBefore } from "../../model/source-file.js";
import {
  conditionalsAround,
  within,
  type Conditional,
  type Preprocessed,
  type SourceRange,
  type Stretch,
} from "../preprocess/trace.js";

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
  const varying = new Map<Conditional, boolean>();
  const varies = (conditional: Conditional): boolean => {
    if (!varying.has(conditional)) varying.set(conditional, conditional.tests.length > 0 && holdsText(conditional));
    return varying.get(conditional)!;
  };
  // A conditional that only defines macros shows in their uses. The text of a system header stands in none.
  const holdsText = (conditional: Conditional): boolean =>
    within(
      tokens,
      { from: conditional.opening.position, to: conditional.endPosition },
      ({ site }) => site.position,
    ).some(({ site }) => site.conditional) ||
    conditional.alternatives.some((text) => text.length > 0 && !/^[;}]$/.test(text.at(-1)!.text));
  positions.sort((a, b) => a - b);
  return (stretch, site, reach) =>
    (positions[countBefore(positions, (position) => position < stretch.from)] ?? Infinity) < stretch.to ||
    within(conditionals, stretch, ({ opening }) => opening.position).some(varies) ||
    conditionalsAround(site).some(({ tests, endPosition }) => tests.length > 0 && endPosition < reach);
}
