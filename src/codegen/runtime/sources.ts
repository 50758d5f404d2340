/** The C files of this folder by their names. The bundler puts the texts in the place of this module. */
import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL(".", import.meta.url);

export const SOURCES: Readonly<Record<string, string>> = Object.fromEntries(
  readdirSync(FOLDER)
    .filter((name) => /\.[ch]$/.test(name))
    .sort()
    .map((name) => [name, readFileSync(new URL(name, FOLDER), "utf8")]),
);
