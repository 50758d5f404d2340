/**
 * From Scops to JSON text. What a region takes from the function around it becomes an argument: each captured value a
 * scalar, each field of an array of structs an array, and each inner extent that is not known a parameter.
 */
import { stemOf } from "../../../ir/name-hint.js";
import { expressionsOf, mapAction, type Action } from "../../../ir/action.js";
import { userCallsIn } from "../../../ir/callees.js";
import { isKeywordOfC, isReservedInC } from "../../../ir/c-names.js";
import { expressionKey, index, nodesOf, rewrite, type Element, type Expression } from "../../../ir/expression.js";
import { sourceTypeOf } from "../../../ir/parameter-type.js";
import { iteratorNames, type Access, type Scop, type ScopArray, type Statement } from "../../../ir/scop.js";
import { INDEX, type ScalarType } from "../../../ir/types.js";
import { minus, variablesOf, type Affine, type Constraint } from "../../../polyhedral/affine.js";
import { islName, printAffine, printConstraints } from "../../../polyhedral/notation.js";
import { isSubset, piecesOf, UNIVERSE, variablesOfSet, type IntegerSet } from "../../../polyhedral/set.js";
import { routesOf } from "../isl/routes.js";
import { writeBody, writeConverted, writeExpression, type Spelling } from "./body-writer.js";
import { withFixedExtents } from "./fixed-extents.js";
import { VERSION, type AccessJson, type ArrayJson, type ScopJson, type StatementJson } from "./schema.js";
import { TYPE_WORD } from "./types.js";

const LINE_WIDTH = 100;

export interface Description {
  /** With numbers for the extents that are known. */
  readonly scop: Scop;
  readonly json: ScopJson;
  readonly spell: Spelling;
}

export function describeScops(scops: readonly Scop[]): Description[] {
  const taken = new Set<string>();
  return scops.map((scop) =>
    describeScop(
      withParametersInBodies(withFixedExtents(scop)),
      claim(isReservedInC(scop.name) ? `${scop.name}_` : scop.name, taken),
    ),
  );
}

/** A body that reads a parameter's variable as a value reads the parameter, so that no argument is passed twice. */
function withParametersInBodies(scop: Scop): Scop {
  const parameters = new Map(
    scop.parameters.map(({ name, value }) => [
      expressionKey(value.kind === "convert" && value.type.bits === 64 ? value.operand : value),
      name,
    ]),
  );
  const change = (root: Expression): Expression =>
    rewrite(root, (node) => {
      const isSmall =
        node.kind === "captured" && node.type.kind === "integer" && (node.type.signed || node.type.bits < 64);
      const name = isSmall ? parameters.get(expressionKey(node)) : undefined;
      return name === undefined ? undefined : index(name, node.type);
    });
  const statements = scop.statements.map((each) => ({
    ...each,
    body: each.body.map((action) => mapAction(action, change)),
  }));
  return { ...scop, statements };
}

/** One document, which holds a list unless there is exactly one Scop. */
export function writeScopJson(scops: readonly Scop[]): string {
  const entries = describeScops(scops).map(({ json }) => json);
  const document = entries.length === 1 ? { version: VERSION, ...entries[0] } : { version: VERSION, scops: entries };
  return `${layOut(document, "")}\n`;
}

/** As `JSON.stringify` with indentation, but a short list or object stays on one line. */
export function layOut(value: unknown, margin: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => (isList ? "" : `"${key}": `) + layOut(member, `${margin}  `));
  const line = isList ? `[${members.join(", ")}]` : `{ ${members.join(", ")} }`;
  if (margin !== "" && margin.length + line.length <= LINE_WIDTH) return line;
  return `${isList ? "[" : "{"}\n${members.map((member) => `${margin}  ${member}`).join(",\n")}\n${margin}${isList ? "]" : "}"}`;
}

/** An identifier after the hint that both C and isl accept. */
function claim(hint: string, taken: Set<string>): string {
  const plain = /^\w+$/.test(hint) ? hint : (stemOf(hint).match(/\w+/g) ?? ["value"]).join("_");
  const stem = islName(plain.slice(0, 60));
  let name = isKeywordOfC(stem) || TYPE_WORD.test(stem) ? `${stem}_` : stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
  taken.add(name);
  return name;
}

