/** The area of each tile on the page: the boxes of its points, the border around them, and a colour that no neighbour has. */
import { groupBy } from "../ir/groups.js";
import { COLOUR_COUNT } from "./colours.js";
import type { Box } from "./layout.js";

export interface TileArea {
  readonly colour: number;
  /** SVG path data. */
  readonly border: string;
}

export const rounded = (value: number): number => Math.round(value * 10) / 10;

/** Rounded twice, so that the float errors of two boxes that meet cannot fall on different sides of a half. */
function cornersOf({ x, y, width, height }: Box): number[] {
  return [x, y, x + width, y + height].map((value) => rounded(Math.round(value * 1e6) / 1e6));
}

export function outlineOf(box: Box): string {
  const [left, top, right, bottom] = cornersOf(box);
  return `M${left} ${top}H${right}V${bottom}H${left}z`;
}

function edgesOf(box: Box): string[] {
  const [left, top, right, bottom] = cornersOf(box);
  return [
    `M${left} ${top}H${right}`,
    `M${left} ${bottom}H${right}`,
    `M${left} ${top}V${bottom}`,
    `M${right} ${top}V${bottom}`,
  ];
}

/** `tiles` has the tile of each box, or -1. */
export function tileAreasOf(boxes: readonly Box[], tiles: readonly number[]): Map<number, TileArea> {
  const all = tiles.flatMap((tile, at) => (tile < 0 ? [] : edgesOf(boxes[at]!).map((edge) => ({ tile, edge }))));
  const byEdge = groupBy(all, ({ edge }) => edge);
  const ownersOf = (edge: string): number[] => byEdge.get(edge)!.map(({ tile }) => tile);
  const areas = new Map<number, TileArea>();
  for (const [tile, own] of groupBy(all, ({ tile }) => tile)) {
    const border = own
      .map(({ edge }) => edge)
      .filter((edge) => ownersOf(edge).filter((owner) => owner === tile).length === 1);
    const taken = new Set(border.flatMap((edge) => ownersOf(edge).map((owner) => areas.get(owner)?.colour)));
    const inTurn = Array.from({ length: COLOUR_COUNT }, (_, at) => (tile + at) % COLOUR_COUNT);
    areas.set(tile, { colour: inTurn.find((colour) => !taken.has(colour)) ?? tile, border: border.join("") });
  }
  return areas;
}
