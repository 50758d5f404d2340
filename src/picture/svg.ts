/** Pictures as the text of an SVG file: each region before and after its schedule. */
import { drawPicture, widestStepOf, type Shape } from "./draw.js";
import { defaultProjection, DRAWING_SIZE } from "./layout.js";
import type { Picture } from "./picture.js";

const CAPTION = 48;
const GAP = 24;

/** For XML and HTML alike. XML has no way to write most control characters. */
export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`).replace(/[^\t\n\r -\uFFFD]/g, "\uFFFD");
}

function printShape({ tag, attributes, children = [] }: Shape): string {
  const written = Object.entries(attributes).map(([name, value]) => ` ${name}="${escapeMarkup(String(value))}"`);
  const inner = children.map((child) => (typeof child === "string" ? escapeMarkup(child) : printShape(child)));
  return `<${tag}${written.join("")}>${inner.join("")}</${tag}>`;
}

function rowOf(title: string, picture: Picture, row: number): Shape {
  const text = (words: string, x: number, y: number, weight: string): Shape => ({
    tag: "text",
    attributes: { x, y, "font-family": "sans-serif", "font-size": 14, "font-weight": weight, fill: "currentColor" },
    children: [words],
  });
  const sizes = Object.entries(picture.sizes).map(([name, value]) => `, ${name} = ${value}`);
  const widest = widestStepOf(picture);
  const captions = {
    before: `before: ${picture.points.length} steps`,
    after: `after: ${picture.steps} steps${widest ? `, up to ${widest.width} at once` : ""}${picture.shrunkTiles ? ", tiles shrunk to fit" : ""}`,
  };
  const panels = (["before", "after"] as const).map((stage, at): Shape => ({
    tag: "g",
    attributes: { transform: `translate(${at * (DRAWING_SIZE + GAP)} ${CAPTION})` },
    children: [
      text(captions[stage], 4, -8, "normal"),
      drawPicture(picture, { ...defaultProjection(picture, "source"), stage, arrows: ["flow"] }),
    ],
  }));
  return {
    tag: "g",
    attributes: { transform: `translate(0 ${row * (DRAWING_SIZE + CAPTION + GAP)})` },
    children: [
      text(title + sizes.join("") + (picture.isPart ? " (the first iterations)" : ""), 4, 18, "bold"),
      ...panels,
    ],
  };
}

export function printSvg(regions: readonly { readonly title: string; readonly picture: Picture }[]): string {
  const [width, height] = [2 * DRAWING_SIZE + GAP, Math.max(1, regions.length * (DRAWING_SIZE + CAPTION + GAP))];
  const svg: Shape = {
    tag: "svg",
    attributes: {
      xmlns: "http://www.w3.org/2000/svg",
      viewBox: `0 0 ${width} ${height}`,
      width,
      height,
      color: "#1c2128",
      role: "img",
    },
    children: [
      { tag: "title", attributes: {}, children: ["The iterations of each loop nest, before and after"] },
      { tag: "rect", attributes: { width, height, fill: "white" } },
      ...regions.map(({ title, picture }, row) => rowOf(title, picture, row)),
    ],
  };
  return `${printShape(svg)}\n`;
}
