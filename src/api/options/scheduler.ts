/** Options on the order of the loops. */
import { Type } from "@sinclair/typebox";
import { oneOf } from "../validation.js";
import { offByDefault, onByDefault } from "./kinds.js";

/** Above this, the solver's floating-point answers would too often fail their recheck in integers. */
export const SOLVER_BOUND = 1000;
const DEFAULT_WORK_BUDGET = 5_000_000;

const bound = { minimum: -1, maximum: SOLVER_BOUND, default: 20 };
const LIFTED = `-1 stands for the solver's bound, ${SOLVER_BOUND}.`;

export const SCHEDULER_OPTIONS = {
  reschedule: onByDefault("Let the scheduler look for new loops; without it, all starts from the source's loops."),
  fusion: oneOf(["model", "greedy", "smart", "none"], {
    default: "model",
    description: "Which nests to fuse: as the cost model likes, all that can be, those that lose nothing, or none.",
  }),
  optimizeFor: oneOf(["all", "raw"], {
    default: "all",
    description: "The dependences to shorten: all, or only read-after-write ones. All stay respected.",
  }),
  simplifyDependences: onByDefault("Drop each dependence that lies inside another before scheduling."),
  maxCoefficient: Type.Integer({ ...bound, description: `The largest factor of a counter in a new loop; ${LIFTED}` }),
  maxConstant: Type.Integer({ ...bound, description: `The largest shift of a statement; ${LIFTED}` }),
  maximizeBands: onByDefault("Make bands as deep as can be; without it, a band ends before a loop that needs skew."),
  outerCoincidence: offByDefault("Start each band with a parallel loop, or else leave its first loop alone."),
  workBudget: Type.Integer({
    minimum: 1,
    maximum: 1e12,
    default: DEFAULT_WORK_BUDGET,
    description: "The operations on integer sets that one stage of a region may take. A few million take a second.",
  }),
  pragmas: onByDefault("Follow the pragmas that direct loops."),
  loopSchedule: Type.String({
    minLength: 1,
    maxLength: 2 ** 20,
    description: "A whole schedule in isl notation, to be checked and followed.",
    examples: ["{ S0[i, j] -> [j, i] }"],
  }),
};
