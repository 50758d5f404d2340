/** The certificate's own reading of a Scop: what each instance touches, and which of two instances runs first. */
import { iteratorNames, cellVariable, type Access, type Scop } from "../../ir/scop.js";
import {
  affine,
  affineKey,
  constraintKey,
  equal,
  lessThan,
  type Affine,
  type Constraint,
} from "../../polyhedral/affine.js";
import { piecesOf, simpleHull, substituteSet } from "../../polyhedral/set.js";
import { leavesOf, locate, pathTo, type LocatedNode } from "./sites.js";
import { all, renamed, renamedValues, type Renaming } from "./suspects.js";
import { updateIn, type Update } from "./updates.js";

/** Accesses of one statement to the same cells, for one convex piece of its instances. */
export interface Touch {
  readonly statement: string;
  readonly array: string;
  readonly accesses: readonly Access[];
  /** The subscripts; one that is not affine is its cell variable. */
  readonly cell: readonly Affine[];
  /** On the iterators and those cell variables, with the context. */
  readonly constraints: readonly Constraint[];
  /** Set where the accesses are an update's own. */
  readonly update?: Update;
}

export interface Source {
  readonly scop: Scop;
  /** The convex pieces of each domain, with the context. */
  readonly domains: ReadonlyMap<string, readonly (readonly Constraint[])[]>;
  readonly touches: readonly Touch[];
  /** Each statement's leaf in the source order. */
  readonly leaves: ReadonlyMap<string, LocatedNode>;
  /** Renames all but the parameters, for a second instance. */
  readonly second: Renaming;
  readonly third: Renaming;
}

export function sourceOf(scop: Scop, reassociate: boolean): Source {
  const context = piecesOf(scop.context);
  const facts = context.length > 1 ? simpleHull(scop.context) : (context[0] ?? []);
  const domains = new Map(
    scop.statements.map(({ id, domain }) => [id, piecesOf(domain).map((piece) => [...piece, ...facts])]),
  );
  const touches = scop.statements.flatMap((statement) => {
    const update = updateIn(statement, reassociate);
    const found = new Map<string, Touch & { accesses: Access[] }>();
    for (const access of statement.accesses) {
      const cell = access.subscripts.map((subscript, at) => subscript ?? affine(cellVariable(at)));
      const values = new Map(cell.map((subscript, at) => [cellVariable(at), subscript]));
      const own = update?.accesses.has(access.id) ? update : undefined;
      for (const limits of piecesOf(substituteSet(access.cells, (name) => values.get(name)))) {
        domains.get(statement.id)!.forEach((domain, piece) => {
          const key = [access.array, piece, Boolean(own), cell.map(affineKey), limits.map(constraintKey)].join(";");
          const touch = { statement: statement.id, array: access.array, cell, update: own };
          if (!found.has(key)) found.set(key, { ...touch, constraints: [...domain, ...limits], accesses: [] });
          found.get(key)!.accesses.push(access);
        });
      }
    }
    return [...found.values()];
  });
  const root = locate(scop.schedule, scop);
  const leaves = new Map(scop.statements.map(({ id }) => [id, leavesOf(root, id)[0]!]));
  const iterators = new Set(scop.statements.flatMap(iteratorNames));
  const suffixed =
    (suffix: string): Renaming =>
    (name) =>
      iterators.has(name) || name.startsWith("$") ? name + suffix : undefined;
  return { scop, domains, touches, leaves, second: suffixed("'"), third: suffixed("''") };
}

export function isRead({ accesses }: Touch): boolean {
  return accesses.some((access) => access.kind === "read");
}

export function isWrite({ accesses }: Touch): boolean {
  return accesses.some((access) => access.kind !== "read");
}

export function pairwiseEqual(first: readonly Affine[], second: readonly Affine[]): Constraint[] {
  return first.map((value, at) => equal(second[at]!, value));
}

/** Both touch one cell; the instance of `later` is renamed. */
export function sameCell(earlier: Touch, later: Touch, renaming: Renaming): Constraint[] {
  return [
    ...pairwiseEqual(earlier.cell, renamedValues(later.cell, renaming)),
    ...earlier.constraints,
    ...renamed(all(later.constraints), renaming).constraints,
  ];
}

/** Conjunctions whose union says that in the source an instance of `earlier` runs before one of `later`. */
export function runsBefore(
  { leaves }: Source,
  [earlier, renameEarlier]: readonly [string, Renaming?],
  [later, renameLater]: readonly [string, Renaming],
): Constraint[][] {
  const [first, second] = [pathTo(leaves.get(earlier)!), pathTo(leaves.get(later)!)];
  const ways: Constraint[][] = [];
  const ties: Constraint[] = [];
  for (const [at, { node, children }] of first.entries()) {
    for (const { schedule } of node.kind === "band" ? node.members : []) {
      const [before] = renamedValues([schedule.get(earlier)!], renameEarlier ?? (() => undefined));
      const [after] = renamedValues([schedule.get(later)!], renameLater);
      ways.push([...ties, lessThan(before!, after!)]);
      ties.push(equal(after!, before!));
    }
    if (first[at + 1] === second[at + 1]) continue;
    if (children.indexOf(first[at + 1]!) < children.indexOf(second[at + 1]!)) ways.push(ties);
    break;
  }
  return ways;
}
