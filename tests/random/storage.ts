/** For each layout: how an array is declared, how a cell is spelled, and what memory a call must give it. */
import type { Call } from "./program.js";
import type { Shape } from "./shapes.js";

function isFixed({ variable }: Shape): boolean {
  return ["fixed", "global", "local"].includes(variable.layout);
}

/** Each cell comes with another: a second field, or its imaginary part. */
export function isInStructs({ variable }: Pick<Shape, "variable">): boolean {
  return ["fields", "members", "complex"].includes(variable.layout);
}

/** The C text of the extent of a dimension. */
function extentText(shape: Shape, position: number): string {
  const { variable, dimensions } = shape;
  if (isFixed(shape)) return String(Math.max(...dimensions[position]!.extents));
  if (variable.layout === "struct") return `${variable.name}->extent${position}`;
  return dimensions[position]!.size ?? `${variable.name}_${position}`;
}

export function extentValue(shape: Shape, position: number, call: Call, index: number): number {
  const { extents, size } = shape.dimensions[position]!;
  if (position === 0 && shape.variable.layout !== "global") return extents[index]!;
  if (isFixed(shape)) return Math.max(...extents);
  if (size && shape.variable.layout !== "rows") return call.sizes[size]!;
  const mayOverlap = !["vla", "rows"].includes(shape.variable.layout) && shape.variable.fill !== "dominant";
  return Math.max(1, extents[index]! + (mayOverlap ? call.padding : Math.abs(call.padding)));
}

/** The number of cells up to the last one used; in `fields`, one cell is a whole struct. */
export function cellCount(shape: Shape, call: Call, index: number): number {
  const wholeRows = ["vla", "fixed", "global", "rows"].includes(shape.variable.layout);
  const last = shape.dimensions.reduce((offset, { extents }, position) => {
    const extent = extentValue(shape, position, call, index);
    return offset * extent + (wholeRows ? Math.max(extent, extents[index]!) : extents[index]!) - 1;
  }, 0);
  return last + 1;
}

function innerPositions({ dimensions }: Shape): number[] {
  return dimensions.map((_, position) => position).slice(1);
}

/** The dimensions whose extents a call passes, as parameters or in the struct. */
export function passedExtents(shape: Shape): number[] {
  if (isFixed(shape) || shape.variable.layout === "rows") return [];
  return innerPositions(shape).filter((at) => shape.variable.layout === "struct" || !shape.dimensions[at]!.size);
}

export function structName({ variable }: Shape, seed: number): string {
  return `${variable.name}_type_${seed}`;
}

export function typeDefinition(shape: Shape, seed: number, indexType: string): string[] {
  const { layout, type } = shape.variable;
  if (layout === "global") return [`static ${declarator(shape)};`];
  if (layout === "fields") return [`typedef struct { ${type} value, other; } ${structName(shape, seed)};`];
  if (layout === "members") return [`typedef struct { ${type} value[2]; } ${structName(shape, seed)};`];
  if (layout !== "struct") return [];
  const extents = passedExtents(shape).map((position) => ` ${indexType} extent${position};`);
  return [`typedef struct { ${type} *data;${extents.join("")} } ${structName(shape, seed)};`];
}

export function parameters(shape: Shape, seed: number, indexType: string, written: boolean): string[] {
  const { name, type, layout, restrict } = shape.variable;
  if (layout === "global") return [];
  if (layout === "struct") return [`const ${structName(shape, seed)} *${name}`];
  if (layout === "rows") return [`${type} ${"*".repeat(shape.dimensions.length)}${name}`];
  const extents = passedExtents(shape).map((position) => `${indexType} ${extentText(shape, position)}`);
  const cell = layout === "complex" ? `${type} _Complex` : isInStructs(shape) ? structName(shape, seed) : type;
  const element = (written ? "" : "const ") + cell;
  if (layout !== "vla" && layout !== "fixed") return [...extents, `${element} *${restrict ? "restrict " : ""}${name}`];
  const inner = innerPositions(shape).map((position) => `[${extentText(shape, position)}]`);
  return [...extents, `${element} ${name}[${restrict ? "restrict" : ""}]${inner.join("")}`];
}

export function declarator(shape: Shape): string {
  const extents = shape.dimensions.map((_, position) => `[${extentText(shape, position)}]`);
  return `${shape.variable.type} ${shape.name}${extents.join("")}`;
}

export function localDeclaration(shape: Shape): string {
  return `${declarator(shape)} = ${shape.variable.rank === 0 ? "1" : "{0}"};`;
}

export function grouped(text: string): string {
  return text.includes(" ") ? `(${text})` : text;
}

/** The offset of the row that all subscripts but the last select. */
export function rowOffset(shape: Shape, leading: readonly string[]): string {
  return leading.reduce((offset, subscript, position) => {
    return `${grouped(position === 0 ? subscript : `${offset} + ${subscript}`)} * ${extentText(shape, position + 1)}`;
  }, "");
}

export function cellText(shape: Shape, subscripts: readonly string[], isOther = false): string {
  const { name, layout } = shape.variable;
  const offset = [rowOffset(shape, subscripts.slice(0, -1)), subscripts.at(-1)].filter(Boolean).join(" + ");
  switch (layout) {
    case "walking":
      return `*${name}++`;
    case "running":
      return `${name}[${name}_next++]`;
    case "struct":
      return `${name}->data[${offset}]`;
    case "fields":
      return `${name}[${offset}].${isOther ? "other" : "value"}`;
    case "members":
      return `${name}[${offset}].value[${Number(isOther)}]`;
    case "complex":
    case "flat":
    case "row-names":
      return subscripts.length === 0 ? `*${name}` : `${name}[${offset}]`;
    default:
      return shape.name + subscripts.map((subscript) => `[${subscript}]`).join("");
  }
}
