/** Asks the service about the workspace whenever that changes, cancels what has become stale, and retries. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Inspection } from "../../../src/pipeline/inspection.js";
import type { Problem } from "../../../src/server/schemas.js";
import { SOURCE_PATH, type Workspace } from "./workspace.js";

/** Keys that come faster than this make one request. */
const PAUSE_MS = 50;
const LONGEST_WAIT_SECONDS = 8;

export interface Answered {
  /** What was asked, which the editor may have left behind. */
  readonly workspace: Workspace;
  readonly inspection: Inspection;
}

export type Trouble =
  | { readonly kind: "input"; readonly workspace: Workspace; readonly problem: Problem }
  | { readonly kind: "token" | "busy" | "away" | "failed"; readonly text: string; readonly retrySeconds?: number };

export interface Progress {
  /** The last good answer. */
  readonly answered?: Answered;
  readonly trouble?: Trouble;
  readonly isWaiting: boolean;
}

function bodyOf({ source, options, picture }: Workspace): string {
  return JSON.stringify({ source, path: SOURCE_PATH, options, picture });
}

async function ask(
  workspace: Workspace,
  token: string,
  signal: AbortSignal,
  tries: number,
): Promise<Answered | Trouble> {
  const retrySeconds = Math.min(2 ** tries, LONGEST_WAIT_SECONDS);
  const away: Trouble = { kind: "away", text: "The server cannot be reached. Your work is kept here.", retrySeconds };
  if (/[^ -~]/.test(token)) return { kind: "token", text: "A token holds only ASCII letters, digits and signs." };
  try {
    const reply = await fetch("v1/inspect", {
      method: "POST",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: bodyOf(workspace),
      signal,
    });
    if (reply.ok) return { workspace, inspection: (await reply.json()) as Inspection };
    if (reply.status === 401)
      return { kind: "token", text: token ? "The server does not accept this token." : "This server needs a token." };
    if (reply.status === 429 || reply.status === 503) {
      const asked = Number(reply.headers.get("retry-after"));
      return { kind: "busy", text: "The server is busy.", retrySeconds: asked > 0 ? asked : retrySeconds };
    }
    // Anything else than a problem comes from a proxy in front of the service.
    if (!reply.headers.get("content-type")?.startsWith("application/problem+json"))
      return reply.status >= 500 ? away : { kind: "failed", text: `The server answers with status ${reply.status}.` };
    const problem = (await reply.json()) as Problem;
    if (reply.status === 400) return { kind: "input", workspace, problem };
    return { kind: "failed", text: `The server gave up: ${problem.detail}.` };
  } catch {
    return away;
  }
}

export function useInspection(workspace: Workspace, token: string): Progress & { readonly retry: () => void } {
  const [progress, setProgress] = useState<Progress>({ isWaiting: true });
  const [attempt, setAttempt] = useState(0);
  const body = useMemo(() => bodyOf(workspace), [workspace]);
  const isFirst = useRef(true);
  useLayoutEffect(() => {
    const controller = new AbortController();
    const send = async (tries: number): Promise<void> => {
      const outcome = await ask(workspace, token.trim(), controller.signal, tries);
      if (controller.signal.aborted) return;
      if (!("kind" in outcome)) return setProgress({ answered: outcome, isWaiting: false });
      setProgress(({ answered }) => ({ answered, trouble: outcome, isWaiting: false }));
      if (outcome.kind !== "input" && outcome.retrySeconds)
        timer = setTimeout(() => void send(tries + 1), 1000 * outcome.retrySeconds);
    };
    let timer = setTimeout(() => void send(0), isFirst.current ? 0 : PAUSE_MS);
    isFirst.current = false;
    setProgress((before) => ({ ...before, isWaiting: true }));
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [body, token, attempt]);
  return { ...progress, retry: () => setAttempt(attempt + 1) };
}
