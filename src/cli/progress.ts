/** Shows how tuning goes, on standard error. A terminal gets one line that changes; a log gets whole lines. */
import stringWidth from "string-width";
import { printable } from "./printable.js";

export interface Progress {
  /** On a terminal, the next line takes its place. */
  passing(text: string): void;
  lasting(text: string): void;
  /** Makes room for other output. */
  clear(): void;
}

type Stream = Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns">;

const ERASE_LINE = "\r\x1b[K";

function cut(text: string, columns: number): string {
  const characters = [...text].slice(0, columns);
  while (stringWidth(characters.join("")) > columns) characters.pop();
  return characters.join("");
}

export function progressOn(stream: Stream, budgetSeconds: number): Progress {
  const isLive = stream.isTTY && process.env.TERM !== "dumb";
  const started = performance.now();
  const stamped = (text: string): string => {
    const elapsed = String(Math.round((performance.now() - started) / 1000));
    return `[${elapsed.padStart(String(budgetSeconds).length)}/${budgetSeconds} s] ${printable(text)}`;
  };
  const clear = (): void => void (isLive && stream.write(ERASE_LINE));
  const lasting = (text: string): void => {
    clear();
    for (const line of text.split("\n")) stream.write(`${stamped(line)}\n`);
  };
  const inPlace = (text: string): void =>
    void stream.write(ERASE_LINE + cut(stamped(text), (stream.columns || 80) - 1));
  return { passing: isLive ? inPlace : lasting, lasting, clear };
}
