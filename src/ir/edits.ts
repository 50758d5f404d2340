/** Changes of a file's text, and the way between the offsets before and after them. */

/** The bytes from `start` up to `end` give way to `text`. */
export interface Edit {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Each once, in the order of the text; undefined where two overlap. */
export function inTextOrder(edits: readonly Edit[]): Edit[] | undefined {
  const distinct = new Map(edits.map((edit) => [`${edit.start} ${edit.end} ${edit.text}`, edit]));
  const sorted = [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end);
  return sorted.every((edit, at) => at === 0 || sorted[at - 1]!.end <= edit.start) ? sorted : undefined;
}

/** The edits are in order, here and below. */
export function edited(text: string, edits: readonly Edit[]): string {
  return edits.reduceRight((done, edit) => done.slice(0, edit.start) + edit.text + done.slice(edit.end), text);
}

function growthOf({ start, end, text }: Edit): number {
  return text.length - (end - start);
}

/** Past what is inserted at the offset. */
export function offsetAfter(offset: number, edits: readonly Edit[]): number {
  return edits.reduce((moved, edit) => moved + (edit.end <= offset ? growthOf(edit) : 0), offset);
}

/** An offset inside new text leads to the start of what that replaced. */
export function offsetBefore(offset: number, edits: readonly Edit[]): number {
  let rest = offset;
  for (const edit of edits) {
    if (rest < edit.start + edit.text.length) return Math.min(rest, edit.start);
    rest -= growthOf(edit);
  }
  return rest;
}
