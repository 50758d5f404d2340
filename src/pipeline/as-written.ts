/** Messages about a region's loops speak of those that the user wrote. */
import { reindexingsOf } from "../ir/reindexed.js";
import type { Scop } from "../ir/scop.js";
import type { Job } from "../api/request.js";
import { analyze } from "./prepare.js";
import type { PlanSite } from "../plan/site.js";

/** The root itself, unless its variables were changed. */
export function rootAsWritten(root: PlanSite, source: Scop, job: Job): PlanSite {
  return reindexingsOf(root.setting.model.scop).length > 0 ? analyze(source, "statements", job) : root;
}
