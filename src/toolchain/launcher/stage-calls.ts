/** Tells from bare text which functions of other sources may be stages of a pipeline, before any is preprocessed. */
import { readInput, sourcesOf, type CommandLine } from "./command-line.js";
import { isLinking } from "./link-line.js";
import { hasNest, withoutComments } from "./loop-search.js";

const ARGUMENTS = String.raw`\(((?:[^(){};]|\([^(){};]*\))*)\)`;
/** A call that is a statement, and one that follows it with at most declarations and releases between them. */
const TWO_CALLS = new RegExp(
  String.raw`(?<=[;{}]\s*)([A-Za-z_]\w*)\s*${ARGUMENTS}\s*;(?=(?:[^;{}]*(?:=|\bfree\b)[^;{}]*;){0,4}\s*([A-Za-z_]\w*)\s*${ARGUMENTS}\s*;)`,
  "g",
);

/** Up to the brace that closes the definition, or nothing where the source has none. */
function definitionIn(code: string, name: string): string {
  const head = new RegExp(String.raw`\b${name}\s*${ARGUMENTS}\s*\{`).exec(code);
  const braces = /[{}]/g;
  braces.lastIndex = head?.index ?? code.length;
  for (let depth = 0, found; (found = braces.exec(code));)
    if ((depth += found[0] === "{" ? 1 : -1) === 0) return code.slice(head!.index, braces.lastIndex);
  return "";
}

/** The names in pairs of calls that share an argument, where both functions have loops and one has a nest. */
export function stageCallsIn(text: string, others: () => readonly string[]): Set<string> {
  const code = withoutComments(text).replace(/^\s*#.*/gm, "");
  const wordsOf = (list: string): string[] => list.match(/\b[A-Za-z_]\w*/g) ?? [];
  const pairs = [...code.matchAll(TWO_CALLS)]
    .filter(({ 2: first, 4: second }) => wordsOf(first!).some((word) => wordsOf(second!).includes(word)))
    .map(({ 1: first, 3: second }) => [first!, second!]);
  const sources = pairs.length > 0 ? [code, ...others().map(withoutComments)] : [];
  const bodies = new Map(
    [...new Set(pairs.flat())].map((name) => [
      name,
      sources.flatMap((source) => (source.includes(name) && definitionIn(source, name)) || [])[0] ?? "",
    ]),
  );
  const areStages = (pair: readonly string[]): boolean =>
    pair.every((name) => /\b(?:for|while)\b/.test(bodies.get(name)!)) &&
    pair.some((name) => hasNest(bodies.get(name)!));
  return new Set(pairs.filter(areStages).flat());
}

/** Whether a source, which need have no loop, may chain functions of the others that the line links it with. */
export function callsStages(line: CommandLine, path: string): boolean {
  const others = sourcesOf(line).flatMap(({ words: [other], language }) =>
    language === "c" && other !== path ? [other!] : [],
  );
  if (others.length === 0 || !isLinking(line)) return false;
  const textOf = (file: string): string => readInput(line, file).toString("latin1");
  try {
    return stageCallsIn(textOf(path), () => others.map(textOf)).size > 0;
  } catch {
    // The compiler will say what is wrong with the file.
    return false;
  }
}
