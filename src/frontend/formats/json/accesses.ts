/** The accesses of a statement, which follow from its body, and the checks on them. */
import type { Action } from "../../../ir/action.js";
import { isLazy, mapOperands, type Element, type Expression } from "../../../ir/expression.js";
import { cellVariable, iteratorNames, type Access, type ScopArray, type Statement } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { atLeast, equal, lessThan } from "../../../polyhedral/affine.js";
import { setIn, type Tuple } from "../../../polyhedral/relation.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet } from "../../../polyhedral/set.js";
import { readMapFrom } from "./notation.js";
import { quoted, type Place } from "./place.js";
import type { AccessJson } from "./schema.js";

/** The body with an access for each of its elements. */
export function withAccesses(
  id: string,
  actions: readonly Action[],
  spans: ReadonlyMap<Expression, Span>,
): Pick<Statement, "body" | "accesses"> {
  const accesses: Access[] = [];
  const access = (element: Element, writes: boolean, conditional: boolean): Element => {
    const operands = element.subscripts.map((subscript) => read(subscript, conditional));
    const subscripts = operands.map((subscript) => (subscript.kind === "index" ? subscript.value : undefined));
    const exact = !subscripts.includes(undefined);
    const kind = !writes ? "read" : exact && !conditional ? "must-write" : "may-write";
    const cells = sets.setOf(
      subscripts.flatMap((subscript, at) => (subscript ? [equal(cellVariable(at), subscript)] : [])),
    );
    const [own, span] = [`${id}.${accesses.length}`, spans.get(element)!];
    accesses.push({ id: own, array: element.array, kind, cells, exact, subscripts, conditional, span });
    return { ...element, subscripts: operands, access: own };
  };
  const read = (value: Expression, conditional: boolean): Expression => {
    if (value.kind === "element") return access(value, false, conditional);
    let position = 0;
    return mapOperands(value, (operand) => read(operand, (position++ > 0 && isLazy(value)) || conditional));
  };
  const run = (list: readonly Action[], conditional: boolean): Action[] =>
    list.map((action): Action => {
      if (action.kind === "declare") return { ...action, value: action.value && read(action.value, conditional) };
      if (action.kind === "assign") {
        const value = read(action.value, conditional);
        const { target } = action;
        return { ...action, value, target: target.kind === "element" ? access(target, true, conditional) : target };
      }
      const condition = read(action.condition, conditional);
      if (action.kind === "while") return { ...action, condition, body: run(action.body, true) };
      return { ...action, condition, whenTrue: run(action.whenTrue, true), whenFalse: run(action.whenFalse, true) };
    });
  return { body: run(actions, false), accesses };
}

/** A subscript that depends on data lies within its extent. */
export function withinExtents(access: Access, { extents }: ScopArray): Access {
  const bounds = extents.flatMap((extent, at) =>
    extent && !access.subscripts[at] ? [atLeast(cellVariable(at), 0), lessThan(cellVariable(at), extent)] : [],
  );
  return bounds.length === 0 ? access : { ...access, cells: sets.constrain(access.cells, bounds) };
}

/** Why the access leaves its array for all values of the parameters at which it runs, if it does. */
export function extentProblem(
  statement: Statement,
  access: Access,
  array: ScopArray,
  context: IntegerSet,
): string | undefined {
  const instances = sets.intersect(statement.domain, context);
  const iterators = iteratorNames(statement);
  for (const [at, extent] of array.extents.entries()) {
    const subscript = access.subscripts[at];
    if (!subscript && !extent && array.layout.kind === "temporary") {
      return `subscript ${at + 1} of the temporary ${array.name} is not affine, so that dimension needs an extent`;
    }
    if (!subscript || !extent || access.conditional) continue;
    const outside = sets.unite(
      sets.constrain(instances, [lessThan(subscript, 0)]),
      sets.constrain(instances, [atLeast(subscript, extent)]),
    );
    if (sets.isEmpty(outside) || !sets.isSubset(instances, sets.projectOut(outside, iterators))) continue;
    return `subscript ${at + 1} of ${array.name} leaves its extent${example(outside, iterators)}`;
  }
  return undefined;
}

function example(set: IntegerSet, iterators: readonly string[]): string {
  const point = [...sets.samplePoint(set)!].filter(([name]) => !name.startsWith("$"));
  point.sort(([a], [b]) => Number(iterators.includes(a)) - Number(iterators.includes(b)));
  return point.length === 0 ? "" : `, for example at ${point.map(([name, value]) => `${name} = ${value}`).join(", ")}`;
}

/** The list must hold each affine access of the body, except reads of scalars, and nothing that the body cannot do. */
export function checkListedAccesses(
  listed: readonly AccessJson[],
  statement: Statement,
  tuple: Tuple,
  known: { readonly parameters: readonly string[]; readonly arrays: readonly ScopArray[] },
  place: Place,
): void {
  const covered = new Map<string, IntegerSet>();
  const kindOf = ({ kind }: Access): string => (kind === "read" ? "read" : "write");
  listed.forEach(({ kind, relation }, at) => {
    const here: Place = place.at(at).at("relation");
    const map = readMapFrom(tuple, relation, known.parameters, here);
    for (const part of map.parts) {
      const { name, variables } = part.tuples[1];
      const array =
        known.arrays.find((candidate) => candidate.name === name) ?? here.fail(`${quoted(name)} is not an array`);
      if (variables.length !== array.extents.length)
        here.fail(`${name} has ${array.extents.length} dimensions, not ${variables.length}`);
      const cell = { name, variables: variables.map((_, dimension) => cellVariable(dimension)) };
      const cells = sets.intersect(setIn({ ...map, parts: [part] }, [tuple, cell]), statement.domain);
      const actual = statement.accesses.filter((access) => access.array === name && kindOf(access) === kind);
      const extra = sets.subtract(cells, sets.unite(...actual.map((access) => access.cells)));
      if (!sets.isEmpty(extra) && actual.every(({ exact }) => exact)) {
        here.fail(`the body does not ${kind} these cells of ${name}${example(extra, tuple.variables)}`);
      }
      covered.set(`${kind} ${name}`, sets.unite(cells, covered.get(`${kind} ${name}`) ?? sets.EMPTY));
    }
  });
  for (const access of statement.accesses) {
    const given = covered.get(`${kindOf(access)} ${access.array}`);
    if ((access.kind === "read" && access.subscripts.length === 0) || (given && !access.exact)) continue;
    const missing = sets.subtract(sets.intersect(access.cells, statement.domain), given ?? sets.EMPTY);
    if (sets.isEmpty(missing)) continue;
    const { line, column } = access.span;
    place.fail(
      `the body's ${kindOf(access)} of ${access.array} at ${line}:${column} is not listed${example(missing, tuple.variables)}`,
    );
  }
}
