/** What both editors have: line numbers, colours for the syntax, and colours for the statements. */
import { standardKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { statementColours } from "./statements.js";

export const C_LANGUAGE = StreamLanguage.define(c);

export const LLVM_LANGUAGE = StreamLanguage.define(
  simpleMode({
    start: [
      { regex: /;.*/, token: "comment" },
      { regex: /"[^"]*"/, token: "string" },
      { regex: /[%@][\w.$-]+/, token: "variableName" },
      { regex: /![\w.]*|[\w.$-]+:/, token: "meta" },
      { regex: /(?:i\d+|ptr|float|double|void|label|x)\b/, token: "typeName" },
      { regex: /-?\d[\w.+]*/, token: "number" },
      { regex: /[a-z_]\w*/, token: "keyword" },
    ],
  }),
);

const SYNTAX = HighlightStyle.define([
  { tag: tags.comment, class: "syntax-comment" },
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: tags.typeName, class: "syntax-type" },
  { tag: [tags.number, tags.atom], class: "syntax-number" },
  { tag: tags.string, class: "syntax-string" },
  { tag: tags.meta, class: "syntax-meta" },
]);

/** CodeMirror's own way to scroll would also move the page. */
const scrollAlone = EditorView.scrollHandler.of((view, { head }, { y, yMargin }) => {
  if (y !== "start") return false;
  const { scrollDOM, defaultLineHeight, documentPadding } = view;
  const half = Math.floor(scrollDOM.clientHeight / 2 / defaultLineHeight) * defaultLineHeight;
  const top = view.lineBlockAt(head).top - Math.min(yMargin, half);
  scrollDOM.scrollTop = top > 0 ? top + documentPadding.top : 0;
  return true;
});

/** Tab is left to the browser, so that the keyboard is never trapped. */
export function baseExtensions(label: string): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? ""),
    EditorView.contentAttributes.of({ "aria-label": label }),
    lineNumbers(),
    highlightSpecialChars(),
    syntaxHighlighting(SYNTAX),
    statementColours,
    scrollAlone,
    keymap.of(standardKeymap),
  ];
}

/** Puts a line near the top of the editor, and at most half way down. The page stays where it is. */
export function scrollTo(view: EditorView, position: number, linesAbove: number): void {
  view.dispatch({
    effects: EditorView.scrollIntoView(position, { y: "start", yMargin: linesAbove * view.defaultLineHeight }),
  });
}
