/** Which arrays could share memory, by where their addresses come from. Types are never used to tell them apart. */
import type { Assumption, Statement } from "../../../ir/scop.js";
import { isConstant } from "../syntax/types.js";
import type { ModelledArray } from "./arrays.js";
import type { Draft } from "./draft.js";
import { IndexScanner } from "./index-scans.js";
import type { Root } from "./places.js";
import { quote, reject, Rejection } from "./rejection.js";
import { restricting } from "./remedies.js";
import { isShared } from "./usage.js";

/** Whether what `a` reaches is out of the reach of `b`, provided that one of them is written. */
function excludes(draft: Draft, a: Root, b: Root): boolean {
  const { provenance } = draft.around;
  const other = b.kind === "pointer" && b.symbol && !provenance.isRedirected(b.symbol) ? b.symbol : undefined;
  const isArgument = other?.storage === "parameter";
  if (a.kind === "temporary") return true;
  if (a.kind === "object") {
    // No correct program writes a constant, and so what is written lies elsewhere.
    if (isConstant(a.symbol.type)) return true;
    const isLocal = a.symbol.storage === "automatic" || a.symbol.storage === "parameter";
    return b.kind === "object" || !isShared(a.symbol) || (isLocal && isArgument);
  }
  const pointer = a.kind === "pointer" ? a.symbol : undefined;
  if (!pointer || provenance.isRedirected(pointer) || (b.kind === "pointer" && b.symbol === pointer)) return false;
  const isRestricted = pointer.type.restrict === true;
  if (!isRestricted && !provenance.isFresh(pointer)) return false;
  // Only a pointer that is derived from this one can reach its object.
  const isIndependent = b.kind === "object" || isArgument || (other !== undefined && provenance.isFresh(other));
  return (
    isIndependent || (isRestricted && other?.type.restrict === true) || !provenance.escapesOutside(pointer, draft.span)
  );
}

export function areSections(a: ModelledArray, b: ModelledArray): boolean {
  return a.key !== undefined && a.key === b.key;
}

function mayOverlap(draft: Draft, a: Root, b: Root): boolean {
  // Different paths from one root are different fields.
  if (a.kind === b.kind && a.text === b.text) return false;
  return !excludes(draft, a, b) && !excludes(draft, b, a);
}

function refuse(draft: Draft, open: ModelledArray, other: ModelledArray): never {
  const symbols = [open, other].flatMap(({ root }) => (root.kind === "pointer" && root.symbol) || []);
  const pointers = symbols.map(({ name }) => name);
  const target = open === other ? "another of its rows" : other.label;
  const suggestion =
    pointers.length > 0
      ? `declare ${[...new Set(pointers)].join(" and ")} with restrict, if the arrays never overlap`
      : "copy the pointers to local variables that are declared with restrict, if the arrays never overlap";
  throw new Rejection({
    code: "possible-overlap",
    message: `${quote(draft.around.unit, open.unbounded!)} has no bounds that are known in advance, and may overlap ${target}`,
    span: open.unbounded!,
    related: [other.span],
    ...(open !== other && { suggestion, remedy: restricting(symbols, draft.around) }),
  });
}

/** A `pure` function may read whatever a pointer of unknown origin can reach. */
export function checkPureCalls(draft: Draft, arrays: readonly ModelledArray[]): void {
  const [name, call] = [...draft.called].find(([, { purity }]) => purity === "pure") ?? [];
  const open =
    call && arrays.find(({ root, written }) => written && !excludes(draft, root, { kind: "pointer", text: "" }));
  if (!open) return;
  const suggestion = `declare ${name} const if it reads no memory, or write only through pointers with restrict`;
  reject(
    "call-with-effects",
    `${name} is pure, and so may read ${open.label}, which the nest writes`,
    call.span,
    suggestion,
  );
}

/** The assumptions of one written array share a description, which names all that it must not overlap. */
export function disjointnessOf(
  draft: Draft,
  arrays: readonly ModelledArray[],
  statements: readonly Statement[],
): Assumption[] {
  const scanner = new IndexScanner(draft, arrays, statements);
  return arrays.flatMap((a, position) => {
    if (!a.written) return [];
    // The check of rows against themselves covers the table of their own pointers.
    const others = arrays.filter((b, at) =>
      a === b
        ? a.root.kind === "rows"
        : b !== a.table && (!b.written || at > position) && (areSections(a, b) || mayOverlap(draft, a.root, b.root)),
    );
    const nameOf = (own: ModelledArray): string =>
      arrays.some((b) => b !== own && areSections(own, b)) ? quote(draft.around.unit, own.span) : own.label;
    // A pointer in memory has the same label as the array that it points to.
    const isPointer = (b: ModelledArray): boolean => b.label === a.label && !areSections(a, b);
    const labels = others.map((b) => (b === a ? "itself" : isPointer(b) ? `the pointer ${b.label}` : nameOf(b)));
    const means = others.some((b) => b.unbounded && scanner.cellsOf(b)?.some(({ scans }) => scans.length > 0))
      ? ", by a look at the indices"
      : "";
    const description = `${nameOf(a)} does not overlap ${[...new Set(labels)].join(", ")}${means}`;
    return others.flatMap((b): Assumption[] => {
      const [known, open] = a.unbounded ? [b, a] : [a, b];
      const fact = { kind: "disjoint", arrays: [known.array.name, open.array.name], description } as const;
      if (!open.unbounded) return [fact];
      const boxes = (known.unbounded ? undefined : scanner.cellsOf(open)) ?? refuse(draft, open, known);
      return boxes.map((scanned) => ({ ...fact, scanned }));
    });
  });
}
