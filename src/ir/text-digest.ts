/** Knows a piece of C again after edits that only move it, or change its comments and white space. */
import { createHash } from "node:crypto";

const TOKEN = /\/\*[^]*?\*\/|\/\/.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w+|\S/g;

export function tokensOf(text: string): string[] {
  return (text.match(TOKEN) ?? []).filter((token) => !/^\/[*/]/.test(token));
}

export function digestOf(tokens: readonly string[], length: number = 16): string {
  return createHash("sha256").update(tokens.join(" ")).digest("hex").slice(0, length);
}

/** Of a file or a nest, with one character per byte. A byte-order mark does not count. */
export function textDigestOf(text: string): string {
  return digestOf(tokensOf(text.replace(/^\xef\xbb\xbf/, "")));
}
