/** From a schedule tree to the loop AST that the back ends print. */
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { lower } from "../codegen/lower/generate.js";
import { runPasses, type Generated } from "../codegen/passes/index.js";
import type { PassSettings } from "../codegen/passes/pass.js";

export function generateAst(scop: Scop, tree: ScheduleTree, settings: PassSettings, stackBytes?: number): Generated {
  return runPasses(scop, lower(scop, tree, stackBytes), settings);
}
