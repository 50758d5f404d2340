/** Turns each memory of a draft into an array with a layout, and its uses into accesses. */
import { index, type Expression } from "../../../ir/expression.js";
import type { Access, Layout, ScopArray } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { INDEX } from "../../../ir/types.js";
import { affine, minus, plus, times, type Affine } from "../../../polyhedral/affine.js";
import { constrain } from "../../../polyhedral/set.js";
import type { CStatement } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import { accessOf, coordinateOf, exactCoordinate, type Coordinate } from "./accesses.js";
import { assumeNonnegative } from "./assumptions.js";
import { delinearize } from "./delinearize.js";
import type { Draft } from "./draft.js";
import { boundsWithin, slacksAt } from "./facts.js";
import { itemsOf } from "./member-arrays.js";
import { addParameter, linearize, pinIfConstant } from "./parameters.js";
import { indicesOf, labelOf, textOfPlace, withIndices, type Memory, type Root, type Step } from "./places.js";
import { quote, reject } from "./rejection.js";
import { tableOf } from "./row-tables.js";
import { checkOneShape } from "./shapes.js";
import { isShared } from "./usage.js";
import type { Use } from "./uses.js";

export interface ModelledArray {
  readonly array: ScopArray;
  /** In the user's names. */
  readonly label: string;
  readonly root: Root;
  readonly written: boolean;
  /** The key of its memory, which the sections of one array share. */
  readonly key?: string;
  /** For rows, the array of their pointers. */
  readonly table?: ModelledArray;
  /** A use whose cells have no bound. */
  readonly unbounded?: Span;
  readonly span: Span;
  /** For each use, in order. `subscripts` are for the body: a number stands for the source's subscript there. */
  readonly accesses: readonly {
    readonly use: Use;
    readonly access: Access;
    readonly subscripts: readonly (Expression | number)[];
  }[];
}

/** The part of a memory's path that varies. The indices before it are always zero, and belong to `base`. */
interface Path {
  readonly base: string;
  /** The number of indices in `base`. */
  readonly skipped: number;
  readonly dimensions: readonly { readonly step: Step; readonly suffix: string }[];
  /** All steps after `base`. */
  readonly steps: readonly Step[];
  /** `base` lies in a member that another one follows, so it cannot be longer than it is declared. */
  readonly isEnclosed: boolean;
}

function isFollowed(step: Step): boolean {
  if (!("field" in step) || step.of?.kind !== "record") return false;
  return (step.of.record.fields ?? []).slice(0, -1).some(({ name, overlaps }) => name === step.field && !overlaps);
}

function pathOf(draft: Draft, memory: Memory, uses: readonly Use[]): Path {
  const { root } = memory;
  const count = indicesOf(memory).length;
  const isAlwaysZero = (position: number): boolean =>
    uses.every(({ forms }) => forms[position]?.every(({ value }) => value.length === 0));
  // A base or a scalar may be evaluated wherever a statement runs, so its pointer must be valid there.
  const isValid = draft.safety.has(`*${root.text}`) || uses.every(({ conditional }) => !conditional);
  const canSkip = root.kind === "object" || (root.kind === "pointer" && isValid);
  let skipped = 0;
  while (canSkip && skipped < count && isAlwaysZero(skipped)) skipped++;
  const { steps } = withIndices(memory, Array<Expression>(count).fill(index(0)));
  const starts = steps.flatMap((step, position) => ("index" in step ? [position] : [])).slice(skipped);
  const dimensions = starts.map((start, position) => ({
    step: steps[start]!,
    suffix: steps
      .slice(start + 1, starts[position + 1])
      .map((step) => ("field" in step ? `.${step.field}` : ""))
      .join(""),
  }));
  return {
    base: textOfPlace({ root, steps: steps.slice(0, starts[0]) })!,
    skipped,
    dimensions,
    steps: steps.slice(starts[0]),
    isEnclosed: steps.slice(0, starts[0]).some(isFollowed),
  };
}