function describeScop(scop: Scop, name: string): Description {
  const calls = userCallsIn(scop.statements);
  const taken = new Set(calls.keys());
  const spellings = new Map<string, string>();
  const captured: ArrayJson[] = [];
  const spell: Spelling = (kind, original, type: ScalarType) => {
    const key = `${kind} ${original}`;
    if (!spellings.has(key)) {
      spellings.set(key, claim(original, taken));
      if (kind === "captured") captured.push({ name: spellings.get(key)!, type: type.name });
    }
    return spellings.get(key)!;
  };
  const parameters: NonNullable<ScopJson["parameters"]> = scop.parameters.map((parameter) => {
    if (!nodesOf(parameter.value).some(({ kind }) => kind === "captured" || kind === "element")) {
      return { name: spell("integer", parameter.name, INDEX), value: writeConverted(parameter.value, spell) };
    }
    const entry = {
      name: spell("integer", parameter.name, INDEX),
      type: sourceTypeOf(parameter).name,
      typical: parameter.typical,
    };
    return entry.type === "int" && entry.typical === undefined ? entry.name : entry;
  });
  const used = new Set(scop.statements.flatMap(({ body }) => elementsOf(body).map(({ array }) => array)));
  const newParameter = (hint: string): string => {
    const added = claim(hint, taken);
    parameters.push(added);
    return added;
  };
  const arrays = scop.arrays
    .filter((array) => used.has(array.name))
    .map((array) => writeArray(scop, array, spell, newParameter));
  const times = new Map(routesOf(scop.schedule).map((route) => [route.statement, route.times]));
  const names = scop.parameters.map((parameter) => parameter.name);
  const statements = scop.statements.map((statement) =>
    writeStatement(statement, times.get(statement.id) ?? [], names, spell),
  );
  const guards = scop.assumptions.flatMap((fact) => {
    if (fact.kind === "parameters") return isSubset(UNIVERSE, fact.set) ? [] : [writeCondition(fact.set, spell)];
    const mentionsSource = fact.kind === "condition" && nodesOf(fact.condition).some(({ kind }) => kind === "captured");
    return fact.kind === "condition" && !mentionsSource ? [writeExpression(fact.condition, spell)] : [];
  });
  const functions = [...calls].map(([own, { type, operands }]) => ({
    name: own,
    type: type.name,
    parameters: operands.map((operand) => operand.type.name),
    ...(scop.needsOwnThread && { pure: true }),
  }));
  const json = {
    name,
    parameters,
    guards: guards.length > 0 ? guards : undefined,
    arrays: [...arrays, ...captured],
    functions: functions.length > 0 ? functions : undefined,
    statements,
  };
  return { scop, json, spell };
}

function elementsOf(body: readonly Action[]): Element[] {
  return expressionsOf(body).flatMap((expression) => nodesOf(expression).filter((node) => node.kind === "element"));
}

function formula(value: Affine, spell: Spelling): string {
  return printAffine(value, (name) => spell("integer", name, INDEX));
}

function writeCondition(set: IntegerSet, spell: Spelling): string {
  const comparison = ({ kind, expression }: Constraint): string => {
    const left = { terms: expression.terms.filter(({ coefficient }) => coefficient > 0), constant: 0 };
    const sides = [left, minus(left, expression)].map((side) => writeConverted(index(side), spell));
    if (kind === "zero") return sides.join(" == ");
    return left.terms.length > 0
      ? sides.join(" >= ")
      : `${writeConverted(index(minus(expression.constant, expression)), spell)} <= ${expression.constant}`;
  };
  return (
    piecesOf(set)
      .map((piece) => piece.map(comparison).join(" && "))
      .join(" || ") || "0"
  );
}

function writeArray(scop: Scop, array: ScopArray, spell: Spelling, newParameter: (hint: string) => string): ArrayJson {
  const { layout, type } = array;
  const name = spell("array", array.name, type);
  const extents = array.extents.map((extent, at) => {
    if (extent) return formula(extent, spell);
    return layout.kind === "nested" && at > 0 ? newParameter(`${name}_extent${at}`) : null;
  });
  const isChecked = scop.assumptions.some((fact) => fact.kind === "disjoint" && fact.arrays.includes(array.name));
  const isWritten = scop.statements.some(({ accesses }) =>
    accesses.some((access) => access.array === array.name && access.kind !== "read"),
  );
  const isPointer = layout.kind === "scalar" ? isWritten : layout.kind !== "temporary";
  return {
    name,
    type: type.name,
    extents: extents.length > 0 ? extents : undefined,
    ...(layout.kind === "flat" && {
      strides: layout.strides.map((stride) => writeConverted(stride, spell)),
      offset: layout.offset && writeConverted(layout.offset, spell),
    }),
    ...(layout.kind === "rows" && { rows: true }),
    ...(layout.kind === "temporary" && { temporary: true }),
    ...(isPointer && !isChecked && { restrict: true }),
  };
}

/** A front end also models reads that no body spells, such as those of the pointers to rows. */
export function spelledAccesses({ body, accesses }: Statement): Access[] {
  const spelled = new Set(elementsOf(body).map(({ access }) => access));
  return accesses.filter(({ id }) => spelled.has(id));
}

function writeStatement(
  statement: Statement,
  times: readonly Affine[],
  parameters: readonly string[],
  spell: Spelling,
): StatementJson {
  const integer = (name: string): string => spell("integer", name, INDEX);
  const tuple = `${islName(statement.id)}[${iteratorNames(statement).map(integer).join(", ")}]`;
  /** isl wants the parameters that a set mentions listed in front of it. */
  const braced = (text: string, variables: readonly string[]): string => {
    const listed = parameters.filter((name) => variables.includes(name)).map(integer);
    return `${listed.length > 0 ? `[${listed.join(", ")}] -> ` : ""}{ ${tuple} ${text} }`;
  };
  const map = (name: string, values: readonly Affine[]): string =>
    braced(
      `-> ${name}[${values.map((value) => formula(value, spell)).join(", ")}]`,
      values.flatMap((value) => [...variablesOf(value)]),
    );
  const accesses = spelledAccesses(statement).map(({ kind, array, subscripts }): AccessJson | undefined => {
    if (!subscripts.every((subscript) => subscript !== undefined)) return undefined;
    return { kind: kind === "read" ? "read" : "write", relation: map(spell("array", array, INDEX), subscripts) };
  });
  return {
    domain: braced(`: ${printConstraints(statement.domain, integer)}`, variablesOfSet(statement.domain)),
    schedule: map("", times),
    body: writeBody(statement.body, spell),
    accesses: accesses.every((access) => access !== undefined)
      ? [...new Map(accesses.map((access) => [access.kind + access.relation, access])).values()]
      : undefined,
  };
}
