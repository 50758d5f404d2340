/** Which format a text is in. No C file starts as any of the others does, once its leading `#` lines are set aside. */

export type Language = "c" | "scop" | "jscop" | "openscop" | "isl";

/** In OpenScop and isl notation these lines are comments; in C they are directives. */
const SKIPPED = /\s+|#[^\r\n]*|---(?=\s)/y;
/** After one of these, the next line of a C file can be anything. */
const OPEN_DIRECTIVE = /^[ \t]*#[ \t]*(?:(?:define|pragma|error)\b.*\\$|(?:define|pragma|include|if\w*)\b.*\/\*)/m;
const ISL_KEY = /^(?:\{\s*)?"?(?:domain|context|validity|proximity|coincidence|reads|writes|may_writes)"?\s*:/;
const ISL_MAP = /^(?:\[[\w\s,']*\]\s*->\s*\{|\{\s*(?:\w+\s*)?\[)/;
const LOOK_AHEAD = 20_000;

/** Whether a SCoP follows what Clan or Pluto print before it. In C, that line could only be in a comment or a macro. */
function followsMessages(text: string, start: number): boolean {
  const tag = text.search(/^<OpenScop>[ \t]*$/m);
  return tag > start && !/\/\*|\\$|R"|^[ \t]*#[ \t]*if/m.test(text.slice(start, tag));
}

function isJscop(json: string): boolean {
  const hasKey = (keys: string): boolean => new RegExp(`"(?:${keys})"\\s*:`).test(json);
  return !hasKey("body|scops|version|parameters|extents") && hasKey("sizes|location|relation|schedule");
}

export function languageOf(text: string): Language {
  const first = text.startsWith("\xEF\xBB\xBF") ? 3 : 0;
  let start = (SKIPPED.lastIndex = first);
  while (SKIPPED.test(text)) start = SKIPPED.lastIndex;
  const [comments, head] = [text.slice(first, start), text.slice(start, start + LOOK_AHEAD)];
  const hasComments = comments.trim() !== "";
  if (!hasComments && /^\{\s*["}]/.test(head)) return isJscop(text) ? "jscop" : "scop";
  if (!hasComments && /^\[\s*\{\s*"/.test(head)) return "jscop";
  // That is all that Clan writes for a file without a SCoP.
  if (head === "" && /^# ?NULL(?: scop)?$/.test(comments.trim())) return "openscop";
  const isOpenScop = head.startsWith("<OpenScop>") || followsMessages(text, start);
  const language = isOpenScop ? "openscop" : ISL_KEY.test(head) || ISL_MAP.test(head) ? "isl" : "c";
  if (language === "c") return !hasComments && head.startsWith("{") ? "scop" : "c";
  const isSkippedByC = /^[ \t]*#[ \t]*if/m.test(comments) && /^[ \t]*#[ \t]*endif\b/m.test(text);
  return isSkippedByC || OPEN_DIRECTIVE.test(comments) ? "c" : language;
}
