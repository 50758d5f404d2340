/** The top of the page: the gallery, the theme and the share link, and below them what the user must know now. */
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { CopyButton } from "./copy-button.js";
import { GALLERY } from "./gallery.js";
import icon from "./icon.svg";
import { writeLink } from "./state/link.js";
import { useRemembered } from "./state/storage.js";
import type { Trouble } from "./state/use-inspection.js";
import type { Desk } from "./state/use-workspace.js";

const THEMES = { system: "System theme", light: "Light", dark: "Dark" };
type Theme = keyof typeof THEMES;

export function Header({ desk }: { desk: Desk }): JSX.Element {
  const [theme, setTheme] = useRemembered("browser", "theme", "system", Object.keys(THEMES) as Theme[]);
  useLayoutEffect(() => void (document.documentElement.dataset.theme = theme), [theme]);
  const current = GALLERY.findIndex(({ workspace }) => workspace.source === desk.workspace.source);
  const link = async (): Promise<string | undefined> => {
    const fragment = await writeLink(desk.workspace);
    if (fragment === undefined) desk.tell({ text: "This source is too large for a link." });
    return fragment && location.origin + location.pathname + fragment;
  };
  const pick = (at: string): void =>
    desk.open(GALLERY[Number(at)]!.workspace, "The example has taken the place of your work.");
  return (
    <header>
      <h1>
        <img src={icon} alt="" width={22} height={22} />
        loopwright <span>explorer</span>
      </h1>
      <label class="field gallery">
        Example
        <select value={current} onChange={(event) => pick(event.currentTarget.value)}>
          <option value={-1} disabled hidden>
            Your own code
          </option>
          {GALLERY.map(({ title }, at) => (
            <option value={at}>{title}</option>
          ))}
        </select>
      </label>
      <select
        class="theme"
        aria-label="Theme"
        value={theme}
        onChange={(event) => setTheme(event.currentTarget.value as Theme)}
      >
        {Object.entries(THEMES).map(([name, title]) => (
          <option value={name}>{title}</option>
        ))}
      </select>
      <CopyButton label="Share" hint="Copy a link that holds the source and the options" isPrimary text={link} />
    </header>
  );
}

interface BannerProps {
  readonly desk: Desk;
  readonly trouble?: Trouble;
  readonly onToken: (token: string) => void;
  readonly onRetry: () => void;
}

export function Banners({ desk, trouble, onToken, onRetry }: BannerProps): JSX.Element {
  const { notice } = desk;
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    onToken(new FormData(event.currentTarget as HTMLFormElement).get("token") as string);
    onRetry();
  };
  return (
    <div class="banners" role="alert">
      {notice && (
        <div class={`banner ${notice.replaced ? "info" : "warning"}`}>
          <p>{notice.text}</p>
          {notice.replaced && (
            <button class="button" onClick={() => desk.open(notice.replaced!, "Your earlier work is back.")}>
              Undo
            </button>
          )}
          <button class="button" onClick={() => desk.tell(undefined)}>
            Dismiss
          </button>
        </div>
      )}
      {trouble?.kind === "token" && (
        <form class="banner warning" onSubmit={submit}>
          <p>{trouble.text} It stays in this tab, and enters no link.</p>
          <input name="token" type="password" aria-label="Token" placeholder="Token" autocomplete="off" required />
          <button class="button primary">Use token</button>
        </form>
      )}
      {trouble && trouble.kind !== "token" && trouble.kind !== "input" && (
        <div class="banner warning">
          <p>
            {trouble.text} {trouble.retrySeconds && "The page keeps trying."}
          </p>
          <button class="button" onClick={onRetry}>
            Try now
          </button>
        </div>
      )}
    </div>
  );
}