/** `sizeof` quotients stay right under other flags, and after a change to the variable that gave the length. */
function extentsOf(draft: Draft, memory: Memory, path: Path, boundsMember: boolean = false): (Affine | undefined)[] {
  const { root } = memory;
  let text = path.base;
  return path.dimensions.map(({ step, suffix }, dimension) => {
    const array = text;
    text += `[0]${suffix}`;
    const length = "index" in step ? step.length : undefined;
    const number = length && constantValue(length);
    if (root.kind === "temporary") {
      const declared = root.lengths[dimension];
      if (root.allocation && dimension === 0) return undefined;
      return declared?.kind === "index"
        ? declared.value
        : reject("unsupported-type", `${memory.name} is an array inside a local struct`, draft.span);
    }
    const mayBeLonger = dimension === 0 && array !== root.text && !boundsMember;
    if (!length || mayBeLonger) return undefined;
    const quotient = `sizeof ${array} / sizeof ${array}[0]`;
    const mayBeEmpty = suffix === "" && dimension < path.dimensions.length - 1;
    const guarded = mayBeEmpty ? `sizeof ${array} / (sizeof ${array}[0] + !sizeof ${array}[0])` : quotient;
    const value: Expression = { kind: "captured", type: INDEX, text: `(long long)(${guarded})` };
    const safeWhen = draft.safety.get(root.text);
    const typical = number !== undefined && Number.isSafeInteger(Number(number)) ? Number(number) : undefined;
    return affine(
      addParameter(draft, `${memory.name} extent${dimension}`, { value, role: "extent", typical, safeWhen }),
    );
  });
}

function assumeInRows(
  draft: Draft,
  use: Use,
  coordinates: readonly Coordinate[],
  extents: readonly (Affine | undefined)[],
): void {
  const description = `the subscripts of ${labelOf(use.memory)} stay in their rows`;
  coordinates.forEach(({ pieces = [] }, dimension) => {
    const extent = extents[dimension];
    for (const { when, value } of dimension > 0 && extent ? pieces : []) {
      const domain = constrain(use.domain, when);
      const stays = [value, minus(extent!, plus(value, 1))].every((slack) =>
        assumeNonnegative(draft, domain, slack, description, "possible"),
      );
      if (!stays)
        reject("subscript-leaves-row", `${quote(draft.around.unit, use.span)} runs past the end of its row`, use.span);
    }
  });
}

interface Arrangement {
  readonly layout: Layout;
  readonly extents: readonly (Affine | undefined)[];
  readonly coordinates: readonly (readonly Coordinate[])[];
  readonly reach?: ScopArray["reach"];
}

/** Where conditions that are not affine keep the subscripts of a flat array within less than their dimensions span. */
function reachOf(draft: Draft, uses: readonly Use[], position: number): ScopArray["reach"] {
  if (uses.every(({ facts }) => facts.length === 0)) return undefined;
  return draft.tentatively(() => {
    const slacks = uses.map(({ facts, domain }) => slacksAt(draft, facts, domain));
    if (slacks.flat().length === 0) return undefined;
    const all = uses.flatMap(({ forms, domain }, at) =>
      forms[position]!.map((piece) => boundsWithin(draft, domain, piece, slacks[at]!)),
    );
    const ends = all.map(({ bounds: [low, high] }) => [linearize(draft, low)!, linearize(draft, high)!] as const);
    return all.some(({ isNarrowed }) => isNarrowed) ? ends : undefined;
  });
}

