/** `loopwright explain` */
import { toByteText } from "../bytes.js";
import { optimize } from "../index.js";
import { explainReport } from "./explanation.js";
import { requestFor } from "./input.js";

export async function runExplain(file: string, flags: object): Promise<void> {
  const request = await requestFor(file, flags);
  const { report } = await optimize(request);
  const texts = new Map([[request.path, toByteText(request.source)]]);
  const textOf = (path: string): string => {
    if (!texts.has(path)) texts.set(path, toByteText(request.readFile(path) ?? ""));
    return texts.get(path)!;
  };
  process.stdout.write(explainReport(report, textOf));
}
