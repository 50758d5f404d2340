/** From a finished draft to its Scop. */
import { expressionsOf, mapAction, type Action } from "../../../ir/action.js";
import { nodesOf, rewrite, type Expression } from "../../../ir/expression.js";
import { sequenceOf, type ScheduleTree } from "../../../ir/schedule-tree.js";
import type { Assumption, Parameter, Scop, Statement } from "../../../ir/scop.js";
import { hasFloor, variablesOf, type Constraint } from "../../../polyhedral/affine.js";
import { implies } from "../../../polyhedral/convex.js";
import {
  coalesce,
  intersect,
  isEmpty,
  piecesOf,
  setOf,
  variablesOfSet,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import type { CStatement } from "../syntax/ast.js";
import { checkPureCalls, disjointnessOf } from "./aliasing.js";
import { assumptionsOnAllocations } from "./allocations.js";
import { modelArrays, type ModelledArray } from "./arrays.js";
import { inOrderOfAsserts } from "./data-asserts.js";
import { directionsOf } from "./directives.js";
import type { Draft, DraftAssumption, DraftStatement } from "./draft.js";
import { exitsOf } from "./exits.js";
import { finitenessOf } from "./finite-factors.js";
import { splitFlatLoops } from "./flat-loops.js";
import type { Frame } from "./frame.js";
import { withLaterReads } from "./later-reads.js";
import { behindGuard, checkPromotions } from "./promotion.js";
import { reject } from "./rejection.js";
import { sectionsOf } from "./sections.js";
import { typicalSizes } from "./typical.js";
import { collectUses, type Use } from "./uses.js";

/** A constraint with a larger constant is the range of a type, which would only slow the later stages. */
const LARGEST_IN_CONTEXT = 2 ** 20;

/** The cells that parameters, bases and captured values are read from, unless an array already is that cell. */
function watchedCells(draft: Draft, arrays: readonly ModelledArray[]): ModelledArray[] {
  const places = new Set(arrays.flatMap(({ array: { layout } }) => (layout.kind === "scalar" ? [layout.place] : [])));
  return [...draft.watches.values()]
    .filter(({ place }) => !places.has(place))
    .map(({ place, root, type, written, span }) => ({
      array: { name: draft.storageName(place), type, extents: [], layout: { kind: "scalar", place }, liveOut: true },
      label: place,
      root,
      written,
      span,
      accesses: [],
    }));
}

function statementsOf(
  draft: Draft,
  written: ScheduleTree,
  last: CStatement,
): { statements: Statement[]; arrays: ModelledArray[]; uses: Use[]; schedule: ScheduleTree } {
  const collect = (): [Use[], { statement: DraftStatement; body: Action[] }[]] => {
    const found: Use[] = [];
    return [
      found,
      [...draft.statements.values()].map((statement) => ({ statement, body: collectUses(draft, statement, found) })),
    ];
  };
  let [uses, drafts] = collect();
  let schedule = written;
  // A loop that is split shows the rows of its other arrays too, and so may split the next.
  for (let next; (next = splitFlatLoops(draft, uses, schedule)) !== schedule; schedule = next)
    [uses, drafts] = collect();
  const apart = sectionsOf(draft, uses).flatMap(([memory, own]) => modelArrays(draft, memory, own, last));
  const arrays = withLaterReads(draft, apart, last);
  const byId = new Map(arrays.flatMap(({ accesses }) => accesses.map((entry) => [entry.access.id, entry])));
  const place = (value: Expression): Expression =>
    rewrite(value, (node) => {
      if (node.kind !== "element") return undefined;
      const { access, subscripts } = byId.get(node.access!)!;
      return {
        ...node,
        array: access.array,
        subscripts: subscripts.map((given) => (typeof given === "number" ? place(node.subscripts[given]!) : given)),
      };
    });
  const statements = drafts.map(({ statement, body }) => ({
    id: statement.id,
    iterators: statement.iterators,
    span: statement.span,
    domain: coalesce(statement.domain),
    body: body.map((action) => mapAction(action, (value) => place(behindGuard(draft, value)))),
    accesses: uses
      .filter((use) => use.statement === statement)
      .flatMap(({ id }) => [id, `${id}_row`].flatMap((key) => byId.get(key)?.access ?? [])),
  }));
  return { statements, arrays, uses, schedule };
}

/** Without those that the others imply. Rejects a region whose guard could never hold. */
function neededAssumptions(draft: Draft): DraftAssumption[] {
  const needed = new Set(draft.assumptions.values());
  const convex = (): Constraint[] => [...needed].flatMap(({ constraint }) => constraint ?? []);
  for (const assumption of draft.assumptions.values()) {
    const { constraint } = assumption;
    if (
      constraint &&
      implies(
        convex().filter((other) => other !== constraint),
        constraint,
      )
    )
      needed.delete(assumption);
  }
  let all = setOf(convex());
  for (const { set, description } of needed) {
    const both = intersect(all, set);
    if (piecesOf(set).length === 1) all = both;
    if (isEmpty(both))
      reject(
        "conflicting-assumptions",
        `no call can meet all conditions of the model, one of which is that ${description}`,
        draft.span,
      );
  }
  return [...needed];
}

/** The parameters that the Scop mentions, and those that they need. */
function parametersOf(draft: Draft, scop: Omit<Scop, "parameters">, uses: readonly Use[]): Parameter[] {
  const names = new Set<string>();
  const inSet = (set: IntegerSet | undefined): void =>
    (set ? variablesOfSet(set) : []).forEach((name) => names.add(name));
  const inValue = (value: Expression | undefined): void => {
    for (const node of value ? nodesOf(value) : []) if (node.kind === "index") variablesOf(node.value, names);
  };
  for (const { domain, body, accesses, iterators } of scop.statements) {
    [domain, ...accesses.map(({ cells }) => cells)].forEach(inSet);
    expressionsOf(body).forEach(inValue);
    for (const { source } of iterators) if (source) variablesOf(source.value, names);
  }
  for (const { extents, layout, reach = [] } of scop.arrays) {
    for (const end of reach.flat()) variablesOf(end, names);
    for (const extent of extents) if (extent) variablesOf(extent, names);
    if (layout.kind === "flat") [layout.offset, ...layout.strides].forEach(inValue);
  }
  for (const assumption of scop.assumptions) if (assumption.kind === "parameters") inSet(assumption.set);
  for (const fact of scop.assumptions) {
    if (fact.kind === "allocation") fact.factors.forEach(inValue);
    if (fact.kind !== "disjoint" || !fact.scanned) continue;
    const { array, box, scans } = fact.scanned;
    for (const { first, last } of [...box, ...scans.flatMap(({ loops }) => loops)])
      [first, last].forEach((end) => variablesOf(end, names));
    if (array.layout.kind === "flat") array.layout.strides.forEach(inValue);
    scans.forEach(({ when }) => inSet(when));
  }
  scop.exits.forEach(({ when }) => inSet(when));
  scop.exits.forEach(({ value }) => inValue(value));
  const all = [...draft.parameters.values()];
  for (const { name, value, safeWhen } of all.toReversed()) {
    if (!names.has(name)) continue;
    inValue(value);
    inSet(safeWhen);
  }
  const sizes = typicalSizes(draft, uses);
  return all
    .filter(({ name }) => names.has(name))
    .map(({ name, value, role, safeWhen, typical = sizes.get(name) }) => ({
      name,
      value,
      ...(safeWhen && { safeWhen }),
      ...(typical !== undefined && { typical }),
      ...(role === "constant" &&
        value.kind === "captured" &&
        draft.around.unit.isFixedMacro(value.text) && { isConstant: true as const }),
    }));
}

function contextOf(
  draft: Draft,
  statements: readonly Statement[],
  assumptions: readonly DraftAssumption[],
): IntegerSet {
  const sets = statements.flatMap(({ domain, accesses }) => [domain, ...accesses.map(({ cells }) => cells)]);
  const relevant = new Set(
    sets.flatMap(variablesOfSet).filter((name) => draft.parametersByName.get(name)?.role !== "extent"),
  );
  const isSimple = ({ expression }: Constraint): boolean =>
    !hasFloor(expression) &&
    Math.abs(expression.constant) < LARGEST_IN_CONTEXT &&
    [...variablesOf(expression)].every((name) => relevant.has(name));
  return setOf(assumptions.flatMap(({ constraint }) => (constraint && isSimple(constraint) ? [constraint] : [])));
}

/** `ends` are the states after `last`, the last statement of the region. They share their trees. */
export function assemble(draft: Draft, ends: readonly Frame[], last: CStatement): Scop {
  const exits = exitsOf(draft, ends, last);
  if (draft.statements.size === 0) reject("empty-nest", "the nest stores nothing", draft.span);
  const { statements: free, arrays, uses, schedule } = statementsOf(draft, sequenceOf(ends[0]!.trees), last);
  const watched = watchedCells(draft, arrays);
  checkPromotions(draft, free);
  const statements = inOrderOfAsserts(draft, free, [...arrays, ...watched], last);
  checkPureCalls(draft, [...arrays, ...watched]);
  const disjoint = disjointnessOf(draft, [...arrays, ...watched], free);
  const checked = new Set(disjoint.flatMap((assumption) => (assumption.kind === "disjoint" ? assumption.arrays : [])));
  const finite = finitenessOf(draft, arrays);
  const allocations = assumptionsOnAllocations(draft);
  const needed = neededAssumptions(draft);
  const scop = {
    name: draft.around.function.name,
    span: draft.span,
    context: contextOf(draft, statements, needed),
    arrays: [...arrays, ...watched.filter(({ array }) => checked.has(array.name))].map(({ array }) => array),
    statements,
    schedule,
    assumptions: [
      ...needed.map(({ description, set }): Assumption => ({ kind: "parameters", description, set })),
      ...disjoint,
      ...finite,
      ...allocations,
    ],
    exits,
  };
  const parameters = parametersOf(draft, scop, uses);
  const directions = directionsOf(draft, statements, parameters);
  return { ...scop, parameters, ...(directions && { directions }) };
}
