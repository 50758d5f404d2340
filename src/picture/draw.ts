/**
 * A picture as a tree of SVG elements, for the page and for files alike. It has no style attribute, no id and no
 * script, and takes the colour of its lines and labels from the text around it.
 */
import { BROKEN_COLOUR, colourOf, UNTILED_COLOUR } from "./colours.js";
import { layoutOf, MARGIN, type Layout, type Projection, type Scale } from "./layout.js";
import type { Arrow, Picture } from "./picture.js";
import { outlineOf, rounded, tileAreasOf } from "./tiles.js";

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
  /** The number of each statement's colour, where that is not its index. */
  readonly colours?: readonly number[];
}

const MOST_LABELS = 12;

function label(text: string, x: number, y: number, more: Shape["attributes"] = {}): Shape {
  return { tag: "text", attributes: { x: rounded(x), y: rounded(y), ...more }, children: [text] };
}

function axesOf({ columns, rows }: Layout, [across, down]: readonly (string | undefined)[]): Shape {
  const ticks = ({ values, start, cell }: Scale): [string, number][] =>
    values
      .filter((_, at) => at % Math.ceil(values.length / MOST_LABELS) === 0)
      .map((value) => [String(value), start(value) + cell / 2]);
  const name = { "font-weight": "bold", "font-size": 15 };
  return {
    tag: "g",
    attributes: { fill: "currentColor", "font-size": 13, "font-family": "sans-serif", "text-anchor": "middle" },
    children: [
      ...(across === undefined
        ? []
        : [
            label(`${across} →`, MARGIN + columns.length / 2, 14, name),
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
  return [x + width / 2, y + height / 2, Math.max(1.2, Math.min(6, 0.17 * Math.min(width, height) + 1.3))];
}

function arrowPath(layout: Layout, arrows: readonly Arrow[], head: number): string {
  const at = (x: number, y: number): string => `${rounded(x)} ${rounded(y)}`;
  return arrows
    .map(({ from, to }) => {
      const [[x0, y0, r0], [x1, y1, r1]] = [centreOf(layout, from), centreOf(layout, to)];
      const length = Math.hypot(x1 - x0, y1 - y0);
      if (length <= r0 + r1) return "";
      const [u, v] = [(x1 - x0) / length, (y1 - y0) / length];
      const [x, y, size] = [x1 - u * r1, y1 - v * r1, Math.min(head, (length - r0 - r1) / 3)];
      const barb = (side: number): string => at(x - size * (u + (side * v) / 2), y - size * (v - (side * u) / 2));
      return `M${at(x0 + u * r0, y0 + v * r0)}L${at(x, y)}M${barb(1)}L${at(x, y)}L${barb(-1)}`;
    })
    .join("");
}

/** Where further axes run inside the cells, a frame shows which points share one. */
function framesOf({ points }: Picture, { space, x, y }: Projection, { columns, rows }: Layout): Shape {
  const frames = points.map((point) => {
    const [left, top] = [columns.start(point[space][x] ?? 0), rows.start(point[space][y] ?? 0)];
    return outlineOf({ x: left + 1, y: top + 1, width: columns.cell - 2, height: rows.cell - 2 });
  });
  return { tag: "path", attributes: { d: [...new Set(frames)].join(""), fill: "currentColor", opacity: 0.05 } };
}

/** The middle one of the steps at which the most points run, where that is more than one. */
export function widestStepOf({ points, steps }: Picture): { step: number; width: number } | undefined {
  const widths = new Array<number>(steps).fill(0);
  for (const { step } of points) widths[step]!++;
  const width = Math.max(...widths);
  const widest = [...widths.keys()].filter((step) => widths[step] === width);
  return width > 1 ? { step: widest[widest.length >> 1]!, width } : undefined;
}

export function drawPicture(picture: Picture, view: View, layout: Layout = layoutOf(picture, view)): Shape {
  const { points, broken } = picture;
  const names = picture.axes[view.space];
  const stepOf = (at: number): number => (view.stage === "before" ? at : points[at]!.step);
  const areas = tileAreasOf(layout.boxes, view.stage === "after" ? points.map(({ tile }) => tile) : []);
  const colour = (at: number): string => {
    const { tile, statement } = points[at]!;
    if (areas.size === 0) return colourOf(view.colours?.[statement] ?? statement);
    return tile < 0 ? UNTILED_COLOUR : colourOf(areas.get(tile)!.colour);
  };
  const isToCome = (at: number): boolean => view.step !== undefined && stepOf(at) > view.step;
  // Without tiles, only the rings tell the new order from the old.
  const ringed = view.step ?? (view.stage === "after" && areas.size === 0 ? widestStepOf(picture)?.step : undefined);
  const filled = new Map<number, string>();
  points.forEach(({ tile }, at) => {
    if (areas.has(tile) && !isToCome(at)) filled.set(tile, (filled.get(tile) ?? "") + outlineOf(layout.boxes[at]!));
  });
  const tiles = [...areas].flatMap(([tile, { colour: number, border }]): Shape[] => [
    { tag: "path", attributes: { d: filled.get(tile) ?? "", fill: colourOf(number), opacity: 0.3, class: "tile" } },
    {
      tag: "path",
      attributes: { d: layout.isLayered ? "" : border, stroke: colourOf(number), "stroke-linecap": "square" },
    },
  ]);
  const dots = points.map((point, at): Shape => {
    const [cx, cy, r] = centreOf(layout, at).map(rounded) as [number, number, number];
    const running = stepOf(at) === ringed ? { r: r + 1, stroke: "currentColor", "stroke-width": 1.8 } : undefined;
    const place = picture.axes.source.flatMap((name, axis) =>
      point.outside?.source.includes(axis) ? [] : `${name} = ${point.source[axis]}`,
    );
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
  const thin = (isWanted: (arrow: Arrow) => boolean, attributes: Shape["attributes"]): Shape =>
    line(
      picture.arrows.filter((arrow) => view.arrows.includes(arrow.kind) && isWanted(arrow)),
      6,
      attributes,
    );
  const faint = { "stroke-width": 0.7, opacity: view.step === undefined ? 0.5 : 0.15 };
  return {
    tag: "g",
    attributes: {},
    children: [
      axesOf(layout, [names[view.x], names[view.y]]),
      ...(layout.isLayered ? [framesOf(picture, view, layout)] : []),
      ...tiles,
      thin(({ kind }) => kind === "flow", faint),
      thin(({ kind }) => kind !== "flow", { ...faint, "stroke-dasharray": "2 2" }),
      thin(({ to }) => stepOf(to) === view.step, { "stroke-width": 1.2 }),
      ...dots,
      ...(broken
        ? [line([broken], 9, { stroke: BROKEN_COLOUR, "stroke-width": 3, "stroke-linecap": "round", class: "broken" })]
        : []),
    ],
  };
}
