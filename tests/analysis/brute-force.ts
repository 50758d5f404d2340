/** The oracle: lists the instances of a small Scop one by one, and runs them. */
import type { Action } from "../../src/ir/action.js";
import type { Element, Expression } from "../../src/ir/expression.js";
import { statementsOf, type Member, type ScheduleTree } from "../../src/ir/schedule-tree.js";
import { cellVariable, iteratorNames, type Access, type Scop, type Statement } from "../../src/ir/scop.js";
import { evaluate, type Constraint } from "../../src/polyhedral/affine.js";
import { contains } from "../polyhedral/membership.js";

export interface Instance {
  readonly statement: Statement;
  readonly name: string;
  /** The iterators and `n`. */
  readonly values: Readonly<Record<string, number>>;
  /** Names the run of the innermost `promote` node around it. */
  readonly buffer?: string;
}

/** An arrival of an instance at a leaf, with the members and sequence positions on its way. */
export interface Visit extends Instance {
  readonly time: readonly { value: number; member?: Member }[];
}

export function holds(constraints: readonly Constraint[], values: Readonly<Record<string, number>>): boolean {
  return constraints.every(({ kind, expression }) => {
    const value = evaluate(expression, (name) => values[name]!);
    return kind === "zero" ? value === 0 : value >= 0;
  });
}

function box(names: readonly string[], lower: number, upper: number): Record<string, number>[] {
  const range = Array.from({ length: upper - lower + 1 }, (_, at) => lower + at);
  return names.reduce<Record<string, number>[]>(
    (points, name) => points.flatMap((point) => range.map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}

/** In the order of the tree. All iterators must lie in `[-1, n + 1]` or `[-1, 4]`. */
export function visitsOf(scop: Scop, n: number, tree: ScheduleTree = scop.schedule): Visit[] {
  const walk = (
    node: ScheduleTree,
    instance: Instance,
    counters: Record<string, number>,
    time: Visit["time"],
  ): Visit[] => {
    const { id } = instance.statement;
    if (!statementsOf(node).includes(id)) return [];
    const next = (child: ScheduleTree) => walk(child, instance, counters, time);
    switch (node.kind) {
      case "leaf":
        return [{ ...instance, time }];
      case "sequence":
        return node.children.flatMap((child, value) => walk(child, instance, counters, [...time, { value }]));
      case "filter":
        return holds(node.conditions.get(id)!, counters) ? next(node.child) : [];
      case "choice":
        return next(node.cases.find(({ condition }) => holds(condition, counters))?.child ?? node.otherwise);
      case "promote":
        return walk(
          node.child,
          { ...instance, buffer: [node.buffer, ...time.map(({ value }) => value)].join() },
          counters,
          time,
        );
      case "band": {
        const steps = node.members.map((member) => ({
          member,
          value: evaluate(member.schedule.get(id)!, (name) => counters[name]!),
        }));
        const inner = Object.fromEntries(steps.map(({ member, value }) => [member.counter, value]));
        return walk(node.child, instance, { ...counters, ...inner }, [...time, ...steps]);
      }
    }
  };
  const visits = scop.statements.flatMap((statement) =>
    box(iteratorNames(statement), -1, Math.max(n + 1, 4))
      .map((point): Record<string, number> => ({ ...point, n }))
      .filter((values) => contains(statement.domain, (name) => values[name]!))
      .flatMap((values) => walk(tree, { statement, values, name: statement.id + JSON.stringify(values) }, values, [])),
  );
  return visits.sort((a, b) => {
    const at = partingOf(a, b);
    return at < 0 ? 0 : a.time[at]!.value - b.time[at]!.value;
  });
}

/** The first step at which the times differ, or -1. */
export function partingOf(a: Visit, b: Visit): number {
  return a.time.findIndex(({ value }, at) => value !== b.time[at]?.value);
}

/** The cells that the model says an access may touch. */
export function cellsOf(access: Access, { values }: Instance): string[] {
  const unknowns = access.subscripts.flatMap((subscript, at) => (subscript ? [] : [cellVariable(at)]));
  return box(unknowns, 0, 3).map((guess) => {
    const cell = access.subscripts.map((subscript, at) =>
      subscript ? evaluate(subscript, (name) => values[name]!) : guess[cellVariable(at)],
    );
    return `${access.array}[${cell.join()}]`;
  });
}

export interface Clash {
  readonly earlier: Visit;
  readonly source: Access;
  readonly later: Visit;
  readonly target: Access;
}

/** The pairs of accesses of different instances to one cell, at least one a write, in source order. */
export function clashesOf(scop: Scop, n: number): Clash[] {
  const history = new Map<string, { earlier: Visit; source: Access }[]>();
  return visitsOf(scop, n).flatMap((later) =>
    later.statement.accesses.flatMap((target) =>
      cellsOf(target, later).flatMap((cell) => {
        const before = history.get(cell) ?? [];
        history.set(cell, [...before, { earlier: later, source: target }]);
        return before
          .filter(({ earlier, source }) => earlier !== later && (source.kind !== "read" || target.kind !== "read"))
          .map((past) => ({ ...past, later, target }));
      }),
    ),
  );
}

/**
 * Runs the bodies in unsigned arithmetic, and gives the cells of live arrays that changed. Throws where a body touches a
 * cell that its access does not model.
 */
export function run(scop: Scop, n: number): Record<string, number> {
  const initial = (cell: string) =>
    [...cell].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619) >>> 3, 7);
  const memory = new Map<string, number>();
  for (const instance of visitsOf(scop, n)) {
    const locate = (element: Element): string => {
      const subscripts = element.subscripts.map(valueOf);
      const cell = `${element.array}[${subscripts.join()}]`;
      const access = instance.statement.accesses.find(({ id }) => id === element.access)!;
      const point = (name: string) => instance.values[name] ?? subscripts[Number(name.slice(1))]!;
      if (!cellsOf(access, instance).includes(cell) || !contains(access.cells, point))
        throw new Error(`${cell} is not modelled`);
      return cell;
    };
    const valueOf = (node: Expression): number => {
      if (node.kind === "literal") return Number(node.text);
      if (node.kind === "index") return evaluate(node.value, (name) => instance.values[name]!);
      if (node.kind === "element") return memory.get(locate(node)) ?? initial(locate(node));
      if (node.kind !== "binary") throw new Error(`cannot run a ${node.kind} node`);
      const [left, right] = [valueOf(node.left), valueOf(node.right)];
      const results: Record<string, number> = {
        "+": left + right,
        "-": left - right,
        "*": Math.imul(left, right),
        "&": left & right,
        "%": left % right,
      };
      return results[node.operator]! >>> 0;
    };
    const perform = (action: Action): void => {
      if (action.kind === "assign") memory.set(locate(action.target as Element), valueOf(action.value));
      else if (action.kind === "if") (valueOf(action.condition) ? action.whenTrue : action.whenFalse).forEach(perform);
    };
    instance.statement.body.forEach(perform);
  }
  const isLive = (cell: string) => scop.arrays.some(({ name, liveOut }) => liveOut && cell.startsWith(`${name}[`));
  return Object.fromEntries([...memory].filter(([cell, value]) => isLive(cell) && value !== initial(cell)));
}
