/** Both have one character per byte. */
export function stringLiteralOf(text: string): string {
  return `"${text.replace(/[^ -~]|["\\?]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}

/**
 * A file's name for a `#line` mark; both have one character per byte. gcc copies the name, as it is, into a comment
 * above each `asm` statement, so the assembler would read what follows a line break as code. Such a name gives nothing.
 */
export function lineNameOf(path: string): string | undefined {
  return /[\r\n]/.test(path) ? undefined : stringLiteralOf(path);
}
