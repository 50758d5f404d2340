/** The rules of a SARIF log, with the descriptions and the help that GitHub's code scanning requires. */
import { DIRECTED_REASONS } from "../../ir/reasons/directed.js";
import { EXCHANGE_REASONS } from "../../ir/reasons/exchange.js";
import { FRONTEND_REASONS } from "../../ir/reasons/frontend.js";
import { OPTIMIZER_REASONS } from "../../ir/reasons/optimizer.js";

interface RuleGroup {
  readonly summaries: Readonly<Record<string, string>>;
  readonly level: "error" | "note";
  readonly consequence: string;
  readonly advice: string;
}

const EXPLAIN = "`loopwright explain FILE` shows the cause in the source, and a way out where there is one.";

const GROUPS: readonly RuleGroup[] = [
  {
    summaries: {
      "no-longer-optimized": "The baseline records the nest as optimized, and it no longer is.",
      "no-longer-parallel": "The baseline records the nest as parallel, and it no longer is.",
    },
    level: "error",
    consequence: "The program computes the same, but may have become slower.",
    advice: `${EXPLAIN} To accept the loss, run \`loopwright check\` with \`--update-baseline\` and commit the baseline.`,
  },
  {
    summaries: { ...FRONTEND_REASONS, ...EXCHANGE_REASONS },
    level: "note",
    consequence: "loopwright cannot model the nest, so it is compiled as it is written.",
    advice: `This is no fault in the program, and matters only if the nest takes much of its time. ${EXPLAIN}`,
  },
  {
    summaries: OPTIMIZER_REASONS,
    level: "note",
    consequence:
      "This bears on how loopwright treats a nest that it has modelled; the nest may still be optimized in other ways.",
    advice: `${EXPLAIN} It also lists what was done to the nest.`,
  },
  {
    summaries: DIRECTED_REASONS,
    level: "note",
    consequence: "loopwright does not follow that direction.",
    advice: `Correct or remove the pragma or the option. ${EXPLAIN}`,
  },
];

export function ruleOf(id: string): object {
  const { summaries, level, consequence, advice } = GROUPS.find((group) => id in group.summaries)!;
  const description = `${summaries[id]} ${consequence}`;
  const help = `${description}\n\n${advice}`;
  return {
    id,
    name: id.replace(/(?:^|-)(\w)/g, (_match, letter: string) => letter.toUpperCase()),
    shortDescription: { text: summaries[id] },
    fullDescription: { text: description },
    help: { text: help, markdown: help },
    defaultConfiguration: { level },
    properties: {
      tags: ["performance"],
      precision: "very-high",
      "problem.severity": level === "error" ? "error" : "recommendation",
    },
  };
}
