/** The page: the source and what happened to it on the left, the output and the details on the right. */
import type { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { commandOf, curlCallOf } from "./commands.js";
import { CopyButton } from "./copy-button.js";
import { OutputEditor } from "./editor/output-editor.js";
import { insertPragma, select, SourceEditor, type Marks } from "./editor/source-editor.js";
import { diagnosticOf, findingsOf, optionFaultOf } from "./findings.js";
import { Banners, Header } from "./header.js";
import { OptionBar } from "./options.js";
import { Details } from "./panes/details.js";
import { Directions } from "./panes/directions.js";
import { InputFault } from "./panes/input-fault.js";
import { Summary } from "./panes/summary.js";
import type { Range } from "./places.js";
import { useRemembered } from "./state/storage.js";
import { useInspection } from "./state/use-inspection.js";
import { useWorkspace, type Opening } from "./state/use-workspace.js";
import { withOption } from "./state/workspace.js";
import { TabPanel, Tabs } from "./tabs.js";

const LANGUAGES = { c: "C", llvm: "LLVM IR", opencl: "OpenCL" };
const VERDICTS = { summary: "What happened", directions: "Try your own order" };

export function App({ first }: { first: Opening }): JSX.Element {
  const desk = useWorkspace(first);
  const { workspace } = desk;
  const [token, setToken] = useRemembered<string>("tab", "token", "");
  const { answered, trouble, isWaiting, retry } = useInspection(workspace, token);
  const findings = useMemo(() => answered && findingsOf(answered), [answered]);
  const [pane, setPane] = useRemembered("tab", "pane", "summary", ["summary", "directions"]);
  const [wantsHost, setWantsHost] = useState(false);
  const [hovered, setHovered] = useState<number>();
  const [chosen, setChosen] = useState<number>();
  const editor = useRef<EditorView>(null);
  const rewrites = useRef(0);

  const fault = trouble?.kind === "input" ? trouble : undefined;
  const marks = useMemo((): Marks | undefined => {
    if (fault)
      return { source: fault.workspace.source, diagnostics: diagnosticOf(fault.problem, fault.workspace.source) };
    return (
      findings && { source: findings.workspace.source, tints: findings.statements, diagnostics: findings.diagnostics }
    );
  }, [findings, fault]);
  // The output takes a new view when the answer for an opened or wholly new source arrives, and not before.
  const answeredEdition = useMemo(() => desk.edition + rewrites.current, [answered]);

  const linked = {
    lit: hovered ?? chosen,
    chosen,
    onPoint(number: number | undefined, isChosen: boolean): void {
      setHovered(isChosen ? undefined : number);
      if (isChosen) setChosen(number);
    },
  };
  useEffect(() => setChosen(undefined), [desk.edition]);
  // The picture's sizes and axes belong to the code that they were chosen for.
  const type = (source: string, isNew: boolean): void => {
    if (isNew) rewrites.current++;
    desk.edit((before) =>
      isNew ? { source, options: before.options, picture: { region: 0, sizes: {} } } : { ...before, source },
    );
  };
  const show = (range: Range): void => select(editor.current!, range);
  const { code, host } = findings?.inspection ?? {};
  const showsHost = wantsHost && host !== undefined;
  const emit = workspace.options.emit ?? "c";
  const state = isWaiting ? "waiting" : trouble ? "stale" : "current";

  return (
    <>
      <Header desk={desk} />
      <OptionBar desk={desk} fault={fault && optionFaultOf(fault.problem)} />
      <Banners desk={desk} trouble={trouble} onToken={setToken} onRetry={retry} />
      <main data-state={state} data-stale={trouble !== undefined}>
        <section class="card source" aria-label="Source">
          <div class="bar">
            <h2>Your C code</h2>
            <span class="progress">
              {{ waiting: "Optimizing…", stale: "Output is out of date", current: "Up to date" }[state]}
            </span>
          </div>
          <SourceEditor
            editor={editor}
            source={workspace.source}
            edition={desk.edition}
            marks={marks}
            onChange={type}
            {...linked}
          />
        </section>
        <section class="card verdict" aria-label="Verdict">
          <div class="bar">
            <Tabs id="verdict" label="Verdict" titles={VERDICTS} current={pane} onPick={setPane} />
          </div>
          <TabPanel id="verdict" current={pane}>
            {pane === "summary" &&
              (fault ? <InputFault {...fault} show={show} /> : <Summary findings={findings} desk={desk} show={show} />)}
            {pane === "directions" && (
              <Directions
                desk={desk}
                findings={findings}
                trouble={trouble}
                show={show}
                insert={(pragma, nest) => insertPragma(editor.current!, pragma, nest)}
              />
            )}
          </TabPanel>
        </section>
        <section class="card output" aria-label="Output">
          <div class="bar">
            <h2>Output</h2>
            <Tabs
              id="language"
              label="Language of the output"
              titles={LANGUAGES}
              current={emit}
              onPick={(name) => desk.edit((before) => withOption(before, "emit", name === "c" ? undefined : name))}
            />
            {host !== undefined && (
              <label class="check" title="The C file that calls the LLVM IR">
                <input type="checkbox" checked={wantsHost} onChange={() => setWantsHost(!wantsHost)} /> Host file
              </label>
            )}
            <div class="actions">
              <CopyButton
                label="Copy output"
                hint="Copy the whole output"
                disabled={state !== "current"}
                text={() => (showsHost ? host : code)}
              />
              <CopyButton
                label="Copy command"
                hint="Copy the command that does the same"
                text={() => commandOf(workspace, OPTION_CONTROLS)}
              />
              <CopyButton
                label="Copy curl"
                hint="Copy the call that asks this server; a token is read from LOOPWRIGHT_TOKEN"
                text={() =>
                  curlCallOf(workspace, location.origin + location.pathname, token !== "" || trouble?.kind === "token")
                }
              />
            </div>
          </div>
          <div class="fill" id="language" role="tabpanel" aria-label="Output">
            <OutputEditor findings={findings} showsHost={showsHost} edition={answeredEdition} {...linked} />
          </div>
        </section>
        <Details desk={desk} findings={findings} show={show} />
      </main>
    </>
  );
}
