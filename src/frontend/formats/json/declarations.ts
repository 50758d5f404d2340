/** The parameters and arrays of a JSON SCoP. */
import { isKeywordOfC, isReservedInC } from "../../../ir/c-names.js";
import type { Expression } from "../../../ir/expression.js";
import type { Layout, Parameter, ScopArray } from "../../../ir/scop.js";
import type { DataModel, ScalarType } from "../../../ir/types.js";
import { mentions } from "../../../polyhedral/affine.js";
import { UNIVERSE } from "../../../polyhedral/set.js";
import { at } from "../isl/document.js";
import { ExpressionParser } from "./expression-parser.js";
import { readExtent } from "./notation.js";
import { quoted, type Place } from "./place.js";
import type { ArrayJson, DeclarationsJson } from "./schema.js";
import { Tokens } from "./tokens.js";
import { TYPE_WORD, typeNamed } from "./types.js";

export interface Declarations {
  readonly parameters: readonly Parameter[];
  /** A scalar is taken to be passed by value, until a statement turns out to write it. */
  readonly arrays: readonly ScopArray[];
}

export function checkName(name: string, taken: ReadonlySet<string>, place: Place): void {
  if (isKeywordOfC(name) || TYPE_WORD.test(name)) place.fail(`${quoted(name)} is a keyword or a type of C`);
  if (taken.has(name)) place.fail(`${quoted(name)} is declared twice`);
}

/** C text over the parameters alone. */
export function readOverParameters(
  text: string | number,
  parameters: readonly string[],
  model: DataModel,
  place: Place,
  role?: string,
): Expression {
  return at(place, () => {
    const tokens = new Tokens(`${text}`, place);
    const integers = new Set(parameters);
    const parser = new ExpressionParser(tokens, { integers, domain: UNIVERSE, arrays: new Map(), model });
    const value = role === undefined ? parser.expression() : parser.integer(role);
    tokens.expect("");
    return value;
  });
}

function readType(spelling: string, model: DataModel, place: Place): ScalarType {
  return (
    typeNamed(spelling, model) ?? place.fail(`${quoted(spelling)} is no arithmetic type of C, such as double or int`)
  );
}

export function readDeclarations(json: DeclarationsJson, model: DataModel, place: Place): Declarations {
  const entries = (json.parameters ?? []).map((entry) => (typeof entry === "string" ? { name: entry } : entry));
  const names = entries.map(({ name }) => name);
  const spelled = new Set([...names, ...json.arrays.map(({ name }) => name)]);
  const declared = new Set<string>();
  /** Gives the identifier in the generated function, which avoids the names of the C library. */
  const declare = (name: string, here: Place): string => {
    checkName(name, declared, here.at("name"));
    declared.add(name);
    if (!isReservedInC(name)) return name;
    let identifier = `user_${name}`;
    while (spelled.has(identifier)) identifier += "_";
    spelled.add(identifier);
    return identifier;
  };
  const parameters = entries.map(({ name, type: spelling = "int", typical, value }, position): Parameter => {
    const here = place.at("parameters").at(position);
    const type = readType(spelling, model, here.at("type"));
    if (type.kind === "float")
      here.at("type").fail("a parameter is an integer; declare any other value as an array without extents");
    const text = declare(name, here);
    if (value === undefined) return { name, value: { kind: "captured", type, text }, typical };
    if (entries[position]!.type !== undefined) here.at("type").fail("a parameter with a value has no type of its own");
    const earlier = names.slice(0, position);
    return { name, value: readOverParameters(value, earlier, model, here.at("value"), "a parameter"), typical };
  });
  const arrays = json.arrays.map((entry, position): ScopArray => {
    const here = place.at("arrays").at(position);
    const base = declare(entry.name, here);
    const extents = (entry.extents ?? entry.strides?.map(() => null) ?? []).map((extent, dimension) =>
      extent === null ? undefined : readExtent(extent, names, here.at("extents").at(dimension)),
    );
    extents.forEach((extent, dimension) => {
      const isSpelled = !entry.strides && !entry.rows && !entry.temporary;
      const computed = entries.find(({ name, value }) => value !== undefined && extent && mentions(extent, name));
      const where = here.at("extents").at(dimension);
      if (isSpelled && computed) where.fail(`${computed.name} has a value, so the function's signature cannot use it`);
      if (extent?.terms.length === 0 && extent.constant < 1) where.fail("an extent must be positive");
    });
    const layout = readLayout(entry, base, here, (text, where) =>
      readOverParameters(text, names, model, where, "a stride or an offset"),
    );
    const type = readType(entry.type, model, here.at("type"));
    return { name: entry.name, type, extents, layout, liveOut: !entry.temporary };
  });
  return { parameters, arrays };
}

function readLayout(
  entry: ArrayJson,
  base: string,
  place: Place,
  read: (text: string | number, place: Place) => Expression,
): Layout {
  const { extents = [], strides, offset, rows, temporary } = entry;
  if ([strides, rows, temporary].filter(Boolean).length > 1)
    place.fail("strides, rows and temporary exclude each other");
  if (offset !== undefined && !strides) place.at("offset").fail("an offset needs strides");
  if (temporary) return { kind: "temporary" };
  if (strides) {
    if (entry.extents && extents.length !== strides.length)
      place.at("strides").fail("expected one stride for each extent");
    return {
      kind: "flat",
      base,
      offset: offset === undefined ? undefined : read(offset, place.at("offset")),
      strides: strides.map((stride, dimension) => read(stride, place.at("strides").at(dimension))),
      suffix: "",
    };
  }
  if (rows)
    return extents.length >= 2
      ? { kind: "rows", base }
      : place.at("rows").fail("an array of rows has two or more extents");
  const unknown = extents.indexOf(null, 1);
  if (unknown > 0)
    place.at("extents").at(unknown).fail("only the first extent may be null, unless the array has strides");
  return extents.length === 0
    ? { kind: "scalar", place: base }
    : { kind: "nested", base, suffixes: extents.map(() => "") };
}

/** The user's functions by their names, each with the type of its result and then those of its operands. */
export function readFunctions(json: DeclarationsJson, model: DataModel, place: Place): Map<string, ScalarType[]> {
  const parameters = (json.parameters ?? []).map((entry) => (typeof entry === "string" ? entry : entry.name));
  const taken = new Set([json.name, ...parameters, ...json.arrays.map(({ name }) => name)]);
  const entries = (json.functions ?? []).map(
    ({ name, type, parameters: operands }, position): [string, ScalarType[]] => {
      const here = place.at("functions").at(position);
      checkName(name, taken, here.at("name"));
      taken.add(name);
      const read = (spelling: string, own: Place): ScalarType => {
        const scalar = readType(spelling, model, own);
        const isPassed = scalar.kind !== "bool" && [32, 64].includes(scalar.bits);
        return isPassed ? scalar : own.fail("a function takes and returns numbers of 32 or 64 bits");
      };
      return [
        name,
        [read(type, here.at("type")), ...operands.map((one, at) => read(one, here.at("parameters").at(at)))],
      ];
    },
  );
  return new Map(entries);
}
