/** Edits of a Scop that keep bodies, accesses and the source order in step. */
import { mapAction, type Assign } from "../ir/action.js";
import { index, mapOperands, type Element, type Expression } from "../ir/expression.js";
import { mapChildren, restrictTo, sequenceOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { cellVariable, type Access, type Scop, type ScopArray, type Statement } from "../ir/scop.js";
import { equal, type Affine } from "../polyhedral/affine.js";
import { setOf } from "../polyhedral/set.js";

/** `stem`, or else the first of `stem_1`, `stem_2`, … that is free. */
export function freshName(stem: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  let name = stem;
  for (let suffix = 1; names.has(name); suffix++) name = `${stem}_${suffix}`;
  return name;
}

/** The assignment that is all of a statement's body. */
export function plainAssignment({ body }: Statement): Assign | undefined {
  return body.length === 1 && body[0]!.kind === "assign" ? body[0] : undefined;
}

/** The body with `change` applied to each element, inner ones first. */
export function mapElements(statement: Statement, change: (element: Element) => Expression): Statement["body"] {
  const visit = (node: Expression): Expression => {
    const inner = mapOperands(node, visit);
    return inner.kind === "element" ? change(inner) : inner;
  };
  return statement.body.map((action) => mapAction(action, visit));
}

/** The same access to one exactly known cell. */
export function accessAt(
  access: Pick<Access, "id" | "kind" | "conditional" | "span">,
  array: string,
  subscripts: readonly Affine[],
): Access {
  const cells = setOf(subscripts.map((subscript, at) => equal(cellVariable(at), subscript)));
  return { ...access, array, subscripts, cells, exact: true };
}

export function elementAt(array: ScopArray, subscripts: readonly Affine[], access: string): Element {
  const indices = subscripts.map((subscript) => index(subscript));
  return { kind: "element", type: array.type, array: array.name, subscripts: indices, access };
}

/** Each statement that has parts gives way to them. They take its schedule, and run in their order. */
export function withParts(scop: Scop, parts: ReadonlyMap<string, readonly Statement[]>): Scop {
  const idsOf = (id: string): string[] => parts.get(id)?.map((part) => part.id) ?? [id];
  const forParts = <T>(values: ReadonlyMap<string, T>): Map<string, T> =>
    new Map([...values].flatMap(([id, value]) => idsOf(id).map((part) => [part, value] as const)));
  const visit = (tree: ScheduleTree): ScheduleTree => {
    if (tree.kind === "leaf") return sequenceOf(idsOf(tree.statement).map((statement) => ({ ...tree, statement })));
    if (tree.kind === "sequence") return sequenceOf(tree.children.map(visit));
    const node = mapChildren(tree, visit);
    if (node.kind === "filter") return { ...node, conditions: forParts(node.conditions) };
    if (node.kind !== "band") return node;
    return { ...node, members: node.members.map((member) => ({ ...member, schedule: forParts(member.schedule) })) };
  };
  const statements = scop.statements.flatMap((statement) => parts.get(statement.id) ?? statement);
  return { ...scop, statements, schedule: visit(scop.schedule) };
}

/** Applies `change` for each array in turn, and drops the temporaries that are then unused. */
export function forEachArray(source: Scop, change: (scop: Scop, array: ScopArray) => Scop | undefined): Scop {
  const result = source.arrays.reduce((scop, array) => change(scop, array) ?? scop, source);
  if (result === source) return source;
  const used = new Set(result.statements.flatMap(({ accesses }) => accesses.map(({ array }) => array)));
  return {
    ...result,
    arrays: result.arrays.filter(({ name, layout }) => layout.kind !== "temporary" || used.has(name)),
  };
}

export function withoutStatements(scop: Scop, removed: ReadonlySet<string>): Scop {
  const statements = scop.statements.filter((statement) => !removed.has(statement.id));
  const forget = (tree: ScheduleTree): ScheduleTree => {
    const node = mapChildren(tree, forget);
    if (node.kind !== "band") return node;
    const members = node.members.map((member) => ({
      ...member,
      schedule: new Map([...member.schedule].filter(([id]) => !removed.has(id))),
    }));
    return { ...node, members };
  };
  const kept = restrictTo(scop.schedule, new Set(statements.map((statement) => statement.id)));
  return { ...scop, statements, schedule: kept ? forget(kept) : sequenceOf([]) };
}

/**
 * Puts `subtree`, which holds the new `statement`, into the body of the loop at `depth` around `anchor`, right after
 * the part that holds `anchor`. The new statement takes the anchor's schedule in the loops around it.
 */
export function withStatementAfter(
  scop: Scop,
  anchor: string,
  depth: number,
  statement: Statement,
  subtree: ScheduleTree,
): Scop {
  const insert = (tree: ScheduleTree, outer: number): ScheduleTree => {
    if (!statementsOf(tree).includes(anchor)) return tree;
    if (tree.kind === "sequence") return sequenceOf(tree.children.map((child) => insert(child, outer)));
    if (tree.kind !== "band" || outer === depth) return sequenceOf([tree, subtree]);
    const [first, ...rest] = tree.members;
    const schedule = new Map(first!.schedule).set(statement.id, first!.schedule.get(anchor)!);
    const child = insert(rest.length > 0 ? { ...tree, members: rest } : tree.child, outer + 1);
    return { ...tree, members: [{ ...first!, schedule }], child };
  };
  const schedule = insert(scop.schedule, 0);
  const byId = new Map([...scop.statements, statement].map((each) => [each.id, each]));
  return { ...scop, schedule, statements: statementsOf(schedule).map((id) => byId.get(id)!) };
}
