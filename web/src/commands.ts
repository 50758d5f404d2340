/** The workspace as commands for a POSIX shell. They carry the source with them, and never the token. */
import { outputOf } from "../../src/api/outputs.js";
import { printValue, SERVICE_TARGET, type Control } from "./state/controls.js";
import { SOURCE_PATH, type Workspace } from "./state/workspace.js";

function quoted(word: string): string {
  return /^[\w./:,+-][\w./:,+=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The shell expands nothing in it, and no line of the text can end it. */
function hereDocument(text: string): string {
  const lines = new Set(text.split("\n"));
  let end = "END";
  for (let number = 2; lines.has(end); number++) end = `END${number}`;
  return `<<'${end}'\n${text}${text.endsWith("\n") ? "" : "\n"}${end}\n`;
}

export function commandOf({ source, options }: Workspace, controls: readonly Control[]): string {
  const { target = "native" } = options;
  const settings = { ...options, target: target === "native" ? SERVICE_TARGET : target };
  const flags = controls.flatMap((control) => {
    const { name, kind, flag, usual } = control;
    const value = settings[name];
    if (value === undefined || value === usual) return [];
    if (kind === "switch") return [flag];
    const texts = kind === "names" ? (value as string[]) : [printValue(control, value)];
    return texts.filter((text) => text !== "").flatMap((text) => [flag, quoted(text)]);
  });
  const host = outputOf(options).hasHost ? ["--host", "loopwright-host.c"] : [];
  return ["loopwright optimize -", ...flags, ...host, hereDocument(source)].join(" ");
}

export function curlCallOf({ source, options }: Workspace, page: string, needsToken: boolean): string {
  return [
    `curl -sS ${quoted(new URL("v1/optimize", page).href)}`,
    "-H 'Content-Type: application/json'",
    ...(needsToken ? ['-H "Authorization: Bearer $LOOPWRIGHT_TOKEN"'] : []),
    `--data-binary @- ${hereDocument(JSON.stringify({ source, path: SOURCE_PATH, options }))}`,
  ].join(" ");
}
