/** The outermost pointers of an array of rows, as an array of their own. */
import { cellVariable, type Layout } from "../../../ir/scop.js";
import { atLeast, atMost, type Constraint } from "../../../polyhedral/affine.js";
import {
  constrain,
  intersect,
  isSubset,
  projectOut,
  substituteSet,
  unite,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import { accessOf, readsItsRow, type Coordinate } from "./accesses.js";
import type { ModelledArray } from "./arrays.js";
import type { Draft } from "./draft.js";
import { addressType, type Root } from "./places.js";
import { quote, reject } from "./rejection.js";
import type { Use } from "./uses.js";

/** The guard reads the pointers, so the source must read the first and the last of each table whatever the data. */
export function tableOf(
  draft: Draft,
  root: Extract<Root, { kind: "rows" }>,
  uses: readonly Use[],
  rows: readonly (readonly Coordinate[])[],
): ModelledArray {
  const footprintOf = (use: Use, position: number): IntegerSet =>
    projectOut(
      intersect(use.domain, ...rows[position]!.map(({ cells }) => cells)),
      use.statement.iterators.map(({ name }) => name),
    );
  const isSure = (use: Use, position: number): boolean => readsItsRow(use, rows[position]!);
  const sure = unite(...uses.flatMap((use, position) => (isSure(use, position) ? [footprintOf(use, position)] : [])));
  const [row, other] = [cellVariable(rows[0]!.length - 1), "$other"];
  const beyond = (order: Constraint): IntegerSet =>
    projectOut(
      constrain(
        substituteSet(sure, (name) => (name === row ? other : undefined)),
        [order],
      ),
      [other],
    );
  const isBetween = (set: IntegerSet): boolean =>
    isSubset(set, sure) || [atMost(other, row), atLeast(other, row)].every((order) => isSubset(set, beyond(order)));
  const unsafe = uses.find((use, position) => !isSure(use, position) && !isBetween(footprintOf(use, position)));
  if (unsafe) {
    const message = `data decides which rows of ${root.text} are used by ${quote(draft.around.unit, unsafe.span)}, so they cannot be checked for overlap`;
    reject(
      "unsafe-load",
      message,
      unsafe.span,
      `keep the rows of ${root.text} in one array, and index it as [i * n + j]`,
    );
  }
  const name = draft.storageName(`${root.text} rows`);
  const layout: Layout = { kind: "nested", base: root.text, suffixes: [""] };
  return {
    array: { name, type: addressType(draft), extents: [undefined], layout, liveOut: true },
    label: `the row pointers of ${root.text}`,
    root: root.table,
    written: false,
    span: uses[0]!.span,
    accesses: uses.map((use, position) => ({
      use,
      access: accessOf(use, `${use.id}_row`, name, false, rows[position]!.slice(0, 1)),
      subscripts: [],
    })),
  };
}
