/** The SCoPs of a file in JSCoP, OpenScop or isl notation, ready to be reordered. */
import { at } from "../frontend/formats/isl/document.js";
import { modelOf, timesIn, withTimes, type Model } from "../frontend/formats/isl/model.js";
import type { IslProblem } from "../frontend/formats/isl/read.js";
import { orUnsupported, Unsupported, type Relations } from "../frontend/formats/isl/relations.js";
import { brokenDependence } from "../frontend/formats/isl/validity.js";
import { readJscop, type JscopScop } from "../frontend/formats/jscop/read.js";
import { findRows } from "../frontend/formats/jscop/rows.js";
import { withUnknownEffects } from "../frontend/formats/openscop/effects.js";
import { coordinatesOf, relationsOf, type Coordinates } from "../frontend/formats/openscop/read.js";
import { parseOpenScop, type ScopSyntax } from "../frontend/formats/openscop/syntax.js";
import { declarationsOf, typedScop } from "../frontend/formats/openscop/typed.js";
import type { Scop } from "../ir/scop.js";
import type { Span } from "../ir/source.js";
import type { Constraint } from "../polyhedral/affine.js";
import { attempt, withBudget } from "../polyhedral/budget.js";
import { outputOf } from "../api/outputs.js";
import type { Job } from "./request.js";
import { computeSchedule, loadSolver } from "../schedule/index.js";
import { budgetsOf } from "./budgets.js";

export interface Modelled {
  /** As the file has them. */
  readonly relations: Relations;
  readonly model: Model;
  /** What the model assumes of the parameters beyond the file's context. */
  readonly assumption?: readonly Constraint[];
  /** Set where nothing is known of what the statements do. */
  readonly isFixed?: boolean;
}

export interface Entry {
  readonly name: string;
  readonly span: Span;
  readonly reading: Modelled | Unsupported;
  readonly jscop?: JscopScop;
  readonly openScop?: ScopSyntax;
  readonly coordinates?: Coordinates;
}

function jscopEntries(job: Job): Entry[] {
  return readJscop(job.text, job.path).map((jscop) => {
    const { name, span, relations } = jscop;
    if (relations instanceof Unsupported) return { name, span, reading: relations, jscop };
    // Only JSCoP can carry the old schedule along for where the assumption fails.
    const rows = outputOf(job.options).isForPolly
      ? attempt(budgetsOf(job).analysis, () => findRows(relations))
      : undefined;
    const read = (): Modelled => ({
      relations,
      model: modelOf(rows?.relations ?? relations),
      assumption: rows?.assumption,
    });
    return { name, span, reading: orUnsupported(jscop, read), jscop };
  });
}

function openScopEntries(scops: readonly ScopSyntax[]): Entry[] {
  return scops.map((openScop, position) => {
    const name = position === 0 ? "scop" : `scop${position + 1}`;
    const reading = orUnsupported(openScop, (): Modelled => {
      const relations = relationsOf(openScop, name);
      return { relations, model: modelOf(withUnknownEffects(relations)) };
    });
    return { name, span: openScop.span, reading, openScop, coordinates: coordinatesOf(openScop) };
  });
}

/** Where the input has dependences and no schedule, the scheduler finds the order that stands for the source's. */
async function islReading(
  { relations, validity, hasSchedule, mayReorder }: IslProblem,
  job: Job,
): Promise<Modelled | Unsupported> {
  const model = orUnsupported(relations, () => modelOf(relations));
  if (model instanceof Unsupported) return model;
  if (!validity) return { relations, model, isFixed: !mayReorder };
  const { dependences, origin } = validity;
  const bounded = <T>(work: () => T): T => at(origin, () => withBudget(budgetsOf(job).build, work));
  const broken = bounded(() => brokenDependence(model, dependences));
  if (broken === undefined) return { relations, model };
  if (hasSchedule) origin.fail(`the schedule breaks a dependence: ${broken}`);
  const solver = await loadSolver();
  return bounded(() => {
    const tree = computeSchedule(model.scop, dependences, { fusion: "none" }, solver);
    const ordered = withTimes(relations, timesIn(model, tree));
    const found = modelOf(ordered);
    const still = brokenDependence(found, dependences);
    if (still !== undefined) origin.fail(`no order was found that respects all dependences; in the closest, ${still}`);
    return { relations: ordered, model: found };
  });
}

/** OpenScop with our declarations gives Scops with typed bodies, unless only a new scattering is wanted. */
export async function readExchange(job: Job): Promise<{ entries: Entry[] } | { typed: Scop[] }> {
  if (job.language === "jscop") return { entries: jscopEntries(job) };
  if (job.language === "isl") {
    const { readIsl } = await import("../frontend/formats/isl/read.js");
    const entries: Entry[] = [];
    for (const problem of readIsl(job.text, job.path))
      entries.push({
        name: problem.relations.name,
        span: problem.relations.span,
        reading: await islReading(problem, job),
      });
    return { entries };
  }
  const scops = parseOpenScop(job.text, job.path);
  if (outputOf(job.options).rewrites === job.language || !scops.every(declarationsOf))
    return { entries: openScopEntries(scops) };
  const names = new Set<string>();
  const typed = scops.map((syntax) => {
    const scop = orUnsupported(syntax, () =>
      typedScop(syntax, relationsOf(syntax, "scop"), names, job.target.dataModel),
    );
    if (scop instanceof Unsupported) throw scop;
    return scop;
  });
  return { typed };
}
