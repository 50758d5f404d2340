/**
 * From relations to a Scop that the optimizer can reorder, and back.
 *
 * The source order of a Scop has one affine time for each statement, so each piece of a schedule becomes a statement.
 * The cost model reads bodies, so each statement gets one that adds up what it reads and stores the sum where it
 * writes. That body is never run, and being of floating point, it is never taken for a reduction that may be reordered.
 */
import type { Action } from "../../../ir/action.js";
import { binary, convert, index, type Element, type Expression, type Local } from "../../../ir/expression.js";
import type { ScheduleTree } from "../../../ir/schedule-tree.js";
import { cellVariable, type Access, type Scop, type ScopArray, type Statement } from "../../../ir/scop.js";
import { DOUBLE, FLOAT, INDEX } from "../../../ir/types.js";
import { hasFloor } from "../../../polyhedral/affine.js";
import { coalesce, intersect, isEmpty, piecesOf, setOf, simpleHull, type Optimum } from "../../../polyhedral/set.js";
import { solveOutputs } from "./functions.js";
import { claimIdentifier, missingBound, Unsupported, type Instances, type Relations } from "./relations.js";
import { routesOf } from "./routes.js";
import { treeOf } from "./times.js";

export interface Model {
  readonly scop: Scop;
  /** For each statement of the Scop, the one that it is or is a piece of. */
  readonly origins: ReadonlyMap<string, Instances>;
}

/** An array has the most dimensions that any access gives it. An access with fewer touches all of the others. */
function arraysOf({ statements, arrays }: Relations): Map<string, ScopArray> {
  const ranks = new Map<string, number>();
  for (const { array, rank } of statements.flatMap(({ touches }) => touches))
    ranks.set(array, Math.max(rank, ranks.get(array) ?? 0));
  const widths = new Map(arrays.map(({ name, type }) => [name, type.bits]));
  return new Map(
    [...ranks].map(([name, rank]) => {
      const suffixes = Array.from({ length: rank }, () => "");
      const layout: ScopArray["layout"] =
        rank === 0 ? { kind: "scalar", place: name } : { kind: "nested", base: name, suffixes };
      const type = (widths.get(name) ?? DOUBLE.bits) < DOUBLE.bits ? FLOAT : DOUBLE;
      return [name, { name, type, extents: suffixes.map(() => undefined), layout, liveOut: true }];
    }),
  );
}

function accessesOf(id: string, { touches, span }: Instances, arrays: ReadonlyMap<string, ScopArray>): Access[] {
  const accesses = touches.flatMap(({ array, kind, cells }) => {
    const variables = arrays.get(array)!.extents.map((_, at) => cellVariable(at));
    return cells.pieces.map((piece) => {
      const { values: subscripts, rest } = solveOutputs(piece, variables);
      const exact = !subscripts.includes(undefined);
      const conditional = kind === "may-write" || piecesOf(setOf(rest))[0]?.length !== 0;
      const sure: Access["kind"] = kind === "read" || (exact && !conditional) ? kind : "may-write";
      return { array, kind: sure, cells: setOf(piece), exact, subscripts, conditional, span };
    });
  });
  return accesses.filter(({ cells }) => !isEmpty(cells)).map((access, at) => ({ id: `${id}.${at}`, ...access }));
}

function standInBody(accesses: readonly Access[], arrays: ReadonlyMap<string, ScopArray>): Action[] {
  const elementOf = ({ id, array, subscripts }: Access): Element => ({
    kind: "element",
    type: arrays.get(array)!.type,
    array,
    subscripts: subscripts.map((value) => (value ? index(value) : { kind: "captured", type: INDEX, text: id })),
    access: id,
  });
  const targets = accesses.filter(({ kind }) => kind !== "read").map(elementOf);
  const type = targets.find(({ subscripts }) => subscripts.length > 0)?.type ?? DOUBLE;
  // An update adds to its own cell last, so a recurrence through that cell is one addition long.
  const isOwn = ({ array }: Access): number => Number(targets.some((target) => target.array === array));
  const [first, ...others] = accesses
    .filter(({ kind }) => kind === "read")
    .sort((a, b) => isOwn(a) - isOwn(b))
    .map((access) => convert(elementOf(access), type));
  const zero: Expression = convert({ kind: "literal", type: DOUBLE, text: "0.0" }, type);
  const sum = others.reduce((total, operand) => binary("+", total, operand), first ?? zero);
  const store = (value: Expression): Action[] =>
    targets.map((target) => ({ kind: "assign", target, value: convert(value, target.type) }));
  const local: Local = { kind: "local", type, name: "sum" };
  return targets.length === 1 ? store(sum) : [{ kind: "declare", local, value: sum }, ...store(local)];
}

/** Statements that never run are left out. Throws `Unsupported` and `TooComplex`. */
export function modelOf(relations: Relations): Model {
  const arrays = arraysOf(relations);
  const context = setOf(simpleHull(relations.context).filter(({ expression }) => !hasFloor(expression)));
  const taken = new Set(relations.statements.map(({ name }) => name));
  const origins = new Map<string, Instances>();
  const timed = relations.statements.flatMap((origin) =>
    origin.times.flatMap(({ domain: part, values }, position) => {
      const domain = origin.times.length === 1 ? origin.domain : coalesce(intersect(origin.domain, part));
      if (isEmpty(intersect(domain, context))) return [];
      const problem = missingBound(domain, origin.iterators);
      if (problem) throw new Unsupported(`in ${origin.name}, ${problem}`, origin.span);
      const id = position === 0 ? origin.name : claimIdentifier(origin.name, taken);
      const accesses = accessesOf(id, origin, arrays);
      const { span } = origin;
      const iterators = origin.iterators.map((name) => ({ name, span }));
      const statement: Statement = { id, iterators, domain, body: standInBody(accesses, arrays), accesses, span };
      origins.set(id, origin);
      return [{ statement, times: values }];
    }),
  );
  const scop: Scop = {
    name: relations.name,
    span: relations.span,
    parameters: relations.parameters.map(({ name, text, typical }) => ({
      name,
      value: { kind: "captured", type: INDEX, text },
      typical,
    })),
    context,
    arrays: [...arrays.values()],
    statements: timed.map(({ statement }) => statement),
    schedule: treeOf(timed),
    assumptions: [],
    exits: [],
  };
  return { scop, origins };
}

/** For each of the model's origins by name, the times that the tree gives its instances. */
export function timesIn({ scop, origins }: Model, tree: ScheduleTree): Map<string, Optimum[]> {
  const domains = new Map(scop.statements.map(({ id, domain }) => [id, domain]));
  const times = new Map<string, Optimum[]>();
  for (const { statement, condition, times: values } of routesOf(tree)) {
    const origin = origins.get(statement)!;
    const domain = origin.times.length > 1 ? intersect(condition, domains.get(statement)!) : condition;
    if (isEmpty(intersect(domain, origin.domain))) continue;
    times.set(origin.name, [...(times.get(origin.name) ?? []), { domain, values }]);
  }
  return times;
}

export function withTimes(relations: Relations, times: ReadonlyMap<string, readonly Optimum[]>): Relations {
  const statements = relations.statements.map((statement) => ({
    ...statement,
    times: times.get(statement.name) ?? [],
  }));
  return { ...relations, statements };
}
