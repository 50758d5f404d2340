/** Control characters and direction overrides in users' text would act on the terminal, so they are spelled out. */
export function printable(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    return `<U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}

export function linesAsText(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
