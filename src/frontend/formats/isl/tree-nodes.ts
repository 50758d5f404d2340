/** The nodes of isl's YAML trees, read for the instances that reach them. */
import type { Statement } from "../../../ir/scop.js";
import { affine, type Affine } from "../../../polyhedral/affine.js";
import { parseMapList, parseSet } from "../../../polyhedral/notation.js";
import type { UnionMap } from "../../../polyhedral/relation.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet, Optimum } from "../../../polyhedral/set.js";
import { at } from "./document.js";
import { byStatement, TIME_LIMIT, timesBy, type Vocabulary } from "./instances.js";
import { fieldsOf, itemsOf, type YamlNode } from "./yaml.js";

const KINDS = ["domain", "schedule", "sequence", "set", "filter", "mark", "context", "guard", "leaf"];
const UNSUPPORTED = ["extension", "expansion", "contraction"];
const KEYS = [...KINDS, "child", "permutable", "coincident", "options"];

export type Reaching = ReadonlyMap<Statement, IntegerSet>;

export interface Branch {
  /** The filter as written, for the statements that it lets some instances of through. */
  readonly filter: Reaching;
  /** Those statements that other branches have instances of too. */
  readonly shared: ReadonlySet<Statement>;
  readonly child: YamlNode | undefined;
}

export type TreeNode = { readonly value: YamlNode; readonly fields: ReadonlyMap<string, YamlNode> } & (
  | { readonly kind: "band"; readonly members: readonly UnionMap[] }
  /** A sequence, a set or a filter. Each instance takes exactly one branch. */
  | { readonly kind: "branches"; readonly branches: readonly Branch[] }
  /** Has no effect on the order. */
  | { readonly kind: "mark" | "other" }
);

export function readTreeNode(node: YamlNode, reaching: Reaching, vocabulary: Vocabulary): TreeNode {
  for (const key of UNSUPPORTED)
    node.fields?.get(key)?.fail(`a schedule cannot add instances, so ${key} nodes are not read`);
  const fields = fieldsOf(node, KEYS);
  const [kind, second] = KINDS.filter((key) => fields.has(key));
  if (!kind || second) return node.fail(`a node has exactly one of the keys ${KINDS.join(", ")}`);
  const value = fields.get(kind)!;
  const filterOf = (text: YamlNode): Reaching => at(text, () => byStatement(parseSet(text.text), [], vocabulary, text));
  return at(value, (): TreeNode => {
    if (kind === "schedule") {
      const members = parseMapList(value.text);
      if (members.some(({ parts }) => parts.some(({ tuples }) => tuples[1].variables.length !== 1)))
        value.fail("a member has one value, as in S[i] -> [(i)]");
      return { kind: "band", members, value, fields };
    }
    if (kind === "domain") checkCovered(value, [filterOf(value)], reaching);
    if (kind !== "sequence" && kind !== "set" && kind !== "filter")
      return { kind: kind === "mark" ? kind : "other", value, fields };
    if (kind !== "filter") fields.get("child")?.fail(`the children of a ${kind} are its items`);
    const items = (kind === "filter" ? [node] : itemsOf(value)).map((item) => {
      const own = fieldsOf(item, ["filter", "child"]);
      const text = own.get("filter") ?? item.fail("expected a filter");
      return { text, filter: filterOf(text), child: own.get("child") };
    });
    const filters = items.map(({ filter }) => filter);
    checkCovered(value, filters, reaching);
    const branches = items.map(({ text, filter, child }) => ({ ...separated(filter, filters, reaching, text), child }));
    return { kind: "branches", branches, value, fields };
  });
}

function checkCovered(place: YamlNode, filters: readonly Reaching[], reaching: Reaching): void {
  for (const [statement, instances] of reaching) {
    if (!sets.isSubset(instances, sets.unite(...filters.flatMap((filter) => filter.get(statement) ?? []))))
      place.fail(`some instances of ${statement.id} are left out`);
  }
}

function separated(
  own: Reaching,
  all: readonly Reaching[],
  reaching: Reaching,
  place: YamlNode,
): Omit<Branch, "child"> {
  const filter = new Map<Statement, IntegerSet>();
  const shared = new Set<Statement>();
  for (const [statement, instances] of reaching) {
    const set = own.get(statement);
    if (!set) continue;
    const others = all.flatMap((other) => (other === own ? [] : (other.get(statement) ?? [])));
    if (others.length > 0) {
      const passing = sets.intersect(instances, set);
      if (sets.isEmpty(passing)) continue;
      if (!sets.isEmpty(sets.intersect(passing, sets.unite(...others))))
        place.fail(`some instances of ${statement.id} pass two filters`);
      shared.add(statement);
    }
    filter.set(statement, set);
  }
  return { filter, shared };
}

/** The vectors of times that a tree gives the instances. Here a member may be piecewise. */
export function timesInTree(
  node: YamlNode | undefined,
  reaching: Reaching,
  vocabulary: Vocabulary,
  depth: number = 0,
): [Statement, Optimum][] {
  if (!node) return [...reaching].map(([statement, domain]) => [statement, { domain, values: [] }]);
  const read = readTreeNode(node, reaching, vocabulary);
  if (depth > TIME_LIMIT) node.fail(`a time has at most ${TIME_LIMIT} entries`);
  const after = (
    first: readonly Affine[],
    [statement, { domain, values }]: [Statement, Optimum],
  ): [Statement, Optimum] => [statement, { domain, values: [...first, ...values] }];
  if (read.kind === "branches") {
    return read.branches.flatMap(({ filter, shared, child }, position) => {
      const passing = [...filter].map(([statement, set]) => {
        const instances = reaching.get(statement)!;
        return [statement, shared.has(statement) ? sets.intersect(instances, set) : instances] as const;
      });
      return timesInTree(child, new Map(passing), vocabulary, depth + 1).map((entry) =>
        after([affine(position)], entry),
      );
    });
  }
  const members = read.kind === "band" ? read.members : [];
  const functions = at(read.value, () => members.map((map) => timesBy(map, reaching, vocabulary, read.value)));
  return functions.reduceRight(
    (entries, member) =>
      entries.flatMap(([statement, inner]) => {
        const pieces = member.get(statement)!;
        return pieces.flatMap(({ domain: part, values }) => {
          const domain = pieces.length === 1 ? inner.domain : sets.intersect(inner.domain, part);
          return pieces.length > 1 && sets.isEmpty(domain) ? [] : [after(values, [statement, { ...inner, domain }])];
        });
      }),
    timesInTree(read.fields.get("child"), reaching, vocabulary, depth + members.length),
  );
}
