/**
 * Checks a finished program against its Scop as that was read, and so covers all that lies between: normalizations, the
 * plan, lowering, the passes and the guard. It shares with them only the set engine.
 *
 * Both run at small sizes on symbolic values, and must leave the same term in each live cell. Where data decides a branch
 * or a subscript, a sample of the data picks the path (Godefroid, Klarlund and Sen, "DART"). So a trial holds for all
 * data that takes the same path at those sizes. On the way, the output must stay in bounds, have no race, and let no
 * uninitialized value or new undefined operation matter.
 *
 * A new kind of expression or node needs one case in `expressions.ts` or `statements.ts`.
 */
import { TooComplex } from "../polyhedral/budget.js";
import { Arithmetic } from "./interpreter/arithmetic.js";
import { Coverage } from "./interpreter/coverage.js";
import { Fault, Undecided } from "./interpreter/findings.js";
import { Instances } from "./interpreter/instances.js";
import { Sizes, type Setting } from "./interpreter/sizes.js";
import { frameFor, runTrial, type Subject } from "./interpreter/trial.js";

export type { Subject };

export type Judgement =
  /** `reached` counts the branches and loop bodies that ran, of the `bodies` in the output. */
  | { readonly outcome: "same"; readonly trials: number; readonly reached: number; readonly bodies: number }
  | { readonly outcome: "different" | "undecided"; readonly message: string };

/** The instances that trials aim at, in turn. After the first few, only sizes that reach new code are run. */
const FIRST = { trials: 6, instances: [60, 250, 1000] };
const LATER = { attempts: 120, instances: [300, 2000, 12_000], total: 40_000 };

function describe({ sizes }: Setting): string {
  return sizes.size > 0 ? `with ${[...sizes].map(([text, value]) => `${text} = ${value}`).join(", ")}, ` : "";
}

function runTrials(subject: Subject, effort: number): Judgement {
  const { source, program, guard } = subject;
  const instances = new Instances(source);
  const sizes = new Sizes(source, program.scop, guard.conditions, instances);
  const coverage = new Coverage(program.body);
  let [trials, spent, cause] = [0, 0, "its guard admits no sizes that are small enough"];
  const attempt = (setting: Setting, mostSteps: number, mustGrow: boolean): void => {
    try {
      if (mustGrow && !coverage.wouldGrow(frameFor(setting, new Arithmetic(false, false)))) return;
      const listed = instances.list(setting.parameters, mostSteps);
      if (!listed) return;
      spent += listed.length;
      coverage.add(runTrial(subject, setting, listed));
      if (listed.length > 0) trials++;
    } catch (error) {
      if (error instanceof Fault) throw new Fault(describe(setting) + error.message);
      if (!(error instanceof Undecided)) throw error;
      cause = error.message;
    }
  };
  for (const setting of sizes.edges()) attempt(setting, LATER.instances[1]!, false);
  const enough = trials + FIRST.trials;
  for (let seed = 0; seed < effort * LATER.attempts && spent < effort * LATER.total; seed++) {
    const isFirst = trials < enough && seed < LATER.attempts / 2;
    if (!isFirst && trials > 0 && coverage.reached === coverage.bodies) break;
    const most = effort * (seed < 2 * FIRST.trials && isFirst ? FIRST : LATER).instances[seed % 3]!;
    const setting = sizes.draw(seed, most);
    if (setting) attempt(setting, 4 * most, !isFirst);
  }
  if (trials === 0) return { outcome: "undecided", message: cause };
  return { outcome: "same", trials, reached: coverage.reached, bodies: coverage.bodies };
}

/** `effort` multiplies the sizes and the number of trials. */
export function interpret(subject: Subject, effort: number = 1): Judgement {
  try {
    return runTrials(subject, effort);
  } catch (error) {
    if (error instanceof Fault) return { outcome: "different", message: error.message };
    if (error instanceof Undecided || error instanceof TooComplex)
      return { outcome: "undecided", message: error.message };
    throw error;
  }
}
