/** The value of `--loop-schedule`: a schedule, or the name of a file that holds one. */
import { UsageError } from "./failure.js";
import { readRegularFile } from "./files.js";

/** Each schedule has a brace, so a value without one can only be meant as a file. */
export function scheduleIn(value: string): string {
  const content = readRegularFile(value);
  if (content?.length === 0) throw new UsageError(`${value} holds no schedule`);
  if (content) return new TextDecoder().decode(content);
  if (value.includes("{")) return value;
  throw new UsageError(`--loop-schedule takes a schedule or a file, and ${value} is neither`);
}
