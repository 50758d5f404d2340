/** Whether the order of a Scop respects dependences that were given apart from it. */
import { primed, priming, type Dependence } from "../../../ir/dependence.js";
import { groupBy } from "../../../ir/groups.js";
import { iteratorNames, statementNamed, type Scop } from "../../../ir/scop.js";
import { equal, lessThan, substitute, type Constraint } from "../../../polyhedral/affine.js";
import { constrain, intersect, samplePoint, setOf, substituteSet } from "../../../polyhedral/set.js";
import type { Model } from "./model.js";
import { routesOf, type Route } from "./routes.js";

/** A pair of instances that runs in the wrong order, as a sentence. An instance may depend on itself. */
export function brokenDependence({ scop, origins }: Model, dependences: readonly Dependence[]): string | undefined {
  const routes = groupBy(routesOf(scop.schedule), ({ statement }) => origins.get(statement)!.name);
  for (const { source, target, constraints } of dependences) {
    for (const first of routes.get(source.statement) ?? []) {
      for (const second of routes.get(target.statement) ?? []) {
        const example = reversedPair(scop, first, second, constraints);
        if (example)
          return `${target.statement}[${example.after}] runs before ${source.statement}[${example.before}]${example.when}`;
      }
    }
  }
  return undefined;
}

function reversedPair(
  scop: Scop,
  first: Route,
  second: Route,
  constraints: readonly Constraint[],
): { before: string; after: string; when: string } | undefined {
  const [source, target] = [statementNamed(scop, first.statement), statementNamed(scop, second.statement)];
  const prime = priming(iteratorNames(target));
  let tied = intersect(setOf(constraints), source.domain, substituteSet(target.domain, prime));
  for (const [at, time] of first.times.entries()) {
    const later = substitute(second.times[at]!, prime);
    const point = samplePoint(constrain(tied, [lessThan(later, time)]));
    if (point) {
      const values = (names: readonly string[]): string => names.map((name) => point.get(name) ?? 0).join(", ");
      const sizes = scop.parameters.flatMap(({ name }) => (point.has(name) ? [`${name} = ${point.get(name)}`] : []));
      const when = sizes.length > 0 ? ` where ${sizes.join(", ")}` : "";
      return { before: values(iteratorNames(source)), after: values(iteratorNames(target).map(primed)), when };
    }
    tied = constrain(tied, [equal(later, time)]);
  }
  return undefined;
}
