/** Each nest in plain words: what was done, what stood in the way, and what is checked at run time. */
import type { JSX } from "preact";
import type { Reason, RegionReport } from "../../../src/api/report.js";
import { isInSource, severityOf, type Findings } from "../findings.js";
import type { Range } from "../places.js";
import type { Desk } from "../state/use-workspace.js";
import { withOption } from "../state/workspace.js";
import { meaningOf } from "./glossary.js";

const STATUS = { optimized: "Optimized", unchanged: "Left as it is", rejected: "Cannot be optimized" };

interface Props {
  readonly findings: Findings;
  readonly desk: Desk;
  readonly show: (range: Range) => void;
}

export function Remark({
  reason,
  region,
  findings,
  desk,
  show,
}: Props & { reason: Reason; region: RegionReport }): JSX.Element {
  const { code, line, message, notes, suggestion } = reason;
  const { options } = desk.workspace;
  return (
    <li class={`note ${severityOf(reason, region)}`}>
      <p>
        {isInSource(reason) && (
          <button class="link" onClick={() => show(findings.locator.rangeOf(reason))}>
            line {line}:
          </button>
        )}{" "}
        {message}
      </p>
      {[...notes, suggestion].map((words) => words && <small>{words}</small>)}
      {code === "floating-point-order" && options.fp !== "reassociate" && (
        <button class="link" onClick={() => desk.edit((workspace) => withOption(workspace, "fp", "reassociate"))}>
          Allow another order
        </button>
      )}
      {code === "no-gain" && !options.force && (
        <button class="link" onClick={() => desk.edit((workspace) => withOption(workspace, "force", true))}>
          Transform it anyway
        </button>
      )}
    </li>
  );
}

export function Steps({ region }: { region: RegionReport }): JSX.Element {
  const meanings = region.transformations.map(meaningOf);
  return (
    <ul class="steps">
      {region.transformations.map((sentence, at) => (
        <li>
          {sentence} {meanings.indexOf(meanings[at]) === at && <small>{meanings[at]}</small>}
        </li>
      ))}
    </ul>
  );
}

function Nest({ region, ...props }: Props & { region: RegionReport }): JSX.Element {
  const { status, transformations, reasons, guards } = region;
  const { from } = props.findings.locator.rangeOf(region);
  return (
    <article class="nest">
      <h3>
        <span class={`badge ${status}`}>{STATUS[status]}</span>
        <code>{region.function}</code>
        <button class="link" onClick={() => props.show({ from, to: from })}>
          loop at line {region.line}
        </button>
      </h3>
      {transformations.length > 0 && (
        <>
          <h4>What was done</h4>
          <Steps region={region} />
        </>
      )}
      {reasons.length > 0 && (
        <>
          <h4>{status === "optimized" ? "What stood in the way of more" : "What stood in the way"}</h4>
          <ul class="notes">
            {reasons.map((reason) => (
              <Remark reason={reason} region={region} {...props} />
            ))}
          </ul>
        </>
      )}
      {guards.length > 0 && (
        <>
          <h4>Checked at run time, or else your own loops run</h4>
          <ul class="guards">
            {guards.map((guard) => (
              <li>{guard}</li>
            ))}
          </ul>
        </>
      )}
    </article>
  );
}

/** The search goes on inside a rejected nest, and may fail there for the same cause. */
function repeats(inner: RegionReport, outer: RegionReport | undefined): boolean {
  return inner.status === "rejected" && JSON.stringify(inner.reasons) === JSON.stringify(outer?.reasons);
}

export function Summary({ findings, ...props }: Omit<Props, "findings"> & { findings?: Findings }): JSX.Element {
  if (!findings) return <p class="empty">No answer yet.</p>;
  const { regions } = findings.inspection.report;
  if (regions.length === 0) return <p class="empty">There is no loop here. Write one inside a function.</p>;
  return (
    <>
      {regions
        .filter((region, at) => !repeats(region, regions[at - 1]))
        .map((region) => (
          <Nest region={region} findings={findings} {...props} />
        ))}
    </>
  );
}
