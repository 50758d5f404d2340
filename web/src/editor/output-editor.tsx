/** Shows the output, with the support code folded and the new loops in sight. */
import { outputOf } from "../../../src/api/outputs.js";
import { codeFolding, foldEffect, foldKeymap, foldedRanges, unfoldEffect } from "@codemirror/language";
import { Compartment, EditorState, type Text } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Findings } from "../findings.js";
import { baseExtensions, C_LANGUAGE, LLVM_LANGUAGE, scrollTo } from "./base.js";
import { hiddenPositionOf, setLit, setTints, statementPointer, type OnPoint, type Tint } from "./statements.js";
import { supportCodeOf } from "./support-code.js";

interface Props {
  readonly findings?: Findings;
  /** The C file that calls the LLVM IR, in place of the IR. */
  readonly showsHost: boolean;
  readonly edition: number;
  readonly lit?: number;
  readonly chosen?: number;
  readonly onPoint: OnPoint;
}

const language = new Compartment();
const LINES_ABOVE_LOOPS = 10;

const folding = codeFolding({
  preparePlaceholder: ({ doc }, { from, to }) => doc.lineAt(to).number - doc.lineAt(from).number + 1,
  placeholderDOM(_view, unfold, lines: number) {
    const button = document.createElement("button");
    return Object.assign(button, { className: "fold", textContent: `${lines} lines of support code`, onclick: unfold });
  },
});

function tintsOf(doc: Text, runs: Findings["runs"]): Tint[] {
  return runs.flatMap(({ firstLine, lastLine, number }) =>
    Array.from({ length: lastLine - firstLine + 1 }, (_, at) => {
      const { from, to, text } = doc.line(firstLine + at);
      return { from: from + text.length - text.trimStart().length, to, number };
    }),
  );
}

export function OutputEditor(props: Props): JSX.Element {
  const { findings, showsHost, edition, lit, chosen } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>();
  const shown = useRef("");
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current!,
      extensions: [
        baseExtensions("Output"),
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ inputmode: "none" }),
        language.of([]),
        folding,
        keymap.of(foldKeymap),
        statementPointer((number, isChosen) => latest.current.onPoint(number, isChosen)),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    if (!findings) return;
    const view = editor.current!;
    const { code, host } = findings.inspection;
    const { source, options } = findings.workspace;
    const [text, runs] = showsHost ? [host!, []] : [code, findings.runs];
    const kind = JSON.stringify([edition, options.emit, showsHost, runs.length > 0]);
    const isAnother = shown.current !== kind;
    shown.current = kind;
    if (!isAnother && text === view.state.doc.toString())
      return view.dispatch({ effects: setTints.of(tintsOf(view.state.doc, runs)) });

    const top = view.state.doc.lineAt(view.lineBlockAtHeight(view.scrollDOM.scrollTop + 1).from).number;
    const unfolds = [];
    for (const fold = foldedRanges(view.state).iter(); fold.value; fold.next())
      unfolds.push(unfoldEffect.of({ from: fold.from, to: fold.to }));
    view.dispatch({ effects: unfolds });
    const doc = view.state.toText(text);
    const folds = supportCodeOf(text, source, runs).map(({ firstLine, lastLine }) =>
      foldEffect.of({ from: doc.line(firstLine).from, to: doc.line(lastLine).to }),
    );
    const syntax = outputOf(options).hasHost && !showsHost ? LLVM_LANGUAGE : C_LANGUAGE;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: doc } });
    view.dispatch({ effects: [language.reconfigure(syntax), setTints.of(tintsOf(doc, runs)), ...folds] });
    if (!isAnother) return scrollTo(view, doc.line(Math.min(top, doc.lines)).from, 0);
    view.scrollDOM.scrollLeft = 0;
    scrollTo(view, doc.line(runs[0]?.firstLine ?? 1).from, LINES_ABOVE_LOOPS);
  }, [findings, showsHost]);

  useLayoutEffect(() => editor.current!.dispatch({ effects: setLit.of(lit) }), [lit]);

  useLayoutEffect(() => {
    const view = editor.current!;
    const position = chosen === undefined || view.hasFocus ? undefined : hiddenPositionOf(view, chosen);
    if (position !== undefined) scrollTo(view, position, 5);
  }, [chosen]);

  return <div class="editor" id="output" ref={parent} />;
}
