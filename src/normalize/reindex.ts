/**
 * Changes of variables after which each iterator plays one role, since the planner reasons about iterators: it looks
 * for one that moves the written cell, and others that only add terms.
 *
 * Invariant: the instances map one to one and touch the same memory, and two that conflict keep their order. Each
 * statement remembers the user's loops in `written`. Counters' final values are functions of the parameters, and stay.
 */
import { reindexingsOf } from "../ir/reindexed.js";
import type { Scop } from "../ir/scop.js";
import { joinBlocks } from "./reindex/blocks.js";
import { loopsOf, withWritten, type Loop } from "./reindex/change.js";
import { gather } from "./reindex/gathers.js";
import { shiftWindow } from "./reindex/windows.js";

/** The Scop with this one of its loops changed, or undefined where the rule is not for it. */
type Rule = (scop: Scop, loop: Loop, loops: readonly Loop[]) => Scop | undefined;

/** Tries each loop once, from the outside in. */
function applyRule(source: Scop, rule: Rule): Scop {
  let [scop, loops] = [source, loopsOf(source)];
  for (let at = 0; at < loops.length; at++) {
    const result = rule(scop, loops[at]!, loops);
    if (!result) continue;
    const count = loops.length;
    [scop, loops] = [result, loopsOf(result)];
    at -= count - loops.length;
  }
  return scop;
}

function applyRules(scop: Scop, rules: readonly Rule[]): Scop {
  const start = reindexingsOf(scop).length > 0 ? scop : withWritten(scop);
  const result = rules.reduce(applyRule, start);
  return result === start ? scop : result;
}

/** For a Scop whose temporaries are as written. Gives the Scop itself where no rule applies. */
export function reindex(scop: Scop): Scop {
  return applyRules(scop, [shiftWindow, joinBlocks]);
}

/** For a Scop that has lost the scalars it can do without, which may have stood between its loops. */
export function reindexExpanded(scop: Scop): Scop {
  return applyRules(scop, [joinBlocks, gather]);
}
