/** The cells of arrays and buffers in C, by each layout. */
import { index, type Element, type Expression } from "../../ir/expression.js";
import { arrayNamed, type ScopArray } from "../../ir/scop.js";
import { scalarOf } from "../../ir/types.js";
import { rootOf } from "../guard/footprint.js";
import { flatPosition } from "../outline-layout.js";
import { printPassedCell } from "./call.js";
import { POSTFIX, postfix, verbatim, within, type Code } from "./code.js";
import { printExpression, printSubscript } from "./expression.js";
import type { Setting } from "./writer.js";

export const ADDRESS = "__UINTPTR_TYPE__";

/** The scalar lvalue, also for an element of vector type. */
export function printCell(element: Element, setting: Setting, purpose: "read" | "store" = "read"): Code {
  const { names, scop } = setting;
  const type = scalarOf(element.type);
  const subscript = (value: Expression): string => `[${printSubscript(value, setting).text}]`;
  if (names.find("array", element.array)) {
    const subscripts = element.subscripts.length > 0 ? element.subscripts : [index(0)];
    return postfix(names.use("array", element.array, purpose) + subscripts.map(subscript).join(""), type);
  }
  const array = arrayNamed(scop, element.array);
  if (setting.passing) return postfix(printPassedCell(array, element.subscripts, setting), type);
  const { layout } = array;
  const root = printRoot(array, setting);
  switch (layout.kind) {
    case "nested":
      return postfix(
        root + element.subscripts.map((value, at) => subscript(value) + layout.suffixes[at]).join(""),
        type,
      );
    case "flat":
      return postfix(root + subscript(flatPosition(layout, element.subscripts)) + layout.suffix, type);
    default:
      return postfix(root + element.subscripts.map(subscript).join(""), type);
  }
}

/** The user's expression for a scalar or for the base of an array, or the copy or the pointer that stands for it here. */
export function printRoot(array: ScopArray, { names }: Setting): string {
  const root = rootOf(array);
  if (root === undefined) throw new Error(`the temporary ${array.name} has no storage`);
  if (names.find("copy", root)) return names.use("copy", root);
  if (names.find("copy", `&${root}`)) return `(*${names.use("copy", `&${root}`)})`;
  return within(POSTFIX, verbatim(root, array.type));
}

/** How the subscripts of a `nested` or `flat` array move through memory, in terms that follow no pointer but the base. */
export interface Geometry {
  /** The integer address of the cell whose subscripts are all 0, leaving out a flat array's offset. */
  readonly origin: string;
  /** For each subscript of the C expression, the bytes that one step moves. */
  readonly sizes: readonly string[];
}

export function geometryOf(root: string, suffixes: readonly string[]): Geometry {
  let origin = `(${ADDRESS})${root}`;
  let path = root;
  const sizes = suffixes.map((suffix) => {
    const item = `${path}[0]`;
    if (suffix !== "") origin += ` + __builtin_offsetof(__typeof__(${item}), ${suffix.replace(/^\./, "")})`;
    path = item + suffix;
    return `sizeof ${item}`;
  });
  return { origin, sizes };
}

/** The integer address of a cell that need not exist, or undefined where finding it would read memory. */
export function printAddress(element: Element, setting: Setting): string | undefined {
  const { names, scop } = setting;
  const at = (root: string, suffixes: readonly string[], subscripts: readonly Expression[]): string => {
    const { origin, sizes } = geometryOf(root, suffixes);
    const steps = subscripts.map(
      (value, at) => `(${ADDRESS})${within(POSTFIX, printExpression(value, setting))} * ${sizes[at]}`,
    );
    return [origin, ...steps].join(" + ");
  };
  if (names.find("array", element.array)) return at(names.use("array", element.array), [""], element.subscripts);
  const array = arrayNamed(scop, element.array);
  const { layout } = array;
  if (layout.kind === "nested") return at(printRoot(array, setting), layout.suffixes, element.subscripts);
  if (layout.kind !== "flat") return undefined;
  return at(printRoot(array, setting), [layout.suffix], [flatPosition(layout, element.subscripts)]);
}
