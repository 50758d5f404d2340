/**
 * Schedule trees in the YAML that isl reads. isl has no counters, so conditions on them are written over the iterators.
 * A choice becomes a set of filters, and what isl has no node for (threads, vectors, buffers) becomes a mark.
 */
import { nodesOf } from "../../../ir/expression.js";
import {
  childrenOf,
  statementsOf,
  type Band,
  type Mark,
  type Promote,
  type ScheduleTree,
} from "../../../ir/schedule-tree.js";
import type { Scop, Statement } from "../../../ir/scop.js";
import { substitute } from "../../../polyhedral/affine.js";
import { printAffine } from "../../../polyhedral/notation.js";
import { intersect, unite, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";
import { passedOn, routesOf, sharedStatements, withCounters, type Counters } from "./routes.js";
import { printInstance, printParts, printWhere, spellingOf, type Spelling } from "./spelling.js";

interface Printing {
  readonly statements: ReadonlyMap<string, Statement>;
  readonly tuples: ReadonlyMap<string, string>;
  readonly spelling: Spelling;
  readonly counters: Counters;
}

/** `tuples` names the statements that are pieces of one; their domains then tell them apart. */
export function printIslTree(scop: Scop, tree: ScheduleTree, tuples: ReadonlyMap<string, string> = new Map()): string {
  const statements = new Map(scop.statements.map((statement) => [statement.id, statement]));
  const printing: Printing = { statements, tuples, spelling: spellingOf(scop), counters: new Map() };
  const domain = printInstances(tree, (id) => statements.get(id)!.domain, printing);
  return `${[`domain: ${domain}`, ...asChild(linesOf(tree, printing))].join("\n")}\n`;
}

function asChild(lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ["child:", ...lines.map((line) => `  ${line}`)];
}

function marked(text: string, lines: readonly string[]): string[] {
  return [`mark: "${text.replace(/[^ -~]|["\\]/g, "_")}"`, ...asChild(lines)];
}

/** A part of a set, or with `image` of a map. */
function printPart(
  id: string,
  image: string,
  condition: IntegerSet,
  { statements, tuples, spelling }: Printing,
): string {
  const statement = statements.get(id)!;
  const where = tuples.has(id) ? intersect(condition, statement.domain) : condition;
  return printInstance({ ...statement, id: tuples.get(id) ?? id }, spelling) + image + printWhere(where, spelling);
}

function printInstances(tree: ScheduleTree, setOf: (id: string) => IntegerSet, printing: Printing): string {
  const parts = statementsOf(tree).map((id) => printPart(id, "", setOf(id), printing));
  return `"${printParts(parts, printing.spelling)}"`;
}

function linesOf(tree: ScheduleTree, printing: Printing): string[] {
  const { counters } = printing;
  switch (tree.kind) {
    case "leaf":
      return [];
    case "band":
      return bandLines(tree, printing);
    case "promote":
      return marked(describeBuffer(tree), linesOf(tree.child, printing));
    case "filter":
      return [
        `filter: ${printInstances(tree, (id) => passedOn(tree, 0, id, counters), printing)}`,
        ...asChild(linesOf(tree.child, printing)),
      ];
    default: {
      const shared = tree.kind === "sequence" ? sharedStatements(tree) : new Set<string>();
      const items = childrenOf(tree).flatMap((child, position) => {
        if (statementsOf(child).length === 0) return [];
        const reaching = (id: string): IntegerSet => {
          if (!shared.has(id)) return child.kind === "filter" ? passedOn(child, 0, id, counters) : UNIVERSE;
          return instancesBelow(child, id, counters);
        };
        const filter = (id: string): IntegerSet => intersect(passedOn(tree, position, id, counters), reaching(id));
        const below = asChild(linesOf(child.kind === "filter" ? child.child : child, printing));
        return [`- filter: ${printInstances(child, filter, printing)}`, ...below.map((line) => `  ${line}`)];
      });
      return items.length === 0 ? [] : [tree.kind === "sequence" ? "sequence:" : "set:", ...items];
    }
  }
}

/** The filters of isl's sequences must exclude each other, wherever ours stand. A choice drops no instance. */
function instancesBelow(tree: ScheduleTree, id: string, counters: Counters): IntegerSet {
  const routes = routesOf(tree, counters).filter(({ statement }) => statement === id);
  return unite(...routes.map(({ condition }) => condition));
}

function bandLines(band: Band, outer: Printing): string[] {
  const { spelling } = outer;
  const counters = withCounters(outer.counters, band);
  const ids = statementsOf(band);
  if (ids.length === 0) return [];
  const members = band.members.map(({ schedule }) => {
    const parts = ids.map((id) => {
      const value = substitute(schedule.get(id)!, (name) => counters.get(name)?.get(id));
      return printPart(id, ` -> [(${printAffine(value, spelling.variable)})]`, UNIVERSE, outer);
    });
    return `{ ${parts.join("; ")} }`;
  });
  const coincident = band.members.map((member) => Number(member.coincident ?? false));
  const lines = [
    `schedule: "${spelling.prefix}[${members.join(", ")}]"`,
    ...(band.permutable ? ["permutable: 1"] : []),
    ...(coincident.includes(1) ? [`coincident: [ ${coincident.join(", ")} ]`] : []),
    ...asChild(linesOf(band.child, { ...outer, counters })),
  ];
  const marks = band.members.flatMap(({ mark }, at) => (mark ? [`member ${at}: ${describeMark(mark)}`] : []));
  return marks.length === 0 ? lines : marked(marks.join("; "), lines);
}

function describeMark(mark: Mark): string {
  switch (mark.kind) {
    case "parallel":
      return ["parallel", ...mark.reductions.map(({ operator, array }) => `reduction ${operator} on ${array}`)].join(
        ", ",
      );
    case "unroll":
      return `unroll ${mark.count}`;
    case "vector":
      return `vector ${mark.count} in ${mark.lanes} lanes`;
    default:
      return mark.kind;
  }
}

function describeBuffer(tree: Promote): string {
  const shape = tree.dimensions.map(({ size }) => `[${printAffine(size)}]`).join("");
  if (tree.role === "private") return `private ${tree.array} in ${tree.buffer}${shape}`;
  const arrays = nodesOf(tree.value).flatMap((node) => (node.kind === "element" ? [node.array] : []));
  return `pack ${arrays.join(", ") || "a value"} of ${tree.statement} in ${tree.buffer}${shape}`;
}
