/** A page that needs no other file and runs no script. */
import type { Place } from "../api/report.js";
import { toText } from "../bytes.js";
import { escapeMarkup } from "../picture/svg.js";
import type { TextOf } from "./excerpt.js";
import { printable } from "./printable.js";

const STYLE = `
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; margin: 2rem auto; max-width: 60rem; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; border-top: 1px solid #8886; margin-top: 2rem; padding-top: 1rem; overflow-wrap: anywhere; }
pre { background: #8882; border-radius: 6px; font-size: 0.85rem; overflow-x: auto; padding: 0.75rem; }
svg { border-radius: 6px; height: auto; max-width: 100%; }
.optimized { color: #1f9d48; }
.rejected { color: #d97706; }
`;

export function preformatted(lines: readonly string[]): string {
  return `<pre>${escapeMarkup(lines.map(printable).join("\n").trimEnd())}</pre>`;
}

export function sourceOf({ file, column, start, end }: Place, textOf: TextOf): string {
  return preformatted((" ".repeat(Math.max(0, column - 1)) + toText(textOf(file).slice(start, end))).split(/\r\n?|\n/));
}

/** The title is text, and the parts are markup. */
export function htmlPage(title: string, parts: readonly string[]): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escapeMarkup(title)}</title>
<style>${STYLE}</style>
<h1>${escapeMarkup(title)}</h1>
${parts.join("\n")}
</html>
`;
}
