/**
 * The C front end reads each extent through `sizeof`, as a parameter, so that its output stays right under other flags.
 * A JSON SCoP is not compiled with the source again, so there an extent that has a known value is that number.
 */
import { mapAction } from "../../../ir/action.js";
import { index, mapOperands, type Expression } from "../../../ir/expression.js";
import type { Assumption, Layout, Scop } from "../../../ir/scop.js";
import { substitute, type Affine } from "../../../polyhedral/affine.js";
import { substituteSet } from "../../../polyhedral/set.js";

export function withFixedExtents(scop: Scop): Scop {
  const extents = new Set(scop.arrays.flatMap((array) => array.extents.map((extent) => extent?.terms[0]?.atom)));
  const fixed = new Map(
    scop.parameters
      .filter(({ name, value }) => extents.has(name) && value.kind === "captured" && /\bsizeof\b/.test(value.text))
      .map(({ name, typical }) => [name, typical]),
  );
  const valueOf = (name: string): number | undefined => fixed.get(name);
  const inAffine = (value: Affine | undefined): Affine | undefined => value && substitute(value, valueOf);
  const inExpression = (value: Expression): Expression =>
    value.kind === "index" ? index(substitute(value.value, valueOf), value.type) : mapOperands(value, inExpression);
  const inLayout = (layout: Layout): Layout =>
    layout.kind === "flat"
      ? { ...layout, offset: layout.offset && inExpression(layout.offset), strides: layout.strides.map(inExpression) }
      : layout;
  const inAssumption = (fact: Assumption): Assumption => {
    if (fact.kind === "parameters") return { ...fact, set: substituteSet(fact.set, valueOf) };
    return fact.kind === "condition" ? { ...fact, condition: inExpression(fact.condition) } : fact;
  };
  return {
    ...scop,
    parameters: scop.parameters
      .filter(({ name }) => valueOf(name) === undefined)
      .map((parameter) => ({ ...parameter, value: inExpression(parameter.value) })),
    arrays: scop.arrays.map((each) => ({
      ...each,
      extents: each.extents.map(inAffine),
      layout: inLayout(each.layout),
    })),
    assumptions: scop.assumptions.map(inAssumption),
    statements: scop.statements.map((statement) => ({
      ...statement,
      domain: substituteSet(statement.domain, valueOf),
      body: statement.body.map((action) => mapAction(action, inExpression)),
      accesses: statement.accesses.map((access) => ({
        ...access,
        cells: substituteSet(access.cells, valueOf),
        subscripts: access.subscripts.map(inAffine),
      })),
    })),
  };
}
