/** The controls for the options, all made from their schema: the usual ones in a bar, and the rest in a dialog. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Options } from "../../src/api/options.js";
import { Dialog } from "./dialog.js";
import { parseValue, printValue, SERVICE_TARGET, type Control, type Value } from "./state/controls.js";
import type { Desk } from "./state/use-workspace.js";
import { withOption } from "./state/workspace.js";

const IN_BAR: Partial<Record<keyof Options, string>> = {
  target: "Target",
  runtime: "Runtime",
  tileSizes: "Tile sizes",
  fusion: "Fusion",
  fp: "Floating point",
};

/** These have a place of their own, or no meaning for a single file whose trees and statistics are always shown. */
const ELSEWHERE = new Set<keyof Options>([
  "emit",
  "loopSchedule",
  "advice",
  "trees",
  "statistics",
  "includeDirectories",
]);

export function titleOf(name: string): string {
  const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return IN_BAR[name as keyof Options] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

interface Props {
  readonly desk: Desk;
  /** The option that the service refuses, and why. */
  readonly fault?: { readonly name: string; readonly message: string };
}

function Field({ control, desk, fault }: Props & { control: Control }): JSX.Element {
  const { name, kind, choices, example } = control;
  const usual = name === "target" ? SERVICE_TARGET : control.usual;
  const given = desk.workspace.options[name];
  const value = given === "native" ? undefined : given;
  const [typed, setTyped] = useState<{ text: string; edition: number }>();
  const set = (next: Value | undefined): void =>
    desk.edit((workspace) => withOption(workspace, name, next === usual ? undefined : next));
  const isRefused = fault?.name === name;

  if (kind === "switch")
    return (
      <input
        type="checkbox"
        checked={(value ?? usual) as boolean}
        onChange={(event) => set(event.currentTarget.checked)}
      />
    );
  if (kind === "choice")
    return (
      <select
        aria-invalid={isRefused}
        value={(value ?? usual ?? "") as string}
        onChange={(event) => set(event.currentTarget.value || undefined)}
      >
        {usual === undefined && <option value="">automatic</option>}
        {choices!.map((choice) => choice !== "native" && <option>{choice}</option>)}
      </select>
    );
  const text = typed?.edition === desk.edition ? typed.text : printValue(control, value);
  const field = {
    value: text,
    spellcheck: false,
    placeholder: printValue(control, usual) || (example ? `such as ${printValue(control, example)}` : "automatic"),
    "aria-invalid": isRefused || parseValue(control, text) === null,
    onInput({ currentTarget }: { currentTarget: { value: string } }) {
      setTyped({ text: currentTarget.value, edition: desk.edition });
      const parsed = parseValue(control, currentTarget.value);
      if (parsed !== null) set(parsed);
    },
    // Once the field is left, it shows what is in force.
    onBlur: () => setTyped(undefined),
  };
  return kind === "names" ? <textarea rows={2} {...field} /> : <input type="text" {...field} />;
}

export function OptionBar({ desk, fault }: Props): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const others = OPTION_CONTROLS.filter(({ name }) => !(name in IN_BAR) && !ELSEWHERE.has(name));
  const { options } = desk.workspace;
  const changed = others.filter(({ name }) => name in options).length;
  const kept = Object.entries(options).filter(([name]) => name === "emit" || name === "loopSchedule");
  return (
    <div class="options" role="group" aria-label="Options">
      {Object.keys(IN_BAR).map((name) => {
        const control = OPTION_CONTROLS.find((each) => each.name === name)!;
        return (
          <label class="field" title={control.description}>
            {titleOf(name)}
            <Field control={control} desk={desk} fault={fault} />
          </label>
        );
      })}
      <button class="button" onClick={() => setOpen(true)}>
        More options {changed > 0 && <span class="count">{changed}</span>}
      </button>
      {kept.length < Object.keys(options).length && (
        <button
          class="link"
          onClick={() => desk.edit((workspace) => ({ ...workspace, options: Object.fromEntries(kept) }))}
        >
          Reset options
        </button>
      )}
      {isOpen && (
        <Dialog title="More options" onClose={() => setOpen(false)}>
          {[...new Set(others.map(({ group }) => group))].map((group) => (
            <fieldset>
              <legend>{group}</legend>
              {others
                .filter((control) => control.group === group)
                .map((control) => (
                  <label class="setting">
                    <span>
                      <b>{titleOf(control.name)}</b>
                      <small>{control.description}</small>
                      {fault?.name === control.name && <small class="fault">{fault.message}</small>}
                    </span>
                    <Field control={control} desk={desk} fault={fault} />
                  </label>
                ))}
            </fieldset>
          ))}
        </Dialog>
      )}
    </div>
  );
}
