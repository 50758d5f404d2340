/** Words the cost model's estimate and the guard's tests of the sizes. */
import type { RegionReport } from "../api/report.js";
import type { Estimate, SizeTest } from "../api/report/gains.js";
import { times } from "../ir/remark.js";

export function speedInWords({ speedup, threads, speedupOnOneThread }: Estimate): string {
  const alone = speedupOnOneThread === undefined ? "" : `, and ${times(speedupOnOneThread)} on one`;
  return `${times(speedup)} the source's speed${threads > 1 ? ` on ${threads} threads${alone}` : ""}`;
}

/** Empty for a nest of constant size. */
export function sizesInWords({ sizes, guessed }: Estimate): string {
  const bindings = (isGuess: boolean): string =>
    Object.entries(sizes)
      .flatMap(([name, value]) => (guessed.includes(name) === isGuess ? `${name} = ${value}` : []))
      .join(", ");
  const parts = [bindings(false), bindings(true) && `a guess of ${bindings(true)}`].filter((part) => part !== "");
  return parts.length === 0 ? "" : `for ${parts.join(" and ")}`;
}

export function estimateInWords(estimate: Estimate): string {
  return [speedInWords(estimate), sizesInWords(estimate)].filter((part) => part !== "").join(", ");
}

export function sizeTestLines({ sizeTests = [] }: RegionReport): string[] {
  const also = sizeTests.some(({ kind }) => kind === "runs") ? " also" : "";
  const openings: Readonly<Record<SizeTest["kind"], string>> = {
    runs: "the new loops run where",
    "runs-with-threads": `given several threads, the new loops${also} run where`,
    "starts-threads": "they start threads only where",
  };
  return sizeTests.map(({ kind, condition }) => `${openings[kind]} ${condition}`);
}
