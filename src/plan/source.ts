/**
 * The price of the source as a C compiler builds it: its loops as they were written, the short ones written out, and
 * vectors where it can have them.
 */
import { mapAction } from "../ir/action.js";
import { isTest, isTruth, mapOperands, type Expression } from "../ir/expression.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop, Statement } from "../ir/scop.js";
import { allocationCycles } from "../machine/allocations.js";
import { unswitches } from "../machine/cases.js";
import { estimateCycles } from "../machine/cost.js";
import { atSizes, onTarget, type CostModel } from "../machine/model.js";
import { heaviestIn, instancesIn } from "../machine/position.js";
import { scanCycles } from "../machine/scans.js";
import type { Target } from "../machine/target.js";
import { keepLoop } from "../transform/keep-loop.js";
import { composed, plannerOf } from "./planner.js";
import type { PlanSite } from "./site.js";
import { LEAST_INSTANCES } from "./size-guards.js";
import { unrolledUpTo } from "./steps/unroll-inner.js";

interface Source {
  readonly tree: ScheduleTree;
  readonly model: CostModel;
  /** For the tests that stay in its loops, and that we would take out. */
  readonly factor: number;
  readonly onTargets: Map<Target, CostModel>;
}

/** The C compiler sees the branches that we have taken out, and splits no border off for a subscript with cases. */
function withBranches(statements: CostModel["statements"]): CostModel["statements"] {
  const computed = (subscript: Expression): Expression =>
    subscript.kind === "conditional"
      ? { kind: "convert", type: subscript.type, operand: subscript, implicit: true }
      : subscript;
  const lazy = (given: Expression): Expression => {
    const node = mapOperands(given, lazy);
    if (node.kind === "conditional") return { ...node, eager: false };
    if (node.kind === "element") return { ...node, subscripts: node.subscripts.map(computed) };
    const joins = node.kind === "binary" && isTest(node) && !isTruth(node);
    return joins ? { ...node, operator: node.operator === "&" ? "&&" : "||" } : node;
  };
  const bodyOf = ({ body }: Statement): Statement["body"] => body.map((action) => mapAction(action, lazy));
  return new Map([...statements].map(([id, statement]) => [id, { ...statement, body: bodyOf(statement) }]));
}

function compiled(root: PlanSite): Source {
  const { model, options } = root.setting;
  const { scop, target } = model;
  const asItIs = plannerOf((nest, site, plan) =>
    composed(
      site,
      plan,
      (inner) =>
        (options.vectors ? unrolledUpTo(target.compiler.unrolledStatements, nest, site, true) : undefined) ??
        keepLoop(false, nest, site, inner)!,
    ),
  );
  return {
    tree: asItIs(scop.schedule, root).tree,
    model: {
      ...model,
      statements: withBranches(model.statements),
      splitsSums: false,
      ownVectors: false,
      isSource: true,
      prices: undefined,
      loopFacts: new Map(),
    },
    factor: unswitches(model) ? target.compiler.caseFactor : 1,
    onTargets: new Map(),
  };
}

/** AVX-512 has a mask for each operation. We don't count on the compiler's use of that, but the source may get it. */
function atItsBest(target: Target): Target {
  return { ...target, compiler: { ...target.compiler, masksBranches: target.vectorBytes >= 64 } };
}

const knownSources = new WeakMap<Scop, Source>();

/**
 * What a variant must beat on one thread, at the sizes and on the machine of `model`: the source's time, less what our
 * guard takes to look at index arrays.
 */
export function sourceCycles(root: PlanSite, model: CostModel = root.setting.model): number {
  const written = root.setting.written ?? root;
  const { scop } = written.setting.model;
  if (!knownSources.has(scop)) knownSources.set(scop, compiled(written));
  const source = knownSources.get(scop)!;
  const { target, sizes, resident, colliding } = model;
  const vectorBytes = Math.min(target.vectorBytes, model.sourceVectorBytes ?? Infinity);
  if (!source.onTargets.has(target))
    source.onTargets.set(target, onTarget(source.model, atItsBest({ ...target, vectorBytes })));
  const own = atSizes({ ...source.onTargets.get(target)!, resident, colliding }, sizes);
  return Math.max(0, source.factor * estimateCycles(own, source.tree) + allocationCycles(own) - scanCycles(model));
}

/** What bounds the source's speed: too little work, memory, a chain of operations, its vector or its scalar units. */
export type Limit = "size" | "memory" | "chain" | "vectors" | "scalars";

/** A part of the machine is a limit if the source would take less than this share of its time without it. */
const TELLING_SHARE = 0.7;

export function limitOf(root: PlanSite): Limit {
  const { model } = root.setting;
  const { target } = model;
  if (instancesIn(model.root.get(heaviestIn(model.root))!) < LEAST_INSTANCES.plain) return "size";
  const cached = (changes: Partial<Target>): number =>
    sourceCycles(root, { ...model, resident: 0, target: { ...target, ...changes } });
  const arithmetic = sourceCycles(root, { ...model, resident: 0 });
  if (arithmetic < TELLING_SHARE ** 2 * sourceCycles(root)) return "memory";
  const latency = { ...target.core.latency, float: 0, division: 0, storeToLoad: 0 };
  if (cached({ core: { ...target.core, latency } }) < TELLING_SHARE * arithmetic) return "chain";
  return arithmetic < TELLING_SHARE * cached({ vectorBytes: 1 }) ? "vectors" : "scalars";
}
