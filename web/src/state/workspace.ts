/** What a user has made: the part of the page's state that a link holds and a request is built from. */
import type { Options } from "../../../src/api/options.js";
import { outputOf } from "../../../src/api/outputs.js";
import { fits, isRecord, type Control, type Value } from "./controls.js";

export interface Workspace {
  readonly source: string;
  /** Only those that were set. */
  readonly options: Options;
  /** The nest that the panes show, and the sizes of its picture. */
  readonly picture: { readonly region: number; readonly sizes: Readonly<Record<string, number>> };
  /** The loops that span the picture. They are no part of a request. */
  readonly axes?: { readonly down: string; readonly across: string };
}

/** The source's name in messages and `#line` marks. */
export const SOURCE_PATH = "input.c";

/** Its message is for the user, and completes "This link …". */
export class Unreadable extends Error {}

export const DAMAGED = "is damaged or cut short";
export const NEWER = "comes from a newer version of loopwright";

/** Throws `Unreadable`. Line ends become those of the editor, so that the offsets in replies fit its text. */
export function readWorkspace(data: unknown, controls: readonly Control[]): Workspace {
  if (!isRecord(data)) throw new Unreadable(DAMAGED);
  const { source, options, picture, axes } = data;
  if (typeof source !== "string" || !isRecord(options) || !isRecord(picture)) throw new Unreadable(DAMAGED);
  const { region, sizes } = picture;
  const isCount = Number.isSafeInteger(region) && (region as number) >= 0;
  if (!isCount || !isRecord(sizes) || !Object.values(sizes).every(Number.isSafeInteger)) throw new Unreadable(DAMAGED);
  const { down, across } = isRecord(axes) ? axes : {};
  const view = typeof down === "string" && typeof across === "string" && { axes: { down, across } };
  for (const [name, value] of Object.entries(options)) {
    const control = controls.find((each) => each.name === name);
    if (control && fits(control, value)) continue;
    throw new Unreadable(!control || (control.kind === "choice" && typeof value === "string") ? NEWER : DAMAGED);
  }
  return {
    source: source.replace(/\r\n?/g, "\n"),
    options,
    picture: { region, sizes } as Workspace["picture"],
    ...view,
  };
}

export function withOption(workspace: Workspace, name: keyof Options, value: Value | undefined): Workspace {
  const entries = Object.entries({ ...workspace.options, [name]: value }).filter(([, set]) => set !== undefined);
  const options: Options = Object.fromEntries(entries);
  // LLVM IR has no directives, so the runtime goes back to the language's default.
  if (name === "emit" && outputOf(options).hasHost && options.runtime === "openmp") delete options.runtime;
  return { ...workspace, options };
}
