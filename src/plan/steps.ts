/**
 * The registry of steps. The planner looks at them from the top, and stops at a kind that is unbeatable for the nest.
 * Where two cost the same, the lower one wins, so the plainest stand last.
 */
import { bordersStep } from "./steps/borders.js";
import { embedStep } from "./steps/embed.js";
import { lockstepStep } from "./steps/lockstep.js";
import { loopStep } from "./steps/loop.js";
import { orderedLanesStep } from "./steps/ordered-lanes.js";
import { outerLanesStep } from "./steps/outer-lanes.js";
import { pairStep } from "./steps/pair.js";
import { registersStep } from "./steps/registers.js";
import { searchStep } from "./steps/search.js";
import { sinkStep } from "./steps/sink.js";
import { splitStep } from "./steps/split.js";
import { streamStep } from "./steps/stream.js";
import { tileAroundStep } from "./steps/tile-around.js";
import { tileStep } from "./steps/tile.js";
import { unrollInnerStep } from "./steps/unroll-inner.js";

export const STEPS = [
  streamStep,
  pairStep,
  outerLanesStep,
  sinkStep,
  registersStep,
  tileAroundStep,
  tileStep,
  embedStep,
  bordersStep,
  splitStep,
  searchStep,
  lockstepStep,
  orderedLanesStep,
  unrollInnerStep,
  loopStep,
] as const;
