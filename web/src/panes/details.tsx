/** The tabs that look into one nest: its picture, its dependences, its schedule trees, and the statistics. */
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Findings } from "../findings.js";
import type { Range } from "../places.js";
import { useRemembered } from "../state/storage.js";
import type { Desk } from "../state/use-workspace.js";
import { TabPanel, Tabs } from "../tabs.js";
import { Dependences } from "./dependences.js";
import { PicturePane } from "./picture.js";
import { Statistics } from "./statistics.js";
import { Trees } from "./trees.js";

const TITLES = { picture: "Picture", dependences: "Dependences", trees: "Schedule tree", statistics: "Statistics" };
type Name = keyof typeof TITLES;

interface Props {
  readonly desk: Desk;
  readonly findings?: Findings;
  readonly show: (range: Range) => void;
}

export function Details({ desk, findings, show }: Props): JSX.Element {
  const [tab, setTab] = useRemembered("tab", "details", "picture", Object.keys(TITLES) as Name[]);
  const regions = findings?.inspection.report.regions ?? [];
  const at = findings?.workspace.picture.region ?? 0;
  const region = regions[at];
  const pick = (next: number): void =>
    desk.edit((workspace) => ({ ...workspace, picture: { region: next, sizes: {} } }));
  // An edit may have removed the chosen nest.
  useEffect(() => {
    if (!region && regions.length > 0 && at === desk.workspace.picture.region) pick(0);
  }, [findings]);

  const content = (): JSX.Element => {
    if (!findings || !region) return <p class="empty">{findings ? "There is no loop to show." : "No answer yet."}</p>;
    if (tab === "statistics") return <Statistics region={region} totals={findings.inspection.report.statistics!} />;
    if (region.status === "rejected")
      return (
        <p class="empty">
          There is nothing to show, because loopwright cannot tell what this loop does: {region.reasons[0]?.message}.
        </p>
      );
    if (tab === "picture") return <PicturePane desk={desk} findings={findings} region={region} />;
    return tab === "trees" ? <Trees region={region} /> : <Dependences findings={findings} show={show} />;
  };
  return (
    <section class="card details" aria-label="Details">
      <div class="bar">
        <Tabs id="details" label="Details" titles={TITLES} current={tab} onPick={setTab} />
        {regions.length > 1 && (
          <label class="field actions">
            Loop
            <select value={desk.workspace.picture.region} onChange={(event) => pick(Number(event.currentTarget.value))}>
              {regions.map((each, index) => (
                <option value={index}>
                  {each.function}, line {each.line}
                </option>
              ))}
            </select>
          </label>
        )}
      </div>
      <TabPanel id="details" current={tab}>
        {content()}
      </TabPanel>
    </section>
  );
}
