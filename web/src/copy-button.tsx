/** Copies a text. Browsers offer no clipboard to a page on plain HTTP from another machine; the text is then shown. */
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Dialog } from "./dialog.js";

const CONFIRMATION_MS = 1500;

interface Props {
  readonly label: string;
  readonly hint: string;
  readonly isPrimary?: boolean;
  readonly disabled?: boolean;
  /** Undefined where there is nothing to copy. */
  readonly text: () => string | undefined | Promise<string | undefined>;
}

export function CopyButton({ label, hint, isPrimary, disabled, text }: Props): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const [uncopied, setUncopied] = useState<string>();
  const timer = useRef<number>();
  const copy = async (): Promise<void> => {
    const content = await text();
    if (content === undefined) return;
    try {
      await navigator.clipboard.writeText(content);
      setCopied(true);
      clearTimeout(timer.current);
      timer.current = window.setTimeout(() => setCopied(false), CONFIRMATION_MS);
    } catch {
      setUncopied(content);
    }
  };
  return (
    <>
      <button
        class={`button copy ${isPrimary ? "primary" : ""}`}
        title={hint}
        disabled={disabled}
        onClick={() => void copy()}
      >
        <span class={isCopied ? "unseen" : ""}>{label}</span>
        <span role="status">{isCopied && "Copied"}</span>
      </button>
      {uncopied !== undefined && (
        <Dialog title="Copy this text" onClose={() => setUncopied(undefined)}>
          <textarea
            readOnly
            autofocus
            rows={10}
            aria-label={label}
            value={uncopied}
            onFocus={(event) => event.currentTarget.select()}
          />
        </Dialog>
      )}
    </>
  );
}
