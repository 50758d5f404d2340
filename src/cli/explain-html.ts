/** The explanation as one HTML page. */
import { escapeMarkup, printSvg } from "../picture/svg.js";
import type { Pictured } from "../pipeline/pictures.js";
import type { RegionReport, Report } from "../api/report.js";
import type { TextOf } from "./excerpt.js";
import { explainRegion, explainStatistics } from "./explanation.js";
import { htmlPage, preformatted, sourceOf } from "./html-page.js";
import { summaryOf } from "./summary.js";

export function titleOf({ function: owner, line }: RegionReport): string {
  return `${owner}, line ${line}`;
}

function sectionOf(region: RegionReport, pictured: Pictured, at: number, textOf: TextOf): string {
  return [
    `<h2 id="nest-${at}">${escapeMarkup(titleOf(region))}: <span class="${region.status}">${region.status}</span></h2>`,
    sourceOf(region, textOf),
    preformatted(explainRegion(region, textOf)),
    "picture" in pictured
      ? printSvg([{ title: titleOf(region), ...pictured }])
      : `<p>No picture: ${escapeMarkup(pictured.noPicture)}.</p>`,
  ].join("\n");
}

/** `pictures` has one entry for each region. */
export function explainAsHtml(
  path: string,
  report: Report,
  pictures: readonly Pictured[],
  textOf: TextOf,
  notes: readonly string[],
): string {
  const links = report.regions.map(
    (region, at) => `<li><a href="#nest-${at}">${escapeMarkup(titleOf(region))}</a>: ${region.status}</li>`,
  );
  return htmlPage(`loopwright: ${path}`, [
    `<p>${escapeMarkup(summaryOf(report))}. In the pictures, a point is one run of a statement, and an arrow leads to a point that reads its result. On the right, a colour is a tile.</p>`,
    ...(notes.length > 0 ? [preformatted(notes)] : []),
    `<ul>${links.join("")}</ul>`,
    ...report.regions.map((region, at) => sectionOf(region, pictures[at]!, at, textOf)),
    ...(report.statistics ? ["<h2>Statistics</h2>", preformatted(explainStatistics(report))] : []),
  ]);
}
