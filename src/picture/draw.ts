/**
 * A picture as a tree of SVG elements, for the page and for files alike. It has no style attribute, no id and no
 * script, and takes the colour of its lines and labels from the text around it.
 */
import { layoutOf, MARGIN, SIDE, type Layout, type Projection, type Scale } from "./layout.js";
import type { Arrow, Picture } from "./picture.js";

export interface Shape {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string | number>>;
  /** A string is text. */
  readonly children?: readonly (Shape | string)[];
}

export interface View extends Projection {
  /** Before, colours are statements and the order is the source's; after, they are tiles, where there are any. */
  readonly stage: "before" | "after";
  readonly arrows: readonly Arrow["kind"][];
  /** Marks the points that run at this step, and fades those that are still to come. */
  readonly step?: number;
}

export const DRAWING_SIZE = MARGIN + SIDE + 6;
const BROKEN = "#e5322d";
const MOST_LABELS = 12;

/** Neighbouring numbers get distant hues, which all stand out on white and on black. */
export function colourOf(number: number): string {
  return `hsl(${Math.round(210 + number * 222.492) % 360}, 65%, ${number % 2 === 0 ? 52 : 46}%)`;
}

const rounded = (value: number): number => Math.round(value * 10) / 10;

function label(text: string, x: number, y: number, more: Shape["attributes"] = {}): Shape {
  return { tag: "text", attributes: { x: rounded(x), y: rounded(y), ...more }, children: [text] };
}

function axesOf({ columns, rows }: Layout, [across, down]: readonly (string | undefined)[]): Shape {
  const ticks = ({ values, start, cell }: Scale): [string, number][] =>
    values
      .filter((_, at) => at % Math.ceil(values.length / MOST_LABELS) === 0)
      .map((value) => [String(value), start(value) + cell / 2]);
  const name = { "font-weight": "bold", "font-size": 13 };
  return {
    tag: "g",
    attributes: { fill: "currentColor", "font-size": 11, "font-family": "sans-serif", "text-anchor": "middle" },
    children: [
      ...(across === undefined
        ? []
        : [
            label(`${across} →`, MARGIN + SIDE / 2, 12, name),
            ...ticks(columns).map(([text, at]) => label(text, at, MARGIN - 6)),
          ]),
      ...(down === undefined
        ? []
        : [
            label(`${down} ↓`, 2, MARGIN - 6, { ...name, "text-anchor": "start" }),
            ...ticks(rows).map(([text, at]) => label(text, MARGIN - 6, at + 4, { "text-anchor": "end" })),
          ]),
    ],
  };
}

function centreOf({ boxes }: Layout, point: number): [number, number, number] {
  const { x, y, width, height } = boxes[point]!;
  return [x + width / 2, y + height / 2, Math.max(1.2, Math.min(6, 0.32 * Math.min(width, height) + 0.5))];
}

function arrowPath(layout: Layout, arrows: readonly Arrow[], head: number): string {
  const at = (x: number, y: number): string => `${rounded(x)} ${rounded(y)}`;
  return arrows
    .map(({ from, to }) => {
      const [[x0, y0, r0], [x1, y1, r1]] = [centreOf(layout, from), centreOf(layout, to)];
      const length = Math.hypot(x1 - x0, y1 - y0);
      if (length <= r0 + r1) return "";
      const [u, v] = [(x1 - x0) / length, (y1 - y0) / length];
      const [x, y, size] = [x1 - u * r1, y1 - v * r1, Math.min(head, (length - r0 - r1) / 2)];
      const barb = (side: number): string => at(x - size * (u + (side * v) / 2), y - size * (v - (side * u) / 2));
      return `M${at(x0 + u * r0, y0 + v * r0)}L${at(x, y)}M${barb(1)}L${at(x, y)}L${barb(-1)}`;
    })
    .join("");
}

export function drawPicture(picture: Picture, view: View): Shape {
  const { points, broken } = picture;
  const layout = layoutOf(picture, view);
  const names = picture.axes[view.space];
  const stepOf = (at: number): number => (view.stage === "before" ? at : points[at]!.step);
  const isTiled = (at: number): boolean => view.stage === "after" && points[at]!.tile >= 0;
  const colour = (at: number): string => colourOf(isTiled(at) ? points[at]!.tile : points[at]!.statement);
  const isToCome = (at: number): boolean => view.step !== undefined && stepOf(at) > view.step;
  const tiles = layout.boxes.flatMap(({ x, y, width, height }, at): Shape[] => {
    const box = { x: rounded(x), y: rounded(y), width: rounded(width), height: rounded(height) };
    return isTiled(at)
      ? [{ tag: "rect", attributes: { ...box, fill: colour(at), opacity: isToCome(at) ? 0.1 : 0.35 } }]
      : [];
  });
  const dots = points.map((point, at): Shape => {
    const [cx, cy, r] = centreOf(layout, at).map(rounded) as [number, number, number];
    const running = stepOf(at) === view.step ? { r: r + 1.5, stroke: "currentColor", "stroke-width": 2 } : undefined;
    const place = picture.axes.source.map((name, axis) => `${name} = ${point.source[axis]}`);
    return {
      tag: "circle",
      attributes: { cx, cy, r, fill: colour(at), ...(isToCome(at) && { opacity: 0.25 }), ...running },
      children: [
        { tag: "title", attributes: {}, children: [[picture.statements[point.statement], ...place].join(", ")] },
      ],
    };
  });
  const line = (arrows: readonly Arrow[], head: number, attributes: Shape["attributes"]): Shape => ({
    tag: "path",
    attributes: { d: arrowPath(layout, arrows, head), fill: "none", stroke: "currentColor", ...attributes },
  });
  const shown = picture.arrows.filter(({ kind }) => view.arrows.includes(kind));
  const faint = { "stroke-width": 0.7, opacity: view.step === undefined ? 0.45 : 0.15 };
  return {
    tag: "g",
    attributes: {},
    children: [
      axesOf(layout, [names[view.x], names[view.y]]),
      ...tiles,
      line(
        shown.filter(({ kind }) => kind === "flow"),
        3.5,
        faint,
      ),
      line(
        shown.filter(({ kind }) => kind !== "flow"),
        3.5,
        { ...faint, "stroke-dasharray": "2 2" },
      ),
      line(
        shown.filter(({ to }) => stepOf(to) === view.step),
        4.5,
        { "stroke-width": 1.2 },
      ),
      ...dots,
      ...(broken
        ? [line([broken], 9, { stroke: BROKEN, "stroke-width": 3, "stroke-linecap": "round", class: "broken" })]
        : []),
    ],
  };
}
