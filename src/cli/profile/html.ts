/** The profile as one HTML page: a bar for each hot nest, then its source and what became of it. */
import { escapeMarkup } from "../../picture/svg.js";
import type { ProfiledRegion } from "../../toolchain/profile/findings.js";
import { htmlPage, preformatted, sourceOf } from "../html-page.js";
import { printable } from "../printable.js";
import { detailsOf, hottest, overviewOf, percent, restOf, stateOf, titleOf, type Findings } from "./text.js";

const STATES = {
  optimized: { colour: "#1f9d48", words: "the fast path ran" },
  fallback: { colour: "#dc2626", words: "optimized, but the original ran" },
  unchanged: { colour: "#6b7280", words: "unchanged" },
  rejected: { colour: "#d97706", words: "rejected" },
};
const CHART = { width: 900, row: 44, bar: 16 };

function text(words: string): string {
  return escapeMarkup(printable(words));
}

function barOf(region: ProfiledRegion, at: number): string {
  const { colour, words } = STATES[stateOf(region)];
  const [top, width] = [at * CHART.row, Math.max(1, region.share * CHART.width)];
  const label = `${percent(region.share)} ${region.function}, ${region.file}:${region.line}: ${words}`;
  return `<a href="#nest-${at}"><text y="${top + 16}" font-size="14" fill="currentColor">${text(label)}</text>
<rect y="${top + 22}" width="${CHART.width}" height="${CHART.bar}" fill="#8882"/>
<rect y="${top + 22}" width="${width.toFixed(1)}" height="${CHART.bar}" fill="${colour}"/></a>`;
}

export function profileAsHtml(findings: Findings): string {
  const hot = hottest(findings);
  const sections = hot.flatMap((region, at) => [
    `<h2 id="nest-${at}">${text(`${percent(region.share)} ${titleOf(region)}`)}</h2>`,
    sourceOf(region, findings.textOf),
    preformatted(detailsOf(region, findings)),
  ]);
  const box = `0 0 ${CHART.width} ${Math.max(1, hot.length * CHART.row)}`;
  return htmlPage("loopwright: where the time goes", [
    `<p>${text(overviewOf(findings))}.</p>`,
    `<svg viewBox="${box}" width="${CHART.width}" aria-label="Each nest's share of the time">${hot.map(barOf).join("\n")}</svg>`,
    ...restOf(findings).map((line) => `<p>${text(line)}.</p>`),
    ...sections,
  ]);
}
