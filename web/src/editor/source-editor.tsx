/** The editor of the source, with errors and remarks at their places. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, placeholder, tooltips } from "@codemirror/view";
import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Range } from "../places.js";
import { baseExtensions, C_LANGUAGE, scrollTo } from "./base.js";
import { hiddenPositionOf, setLit, setTints, statementPointer, type OnPoint, type Tint } from "./statements.js";

export interface Marks {
  /** The text that they belong to. */
  readonly source: string;
  readonly tints?: readonly Tint[];
  readonly diagnostics: readonly Diagnostic[];
}

interface Props {
  readonly editor: RefObject<EditorView>;
  /** Read when `edition` changes; in between, the editor has the newest text. */
  readonly source: string;
  readonly edition: number;
  readonly marks?: Marks;
  readonly lit?: number;
  readonly chosen?: number;
  /** `isNew` where nothing of the earlier text is left. */
  readonly onChange: (source: string, isNew: boolean) => void;
  readonly onPoint: OnPoint;
}

const opened = Annotation.define<true>();

export function select(view: EditorView, { from, to }: Range): void {
  const { length } = view.state.doc;
  const selection = { anchor: Math.min(to, length), head: Math.min(from, length) };
  view.dispatch({
    selection,
    effects: EditorView.scrollIntoView(selection.head, { yMargin: 60 }),
    userEvent: "select",
  });
  view.focus();
}

/** Above the loop at the cursor where that is in the nest, and else above the nest. */
export function insertPragma(view: EditorView, pragma: string, nest: Range): void {
  const { doc, selection } = view.state;
  const cursor = doc.lineAt(selection.main.head);
  const isOnLoop = cursor.to >= nest.from && cursor.from <= nest.to && /^\s*(?:for|while)\b/.test(cursor.text);
  const start = isOnLoop ? cursor.from : Math.min(nest.from, doc.length);
  const line = doc.lineAt(start);
  const isFirstOnLine = doc.sliceString(line.from, start).trim() === "";
  const [from, insert] = isFirstOnLine ? [line.from, `${pragma}\n`] : [start, `\n${pragma}\n`];
  view.dispatch({ changes: { from, insert }, selection: { anchor: from + insert.length - 1 }, userEvent: "input" });
  view.focus();
}

export function SourceEditor(props: Props): JSX.Element {
  const { editor, source, edition, marks, lit, chosen } = props;
  const parent = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current!,
      doc: source,
      extensions: [
        keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
        lintGutter(),
        baseExtensions("C source"),
        C_LANGUAGE,
        history(),
        bracketMatching(),
        indentOnInput(),
        highlightActiveLineGutter(),
        tooltips({ position: "fixed" }),
        placeholder("Paste a C function with loops, or pick an example."),
        statementPointer((number, isChosen) => latest.current.onPoint(number, isChosen)),
        EditorView.updateListener.of(({ changes, docChanged, state, transactions }) => {
          if (!docChanged || transactions.some((each) => each.annotation(opened))) return;
          let kept = 0;
          changes.iterGaps((_from, _to, length) => (kept += length));
          latest.current.onChange(state.doc.toString(), kept === 0);
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current!;
    if (view.state.doc.toString() === source) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: source }, annotations: opened.of(true) });
    view.dispatch(setDiagnostics(view.state, []), { effects: setTints.of([]) });
    view.scrollDOM.scrollTo(0, 0);
  }, [edition]);

  useLayoutEffect(() => {
    const view = editor.current!;
    if (marks?.source !== view.state.doc.toString()) return;
    view.dispatch(setDiagnostics(view.state, marks.diagnostics), {
      effects: marks.tints ? setTints.of(marks.tints) : [],
    });
  }, [marks]);

  useLayoutEffect(() => editor.current!.dispatch({ effects: setLit.of(lit) }), [lit]);

  useLayoutEffect(() => {
    const view = editor.current!;
    const position = chosen === undefined || view.hasFocus ? undefined : hiddenPositionOf(view, chosen);
    if (position !== undefined) scrollTo(view, position, 3);
  }, [chosen]);

  return <div class="editor" id="source" ref={parent} />;
}
