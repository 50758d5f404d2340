/**
 * A stage whose array dies gives way to its expression in each of its consumers, where that is cheaper than storing it.
 *
 *     for (…) fx[y][x] = a[y][x + 1] - a[y][x];
 *     for (…) b[y][x] = fx[y][x] - fx[y][x - 1];       for (…) b[y][x] = (a[y][x + 1] - a[y][x]) - (a[y][x] - a[y][x - 1]);
 *
 * Invariant: the same operations see the same operands, so the bits stay.
 */
import { chainsOf, type Chain } from "../../analysis/chains.js";
import { writesOf } from "../../analysis/stages.js";
import { expressionsOf } from "../../ir/action.js";
import { mapOperands, nodesOf, type Expression } from "../../ir/expression.js";
import { statementsOf } from "../../ir/schedule-tree.js";
import {
  iteratorNames,
  statementNamed,
  type Access,
  type Scop,
  type ScopArray,
  type Statement,
} from "../../ir/scop.js";
import { affineKey, coefficientOf, mentions, minus, substitute, type Affine } from "../../polyhedral/affine.js";
import { intersect, isSubset, substituteSet } from "../../polyhedral/set.js";
import { plainAssignment, withoutStatements } from "../scop-edits.js";
import { withValuesOf } from "../forward-definitions.js";

const MOST_NODES = 400;

/** Whether the consumers, with the producer's expression in them, take less time than they and the producer did. */
export type Pays = (before: Scop, after: Scop, producer: string, consumers: readonly string[]) => boolean;

type Instance = (iterator: string) => Affine | undefined;

/** The producer's instance that writes what the access reads, in the same iteration of the loops around both. */
function instanceFor(read: Access, producer: Statement, depth: number): Instance | undefined {
  const written = writesOf(producer)[0]!.subscripts as readonly Affine[];
  const names = iteratorNames(producer).slice(depth);
  const values = new Map<string, Affine>();
  if (read.subscripts.includes(undefined)) return undefined;
  for (const name of names) {
    const at = written.findIndex(
      (one) => coefficientOf(one, name) === 1 && !names.some((other) => mentions(minus(one, name), other)),
    );
    if (at < 0) return undefined;
    values.set(name, minus(read.subscripts[at]!, minus(written[at]!, name)));
  }
  const instance: Instance = (name) => values.get(name);
  const isSameCell = written.every(
    (one, at) => affineKey(substitute(one, instance)) === affineKey(read.subscripts[at]!),
  );
  return isSameCell ? instance : undefined;
}

function atInstance(value: Expression, instance: Instance): Expression {
  if (value.kind === "index") return { ...value, value: substitute(value.value, instance) };
  return mapOperands(value, (operand) => atInstance(operand, instance));
}

function inlined(scop: Scop, array: ScopArray, { sequence, depth }: Chain, pays: Pays): Scop | undefined {
  const uses = (statement: Statement, isRead: boolean): Access[] =>
    statement.accesses.filter((access) => access.array === array.name && (access.kind === "read") === isRead);
  const [producer, other] = scop.statements.filter((statement) => uses(statement, false).length > 0);
  const value = producer && !other ? plainAssignment(producer)?.value : undefined;
  if (!producer || !value || !producer.accesses.every(({ subscripts }) => !subscripts.includes(undefined)))
    return undefined;
  const consumers = scop.statements.filter((statement) => uses(statement, true).length > 0);
  const nests = sequence.children.map(statementsOf);
  const positionOf = ({ id }: Statement): number => nests.findIndex((ids) => ids.includes(id));
  const [first, later] = [positionOf(producer), consumers.map(positionOf)];
  if (first < 0 || later.length === 0 || producer.iterators.length === depth) return undefined;
  // A window's loops would compute each value many times.
  if (consumers.some((one, at) => later[at]! <= first || one.iterators.length > producer.iterators.length))
    return undefined;
  const operands = producer.accesses.filter(({ kind }) => kind === "read");
  const meanwhile = nests.slice(first, Math.max(...later) + 1).flat();
  const changed = meanwhile.flatMap((id) => writesOf(statementNamed(scop, id)));
  if (changed.some((write) => operands.some((operand) => operand.array === write.array))) return undefined;

  const instances = new Map<Access, Instance>();
  for (const consumer of consumers) {
    for (const read of uses(consumer, true)) {
      const instance = instanceFor(read, producer, depth);
      if (!instance || !isSubset(intersect(consumer.domain, scop.context), substituteSet(producer.domain, instance)))
        return undefined;
      instances.set(read, instance);
    }
  }
  const taken = new Set(scop.statements.flatMap(({ accesses }) => accesses.map(({ id }) => id)));
  const definitionFor = (read: Access): { value: Expression; operands: Access[] } => {
    const instance = instances.get(read)!;
    const moved = operands.map((operand) => ({
      ...operand,
      cells: substituteSet(operand.cells, instance),
      subscripts: operand.subscripts.map((subscript) => substitute(subscript!, instance)),
    }));
    return { value: atInstance(value, instance), operands: moved };
  };
  const statements = scop.statements.map((one) =>
    consumers.includes(one) ? withValuesOf(one, array, definitionFor, taken) : one,
  );
  const sizeOf = ({ body }: Statement): number => expressionsOf(body).flatMap((root) => nodesOf(root)).length;
  if (statements.some((one, at) => one !== scop.statements[at] && sizeOf(one) > MOST_NODES)) return undefined;
  const after = withoutStatements({ ...scop, statements }, new Set([producer.id]));
  const ids = consumers.map(({ id }) => id);
  return pays(scop, after, producer.id, ids) ? after : undefined;
}

/** Later stages go first, since they decide how often an earlier one would be computed. */
export function inlineStages(source: Scop, pays: Pays): { scop: Scop; arrays: string[] } {
  const written = source.statements.flatMap(writesOf).map(({ array }) => array);
  const dead = source.arrays
    .filter(({ name, liveOut, extents }) => !liveOut && extents.length > 0 && written.includes(name))
    .sort((a, b) => written.indexOf(b.name) - written.indexOf(a.name));
  let scop = source;
  const arrays: string[] = [];
  for (const array of dead) {
    const [next] = chainsOf(scop).flatMap((chain) => inlined(scop, array, chain, pays) ?? []);
    if (next) arrays.unshift(array.expands ?? array.name);
    scop = next ?? scop;
  }
  return { scop, arrays };
}
