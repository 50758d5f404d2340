/** The cells of an array that a run of nests writes or needs from before, and nests that sweep such sets. */
import { referencesTo, type Reference } from "../../analysis/references.js";
import { placesOf } from "../../analysis/source-order.js";
import { inflowOf } from "../../analysis/value-flow.js";
import { constant, type Expression } from "../../ir/expression.js";
import { bandOf, sequenceOf, statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { cellVariable, statementNamed, type Scop, type ScopArray, type Statement } from "../../ir/scop.js";
import { affine, equal, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { TooComplex } from "../../polyhedral/budget.js";
import { simplify } from "../../polyhedral/convex.js";
import {
  coalesce,
  constrain,
  piecesOf,
  projectOut,
  setOf,
  simpleHull,
  substituteSet,
  subtract,
  unite,
  type IntegerSet,
} from "../../polyhedral/set.js";
import { accessAt, elementAt, freshName } from "../scop-edits.js";

/** The four sides of a frame, for each of a few stages. */
const MOST_PIECES = 12;

/** The references in consecutive children of a sequence. The iterators of the `depth` loops around count as fixed. */
export function referencesIn(nests: readonly ScheduleTree[], depth: number, array: string, scop: Scop): Reference[] {
  const statements = nests
    .flatMap(statementsOf)
    .map((id) => statementNamed(scop, id))
    .map((statement) => ({ ...statement, iterators: statement.iterators.slice(depth) }));
  return referencesTo(array, placesOf({ ...scop, statements, schedule: sequenceOf(nests) }));
}

/** Over the cell variables. */
export function cellsOf(references: readonly Reference[]): IntegerSet {
  const sets = references.map(({ cell, unknowns, pieces, variables }) => {
    const named = cell.map((value, at) => equal(cellVariable(at), value));
    const iterators = variables.filter((name) => !unknowns.includes(name));
    return projectOut(unite(...pieces.map((piece) => setOf([...named, ...piece]))), iterators);
  });
  return coalesce(unite(...sets));
}

/** The reads that may see a value from before all of the references. */
export function exposedAmong(references: readonly Reference[], facts: readonly Constraint[]): Reference[] {
  const writes = references.filter((reference) => reference.writes);
  return references.filter((read) => read.reads && inflowOf(read, writes, facts).exposed);
}

/** Holds each cell whose value from before is read, and only cells that are read. */
export function neededCells(exposed: readonly Reference[], references: readonly Reference[]): IntegerSet {
  const isEarlier = ({ place }: Reference): boolean =>
    exposed.every(
      (read) => place.rank < read.place.rank && (!place.loops.length || place.loops[0] !== read.place.loops[0]),
    );
  const written = cellsOf(references.filter((one) => one.kills && isEarlier(one)));
  // Each read leaves one or two sides of a frame, where their union would be cut into many parts.
  return unite(...exposed.map((read) => subtract(cellsOf([read]), written)));
}

export interface Sweep {
  /** Over the cell variables of `rank` dimensions, the parameters and the iterators around. */
  readonly cells: IntegerSet;
  readonly rank: number;
  /** The dimension of the outermost new loop. */
  readonly rowDimension: number;
  /** It gives the position in the source, and the `depth` loops around. */
  readonly beside: Statement;
  readonly depth: number;
  /** An array of more dimensions than `rank` has those loops' iterators as its first subscripts. */
  readonly to: ScopArray;
  /** Without it, the cells become zero. */
  readonly from?: ScopArray;
}

/** A nest for each convex piece of the cells. The Scop gets their statements, but they are not yet in its order. */
export function sweep(scop: Scop, what: Sweep): { scop: Scop; nests: ScheduleTree[] } {
  const { cells, rank, rowDimension, beside, depth, to, from } = what;
  const { span } = beside;
  const outer = beside.iterators.slice(0, depth);
  const taken = [...scop.parameters, ...outer].map(({ name }) => name);
  const names = Array.from({ length: rank }, (_, at) => freshName(["x", "y", "z"][rank - 1 - at] ?? `d${at}`, taken));
  const order = [names[rowDimension]!, ...names.toSpliced(rowDimension, 1)];
  const iterators = [...outer, ...order.map((name) => ({ name, span }))];
  const domain = substituteSet(cells, (name) => names.find((_, at) => name === cellVariable(at)));
  const facts = simpleHull(scop.context);
  // The pieces may overlap, since each gives a cell the same value.
  const pieces = piecesOf(coalesce(constrain(domain, facts)));
  if (pieces.length > MOST_PIECES) throw new TooComplex(`the border of ${to.name} has too many pieces`);

  const cellIn = ({ extents }: ScopArray): Affine[] =>
    [...(extents.length > rank ? outer.map(({ name }) => name) : []), ...names].map((name) => affine(name));
  const ids = new Set(scop.statements.map(({ id }) => id));
  const statements = pieces.map((piece): Statement => {
    const id = freshName(`${beside.id}_${from ? "copy" : "zero"}`, ids);
    ids.add(id);
    const [write, read] = [`${id}_write`, `${id}_read`];
    const value: Expression = from ? elementAt(from, cellIn(from), read) : constant(0, to.type);
    return {
      id,
      iterators,
      span,
      domain: setOf(simplify(piece, facts) ?? piece),
      body: [{ kind: "assign", target: elementAt(to, cellIn(to), write), value }],
      accesses: [
        ...(from ? [accessAt({ id: read, kind: "read", conditional: false, span }, from.name, cellIn(from))] : []),
        accessAt({ id: write, kind: "must-write", conditional: false, span }, to.name, cellIn(to)),
      ],
    };
  });
  const nestOf = ({ id }: Statement): ScheduleTree =>
    order.reduceRight<ScheduleTree>(
      (child, name) => bandOf([{ counter: `@${name}`, schedule: new Map([[id, affine(name)]]) }], child),
      { kind: "leaf", statement: id },
    );
  return { scop: { ...scop, statements: [...scop.statements, ...statements] }, nests: statements.map(nestOf) };
}

/** The Scop with a new order, in which statements that the loops around don't know yet take the places of their neighbours. */
export function inOrder(scop: Scop, tree: ScheduleTree): Scop {
  const completed = (node: ScheduleTree): ScheduleTree => {
    if (node.kind === "sequence") return sequenceOf(node.children.map(completed));
    if (node.kind !== "band") return node;
    const ids = statementsOf(node);
    const members = node.members.map(({ schedule, ...member }) => {
      const [usual] = schedule.values();
      return { ...member, schedule: new Map(ids.map((id) => [id, schedule.get(id) ?? usual!])) };
    });
    return { ...node, members, child: completed(node.child) };
  };
  return { ...scop, schedule: completed(tree), statements: statementsOf(tree).map((id) => statementNamed(scop, id)) };
}
