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

/** Tab is left to the browser, so that the keyboard is never trapped. */
export function baseExtensions(label: string): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? ""),
    EditorView.contentAttributes.of({ "aria-label": label }),
    lineNumbers(),
    highlightSpecialChars(),
    syntaxHighlighting(SYNTAX),
    statementColours,
    keymap.of(standardKeymap),
  ];
}

/** Scrolls the editor alone. The editor's own way would also move the page. */
export function scrollTo(view: EditorView, position: number, linesAbove: number): void {
  view.requestMeasure({
    key: scrollTo,
    read: () => view.lineBlockAt(Math.min(position, view.state.doc.length)).top - linesAbove * view.defaultLineHeight,
    write: (top) => (view.scrollDOM.scrollTop = top > 0 ? top + view.documentPadding.top : 0),
  });
}
