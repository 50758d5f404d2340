/** Moves one web to an array of its own. */
import { index } from "../../ir/expression.js";
import { bandOf, subtreesOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { cellVariable, type Access, type Scop, type ScopArray, type Statement } from "../../ir/scop.js";
import { affine, equal, type Affine } from "../../polyhedral/affine.js";
import { coalesce, constrain, isEmpty, substituteSet, type IntegerSet } from "../../polyhedral/set.js";
import { accessAt, elementAt, freshName, mapElements, withStatementAfter } from "../scop-edits.js";
import type { Web } from "../../analysis/webs.js";

/**
 * The new array's leading subscripts are the iterators of the web's loops at `depths`. The cells in `lastValues`, a
 * set over the iterators of the web's private loops and the cell variables, are copied back.
 */
export function expandWeb(
  scop: Scop,
  original: ScopArray,
  web: Web,
  depths: readonly number[],
  lastValues: IntegerSet,
): Scop {
  const { iterators } = web.references[0]!.place.statement;
  const leading = depths.map((depth) => affine(iterators[depth]!.name));
  const array: ScopArray = {
    name: freshName(original.name, namesIn(scop)),
    type: original.type,
    extents: [...leading.map(() => undefined), ...original.extents],
    layout: { kind: "temporary" },
    liveOut: false,
    expands: original.expands ?? original.name,
  };
  const shifted = new Map(original.extents.map((_, at) => [cellVariable(at), cellVariable(at + leading.length)]));
  const move = (access: Access): Access => ({
    ...access,
    array: array.name,
    subscripts: [...leading, ...access.subscripts],
    cells: constrain(
      substituteSet(access.cells, (name) => shifted.get(name)),
      leading.map((subscript, at) => equal(cellVariable(at), subscript)),
    ),
  });
  const members = new Set(web.references.map((reference) => reference.place.statement.id));
  const statements = scop.statements.map((statement): Statement => {
    if (!members.has(statement.id)) return statement;
    const body = mapElements(statement, (element) =>
      element.array === original.name
        ? {
            ...element,
            array: array.name,
            subscripts: [...leading.map((value) => index(value)), ...element.subscripts],
          }
        : element,
    );
    const accesses = statement.accesses.map((access) => (access.array === original.name ? move(access) : access));
    return { ...statement, body, accesses };
  });
  const expanded = { ...scop, arrays: [...scop.arrays, array], statements };
  return isEmpty(lastValues) ? expanded : withCopyBack(expanded, original, array, leading, web, lastValues);
}

/** The copy stands right after the web's last write in the iteration, so it does not lengthen the value's life. */
function withCopyBack(
  scop: Scop,
  original: ScopArray,
  array: ScopArray,
  leading: readonly Affine[],
  web: Web,
  lastValues: IntegerSet,
): Scop {
  const lastWrite = web.references.findLast((reference) => reference.writes)!;
  const anchor = lastWrite.place.statement;
  const { span } = lastWrite.accesses.find((access) => access.kind !== "read")!;
  const outer = anchor.iterators.slice(0, web.privateDepth);
  const taken = namesIn(scop);
  const names = original.extents.map((_, at) => freshName(`cell${at}`, taken));
  const cell = names.map((name) => affine(name));
  const renamed = new Map(names.map((name, at) => [cellVariable(at), name]));

  const ids = new Set(scop.statements.map((statement) => statement.id));
  let number = ids.size;
  while (ids.has(`S${number}`)) number++;
  const id = `S${number}`;
  const accessIds = scop.statements.flatMap((statement) => statement.accesses.map((access) => access.id));
  const [read, write] = [freshName(`${id}_read`, accessIds), freshName(`${id}_write`, accessIds)];
  const statement: Statement = {
    id,
    iterators: [...outer, ...names.map((name) => ({ name, label: `${original.name}[]`, span: outer.at(-1)!.span }))],
    domain: coalesce(substituteSet(lastValues, (name) => renamed.get(name))),
    body: [
      {
        kind: "assign",
        target: elementAt(original, cell, write),
        value: elementAt(array, [...leading, ...cell], read),
      },
    ],
    accesses: [
      accessAt({ id: read, kind: "read", conditional: false, span }, array.name, [...leading, ...cell]),
      accessAt({ id: write, kind: "must-write", conditional: false, span }, original.name, cell),
    ],
    span: anchor.span,
  };
  const counters = subtreesOf(scop.schedule).flatMap((node) =>
    node.kind === "band" ? node.members.map((member) => member.counter) : [],
  );
  const subtree = names.reduceRight<ScheduleTree>(
    (child, name) =>
      bandOf([{ counter: freshName(`@${name}`, counters), schedule: new Map([[id, affine(name)]]) }], child),
    { kind: "leaf", statement: id },
  );
  return withStatementAfter(scop, anchor.id, web.privateDepth, statement, subtree);
}

function namesIn(scop: Scop): string[] {
  const iterators = scop.statements.flatMap((statement) => statement.iterators);
  return [...scop.arrays, ...scop.parameters, ...iterators].map(({ name }) => name);
}
