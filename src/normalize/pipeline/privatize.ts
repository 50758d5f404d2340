/**
 * Gives a group of stages a temporary in the place of an array from outside, so that it can be folded and computed twice.
 * Cells that no stage writes are copied in. Where the array lives on, each row is copied out once, while it is in the cache.
 *
 *                                              for (…the frame…) own[y][x] = t[y][x];
 *     for (…) t[y][x] = …;                     for (…) own[y][x] = …;
 *                                              for (…) t[y][x] = own[y][x];
 *     for (…) … = t[y - 1][x];                 for (…) … = own[y - 1][x];
 */
import { factsOf, referencesTo } from "../../analysis/references.js";
import { commonDepth, placesOf } from "../../analysis/source-order.js";
import { repeatedStagesOf, rowDimensionOf, writesOf } from "../../analysis/stages.js";
import { orderedPairs } from "../../analysis/value-flow.js";
import { index } from "../../ir/expression.js";
import { statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed, cellVariable, statementNamed, type Scop, type ScopArray, type Statement } from "../../ir/scop.js";
import { affine, equal } from "../../polyhedral/affine.js";
import { constrain, substituteSet } from "../../polyhedral/set.js";
import { freshName, mapElements, withoutStatements } from "../scop-edits.js";
import { cellsOf, exposedAmong, neededCells, referencesIn, sweep } from "./cells.js";
import type { Group } from "./groups.js";

export interface Privatized {
  /** Its order is not up to date. */
  readonly scop: Scop;
  readonly nests: readonly ScheduleTree[];
  /** The statements that copy out. */
  readonly stores: readonly string[];
}

/** The loops around become leading subscripts, so that their iterations share no cell. */
function moved(statement: Statement, from: ScopArray, to: ScopArray, depth: number): Statement {
  const leading = statement.iterators.slice(0, depth).map(({ name }) => affine(name));
  const shift = (name: string): string | undefined => {
    const at = from.extents.findIndex((_, dimension) => name === cellVariable(dimension));
    return at < 0 ? undefined : cellVariable(depth + at);
  };
  const named = leading.map((value, at) => equal(cellVariable(at), value));
  return {
    ...statement,
    body: mapElements(statement, (element) =>
      element.array === from.name
        ? { ...element, array: to.name, subscripts: [...leading.map((value) => index(value)), ...element.subscripts] }
        : element,
    ),
    accesses: statement.accesses.map((access) =>
      access.array === from.name
        ? {
            ...access,
            array: to.name,
            cells: constrain(substituteSet(access.cells, shift), named),
            subscripts: [...leading, ...access.subscripts],
          }
        : access,
    ),
  };
}

function privatized(given: Privatized, array: ScopArray, depth: number): Privatized {
  const ids = given.nests.flatMap(statementsOf);
  const references = referencesIn(given.nests, depth, array.name, given.scop);
  const writes = references.filter((reference) => reference.writes);
  const exposed = exposedAmong(references, factsOf(given.scop));
  // A copy must touch no cell that the source might leave alone.
  const isSure = exposed.every(({ accesses }) => accesses.some(({ exact, conditional }) => exact && !conditional));
  const statements = ids.map((id) => statementNamed(given.scop, id));
  const rowDimension = rowDimensionOf(array.name, statements, depth);
  if (!isSure || !writes.every(({ kills }) => kills) || rowDimension === undefined) return given;

  const own: ScopArray = {
    name: freshName(
      `${array.name}_rows`,
      given.scop.arrays.map(({ name }) => name),
    ),
    type: array.type,
    extents: Array<undefined>(depth + array.extents.length).fill(undefined),
    layout: { kind: "temporary" },
    liveOut: false,
    expands: array.expands ?? array.name,
  };
  const renamed: Scop = {
    ...given.scop,
    arrays: [...given.scop.arrays, own],
    statements: given.scop.statements.map((one) => (ids.includes(one.id) ? moved(one, array, own, depth) : one)),
  };
  const [firstUser, lastWriter] = [references[0]!, writes.at(-1)!].map(({ place }) => place.statement.id);
  const common = { rank: array.extents.length, rowDimension, depth };
  const near = (id: string): Statement => statementNamed(renamed, id);
  const cells = neededCells(exposed, references);
  const loads = sweep(renamed, { ...common, cells, beside: near(firstUser!), from: array, to: own });
  const stores = sweep(loads.scop, {
    ...common,
    cells: cellsOf(writes),
    beside: near(lastWriter!),
    from: own,
    to: array,
  });
  const nests = given.nests.flatMap((nest) => {
    const has = (id: string): boolean => statementsOf(nest).includes(id);
    return [...(has(firstUser!) ? loads.nests : []), nest, ...(has(lastWriter!) ? stores.nests : [])];
  });
  return { scop: stores.scop, nests, stores: [...given.stores, ...stores.nests.flatMap(statementsOf)] };
}

/** `depth` loops stand around the group. Without `inStrips`, no stage will run twice. */
export function privatize(scop: Scop, { nests, alignment }: Group, depth: number, inStrips: boolean): Privatized {
  if (!alignment) return { scop, nests, stores: [] };
  const ids = nests.flatMap(statementsOf);
  const repeated = inStrips ? [...repeatedStagesOf(alignment)].flatMap((at) => statementsOf(nests[at]!)) : [];
  const writtenBy = (some: readonly string[]): Set<string> =>
    new Set(some.flatMap((id) => writesOf(statementNamed(scop, id))).map(({ array }) => array));
  const isWanted = ({ name, layout, liveOut }: ScopArray): boolean => {
    const isShared = scop.statements.some(
      ({ id, accesses }) => !ids.includes(id) && accesses.some(({ array }) => array === name),
    );
    const passes = alignment.links.some(({ dependence, from, to }) => dependence.array === name && from !== to);
    if (layout.kind === "temporary" && !isShared && (depth === 0 || !passes)) return false;
    return writtenBy(repeated).has(name) || (!liveOut && passes && (!isShared || depth > 0));
  };
  return [...writtenBy(ids)]
    .map((name) => arrayNamed(scop, name))
    .filter(isWanted)
    .reduce<Privatized>((result, array) => privatized(result, array, depth), { scop, nests, stores: [] });
}

/** Without those of the statements that store to a dead array what nothing reads. */
export function withoutDeadStores(scop: Scop, stores: readonly string[]): Scop {
  const places = placesOf(scop);
  const isDead = (id: string): boolean => {
    const { array } = writesOf(statementNamed(scop, id))[0]!;
    if (arrayNamed(scop, array).liveOut) return false;
    const references = referencesTo(array, places);
    const write = references.find(({ place }) => place.statement.id === id)!;
    const reaches = (read: (typeof references)[number]): boolean =>
      Array.from({ length: commonDepth(write.place, read.place) + 1 }).some(
        (_, depth) => orderedPairs(write, read, depth).length > 0,
      );
    return !references.some((read) => read.reads && reaches(read));
  };
  return withoutStatements(scop, new Set(stores.filter(isDead)));
}
