/**
 * Keeps the workspace in the address and in the browser's storage. Storage is written at once and the address a
 * moment later. So after a reload the tab's storage counts, and the address only where that is empty.
 */
import { useEffect, useRef, useState } from "preact/hooks";
import { GALLERY } from "../gallery.js";
import { readLink, writeLink } from "./link.js";
import { recall, remember, type Scope } from "./storage.js";
import { readWorkspace, type Workspace } from "./workspace.js";

const ADDRESS_DELAY_MS = 400;

export interface Notice {
  readonly text: string;
  /** What was replaced, and can be brought back. */
  readonly replaced?: Workspace;
}

export interface Opening {
  readonly workspace: Workspace;
  readonly notice?: Notice;
}

export interface Desk extends Opening {
  /** Counts the workspaces that were opened, as opposed to edited. */
  readonly edition: number;
  readonly edit: (change: (workspace: Workspace) => Workspace) => void;
  readonly open: (workspace: Workspace, words?: string) => void;
  readonly tell: (notice: Notice | undefined) => void;
}

function stored(scope: Scope): Workspace | undefined {
  try {
    return readWorkspace(recall(scope, "workspace"), OPTION_CONTROLS);
  } catch {
    return undefined;
  }
}

function replacing(current: Workspace, workspace: Workspace, text: string | undefined): Opening {
  const same = (other: Workspace): boolean => JSON.stringify(other) === JSON.stringify(current);
  const isLoss = !same(workspace) && !GALLERY.some((example) => same(example.workspace));
  return { workspace, notice: isLoss && text ? { text, replaced: current } : undefined };
}

/** A look through the examples does not end the offer to bring the user's own work back. */
function noticeAfter(earlier: Notice | undefined, { workspace, notice }: Opening): Notice | undefined {
  if (!earlier?.replaced || earlier.replaced === workspace) return notice;
  if (!notice) return earlier;
  const isExample = GALLERY.some((example) => example.workspace.source === notice.replaced?.source);
  return isExample ? { text: notice.text, replaced: earlier.replaced } : notice;
}

async function following(fragment: string, current: Workspace): Promise<Opening> {
  if (fragment === "") return { workspace: current };
  try {
    const workspace = await readLink(fragment, OPTION_CONTROLS);
    remember("tab", "workspace", workspace);
    return replacing(current, workspace, "The link has taken the place of your earlier work.");
  } catch (error) {
    return { workspace: current, notice: { text: `This link ${(error as Error).message}. Nothing was changed.` } };
  }
}

export async function firstOpening(): Promise<Opening> {
  const own = stored("tab");
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (own && arrival?.type === "reload") return { workspace: own };
  return following(location.hash, own ?? stored("browser") ?? GALLERY[0]!.workspace);
}

export function useWorkspace(first: Opening): Desk {
  const [state, setState] = useState({ ...first, edition: 0 });
  const latest = useRef(first.workspace);
  const timer = useRef<number>();

  const save = (workspace: Workspace): void => {
    remember("tab", "workspace", workspace);
    remember("browser", "workspace", workspace);
    const writeAddress = async (): Promise<void> => {
      const fragment = (await writeLink(workspace)) ?? "";
      if (latest.current !== workspace) return;
      history.replaceState(null, "", location.pathname + fragment);
    };
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => void writeAddress(), ADDRESS_DELAY_MS);
  };
  const show = (opening: Opening): void => {
    const { workspace } = opening;
    const step = Number(workspace !== latest.current);
    latest.current = workspace;
    setState(({ edition, notice }) => ({ workspace, notice: noticeAfter(notice, opening), edition: edition + step }));
  };

  useEffect(() => {
    const follow = (): void => {
      clearTimeout(timer.current);
      void following(location.hash, latest.current).then(show);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  return {
    ...state,
    edit(change) {
      const workspace = (latest.current = change(latest.current));
      save(workspace);
      setState((before) => ({ ...before, workspace }));
    },
    open(workspace, words) {
      show(replacing(latest.current, workspace, words));
      save(workspace);
    },
    tell: (notice) => setState((before) => ({ ...before, notice })),
  };
}