function asFlat(
  draft: Draft,
  memory: Memory,
  uses: readonly Use[],
  path: Path,
  written: boolean,
): Arrangement | undefined {
  const forms = uses.map((use) => use.forms[path.skipped]);
  if (forms.includes(undefined)) return undefined;
  const given = uses.flatMap(({ domain, statement, span }, position) =>
    forms[position]!.map(({ when, value }) => ({
      value,
      span,
      domain: constrain(domain, when),
      iterators: statement.iterators.map(({ name }) => name),
    })),
  );
  const shape = delinearize(draft, given, labelOf(memory), written);
  if (!shape) return undefined;
  if (written) checkOneShape(draft, given, shape, labelOf(memory));
  let next = 0;
  const coordinates = forms.map((form) => {
    const pieces = form!.map(({ when }) => ({ when, values: shape.subscripts[next++]! }));
    return shape.strides.map((_, dimension) => {
      const own = pieces.map(({ when, values }) => ({ when, value: values[dimension]! }));
      const isUniform = own.every(({ value }) => JSON.stringify(value) === JSON.stringify(own[0]!.value));
      return exactCoordinate(dimension, isUniform ? [{ when: [], value: own[0]!.value }] : own);
    });
  });
  const offset = shape.offset.terms.length > 0 ? { offset: index(shape.offset) } : {};
  const strides = shape.strides.map((stride) => index(stride));
  const layout: Layout = { kind: "flat", base: path.base, ...offset, strides, suffix: path.dimensions[0]!.suffix };
  return { layout, extents: strides.map(() => undefined), coordinates, reach: reachOf(draft, uses, path.skipped) };
}

/** Where the first of several subscripts multiplies a counter by a size. */
function asFlatItems(
  draft: Draft,
  memory: Memory,
  uses: readonly Use[],
  path: Path,
  written: boolean,
): Arrangement | undefined {
  const isLinear = ({ forms }: Use): boolean =>
    draft.dryRun(() => forms[path.skipped]?.every(({ value }) => linearize(draft, value)) ?? true);
  const items = uses.every(isLinear) ? undefined : itemsOf(draft, memory, path.base, path.steps);
  const outer = items && asFlat(draft, memory, uses, path, written);
  if (outer?.layout.kind !== "flat" || !items) return undefined;
  for (const check of items.checks) draft.layoutChecks.add(check);
  const [size, ...strides] = items.strides;
  const inCells = (value: Expression = index(0)): Affine => times((value as { value: Affine }).value, size!);
  const rank = outer.extents.length;
  const extents = [...outer.extents, ...items.lengths.map((length) => affine(length))];
  const coordinates = uses.map((use, position) => [
    ...outer.coordinates[position]!,
    ...strides.map((_, at) => coordinateOf(draft, use, path.skipped + 1 + at, rank + at, extents[rank + at])),
  ]);
  if (written) uses.forEach((use, position) => assumeInRows(draft, use, coordinates[position]!, extents));
  const offset = plus(inCells(outer.layout.offset), items.offset);
  const layout: Layout = {
    kind: "flat",
    base: `((${written ? "" : "const "}${memory.type.name} *)${path.base})`,
    ...((offset.terms.length > 0 || offset.constant !== 0) && { offset: index(offset) }),
    strides: [...outer.layout.strides.map((stride) => inCells(stride)), ...strides].map((stride) => index(stride)),
    suffix: "",
  };
  return { layout, extents: extents.map(() => undefined), coordinates };
}

/** A local `tile[i * SIDE + j]` has affine subscripts once the macro is a number. */
function pinStrides(draft: Draft, uses: readonly Use[]): void {
  const terms = uses.flatMap(({ forms }) => forms.flatMap((form) => form ?? [])).flatMap(({ value }) => value);
  for (const { factors, coefficient } of terms.filter((term) => term.factors.length > 1))
    for (const factor of factors) pinIfConstant(draft, [{ factors: [factor], coefficient }]);
}

