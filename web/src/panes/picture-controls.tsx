/** The controls beside the picture: sizes, axes and arrows. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Projection } from "../../../src/picture/layout.js";
import { MAX_PICTURE_SIZE } from "../../../src/picture/limits.js";
import type { Desk } from "../state/use-workspace.js";

export function Sizes({ desk, sizes }: { desk: Desk; sizes: Readonly<Record<string, number>> }): JSX.Element {
  const [typed, setTyped] = useState<{ name: string; text: string }>();
  const given = desk.workspace.picture.sizes;
  const set = (next: Readonly<Record<string, number>>): void =>
    desk.edit((workspace) => ({ ...workspace, picture: { ...workspace.picture, sizes: next } }));
  return (
    <div class="row">
      {Object.entries(sizes).map(([name, size]) => (
        <label class="field size">
          <code>{name} =</code>
          <input
            type="number"
            required
            min={-MAX_PICTURE_SIZE}
            max={MAX_PICTURE_SIZE}
            value={typed?.name === name ? typed.text : Object.hasOwn(given, name) ? given[name] : size}
            onInput={({ currentTarget }) => {
              setTyped({ name, text: currentTarget.value });
              if (currentTarget.validity.valid) set({ ...given, [name]: currentTarget.valueAsNumber });
            }}
            onBlur={() => setTyped(undefined)}
          />
        </label>
      ))}
    </div>
  );
}

interface AxesProps {
  readonly names: readonly string[];
  readonly projection: Projection;
  readonly onPick: (projection: Projection) => void;
}

/** Picking the other's axis swaps the two. */
export function Axes({ names, projection, onPick }: AxesProps): JSX.Element {
  const select = (title: string, own: "x" | "y", other: "x" | "y"): JSX.Element => (
    <label class="field">
      {title}
      <select
        value={projection[own]}
        onChange={({ currentTarget }) => {
          const axis = Number(currentTarget.value);
          onPick({ ...projection, [own]: axis, ...(axis === projection[other] && { [other]: projection[own] }) });
        }}
      >
        {names.map((name, at) => (
          <option value={at}>{name}</option>
        ))}
      </select>
    </label>
  );
  return (
    <div class="row">
      {select("Down", "y", "x")}
      {select("Across", "x", "y")}
    </div>
  );
}
