/** Lets the user direct a nest with a pragma or a whole schedule, and says whether that is legal. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isRefusal, type Findings } from "../findings.js";
import type { Range } from "../places.js";
import type { Trouble } from "../state/use-inspection.js";
import type { Desk } from "../state/use-workspace.js";
import { withOption } from "../state/workspace.js";
import { InputFault } from "./input-fault.js";
import { Remark, Steps } from "./summary.js";

const PRAGMAS = {
  "Swap two loops": "omp interchange",
  Tile: "omp tile sizes(4, 4)",
  Reverse: "omp reverse",
  Skew: "loopwright skew(1)",
  "Run on threads": "loopwright parallel",
  Unroll: "omp unroll partial(4)",
};

interface Props {
  readonly desk: Desk;
  readonly findings?: Findings;
  readonly trouble?: Trouble;
  readonly show: (range: Range) => void;
  readonly insert: (pragma: string, nest: Range) => void;
}

function Verdict({ findings, trouble, desk, show }: Props): JSX.Element {
  if (trouble?.kind === "input") return <InputFault {...trouble} show={show} />;
  if (!findings || trouble) return <p class="note">No answer yet.</p>;
  const { report, directed, picture } = findings.inspection;
  const result =
    findings.workspace.options.fp === "reassociate" ? "only rounding may differ" : "the result stays the same";
  const verdicts = report.regions.flatMap((region, at) => {
    const refusals = region.reasons.filter(isRefusal);
    if (refusals.length === 0 && !directed.includes(at)) return [];
    const where = report.regions.length > 1 && ` for the loop at line ${region.line}`;
    if (refusals.length === 0 && region.status === "optimized")
      return (
        <div class="note good">
          <b>
            Legal{where}: {result}
          </b>
          <Steps region={region} />
        </div>
      );
    const isIllegal = refusals.some(({ code }) => code === "illegal-transformation");
    return (
      <div class="note error">
        <b>
          {isIllegal ? "Not legal" : "Not applied"}
          {where}
          {isIllegal && ": the result could change"}
        </b>
        <ul class="notes">
          {(refusals.length > 0 ? refusals : region.reasons).map((reason) => (
            <Remark reason={reason} region={region} findings={findings} desk={desk} show={show} />
          ))}
        </ul>
        {picture?.broken && findings.workspace.picture.region === at && (
          <p>The picture shows this pair as a red arrow.</p>
        )}
      </div>
    );
  });
  if (verdicts.length > 0) return <>{verdicts}</>;
  return <p class="note">Here you will see whether your order keeps the result.</p>;
}

export function Directions(props: Props): JSX.Element {
  const { desk, findings, insert } = props;
  const [blank, setBlank] = useState("");
  const regions = findings?.inspection.report.regions ?? [];
  const at = findings?.workspace.picture.region ?? 0;
  const region = regions[at];
  const statements = findings?.inspection.dependences.regions[at]?.statements ?? [];
  const heading = region && regions.length > 1 ? `# region ${region.function}:${region.line}\n` : "";
  const type = (text: string): void => {
    const isBlank = text.trim() === "";
    setBlank(isBlank ? text : "");
    desk.edit((workspace) => withOption(workspace, "loopSchedule", isBlank ? undefined : text));
  };
  const schedule = desk.workspace.options.loopSchedule;
  return (
    <div class="directions">
      <h4>
        <label for="schedule">Type a schedule: when each statement runs</label>
      </h4>
      <textarea
        id="schedule"
        rows={Math.min(6, Math.max(2, (schedule ?? blank).split("\n").length))}
        spellcheck={false}
        autocapitalize="off"
        placeholder="{ S0[i, j] -> [j, i] }"
        value={schedule ?? blank}
        onInput={(event) => type(event.currentTarget.value)}
      />
      {schedule === undefined ? (
        <button class="link" disabled={!region?.trees} onClick={() => type(heading + region!.trees!.original)}>
          Start from the order of the source
        </button>
      ) : (
        <button class="link" onClick={() => type("")}>
          Remove the schedule
        </button>
      )}
      <div id="ruling" aria-live="polite">
        <Verdict {...props} />
      </div>
      <h4>Or put a pragma above the loop at the cursor</h4>
      <div class="row">
        {Object.entries(PRAGMAS).map(([title, words]) => (
          <button
            class="button"
            title={`#pragma ${words}`}
            disabled={!region}
            onClick={() => insert(`#pragma ${words}`, findings!.locator.rangeOf(region!))}
          >
            {title}
          </button>
        ))}
      </div>
      {statements.length > 0 && <h4>The names of the statements</h4>}
      <dl class="names">
        {statements.map((statement) => (
          <>
            <dt>
              {statement.id}[{statement.iterators.join(", ")}]
            </dt>
            <dd>{findings!.locator.textOf(statement)}</dd>
          </>
        ))}
      </dl>
    </div>
  );
}
