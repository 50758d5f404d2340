/** The schedule of one statement. */
import type { Statement } from "../../../ir/scop.js";
import type { Affine } from "../../../polyhedral/affine.js";
import { setIn, type Tuple } from "../../../polyhedral/relation.js";
import { isEmpty } from "../../../polyhedral/set.js";
import { functionsOf } from "../isl/functions.js";
import { timeVariables } from "../isl/relations.js";
import { readMapFrom } from "./notation.js";
import type { Place } from "./place.js";

const LENGTH_LIMIT = 64;

export function readTimes(
  text: string,
  statement: Statement,
  tuple: Tuple,
  parameters: readonly string[],
  place: Place,
): readonly Affine[] {
  const map = readMapFrom(tuple, text, parameters, place);
  const output = map.parts[0]?.tuples[1] ?? place.fail("the schedule is empty");
  if (output.variables.length > LENGTH_LIMIT) place.fail(`a time has at most ${LENGTH_LIMIT} entries`);
  if (isEmpty(statement.domain)) return [];
  const time = timeVariables(output.variables.length);
  const functions = functionsOf(setIn(map, [tuple, { name: output.name, variables: time }]), time, statement.domain);
  if (typeof functions === "string" || functions.length > 1)
    return place.fail("expected one affine function that gives each instance of the domain one time");
  return functions[0]!.values;
}
