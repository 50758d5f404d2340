/** The dependences of a nest as a table. The exact relation of each is one click deeper. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Place } from "../../../src/api/report.js";
import type { Findings } from "../findings.js";
import type { Range } from "../places.js";

const KINDS = { flow: "read after write", anti: "write after read", output: "write after write" };
const ROWS_AT_A_TIME = 200;

function distanceOf({ min, max }: { min?: number; max?: number }): string {
  if (min === undefined) return max === undefined ? "any" : `≤ ${max}`;
  return max === undefined ? `≥ ${min}` : min === max ? String(min) : `${min} … ${max}`;
}

export function Dependences({ findings, show }: { findings: Findings; show: (range: Range) => void }): JSX.Element {
  const [rows, setRows] = useState(ROWS_AT_A_TIME);
  const { inspection, workspace, locator } = findings;
  const nest = inspection.dependences.regions[workspace.picture.region];
  if (nest?.status !== "analyzed") return <p class="empty">They are not known: {nest?.reasons[0]?.message}.</p>;
  const { dependences, statements, assumptions } = nest;
  const assumed = assumptions.length > 0 && <p class="lead">This assumes that {assumptions.join("; ")}.</p>;
  if (dependences.length === 0)
    return (
      <>
        <p class="lead">None. No iteration touches what another writes, so they may run in any order.</p>
        {assumed}
      </>
    );
  const access = (end: Place & { statement: string }): JSX.Element => (
    <td>
      <button class="link code" title={`${end.statement}, line ${end.line}`} onClick={() => show(locator.rangeOf(end))}>
        {locator.textOf(end)}
      </button>
    </td>
  );
  return (
    <>
      <p class="lead">
        Two accesses depend on each other when they touch the same cell and one of them writes. Any new order must keep
        the first before the second. The distance says how many iterations of each loop lie between them.
      </p>
      <div class="wide">
        <table>
          <thead>
            <tr>
              {["Kind", "Array", "First", "Then", "Distance", "Relation"].map((title) => (
                <th>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {dependences.slice(0, rows).map(({ kind, array, source, target, distance, reduction, relation }) => {
              const loops = statements.find(({ id }) => id === source.statement)?.iterators ?? [];
              return (
                <tr>
                  <td>
                    {KINDS[kind]} <small>{reduction ? `${kind}, ${reduction} reduction` : kind}</small>
                  </td>
                  <td class="code">{array}</td>
                  {access(source)}
                  {access(target)}
                  <td class="code">
                    {distance.map((range, at) => `${loops[at]}: ${distanceOf(range)}`).join(", ") || "no shared loop"}
                  </td>
                  <td class="relation">
                    <details>
                      <summary>
                        {source.statement} → {target.statement}
                      </summary>
                      <code>{relation}</code>
                    </details>
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {rows < dependences.length && (
        <button class="button" onClick={() => setRows(rows + ROWS_AT_A_TIME)}>
          Show more of {dependences.length}
        </button>
      )}
      {assumed}
    </>
  );
}
