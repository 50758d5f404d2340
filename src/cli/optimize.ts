/** `loopwright optimize` */
import { optimize } from "../index.js";
import { UsageError } from "./failure.js";
import { requestFor } from "./input.js";
import { checkWritable, isSameFile, writeOutput } from "./output.js";
import { printable } from "./printable.js";
import { summaryOf } from "./summary.js";

export interface OptimizeFlags {
  readonly output?: string;
  readonly report?: string;
  readonly host?: string;
}

function checkDestinations(file: string, output: string, report: string | undefined): void {
  checkWritable(output);
  if (report === undefined) return;
  checkWritable(report);
  if (isSameFile(report, output)) throw new UsageError("the code and the report need different places; see -o");
  if (file !== "-" && isSameFile(report, file)) throw new UsageError(`the report would overwrite ${file}`);
}

export async function runOptimize(file: string, flags: OptimizeFlags): Promise<void> {
  const output = flags.output ?? "-";
  const request = await requestFor(file, flags);
  checkDestinations(file, output, flags.report);
  const { code, host, report } = await optimize(request);
  if (flags.host !== undefined && host !== undefined) await writeOutput(flags.host, host);
  if (flags.report !== undefined) await writeOutput(flags.report, `${JSON.stringify(report, undefined, 2)}\n`);
  await writeOutput(output, code);
  for (const { file: path, line, column, code: reason, message } of report.regions.flatMap(({ reasons }) => reasons)) {
    if (reason !== "stale-tuning") continue;
    process.stderr.write(`${printable(`${path}:${line}:${column}: remark: ${message} [${reason}]`)}\n`);
  }
  if (process.stderr.isTTY) process.stderr.write(`${summaryOf(report)}; loopwright explain says more\n`);
}
