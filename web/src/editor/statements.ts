/** Tints the text of each statement, and lights up the one that is pointed at, in either editor. */
import { StateEffect, StateField, type Extension } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { colourOf } from "../../../src/picture/colours.js";
import type { Range } from "../places.js";

export interface Tint extends Range {
  readonly number: number;
}

/** `isChosen` where the cursor was put there, and not just the mouse. */
export type OnPoint = (number: number | undefined, isChosen: boolean) => void;

export const setTints = StateEffect.define<readonly Tint[]>();
export const setLit = StateEffect.define<number | undefined>();

const tints = StateField.define<{ all: readonly Tint[]; lit?: number }>({
  create: () => ({ all: [] }),
  update(value, { changes, docChanged, effects }) {
    const moved = (tint: Tint): Tint => ({ ...tint, from: changes.mapPos(tint.from, 1), to: changes.mapPos(tint.to) });
    let next = docChanged ? { ...value, all: value.all.map(moved) } : value;
    for (const effect of effects) {
      if (effect.is(setTints)) next = { ...next, all: effect.value };
      if (effect.is(setLit)) next = { ...next, lit: effect.value };
    }
    return next;
  },
});

/** Outer, so that the colours of the syntax do not cut a tint into pieces. */
export const statementColours: Extension = [
  tints,
  EditorView.outerDecorations.compute([tints], (state) => {
    const { all, lit } = state.field(tints);
    const marks = all
      .filter(({ from, to }) => from < to)
      .map(({ from, to, number }) =>
        Decoration.mark({
          class: number === lit ? "statement lit" : "statement",
          attributes: { style: `--tint: ${colourOf(number)}`, "data-statement": String(number) },
        }).range(from, to),
      );
    return Decoration.set(marks, true);
  }),
];

export function statementPointer(onPoint: OnPoint): Extension {
  const atCursor = ({ state }: EditorView): number | undefined => {
    const { head } = state.selection.main;
    return state.field(tints).all.find(({ from, to }) => from <= head && head <= to)?.number;
  };
  return [
    EditorView.updateListener.of(({ view, transactions }) => {
      if (transactions.some((transaction) => transaction.isUserEvent("select"))) onPoint(atCursor(view), true);
    }),
    EditorView.domEventHandlers({
      mouseover({ target }) {
        const number = (target as Element).closest<HTMLElement>(".statement")?.dataset.statement;
        onPoint(number === undefined ? undefined : Number(number), false);
      },
      mouseleave: () => onPoint(undefined, false),
    }),
  ];
}

/** Undefined where a tint of the statement is in sight already, or it has none. */
export function hiddenPositionOf(view: EditorView, number: number): number | undefined {
  const own = view.state.field(tints).all.filter((tint) => tint.number === number);
  const { scrollTop, clientHeight } = view.scrollDOM;
  const isInSight = ({ from }: Tint): boolean => {
    const { top, bottom } = view.lineBlockAt(from);
    return top >= scrollTop && bottom <= scrollTop + clientHeight;
  };
  return own.some(isInSight) ? undefined : own[0]?.from;
}
