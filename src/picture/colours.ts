/** Colours for statements and tiles. Each stands out on white and on black, and none is the red of a broken dependence. */
const PALETTE = ["#3b7ddd", "#e8912d", "#2aa876", "#9a6ae0", "#e36aa6", "#22b1c9", "#a9ad2a", "#a8764f"];

export const BROKEN_COLOUR = "#e5322d";
/** Of the points outside all tiles, where others have the colour of theirs. */
export const UNTILED_COLOUR = "#8b95a3";
export const COLOUR_COUNT = PALETTE.length;

export function colourOf(number: number): string {
  return PALETTE[number % PALETTE.length]!;
}
