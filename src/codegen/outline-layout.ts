/** The layouts of arrays as distances in cells, for code that cannot name the user's types. */
import { binary, convert, index, type Expression } from "../ir/expression.js";
import { tablesOf, type Scop, type ScopArray } from "../ir/scop.js";
import { INDEX } from "../ir/types.js";
import { addScaled, affine, isConstant, substitute, ZERO, type Affine } from "../polyhedral/affine.js";

/** The size of one item of an array, in cells: of `a[0]` at depth 1, and of `a[0].row[0]` at depth 2. */
export interface Measure {
  readonly name: string;
  readonly array: ScopArray;
  readonly depth: number;
  /** Where the extents give it as a number. The guard must then confirm that. */
  readonly cells?: number;
}

export interface Addressing {
  /** The sizes that the distances depend on. An item that is one cell is not among them. */
  readonly measures: readonly Measure[];
  /** The distance of a cell, after the subscripts that pick its row from tables. */
  readonly subscriptsAt: (subscripts: readonly Expression[]) => Expression[];
}

/** What follows each pair of brackets in the C expression for a cell. */
export function suffixesOf({ layout, extents }: ScopArray): readonly string[] {
  if (layout.kind === "nested") return layout.suffixes;
  if (layout.kind === "flat") return [layout.suffix];
  return layout.kind === "rows" ? extents.map(() => "") : [];
}

/** Whether no struct lies between the array's base and its cells. */
export function isPlain(array: ScopArray): boolean {
  return suffixesOf(array).every((suffix) => suffix === "");
}

export function addressingOf(array: ScopArray): Addressing {
  const { layout, extents, name } = array;
  const suffixes = suffixesOf(array);
  const first = tablesOf(array);
  const measures: Measure[] = [];
  const strides = suffixes.slice(first).map((_, position): Expression => {
    const depth = first + position + 1;
    const isBare = suffixes.slice(depth - 1).every((suffix) => suffix === "");
    if (isBare && depth === suffixes.length) return index(1);
    const inner = extents.slice(depth);
    const isFixed = isBare && inner.every((extent) => extent && isConstant(extent));
    const cells = isFixed ? inner.reduce((product, extent) => product * extent!.constant, 1) : undefined;
    const measure = { name: `${name}_stride#${depth}`, array, depth, cells };
    measures.push(measure);
    return index(cells ?? measure.name);
  });
  const subscriptsAt = (subscripts: readonly Expression[]): Expression[] => {
    const brackets = layout.kind === "flat" ? [flatPosition(layout, subscripts)] : subscripts;
    const isDirect = strides.length === 1 && measures.length === 0;
    return isDirect ? [...brackets] : [...brackets.slice(0, first), flatPosition({ strides }, brackets.slice(first))];
  };
  return { measures, subscriptsAt };
}

const SMALL = 16;

/** The measure, where the typical sizes give it and it is small enough to matter to a vectorizer. */
export function smallSizeOf({ array, depth }: Measure, { parameters }: Scop): number | undefined {
  const typicalOf = (name: string): Affine | undefined => {
    const typical = parameters.find((parameter) => parameter.name === name)?.typical;
    return typical === undefined ? undefined : affine(typical);
  };
  const values = array.extents.slice(depth).map((size) => size && substitute(size, typicalOf));
  if (!isPlain(array) || !values.every((value) => value && isConstant(value))) return undefined;
  const product = values.reduce((all, value) => all * value!.constant, 1);
  return product <= SMALL ? product : undefined;
}

/** Terms with a constant stride are gathered, so `a[i * ld + j + 1]` has no `* 1`. */
export function flatPosition(
  layout: { readonly offset?: Expression; readonly strides: readonly Expression[] },
  subscripts: readonly Expression[],
): Expression {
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
