/** The schedule tree of a nest at each stage. */
import type { JSX } from "preact";
import type { RegionReport } from "../../../src/api/report.js";
import { useRemembered } from "../state/storage.js";
import { Tabs } from "../tabs.js";

export const STAGES = { original: "As written", rescheduled: "After reordering", final: "Final" };
export type Stage = keyof typeof STAGES;

export function Trees({ region: { trees } }: { region: RegionReport }): JSX.Element {
  const [stage, setStage] = useRemembered("tab", "stage", "final", Object.keys(STAGES) as Stage[]);
  if (!trees) return <p class="empty">This loop was left alone before it had a tree.</p>;
  return (
    <>
      <p class="lead">
        The order in which the statements run, in the notation of isl. A <code>schedule</code> is a run of nested loops,
        and a <code>sequence</code> runs its parts one after another.
      </p>
      <Tabs id="stage" label="Stage" titles={STAGES} current={stage} onPick={setStage} />
      <pre id="stage" role="tabpanel" aria-labelledby={`stage-${stage}`} tabIndex={0}>
        {trees[stage]}
      </pre>
    </>
  );
}
