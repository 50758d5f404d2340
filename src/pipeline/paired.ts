/** Tells the planner which statements can get paired instructions. The pass that pairs knows best, so it has a trial run. */
import type { Job } from "./request.js";
import { familiesOf, mayPair, pairedStatements } from "../codegen/passes/dsp/index.js";
import { expressionsOf } from "../ir/action.js";
import { originOf, type Statement } from "../ir/scop.js";
import { applyStep, plannerOf } from "../plan/planner.js";
import { withOptions, type PlanSite } from "../plan/site.js";
import { attempt } from "../polyhedral/budget.js";
import { contractTemporaries } from "../transform/contract.js";
import { sourceLoopOf } from "../transform/site.js";
import { budgetsOf } from "./budgets.js";
import { finish } from "./finish.js";
import { mayUsePairing } from "./lowering.js";

export function withPairing(root: PlanSite, job: Job): PlanSite {
  const { scop, statements, options } = root.setting;
  const [family] = mayUsePairing(job) && options.reorders ? familiesOf(job.target) : [];
  if (!family || !mayPair(scop.statements.flatMap(({ body }) => expressionsOf(body)))) return root;
  const found = attempt(budgetsOf(job).build, () => {
    const all = withOptions(root, { pairing: { family, statements: new Set(statements.keys()) } });
    const pairAll = plannerOf((nest, site, plan) =>
      applyStep({ kind: "pair", threads: false }, nest, site, plan, false)!,
    );
    const tree = contractTemporaries(pairAll(scop.schedule, all).tree, root);
    return pairedStatements(finish({ tree, notes: [], isUnconditional: true }, root, job).program!.body);
  });
  // Of several statements that add to one sum, one gets the instructions of all.
  const loops = new Set(scop.statements.filter((statement) => found?.has(originOf(statement))).map(sourceLoopOf));
  const isPaired = (statement: Statement): boolean =>
    found?.has(originOf(statement)) || (loops.has(sourceLoopOf(statement)) && mayPair(expressionsOf(statement.body)));
  const paired = scop.statements.filter(isPaired).map(({ id }) => id);
  return withOptions(root, { pairing: { family, statements: new Set(paired) } });
}
