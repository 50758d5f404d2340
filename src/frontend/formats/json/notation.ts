/** Sets and maps in isl's notation inside JSON strings. The list of parameters in front of the braces is optional. */
import { variablesOf, type Affine } from "../../../polyhedral/affine.js";
import { parseAffine, parseConstraints, parseMap, parseSet } from "../../../polyhedral/notation.js";
import { setIn, type Tuple, type Union, type UnionMap, type UnionSet } from "../../../polyhedral/relation.js";
import { variablesOfSet, type IntegerSet } from "../../../polyhedral/set.js";
import { at, quoted } from "../isl/document.js";
import type { Place } from "./place.js";

function checkParameters(names: Iterable<string>, parameters: readonly string[], place: Place): void {
  for (const name of names) if (!parameters.includes(name)) place.fail(`${quoted(name)} is not a parameter`);
}

function readUnion<U extends Union>(
  parse: (text: string) => U,
  text: string,
  parameters: readonly string[],
  place: Place,
): U {
  const prefix = /^\s*\{/.test(text) ? `[${parameters.join(", ")}] -> ` : "";
  const union = at(place, () => parse(prefix + text), prefix.length);
  checkParameters(union.parameters, parameters, place);
  return union;
}

export function readSet(text: string, parameters: readonly string[], place: Place): UnionSet {
  return readUnion(parseSet, text, parameters, place);
}

/** All parts must start from the statement's tuple, whose name they may leave out. */
export function readMapFrom(statement: Tuple, text: string, parameters: readonly string[], place: Place): UnionMap {
  const map = readUnion(parseMap, text, parameters, place);
  const parts = map.parts.map(({ tuples: [input, output], set }) => {
    if ((input.name !== "" && input.name !== statement.name) || input.variables.length !== statement.variables.length) {
      place.fail(`expected a map from ${statement.name}[${statement.variables.join(", ")}], the tuple of the domain`);
    }
    return { tuples: [{ ...input, name: statement.name }, output] as const, set };
  });
  return { ...map, parts };
}

export function readExtent(text: string | number, parameters: readonly string[], place: Place): Affine {
  const extent = at(place, () => parseAffine(`${text}`));
  checkParameters(variablesOf(extent), parameters, place);
  return extent;
}

/** A bare formula, or a set without a tuple. */
export function readContext(text: string, parameters: readonly string[], place: Place): IntegerSet {
  if (text.includes("{")) {
    const union = readSet(text, parameters, place);
    if (union.parts.some(({ tuples }) => tuples.length > 0))
      place.fail("expected a condition on the parameters, without a tuple");
    return at(place, () => setIn(union, []));
  }
  const set = at(place, () => parseConstraints(text));
  checkParameters(variablesOfSet(set), parameters, place);
  return set;
}
