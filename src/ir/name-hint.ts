/** The names that the optimizer makes are hints for the printers: a stem for people, then `#` and what makes it unique. */

export function stemOf(hint: string): string {
  return hint.replace(/#.*/s, "");
}