function arrange(draft: Draft, memory: Memory, uses: readonly Use[], path: Path, written: boolean): Arrangement {
  const { kind } = memory.root;
  const { base, dimensions } = path;
  if (kind === "temporary") pinStrides(draft, uses);
  const flatten = dimensions.length === 1 ? asFlat : dimensions.length > 1 && kind !== "rows" ? asFlatItems : undefined;
  const flat = kind !== "temporary" && flatten?.(draft, memory, uses, path, written);
  if (flat) return flat;
  const isAllocated = memory.root.kind === "temporary" && memory.root.allocation && dimensions.length === 1;
  const shaped = isAllocated && asFlat(draft, memory, uses, path, true);
  if (shaped) return { ...shaped, layout: { kind: "temporary" }, reach: undefined };
  const measured = (boundsMember: boolean): [(Affine | undefined)[], Coordinate[][]] => {
    const all = extentsOf(draft, memory, path, boundsMember);
    return [all, uses.map((use) => all.map((extent, at) => coordinateOf(draft, use, path.skipped + at, at, extent)))];
  };
  // Programs do run from one member into the next, so a member's length counts only where nothing else gives a bound.
  const open = measured(false);
  const [extents, coordinates] =
    path.isEnclosed && open[1].some(([row]) => row?.bounded === false) ? measured(true) : open;
  if (written) uses.forEach((use, position) => assumeInRows(draft, use, coordinates[position]!, extents));
  const nested: Layout =
    dimensions.length > 0
      ? { kind: "nested", base, suffixes: dimensions.map(({ suffix }) => suffix) }
      : { kind: "scalar", place: base };
  return { layout: kind === "temporary" ? { kind } : kind === "rows" ? { kind, base } : nested, extents, coordinates };
}

/** The memory's array and, for rows, the array of their pointers. `last` is the last statement of the region. */
export function modelArrays(draft: Draft, memory: Memory, uses: readonly Use[], last: CStatement): ModelledArray[] {
  const { root, name, type } = memory;
  const written = uses.some(({ isWrite }) => isWrite);
  const path = pathOf(draft, memory, uses);
  const { layout, extents, coordinates, reach } = arrange(draft, memory, uses, path, written);
  const liveOut = root.kind === "object" ? draft.around.isLive(root.symbol, last) : root.kind !== "temporary";
  const isUnshared = layout.kind === "scalar" && root.kind === "object" && !isShared(root.symbol) && !draft.around.team;
  const life = root.kind === "temporary" && root.allocation ? ({ isAllocated: true } as const) : {};
  const pointer = root.kind === "pointer" ? root.symbol : undefined;
  const hasLocalRestrict =
    pointer?.type.restrict === true && pointer.storage === "automatic" && !draft.around.provenance.isFresh(pointer);
  const leadsToConstants = pointer?.type.kind === "pointer" && pointer.type.target.const === true;
  const mayBeTable =
    layout.kind !== "scalar" && (root.kind === "object" || (leadsToConstants && pointer.storage !== "parameter"));
  const hints = {
    ...(mayBeTable && { mayBeTable }),
    ...(isUnshared && { isUnshared }),
    ...(hasLocalRestrict && { hasLocalRestrict }),
  };
  const modelled: ModelledArray = {
    array: { name, type, extents, layout, liveOut, ...life, ...hints, ...(reach && { reach }) },
    label: layout.kind === "scalar" ? layout.place : labelOf(memory),
    root,
    written,
    key: memory.key,
    unbounded: uses.find((_, position) => coordinates[position]!.some(({ bounded }) => !bounded))?.span,
    span: (uses.find(({ isWrite }) => isWrite) ?? uses[0]!).span,
    accesses: uses.map((use, position) => ({
      use,
      access: accessOf(use, use.id, name, use.isWrite, coordinates[position]!),
      // A flat layout may have made several dimensions of the first.
      subscripts: coordinates[position]!.map(
        ({ expression }, dimension) => expression ?? use.forms.length - extents.length + dimension,
      ),
    })),
  };
  if (root.kind !== "rows") return [modelled];
  const rows = coordinates.map((all) => all.slice(0, -1));
  const table = tableOf(draft, root, uses, rows);
  return [{ ...modelled, table }, table];
}
