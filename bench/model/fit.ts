/**
 * Fits the cost model's constants to the stored timings, without the nests that are held out. A residual is the logarithm
 * of the ratio between an expected and a measured speed-up. The source's own times count too, since they fix the scale.
 */
import { repeatedAt } from "../../src/machine/corners.js";
import { estimateCycles } from "../../src/machine/cost.js";
import { onTarget } from "../../src/machine/model.js";
import type { Target } from "../../src/machine/target.js";
import { targetOf } from "../../src/machine/targets.js";
import { sourceCycles } from "../../src/plan/source.js";
import { withoutThreads } from "../../src/plan/variants.js";
import { quantileOf } from "../results.js";
import { formatRatio, layOut } from "../table.js";
import { behindSource, choicesOf, NOISE, shareOfBest, type Choice } from "./choice.js";
import { constantIn, CONSTANTS, scaled } from "./constants.js";
import { leastSquares } from "./least-squares.js";
import type { Nest } from "./nests.js";
import { planNests, type PlannedNest } from "./plans.js";
import type { Timings } from "./store.js";

/** The files hold no clock rate, which a virtual machine does not tell. It only sets the scale of all constants. */
const CYCLES_PER_NANOSECOND = 3.5;

interface Errors {
  readonly times: number[];
  readonly speedUps: number[];
}

/** The plans stay as they are, and so do the prices that their steps give. */
function errorsOf({ root, values, nanoseconds, variants }: PlannedNest, exponents: readonly number[]): Errors {
  const target = scaled(root.setting.model.target, exponents);
  const [shared, alone] = [target, { ...target, cores: 1 }].map((own) => onTarget(root.setting.model, own));
  const errors: Errors = { times: [], speedUps: [] };
  for (const [at, own] of values.entries()) {
    const sizes = { values: own, known: new Set(own.keys()) };
    const [several, one] = [repeatedAt(shared!, sizes), repeatedAt(alone!, sizes)];
    // The guard's scans are taken off the source, and may leave nothing of it.
    const source = Math.max(1, sourceCycles(root, one));
    errors.times.push(Math.log(source / CYCLES_PER_NANOSECOND / nanoseconds[at]!));
    for (const { plan, one: measured, all } of variants) {
      const { tree, prices } = plan;
      const serial = estimateCycles({ ...one, prices }, withoutThreads(tree));
      errors.speedUps.push(Math.log(source / serial / measured[at]!));
      if (!all) continue;
      // The runtime leaves a team alone where that is faster.
      const cycles = Math.min(serial, estimateCycles({ ...several, prices }, tree));
      errors.speedUps.push(Math.log(source / cycles / Math.max(all[at]!, measured[at]!)));
    }
  }
  return errors;
}

const UNCHANGED = CONSTANTS.map(() => 0);

function figuresOf(heading: string, planned: readonly PlannedNest[], choices: readonly Choice[]): string[] {
  const errors = planned.map((nest) => errorsOf(nest, UNCHANGED));
  const factorOf = (kind: keyof Errors, share: number): string =>
    formatRatio(
      Math.exp(
        quantileOf(
          errors.flatMap((own) => own[kind].map(Math.abs)),
          share,
        ),
      ),
    );
  return [
    heading,
    String(planned.length),
    factorOf("times", 0.5),
    factorOf("speedUps", 0.5),
    factorOf("speedUps", 0.9),
    `${(100 * shareOfBest(choices)!).toFixed(0)}%`,
    `${behindSource(choices).length} of ${choices.length}`,
  ];
}

const FIGURES = [
  "figure",
  "nests",
  "median error of the source's time",
  "median error of a speed-up",
  "its ninth decile",
  "the choice's share of the best",
  `choices below ${formatRatio(NOISE)}`,
];

/** Columns of figures, and a list of the choices that are behind the source. */
function summaryOf(title: string, planned: readonly PlannedNest[]): { columns: string[][]; behind: string } {
  const choices = planned.flatMap(choicesOf);
  const columns = [false, true].flatMap((isHeldOut) => {
    const own = planned.filter(({ nest }) => nest.isHeldOut === isHeldOut);
    const chosen = choices.filter(({ nest }) => nest.isHeldOut === isHeldOut);
    return own.length > 0 ? [figuresOf(`${isHeldOut ? "held out" : "others"}, ${title}`, own, chosen)] : [];
  });
  const lines = behindSource(choices).map(({ label, speedUp }) => `- ${label}: ${formatRatio(speedUp)}`);
  return { columns, behind: [`Behind the source, ${title}: ${lines.length}.`, ...lines].join("\n") };
}

/** As Markdown: the constants, and how well the model does with today's and with the fitted ones. */
export async function fit(nests: readonly Nest[], all: readonly Timings[], iterations: number): Promise<string> {
  const planAll = async (adjust?: (target: Target) => Target): Promise<PlannedNest[]> => {
    const planned: PlannedNest[] = [];
    for (const timings of all) planned.push(...(await planNests(nests, timings, adjust)));
    return planned;
  };
  const today = await planAll();
  const before = summaryOf("today", today);
  if (iterations === 0) return [layOut([FIGURES, ...before.columns]), before.behind].join("\n\n");
  const fitted = today.filter(({ nest }) => !nest.isHeldOut);
  if (fitted.length === 0) throw new Error("no nest has stored timings and is not held out");
  const residualsAt = (exponents: readonly number[]): number[] =>
    fitted.flatMap((nest) => Object.values(errorsOf(nest, exponents)).flat() as number[]);
  const exponents = leastSquares(CONSTANTS.length, residualsAt, iterations);
  const adjust = (target: Target): Target => scaled(target, exponents);
  const target = targetOf(all[0]!.machine);
  const valuesIn = (own: Target): string[] =>
    CONSTANTS.map((path) => String(Number(constantIn(own, path).toPrecision(2))));
  const after = summaryOf("fitted", await planAll(adjust));
  return [
    layOut([
      ["constant", ...CONSTANTS],
      ["today", ...valuesIn(target)],
      ["fitted", ...valuesIn(adjust(target))],
    ]),
    layOut([FIGURES, ...before.columns, ...after.columns]),
    before.behind,
    after.behind,
  ].join("\n\n");
}
