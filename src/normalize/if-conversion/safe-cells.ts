/**
 * Which cells an instance may touch although the source touches them only under a condition on data.
 *
 * A store is allowed where the region is sure to store to that cell at some time: the cell is then writable, and no
 * other thread may use it meanwhile. A load is allowed where the cell lies between two addresses of one object: cells
 * that the region is sure to touch, or the one that the array's own pointer names.
 */
import { affineCellOf, nodesOf, type Element, type Expression } from "../../ir/expression.js";
import { arrayNamed, cellVariable, iteratorNames, type Scop, type ScopArray, type Statement } from "../../ir/scop.js";
import { atLeast, atMost, equal, type Constraint } from "../../polyhedral/affine.js";
import { attempt, workSpent } from "../../polyhedral/budget.js";
import { constrain, intersect, isSubset, projectOut, setOf, substituteSet } from "../../polyhedral/set.js";
import { unite, type IntegerSet } from "../../polyhedral/set.js";
import { bodyFlowOf } from "../../analysis/body-flow.js";
import { writtenArrays } from "../../analysis/dependences.js";

/** For all proofs of a region. Once it is spent, branches stay, and the later stages still have theirs. */
const PROOF_BUDGET = 200_000;

function isVariable({ layout, extents }: ScopArray): boolean {
  return layout.kind === "scalar" ? /^\w+$/.test(layout.place) : layout.kind === "temporary" && extents.length === 0;
}

/** Where the address grows with each subscript, if that can be told. */
function whereAscending({ layout }: ScopArray): Constraint[] | undefined {
  if (layout.kind !== "flat") return layout.kind === "rows" ? undefined : [];
  const nodes = layout.strides.flatMap((stride) => nodesOf(stride));
  const keepsSign = (node: Expression): boolean =>
    node.kind === "index" || (node.kind === "binary" && (node.operator === "*" || node.operator === "+"));
  return nodes.every(keepsSign)
    ? nodes.flatMap((node) => (node.kind === "index" ? [atLeast(node.value, 0)] : []))
    : undefined;
}

export class SafeCells {
  private readonly written: ReadonlySet<string>;
  private readonly certain: Map<string, IntegerSet> = new Map();

  private budget: number = PROOF_BUDGET;

  constructor(private readonly scop: Scop) {
    this.written = writtenArrays(scop);
  }

  mayWrite(statement: Statement, element: Element): boolean {
    const array = arrayNamed(this.scop, element.array);
    // A variable that outlives the region may be a flag that other threads set too, unless it is tested here.
    const isTested = statement.accesses.some((access) => access.array === array.name && !access.conditional);
    if (isVariable(array) && (!array.liveOut || isTested)) return true;
    return this.isProved(() => {
      const cells = this.cellsOf(statement, element);
      return cells !== undefined && isSubset(cells, this.certainCells(array, true));
    });
  }

  mayRead(statement: Statement, element: Element): boolean {
    return isVariable(arrayNamed(this.scop, element.array)) || this.isProved(() => this.isEnclosed(statement, element));
  }

  private isProved(proof: () => boolean): boolean {
    const start = workSpent();
    const holds = attempt(this.budget, proof) ?? false;
    this.budget -= workSpent() - start;
    return holds;
  }

  private isEnclosed(statement: Statement, element: Element): boolean {
    const array = arrayNamed(this.scop, element.array);
    const cells = this.cellsOf(statement, element);
    if (!cells) return false;
    if (isSubset(cells, this.certainCells(array, false))) return true;
    const last = array.extents.length - 1;
    const ascending = whereAscending(array);
    const ascends = ascending !== undefined && isSubset(cells, setOf(ascending));
    // Otherwise only the cells of one row are known to lie in line.
    const fixed = ascends ? 0 : last;
    const hasOrigin = array.layout.kind === "flat" ? ascends && !array.layout.offset : array.layout.kind !== "scalar";
    const origin = setOf(array.extents.map((_, at) => atLeast(cellVariable(at), 0)).slice(fixed));
    return (
      last >= 0 &&
      isSubset(cells, this.beside(array, fixed, atMost)) &&
      ((hasOrigin && isSubset(cells, origin)) || isSubset(cells, this.beside(array, fixed, atLeast)))
    );
  }

  /** Whether the model has the element's cell in each instance, or loses nothing by saying so. */
  isModelledWhole(statement: Statement, element: Element): boolean {
    const array = arrayNamed(this.scop, element.array);
    return (
      isVariable(array) ||
      (array.layout.kind !== "rows" && this.isProved(() => this.cellsOf(statement, element) !== undefined))
    );
  }

  /** Those of all instances. Undefined where a condition on counters keeps some of them out of the dependences. */
  private cellsOf(statement: Statement, element: Element): IntegerSet | undefined {
    const cell = affineCellOf(element)?.map((subscript, at) => equal(cellVariable(at), subscript));
    if (!cell) return undefined;
    const cells = constrain(intersect(statement.domain, this.scop.context), cell);
    const access = statement.accesses.find(({ id }) => id === element.access)!;
    return this.written.has(element.array) && !isSubset(cells, access.cells) ? undefined : cells;
  }

  /** The cells that stand in this order to a certain one in each subscript, and share the first `fixed` with it. */
  private beside(array: ScopArray, fixed: number, order: typeof atMost): IntegerSet {
    const others = new Map(array.extents.map((_, at) => [cellVariable(at), `$other${at}`] as const).slice(fixed));
    const certain = substituteSet(this.certainCells(array, false), (name) => others.get(name));
    const links = [...others].map(([own, other]) => order(own, other));
    return projectOut(constrain(certain, links), [...others.values()]);
  }

  private certainCells({ name }: ScopArray, onlyWrites: boolean): IntegerSet {
    const key = `${name} ${onlyWrites}`;
    if (!this.certain.has(key)) {
      const sets = this.scop.statements.flatMap((statement) => {
        const own = statement.accesses.filter(
          ({ array, exact, kind }) => array === name && exact && !(onlyWrites && kind === "read"),
        );
        const written = own.some(({ conditional }) => conditional) ? bodyFlowOf(statement.body).certain : new Set();
        return own
          .filter(({ id, kind, conditional }) => written.has(id) || (!conditional && kind !== "may-write"))
          .map(({ cells }) => projectOut(intersect(statement.domain, cells), iteratorNames(statement)));
      });
      this.certain.set(key, unite(...sets));
    }
    return this.certain.get(key)!;
  }
}
