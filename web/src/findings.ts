/** What an answer says about places in the source: its statements, and the remarks on them. */
import type { Diagnostic } from "@codemirror/lint";
import type { Place, Reason, RegionReport } from "../../src/api/report.js";
import type { Problem } from "../../src/server/schemas.js";
import type { DIRECTED_REASONS } from "../../src/ir/reasons/directed.js";
import { locatorOf, type Locator, type Range } from "./places.js";
import type { Answered } from "./state/use-inspection.js";
import { SOURCE_PATH } from "./state/workspace.js";

export interface Statement extends Range {
  /** Its colour, and its identity in both editors. */
  readonly number: number;
  readonly region: number;
  readonly id: string;
  readonly text: string;
}

export interface Findings extends Answered {
  readonly locator: Locator;
  readonly statements: readonly Statement[];
  /** Lines of the output, with the number of the statement that they compute. */
  readonly runs: readonly { readonly firstLine: number; readonly lastLine: number; readonly number: number }[];
  readonly diagnostics: readonly Diagnostic[];
}

const REFUSALS: Readonly<Record<string, boolean>> = {
  "illegal-transformation": true,
  "malformed-directive": true,
  "misplaced-directive": true,
  "directive-not-applied": true,
  "unused-sizes": false,
} satisfies Record<keyof typeof DIRECTED_REASONS, boolean>;

/** Whether it says why a pragma or a schedule is not followed. */
export function isRefusal({ code }: Reason): boolean {
  return REFUSALS[code] === true;
}

export function severityOf(reason: Reason, { status }: RegionReport): "error" | "warning" | "info" {
  return isRefusal(reason) ? "error" : status === "rejected" ? "warning" : "info";
}

export function isInSource({ file }: Pick<Problem, "file">): boolean {
  return file === SOURCE_PATH;
}

/** Without the place that it starts with. */
export function messageOf({ detail, file, line, column }: Problem): string {
  const place = `${file}:${line}:${column}: `;
  return detail.startsWith(place) ? detail.slice(place.length) : detail;
}

export function diagnosticOf(problem: Problem, source: string): Diagnostic[] {
  if (!isInSource(problem)) return [];
  return [
    { ...locatorOf(source).rangeAt(problem.line!, problem.column!), severity: "error", message: messageOf(problem) },
  ];
}

export function findingsOf(answered: Answered): Findings {
  const { source } = answered.workspace;
  const { report, dependences, sourceMap } = answered.inspection;
  const locator = locatorOf(source);
  const statements = dependences.regions
    .flatMap((nest, region) => nest.statements.filter(isInSource).map((statement) => ({ region, statement })))
    .map(({ region, statement }, number) => ({
      ...locator.rangeOf(statement),
      number,
      region,
      id: statement.id,
      text: locator.textOf(statement),
    }));
  const byStart = new Map(statements.map(({ from, number }) => [from, number]));
  const runs = sourceMap.filter(isInSource).flatMap((run) => {
    const number = byStart.get(locator.rangeOf(run).from);
    return number === undefined ? [] : [{ firstLine: run.firstLine, lastLine: run.lastLine, number }];
  });
  // A remark on a whole loop underlines its head only.
  const firstLineOf = (place: Place): Range => {
    const { from, to } = locator.rangeOf(place);
    return { from, to: from + source.slice(from, to).split("\n", 1)[0]!.length };
  };
  const remarks = report.regions.flatMap((region) =>
    region.reasons.filter(isInSource).map((reason) => ({
      ...firstLineOf(reason),
      severity: severityOf(reason, region),
      message: [reason.message, ...reason.notes, reason.suggestion ?? []].flat().join("\n"),
    })),
  );
  const diagnostics = [...new Map(remarks.map((remark) => [JSON.stringify(remark), remark])).values()];
  return { ...answered, locator, statements, runs, diagnostics };
}

export function optionFaultOf({ pointer = "", detail }: Problem): { name: string; message: string } | undefined {
  const name = /^\/options\/(\w+)/.exec(pointer)?.[1];
  return name === undefined ? undefined : { name, message: detail.replace(`${pointer}: `, "") };
}
