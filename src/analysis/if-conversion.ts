/**
 * Turns `if (x > best) best = x;` into `best = x > best ? x : best;`, which has a vector form. The store becomes
 * unconditional, so this is done only for variables and temporaries, and only where the condition reads the cell.
 */
import { convert, expressionKey, nodesOf, type Expression } from "../ir/expression.js";
import { arrayNamed, type Scop, type Statement } from "../ir/scop.js";
import { INT } from "../ir/types.js";

function converted(scop: Scop, statement: Statement): Statement {
  const [branch, other] = statement.body;
  if (branch?.kind !== "if" || other || branch.whenFalse.length > 0) return statement;
  const [assign, further] = branch.whenTrue;
  if (assign?.kind !== "assign" || further || assign.target.kind !== "element") return statement;
  const { target, value } = assign;
  const { layout } = arrayNamed(scop, target.array);
  const write = statement.accesses.find(({ id }) => id === target.access);
  const isOwn = layout.kind === "temporary" || (layout.kind === "scalar" && /^\w+$/.test(layout.place));
  const isAlwaysRead = (node: Expression): boolean =>
    node.kind === "element" && statement.accesses.some(({ id, conditional }) => id === node.access && !conditional);
  const old = nodesOf(branch.condition).find(
    (node) => isAlwaysRead(node) && expressionKey(node) === expressionKey(target),
  );
  if (!isOwn || !old || !write?.exact || write.subscripts.includes(undefined)) return statement;

  const type = target.type.kind !== "float" && target.type.bits < INT.bits ? INT : target.type;
  const choice: Expression = {
    kind: "conditional",
    type,
    condition: branch.condition,
    whenTrue: convert(value, type, true),
    whenFalse: convert(old, type, true),
  };
  return {
    ...statement,
    body: [{ kind: "assign", target, value: convert(choice, target.type, true) }],
    accesses: statement.accesses.map((access) =>
      access === write ? { ...access, kind: "must-write", conditional: false } : access,
    ),
  };
}

/** Gives the Scop itself where there is nothing to do. */
export function convertBranches(scop: Scop): Scop {
  const statements = scop.statements.map((statement) => converted(scop, statement));
  return statements.every((statement, at) => statement === scop.statements[at]) ? scop : { ...scop, statements };
}
