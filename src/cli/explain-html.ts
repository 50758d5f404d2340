/** The explanation as one HTML page that needs no other file and runs no script. */
import { escapeMarkup, printSvg } from "../picture/svg.js";
import type { Pictured } from "../pipeline/pictures.js";
import type { RegionReport, Report } from "../api/report.js";
import type { TextOf } from "./excerpt.js";
import { explainRegion, explainStatistics } from "./explanation.js";
import { printable } from "./printable.js";
import { summaryOf } from "./summary.js";
import { toText } from "../bytes.js";

const STYLE = `
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; margin: 2rem auto; max-width: 60rem; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; border-top: 1px solid #8886; margin-top: 2rem; padding-top: 1rem; }
pre { background: #8882; border-radius: 6px; font-size: 0.85rem; overflow-x: auto; padding: 0.75rem; }
svg { border-radius: 6px; height: auto; max-width: 100%; }
.optimized { color: #1f9d48; }
.rejected { color: #d97706; }
`;

export function titleOf({ function: owner, line }: RegionReport): string {
  return `${owner}, line ${line}`;
}

function preformatted(lines: readonly string[]): string {
  return `<pre>${escapeMarkup(lines.map(printable).join("\n").trimEnd())}</pre>`;
}

function sectionOf(region: RegionReport, pictured: Pictured, at: number, textOf: TextOf): string {
  const source = " ".repeat(region.column - 1) + toText(textOf(region.file).slice(region.start, region.end));
  return [
    `<h2 id="nest-${at}">${escapeMarkup(titleOf(region))}: <span class="${region.status}">${region.status}</span></h2>`,
    preformatted(source.split(/\r\n?|\n/)),
    preformatted(explainRegion(region, textOf)),
    "picture" in pictured
      ? printSvg([{ title: titleOf(region), ...pictured }])
      : `<p>No picture: ${escapeMarkup(pictured.noPicture)}.</p>`,
  ].join("\n");
}

/** `pictures` has one entry for each region. */
export function explainAsHtml(path: string, report: Report, pictures: readonly Pictured[], textOf: TextOf): string {
  const title = escapeMarkup(`loopwright: ${path}`);
  const links = report.regions.map(
    (region, at) => `<li><a href="#nest-${at}">${escapeMarkup(titleOf(region))}</a>: ${region.status}</li>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
<p>${escapeMarkup(summaryOf(report))}. In the pictures, a point is one run of a statement, and an arrow leads to a point that reads its result. On the right, a colour is a tile.</p>
<ul>${links.join("")}</ul>
${report.regions.map((region, at) => sectionOf(region, pictures[at]!, at, textOf)).join("\n")}
${report.statistics ? `<h2>Statistics</h2>\n${preformatted(explainStatistics(report))}` : ""}
</html>
`;
}
