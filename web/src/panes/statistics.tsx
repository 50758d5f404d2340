/** The counts of a nest, and the time that each stage took for the file. */
import type { JSX } from "preact";
import type { Passes, RegionReport } from "../../../src/api/report.js";
import type { Counts, Totals, TreeCounts } from "../../../src/api/report/statistics.js";
import { STAGES, type Stage } from "./trees.js";

const TREE_COUNTS: Record<keyof TreeCounts, string> = {
  members: "Loops",
  bands: "Runs of nested loops (bands)",
  permutable: "Bands that may be tiled",
  coincident: "Independent loops",
  filters: "Branches",
  extensions: "Added copies",
};

const COUNTS: Record<Exclude<keyof Counts, Stage> | keyof Passes, string> = {
  dependences: "Dependences",
  affineLoops: "Loops modelled exactly",
  overApproximatedLoops: "Loops that depend on data",
  firstLevelTilings: "Tilings",
  secondLevelTilings: "Second-level tilings",
  registerTilings: "Register tilings",
  prevectorizations: "Vectorized nests",
  productKernels: "Product kernels",
  pairs: "Paired products",
  hoisted: "Hoisted values",
  mergedConditions: "Merged conditions",
  slicedChains: "Reordered chains",
};

type Row = readonly [string, ...(string | number)[]];

function Table({ head, rows }: { head: readonly string[]; rows: readonly Row[] }): JSX.Element {
  return (
    <table class="figures">
      <thead>
        <tr>
          {head.map((title) => (
            <th>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Statistics({ region, totals }: { region: RegionReport; totals: Totals }): JSX.Element {
  const { statistics, passes } = region;
  const stages = Object.keys(STAGES) as Stage[];
  const entries = <Name extends string>(titles: Record<Name, string>) => Object.entries(titles) as [Name, string][];
  return (
    <div class="columns">
      {statistics && (
        <>
          <Table
            head={["In this nest", "Count"]}
            rows={entries(COUNTS).map(([name, title]) => [title, { ...statistics, ...passes }[name]])}
          />
          <Table
            head={["In its tree", ...Object.values(STAGES)]}
            rows={entries(TREE_COUNTS).map(([name, title]) => [
              title,
              ...stages.map((stage) => statistics[stage][name]),
            ])}
          />
        </>
      )}
      <Table
        head={["Time to optimize the file", "ms"]}
        rows={Object.entries(totals.milliseconds).map(([name, time]) => [
          name.charAt(0).toUpperCase() + name.slice(1),
          time.toFixed(1),
        ])}
      />
    </div>
  );
}
