/** The guard's test of the sizes: whether one of a plan's trees should beat the source, on one thread or on several. */
import { allOf, anyOf, FALSE, TRUE } from "../ir/condition.js";
import { expressionKey, type Expression } from "../ir/expression.js";
import type { LoopProgram } from "../ir/loop-ast.js";
import { EVERYWHERE, whenAdmitted, type Admission } from "./admission.js";
import { conditionOfSpans, neededSpans, type Version } from "./short-loops.js";
import type { PlanSite } from "./site.js";
import { LEAST_INSTANCES, whenLarge, whenThreaded } from "./size-guards.js";
import type { PricedRewrite } from "./step.js";

/** Its parallel loops have their thresholds. */
interface FinishedPlan extends PricedRewrite {
  readonly admission?: Admission;
  readonly versions?: readonly Version[];
  readonly hasBuffers: boolean;
}

export function whenWorthwhile(
  { tree, admission = { alone: EVERYWHERE }, versions = [], leastInstances, hasBuffers }: FinishedPlan,
  root: PlanSite,
  mayAskForThreads: boolean,
): Pick<LoopProgram, "worthwhile" | "needsThreads" | "leastThreads" | "sizesFor"> {
  const least = { ...LEAST_INSTANCES, ...leastInstances }[hasBuffers ? "buffered" : "plain"];
  const large = whenLarge(root.setting.model, least) ?? TRUE;
  const main = { tree, admission, condition: conditionOfSpans(neededSpans(tree, root)) };
  const cases = [main, ...versions].map(({ tree: own, condition, admission: { alone, shared } }) => {
    const [one, several] = [alone, shared].map((admitted) => whenAdmitted(admitted, condition)) as [
      Expression,
      Expression,
    ];
    const adds = expressionKey(one) !== expressionKey(several);
    return { one, several: adds ? allOf([several, whenThreaded(own) ?? large]) : FALSE };
  });
  const [one, several] = [anyOf(cases.map(({ one }) => one)), anyOf(cases.map(({ several }) => several))];
  const needs = { needsThreads: mayAskForThreads, leastThreads: admission.leastThreads };
  const unless = (always: Expression): Expression | undefined => (always === TRUE ? undefined : always);
  const { threaded } = root.setting.scop;
  if (one === FALSE) return { worthwhile: unless(several), ...needs };
  if (several === FALSE || !mayAskForThreads || one === TRUE)
    return { worthwhile: unless(anyOf([allOf([one, large]), one === TRUE ? FALSE : several])) };
  // Only where the source starts threads too do ours pay for less work than one thread does.
  return threaded
    ? {
        worthwhile: unless(anyOf([allOf([one, large]), several])),
        ...needs,
        sizesFor: { one, several: TRUE },
      }
    : { worthwhile: unless(large), ...needs, sizesFor: { one, several } };
}
