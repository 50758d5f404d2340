/** Reads an OpenMP construct: its name, and what its clauses say about variables. Any other name or clause is not understood. */
import { wordPattern } from "../flags.js";
import { lex } from "../preprocess/lexer.js";
import { sourceFile } from "../../model/source-file.js";
import type { COpenMp, CSymbol } from "./ast.js";
import type { Context } from "./context.js";
import { tryClausesOf, type Clause } from "./directives.js";

const CONSTRUCT =
  /^omp\s+((?:parallel\s+)?(?:for\s+simd|for|sections|master|masked)|parallel|simd|single|section|critical|task|taskloop|taskgroup|barrier)\b\s*(.*)$/s;

/** These bear on speed alone, once their operands are evaluated. */
const HINTS = wordPattern(`schedule if nowait proc_bind order safelen simdlen aligned nontemporal shared`);
/** These ask for more than running the statement once does. */
const DEMANDS = wordPattern(`
  num_threads linear copyin copyprivate ordered filter hint final untied mergeable depend priority grainsize num_tasks nogroup`);
const NAMING = wordPattern(`private firstprivate lastprivate reduction collapse default`);

function wordsIn({ operands = [] }: Clause): string[] {
  return operands.flat().map(({ text }) => text);
}

/** Undefined for a pragma that is no such construct. */
export function readOpenMp(context: Context, text: string): COpenMp | undefined {
  const [, name, rest = ""] = CONSTRUCT.exec(text.trim()) ?? [];
  if (name === undefined || rest.includes("/*")) return undefined;
  const parts = name.split(/\s+/);
  const clauses = tryClausesOf(
    lex(sourceFile("<pragma>", name === "critical" ? rest.replace(/^\(\s*\w+\s*\)/, "") : rest)),
  );
  if (!clauses?.every((clause) => [HINTS, DEMANDS, NAMING].some((list) => list.test(clause.name)))) return undefined;

  const { macros } = context.unit.source;
  const named = (pattern: RegExp): Clause[] => clauses.filter((clause) => pattern.test(clause.name));
  const literal = [...parts, ...clauses.map((clause) => clause.name), ...named(NAMING).flatMap(wordsIn)];
  // In `reduction(max: x)`, a macro with parameters is not expanded.
  if (literal.some((word) => !/^(?:min|max)$/.test(word) && macros.isEverDefined(word))) return undefined;
  const [depth = "1"] = named(/^collapse$/).map((clause) => wordsIn(clause).join(""));
  if (!/^[1-9]$/.test(depth) || named(/^ordered$/).some(({ operands }) => operands)) return undefined;

  const reachedBy = (clause: Clause): string[] => wordsIn(clause).flatMap((word) => [...macros.possibleWords(word)]);
  const symbolsIn = (some: readonly Clause[]): CSymbol[] =>
    some.flatMap(reachedBy).flatMap((word) => {
      const entity = context.find(word);
      return entity?.kind === "symbol" ? [entity.symbol] : [];
    });
  const mayAct = (clause: Clause): boolean =>
    /(?:\w \(|\+\+|--|(?<![=!<>])=(?!=)|[<>]{2}=)/.test(reachedBy(clause).join(" "));
  const isPlain = (clause: Clause): boolean => {
    const operands = wordsIn(clause).join(" ");
    if (clause.name === "reduction") return /^[-+*&|^] :[\w ]+$/.test(operands);
    if (clause.name === "default") return /^(?:shared|none)$/.test(operands);
    return NAMING.test(clause.name) ? /^[\w ]+$/.test(operands) : HINTS.test(clause.name) && !mayAct(clause);
  };
  if (named(/^reduction$/).some((clause) => /^(?:inscan|task)$/.test(wordsIn(clause)[0] ?? ""))) return undefined;
  return {
    parts,
    loops: parts.some((part) => /^(?:for|simd|taskloop)$/.test(part)) ? Number(depth) : 0,
    privates: symbolsIn(named(/^private$/)),
    firstPrivates: symbolsIn(named(/^firstprivate$/)),
    reductions: named(/^reduction$/).flatMap((clause) =>
      symbolsIn([clause]).map((symbol) => ({ symbol, operator: wordsIn(clause)[0]! })),
    ),
    reads: symbolsIn(named(/^(?!(?:private|shared|default)$)/)),
    listsAllVariables: named(/^default$/).some((clause) => wordsIn(clause).includes("none")),
    demand: clauses.find((clause) => !isPlain(clause))?.name,
  };
}
