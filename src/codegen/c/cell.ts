/** The cells of arrays and buffers in C, by each layout. */
import { binary, convert, index, type Element, type Expression } from "../../ir/expression.js";
import { arrayNamed, type Layout, type ScopArray } from "../../ir/scop.js";
import { INDEX, scalarOf } from "../../ir/types.js";
import { addScaled, isConstant, ZERO, type Affine } from "../../polyhedral/affine.js";
import { rootOf } from "../guard-footprint.js";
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
    return postfix(names.use("array", element.array, purpose) + subscript(element.subscripts[0] ?? index(0)), type);
  }
  const array = arrayNamed(scop, element.array);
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

/** Terms with a constant stride are gathered, so `a[i * ld + j + 1]` has no `* 1`. */
function flatPosition(layout: Extract<Layout, { kind: "flat" }>, subscripts: readonly Expression[]): Expression {
  const affineOf = (value: Expression): Affine | undefined =>
    value.kind === "index" && value.type.name === INDEX.name ? value.value : undefined;
  const products: Expression[] = [];
  let gathered = ZERO;
  const add = (factor: Expression, stride: Expression): void => {
    const [a, b] = [affineOf(factor), affineOf(stride)];
    if (a && b && isConstant(b)) gathered = addScaled(gathered, a, b.constant);
    else if (a && b && isConstant(a)) gathered = addScaled(gathered, b, a.constant);
    else if (b && isConstant(b) && b.constant === 1) products.push(convert(factor, INDEX));
    else if (!a || !isConstant(a) || a.constant !== 0) products.push(binary("*", convert(factor, INDEX), stride));
  };
  if (layout.offset) add(layout.offset, index(1));
  subscripts.forEach((subscript, at) => add(subscript, layout.strides[at]!));
  if (products.length === 0) return index(gathered);
  const terms = [
    ...gathered.terms.map((term) => ({ terms: [term], constant: 0 })),
    { terms: [], constant: gathered.constant },
  ];
  return terms.reduce(
    (sum: Expression, term: Affine) => {
      const sign = Math.sign(term.terms[0]?.coefficient ?? term.constant);
      return sign === 0 ? sum : binary(sign > 0 ? "+" : "-", sum, index(addScaled(ZERO, term, sign)));
    },
    products.reduce((sum, product) => binary("+", sum, product)),
  );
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
