/** A row of tabs. The arrow keys move among them, as the ARIA pattern has it. */
import type { ComponentChildren, JSX } from "preact";

interface Props<Name extends string> {
  readonly id: string;
  readonly label: string;
  readonly titles: Readonly<Record<Name, string>>;
  readonly current: string;
  readonly onPick: (name: Name) => void;
}

export function Tabs<Name extends string>({ id, label, titles, current, onPick }: Props<Name>): JSX.Element {
  const names = Object.keys(titles) as Name[];
  const at = Math.max(0, names.indexOf(current as Name));
  const move = (event: KeyboardEvent): void => {
    const next = { ArrowLeft: at + names.length - 1, ArrowRight: at + 1, Home: 0, End: names.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    onPick(names[next % names.length]!);
    ((event.currentTarget as Element).children[next % names.length] as HTMLElement).focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {names.map((name, index) => (
        <button
          role="tab"
          id={`${id}-${name}`}
          aria-controls={id}
          aria-selected={name === current}
          tabIndex={index === at ? 0 : -1}
          onClick={() => onPick(name)}
        >
          {titles[name]}
        </button>
      ))}
    </div>
  );
}

export function TabPanel(props: { id: string; current: string; children: ComponentChildren }): JSX.Element {
  const { id, current, children } = props;
  return (
    <div class="pane" id={id} role="tabpanel" aria-labelledby={`${id}-${current}`} tabIndex={0}>
      {children}
    </div>
  );
}
