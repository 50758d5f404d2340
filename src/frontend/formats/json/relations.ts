/** A Scop as relations, under the names and with the bodies that its JSON form has. */
import { childrenOf, type ScheduleTree } from "../../../ir/schedule-tree.js";
import { iteratorNames, type Scop } from "../../../ir/scop.js";
import { INDEX } from "../../../ir/types.js";
import { affine, piecesKey, substitute, ZERO, type Affine } from "../../../polyhedral/affine.js";
import { islName } from "../../../polyhedral/notation.js";
import { substituteSet, UNIVERSE } from "../../../polyhedral/set.js";
import type { Instances, Relations, Touch } from "../isl/relations.js";
import { VERSION } from "./schema.js";
import { describeScops, layOut, spelledAccesses } from "./write.js";

export interface Described {
  readonly relations: Relations;
  /** JSON text: all that a JSON SCoP has but its statements. */
  readonly declarations: string;
}

/** A position in the text before each loop and after the last, the form that Clan writes and other tools rely on. */
function textualTimes(schedule: ScheduleTree): Map<string, Affine[]> {
  const times = new Map<string, Affine[]>();
  const visit = (tree: ScheduleTree, path: (id: string) => Affine[]): void =>
    (tree.kind === "sequence" ? tree.children : [tree]).forEach((child, position) => {
      if (child.kind === "leaf") times.set(child.statement, [...path(child.statement), affine(position)]);
      const members = child.kind === "band" ? child.members : [];
      const own = (id: string): Affine[] =>
        members.length === 0
          ? [affine(position)]
          : members.flatMap((member, at) => [at === 0 ? affine(position) : ZERO, member.schedule.get(id)!]);
      for (const inner of child.kind === "sequence" ? [child] : childrenOf(child))
        visit(inner, (id) => [...path(id), ...own(id)]);
    });
  visit(schedule, () => []);
  return times;
}

export function describeAsRelations(scops: readonly Scop[]): Described[] {
  return describeScops(scops).map(({ scop, json, spell }) => {
    const integer = (name: string): string => (name.startsWith("$") ? name : spell("integer", name, INDEX));
    const times = textualTimes(scop.schedule);
    const statements = scop.statements.map((statement, position): Instances => {
      const iterators = iteratorNames(statement).map(integer);
      const touches = spelledAccesses(statement).map(({ array, kind, subscripts, cells }): Touch => ({
        array: spell("array", array, INDEX),
        kind,
        rank: subscripts.length,
        cells: substituteSet(cells, integer),
      }));
      const keyOf = ({ array, kind, cells }: Touch): string => `${array} ${kind} ${piecesKey(cells.pieces)}`;
      return {
        name: islName(statement.id),
        iterators,
        domain: substituteSet(statement.domain, integer),
        times: [{ domain: UNIVERSE, values: (times.get(statement.id) ?? []).map((time) => substitute(time, integer)) }],
        touches: [...new Map(touches.map((touch) => [keyOf(touch), touch])).values()],
        body: { text: json.statements[position]!.body, iterators },
        span: statement.span,
      };
    });
    const used = new Set(scop.statements.flatMap(spelledAccesses).map(({ array }) => array));
    const arrays = scop.arrays
      .filter(({ name }) => used.has(name))
      .map(({ name, type, extents }) => ({
        name: spell("array", name, type),
        type,
        extents: extents.map((extent) => extent && substitute(extent, integer)),
      }));
    const parameters = (json.parameters ?? []).map((entry) => (typeof entry === "string" ? entry : entry.name));
    return {
      relations: {
        name: json.name,
        span: scop.span,
        parameters: parameters.map((name) => ({ name, text: name })),
        context: UNIVERSE,
        arrays,
        statements,
      },
      declarations: layOut({ version: VERSION, ...json, statements: undefined }, ""),
    };
  });
}
