/** What the browser keeps for the page. Storage may be full or forbidden; the page then goes on without it. */
import { useState } from "preact/hooks";

/** `tab` lasts through a reload; `browser` also reaches a new tab. */
export type Scope = "tab" | "browser";

/** Another version of the stored values gets other keys, and so leaves these alone. */
const PREFIX = "loopwright.v1.";

const storageOf = (scope: Scope): Storage => (scope === "tab" ? sessionStorage : localStorage);

export function recall(scope: Scope, key: string): unknown {
  try {
    return JSON.parse(storageOf(scope).getItem(PREFIX + key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Where the value does not fit, the older one goes too, so that it cannot come back in its place. */
export function remember(scope: Scope, key: string, value: unknown): void {
  try {
    storageOf(scope).removeItem(PREFIX + key);
    storageOf(scope).setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // The address still holds the workspace.
  }
}

/** A state that outlasts a reload. Where `choices` are given, a stored value must be one of them. */
export function useRemembered<Text extends string>(
  scope: Scope,
  key: string,
  usual: NoInfer<Text>,
  choices?: readonly Text[],
): [Text, (value: Text) => void] {
  const [value, setValue] = useState(() => {
    const stored = recall(scope, key) as Text;
    return typeof stored === "string" && (choices?.includes(stored) ?? true) ? stored : usual;
  });
  return [value, (next) => (remember(scope, key, next), setValue(next))];
}
