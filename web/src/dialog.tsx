/** A modal dialog that is open while it is rendered. Escape closes it, and the focus returns. */
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <div class="bar">
        <h2>{props.title}</h2>
        <button class="button" onClick={() => dialog.current!.close()}>
          Close
        </button>
      </div>
      <div class="pane">{props.children}</div>
    </dialog>
  );
}
