/**
 * A file's name for a `#line` mark; both have one character per byte. gcc copies the name, as it is, into a comment
 * above each `asm` statement, so the assembler would read what follows a line break as code. Such a name gives nothing.
 */
export function lineNameOf(path: string): string | undefined {
  if (/[\r\n]/.test(path)) return undefined;
  return `"${path.replace(/[^ -~]|["\\?]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}
