/** Results as an SVG chart: for each program, our speed-up and the best peer's, on a logarithmic axis. */
import { bestPeerSeconds, geometricMean, ratio, secondsOf, suitesOf, type Results, type Suite } from "./results.js";
import { formatRatio } from "./table.js";

const WIDTH = 760;
const LEFT = 150;
const RIGHT = WIDTH - 60;
const LINE = 20;
const OURS = "#0b6bcb";
const PEER = "#d9822b";

function text(x: number, y: number, content: string, attributes = ""): string {
  const escaped = content.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x}" y="${y + 4}" ${attributes}>${escaped}</text>`;
}

function panel(results: Results, suite: Suite, top: number): string[] {
  const rows = suite.rows.map((row) => {
    const baseline = secondsOf(row, suite.baseline);
    const [ours, peer] = [secondsOf(row, suite.ours), bestPeerSeconds(results, row)].map((time) =>
      ratio(baseline, time),
    );
    return { name: row.name, ours, peer };
  });
  const meanOf = (key: "ours" | "peer"): number | undefined => geometricMean(rows.map((row) => row[key]));
  rows.push({ name: "geometric mean", ours: meanOf("ours"), peer: meanOf("peer") });

  const exponents = rows.flatMap(({ ours, peer }) => [Math.log2(ours ?? 1), Math.log2(peer ?? 1)]);
  const low = Math.floor(Math.min(0, ...exponents));
  const high = Math.ceil(Math.max(1, ...exponents));
  const xOf = (value: number): number => Math.round(LEFT + ((Math.log2(value) - low) / (high - low)) * (RIGHT - LEFT));
  const yOf = (index: number): number => top + (index + 2) * LINE;

  const parts = [text(10, top, `${suite.name}: speed-up over ${suite.baseline}`, 'font-weight="bold"')];
  if (suite.ours) parts.push(text(RIGHT - 180, top, `● ${suite.ours}`, `fill="${OURS}"`));
  if (meanOf("peer")) parts.push(text(RIGHT - 80, top, "○ best peer", `fill="${PEER}"`));
  for (let exponent = low; exponent <= high; exponent++) {
    const x = xOf(2 ** exponent);
    parts.push(
      `<path d="M${x} ${yOf(-0.5)}V${yOf(rows.length - 0.5)}" stroke="${exponent === 0 ? "#555" : "#ddd"}"/>`,
      text(x, yOf(-1), exponent < 0 ? `1/${2 ** -exponent}` : `${2 ** exponent}×`, 'text-anchor="middle" fill="#555"'),
    );
  }
  rows.forEach(({ name, ours, peer }, index) => {
    const y = yOf(index);
    parts.push(text(LEFT - 12, y, name, `text-anchor="end"${index === rows.length - 1 ? ' font-weight="bold"' : ""}`));
    if (ours) {
      parts.push(
        `<path d="M${xOf(1)} ${y}H${xOf(ours)}" stroke="${OURS}" stroke-width="2"/>`,
        `<circle cx="${xOf(ours)}" cy="${y}" r="5" fill="${OURS}"/>`,
        text(WIDTH - 10, y, formatRatio(ours), 'text-anchor="end"'),
      );
    }
    if (peer) parts.push(`<circle cx="${xOf(peer)}" cy="${y}" r="4" fill="#fff" stroke="${PEER}" stroke-width="2"/>`);
  });
  return parts;
}

export function chartOf(results: Results): string {
  let top = LINE;
  const parts = suitesOf(results).flatMap((suite) => {
    const drawn = panel(results, suite, top);
    top += (suite.rows.length + 4) * LINE;
    return drawn;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${top}" width="${WIDTH}" font-family="sans-serif" font-size="12">`,
    "<title>Speed-ups of loopwright and of the best peer</title>",
    `<rect width="${WIDTH}" height="${top}" fill="#fff"/>`,
    ...parts,
    "</svg>\n",
  ].join("\n");
}
