/** Joins the last two dimensions of a flat array where they are one run of memory: `a[x][c]` becomes `a[3 x + c]`. */
import { expressionsOf } from "../../ir/action.js";
import { index, nodesOf, type Element, type Expression } from "../../ir/expression.js";
import { cellVariable, type Access, type Scop, type ScopArray, type Statement } from "../../ir/scop.js";
import { affine, equal, isConstant, plus, times, type Affine } from "../../polyhedral/affine.js";
import { constrain, projectOut, substituteSet } from "../../polyhedral/set.js";
import { mapElements } from "../scop-edits.js";

function affineIn(node: Expression | undefined): Affine | undefined {
  return node?.kind === "index" ? node.value : undefined;
}

/** How many cells of the last dimension make one step of the one before it. */
export function rowLengthOf({ layout }: ScopArray): number | undefined {
  if (layout.kind !== "flat") return undefined;
  const [row, cell] = [affineIn(layout.strides.at(-2)), affineIn(layout.strides.at(-1))];
  if (!row || !cell || !isConstant(row) || !isConstant(cell) || cell.constant !== 1) return undefined;
  return row.constant;
}

/** The address of each cell stays. Undefined where one of the two subscripts is not affine somewhere. */
export function joinDimensions(scop: Scop, array: ScopArray): Scop | undefined {
  const length = rowLengthOf(array);
  if (length === undefined || array.layout.kind !== "flat") return undefined;
  const isOwn = (node: Expression): node is Element => node.kind === "element" && node.array === array.name;
  const isAffine = ({ body, accesses }: Statement): boolean =>
    accesses.every((access) => access.array !== array.name || access.subscripts.slice(-2).every(Boolean)) &&
    expressionsOf(body)
      .flatMap((expression) => nodesOf(expression))
      .every((node) => !isOwn(node) || node.subscripts.slice(-2).every(affineIn));
  if (!scop.statements.every(isAffine)) return undefined;

  const at = array.extents.length - 2;
  const joined = (row: Affine, cell: Affine): Affine => plus(times(row, length), cell);
  const [row, cell, sum] = [cellVariable(at), cellVariable(at + 1), cellVariable(at + 2)];
  const inAccess = (access: Access): Access => {
    if (access.array !== array.name) return access;
    const all = constrain(access.cells, [equal(sum, joined(affine(row), affine(cell)))]);
    const { subscripts } = access;
    return {
      ...access,
      cells: substituteSet(projectOut(all, [row, cell]), (name) => (name === sum ? row : undefined)),
      subscripts: [...subscripts.slice(0, at), joined(subscripts[at]!, subscripts[at + 1]!)],
    };
  };
  const inElement = (element: Element): Element => {
    if (!isOwn(element)) return element;
    const [first, second] = element.subscripts.slice(at).map(affineIn);
    return { ...element, subscripts: [...element.subscripts.slice(0, at), index(joined(first!, second!))] };
  };
  const [rows, cells] = array.extents.slice(at);
  const areWhole = rows && cells && isConstant(cells) && cells.constant === length;
  const flat: ScopArray = {
    ...array,
    extents: [...array.extents.slice(0, at), areWhole ? times(rows, length) : undefined],
    layout: { ...array.layout, strides: array.layout.strides.toSpliced(at, 1) },
  };
  return {
    ...scop,
    arrays: scop.arrays.map((each) => (each === array ? flat : each)),
    statements: scop.statements.map((statement) => ({
      ...statement,
      body: mapElements(statement, inElement),
      accesses: statement.accesses.map(inAccess),
    })),
  };
}
