/** Why the service cannot read the source, an option or the schedule, with a way to the place. */
import type { JSX } from "preact";
import type { Problem } from "../../../src/server/schemas.js";
import { isInSource, messageOf, optionFaultOf } from "../findings.js";
import { titleOf } from "../options.js";
import { locatorOf, type Range } from "../places.js";
import type { Workspace } from "../state/workspace.js";

interface Props {
  readonly problem: Problem;
  readonly workspace: Workspace;
  readonly show: (range: Range) => void;
}

export function InputFault({ problem, workspace, show }: Props): JSX.Element {
  const { file, line = 1, column = 1 } = problem;
  const option = optionFaultOf(problem);
  const isInSchedule = file === "<loop-schedule>";
  const subject = option ? `The option “${titleOf(option.name)}”` : isInSchedule ? "The schedule" : "The source";
  return (
    <div class="note error" role="alert">
      <b>{file === undefined && !option ? "The request" : subject} has an error</b>
      <p>
        {isInSource(problem) && (
          <button class="link" onClick={() => show(locatorOf(workspace.source).rangeAt(line, column))}>
            line {line}:
          </button>
        )}
        {isInSchedule && `Line ${line}, column ${column}:`} {option?.message ?? messageOf(problem)}
      </p>
    </div>
  );
}
