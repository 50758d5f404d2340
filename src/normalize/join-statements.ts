/**
 * In a very long body, neighbouring statements become one, since planning takes more than linear time in their number.
 * A temporary that then lives within one instance becomes a local.
 *
 *     S0: t = a[i];  S1: b[i][0] = t;  S2: b[i][1] = t * t;      =>      S0: { float t = a[i]; b[i][0] = t; b[i][1] = t * t; }
 */
import { bodyFlowOf } from "../analysis/body-flow.js";
import type { Action } from "../ir/action.js";
import { constant, type Local } from "../ir/expression.js";
import { subtreesOf } from "../ir/schedule-tree.js";
import { statementNamed, type Scop, type Statement } from "../ir/scop.js";
import { mapElements, withoutStatements } from "./scop-edits.js";

/** Up to this many, the freedom to part them is worth its time. */
const MOST_SEPARATE = 100;

/** The runs of statements that follow each other in one loop, with the same instances. */
function runsIn(scop: Scop): Statement[][] {
  return subtreesOf(scop.schedule).flatMap((node) => {
    const runs: Statement[][] = [[]];
    for (const child of node.kind === "sequence" ? node.children : []) {
      const own = child.kind === "leaf" ? statementNamed(scop, child.statement) : undefined;
      const last = runs.at(-1)!.at(-1);
      if (own && last && JSON.stringify(own.domain) === JSON.stringify(last.domain)) runs.at(-1)!.push(own);
      else runs.push(own ? [own] : []);
    }
    return runs.filter((run) => run.length > 1);
  });
}

function joined(run: readonly Statement[], { arrays, statements }: Scop): Statement {
  const [first, last] = [run[0]!, run.at(-1)!];
  const whole: Statement = {
    ...first,
    body: run.flatMap(({ body }) => body),
    accesses: run.flatMap(({ accesses }) => accesses),
    span:
      last.span.file === first.span.file ? { ...first.span, end: Math.max(first.span.end, last.span.end) } : first.span,
  };
  const { served } = bodyFlowOf(whole.body);
  const exposed = whole.accesses.filter(({ id, kind }) => kind === "read" && !served.has(id));
  const outside = statements.filter((other) => !run.includes(other)).flatMap(({ accesses }) => accesses);
  const shared = new Set([...exposed, ...outside].map(({ array }) => array));
  const used = new Set(whole.accesses.map(({ array }) => array));
  const locals = new Map(
    arrays
      .filter(({ name, extents, liveOut }) => extents.length === 0 && !liveOut && used.has(name) && !shared.has(name))
      .map(({ name, type }): [string, Local] => [name, { kind: "local", type, name }]),
  );
  const declarations = [...locals.values()].map((local): Action => ({
    kind: "declare",
    local,
    value: constant(0, local.type),
  }));
  return {
    ...whole,
    body: [...declarations, ...mapElements(whole, (element) => locals.get(element.array) ?? element)],
    accesses: whole.accesses.filter(({ array }) => !locals.has(array)),
  };
}

export function joinStatements(scop: Scop): Scop {
  const runs = scop.statements.length > MOST_SEPARATE ? runsIn(scop) : [];
  if (runs.length === 0) return scop;
  const wholes = new Map(runs.map((run) => [run[0]!.id, joined(run, scop)]));
  const rest = withoutStatements(scop, new Set(runs.flatMap((run) => run.slice(1).map(({ id }) => id))));
  const statements = rest.statements.map((statement) => wholes.get(statement.id) ?? statement);
  const used = new Set(statements.flatMap(({ accesses }) => accesses.map(({ array }) => array)));
  const arrays = scop.arrays.filter(({ name, layout }) => layout.kind !== "temporary" || used.has(name));
  return { ...rest, statements, arrays };
}
