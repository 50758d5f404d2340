/**
 * Local copies of the user's scalars and pointers.
 *
 * A compiler must read a global or a field again after each vector store, and a shared variable after each store in a
 * team. A constant copy stays in a register. It is made by the thread that enters the region, so the others also see
 * that thread's value of a thread-local variable, and it takes no address, which a `register` variable would refuse.
 */
import type { Expression } from "../../ir/expression.js";
import { descendantsOf, type Node } from "../../ir/loop-ast.js";
import type { ScopArray } from "../../ir/scop.js";
import { anyOf, TRUE } from "../../ir/condition.js";
import { reachedWhen, rootOf } from "../guard/footprint.js";
import { referencesIn } from "../../ir/uses.js";
import { CONDITIONAL, POSTFIX, verbatim, within } from "./code.js";
import { printTest } from "./expression.js";
import type { Writer } from "./writer.js";

export function arraysIn(leaves: readonly Expression[], writer: Pick<Writer, "setting">): ScopArray[] {
  const named = new Set(leaves.flatMap((leaf) => (leaf.kind === "element" ? [leaf.array] : [])));
  return writer.setting.scop.arrays.filter(({ name, layout }) => named.has(name) && layout.kind !== "temporary");
}

/** `value` where one of the arrays is reached, and else 0: a pointer on the way to it may be null then. */
export function ifReached(arrays: readonly ScopArray[], value: string, { setting }: Pick<Writer, "setting">): string {
  const reached = anyOf(arrays.map((array) => reachedWhen(setting.scop, array)));
  return reached === TRUE ? value : `${within(CONDITIONAL + 1, printTest(reached, setting))} ? ${value} : 0`;
}

function writeCopy(key: string, type: string, value: string, writer: Writer): void {
  const variable = writer.setting.names.declare("copy", key, key.slice(0, 40));
  writer.line(`${type} ${variable.identifier} = ${value};`, variable);
}

/** Copies what cannot change in the whole program, where that helps. */
export function writeInvariantCopies(body: readonly Node[], writer: Writer): void {
  const hidesStores = (node: Node): boolean =>
    node.kind === "team" ||
    (node.kind === "assign" && node.target.kind === "element" && node.target.type.lanes !== undefined);
  const copiesAll = descendantsOf(body).some(hidesStores);
  const wanted = (text: string): boolean =>
    (copiesAll || !/^\w+$/.test(text)) && !writer.setting.names.find("copy", text);
  const leaves = referencesIn(body);
  for (const leaf of leaves) {
    if (leaf.kind !== "captured" || !wanted(leaf.text)) continue;
    writeCopy(leaf.text, `const ${leaf.type.name}`, within(POSTFIX, verbatim(leaf.text, leaf.type)), writer);
  }
  const arrays = arraysIn(leaves, writer).filter(({ layout }) => layout.kind !== "scalar");
  for (const array of arrays) {
    const root = rootOf(array)!;
    if (!wanted(root)) continue;
    const base = within(POSTFIX, verbatim(root, array.type));
    const sharing = arrays.filter((other) => rootOf(other) === root);
    // Clang crashes on `__auto_type` for a pointer to a variable-length array that a team uses.
    writeCopy(root, `__typeof__(&${base}[0]) const`, ifReached(sharing, base, writer), writer);
  }
}

/** Copies the scalars that a team only reads, and points to those that it writes if their names would not do. */
export function writeScalarCopies(body: readonly Node[], writer: Writer): void {
  const written = new Set(
    descendantsOf(body).flatMap((node) =>
      node.kind === "assign" && node.target.kind === "element" ? [node.target.array] : [],
    ),
  );
  for (const array of arraysIn(referencesIn(body), writer)) {
    if (array.layout.kind !== "scalar") continue;
    const { place } = array.layout;
    if (!written.has(array.name)) {
      writeCopy(place, `const ${array.type.name}`, ifReached([array], place, writer), writer);
    } else if (writer.setting.mayBeThreadLocal(place)) {
      writeCopy(`&${place}`, `__typeof__(&${place}) const`, ifReached([array], `&${place}`, writer), writer);
    }
  }
}
