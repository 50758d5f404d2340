/** The built page, served by the built command, in Chromium. It fails a test on a script error or a foreign request. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { build } from "vite";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { serve, stopAll } from "../../bench/service/processes.js";
import { writeLink } from "../../web/src/state/link.js";
import { COMMAND } from "../support/command.js";

export const CHROMIUM = [process.env.CHROMIUM, "/usr/bin/chromium"].find((path) => path && existsSync(path));
if (!CHROMIUM && process.env.LOOPWRIGHT_REQUIRE_TOOLS) throw new Error("needs chromium");

export const TOKEN = "open-sesame";
export const server = { url: "" };
let browser: Browser;
let faults: string[] = [];

beforeAll(async () => {
  if (!CHROMIUM) return;
  const root = fileURLToPath(new URL("../../web", import.meta.url));
  await build({ root, build: { outDir: join(dirname(COMMAND), "../web") } });
  server.url = (await serve(COMMAND, ["--workers", "1"], { LOOPWRIGHT_TOKENS: TOKEN })).url;
  browser = await chromium.launch({ executablePath: CHROMIUM });
});

afterEach(async () => {
  await Promise.all(browser?.contexts().map((context) => context.close()) ?? []);
  const found = faults;
  faults = [];
  expect(found).toEqual([]);
});

afterAll(() => Promise.all([browser?.close(), stopAll()]));

export async function linkTo(source: string, options = {}) {
  return `${server.url}/${await writeLink({ source, options, picture: { region: 0, sizes: {} } })}`;
}

/** In a browser profile of its own, which already has the token unless `token` is false. */
export async function visit(
  url: string,
  { token = true, ...options }: BrowserContextOptions & { token?: boolean } = {},
) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, permissions, ...options });
  context.setDefaultTimeout(60_000);
  if (token) await context.addInitScript(`try { sessionStorage["loopwright.v1.token"] = '"${TOKEN}"' } catch {}`);
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  context.on("request", (request) => request.url().startsWith(`${server.url}/`) || faults.push(request.url()));
  const page = await context.newPage();
  await page.goto(url);
  await settled(page);
  return page;
}

export const settled = (page: Page) => page.waitForSelector("main:not([data-state=waiting])");
export const sourceOf = async (page: Page) => (await page.locator("#source .cm-line").allTextContents()).join("\n");

export async function press(page: Page, name: string | RegExp) {
  await page.getByRole("button", { name }).first().click();
}

export const poll = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 60_000 });

/** Waits for the clipboard itself, since a busy machine can miss the button's short confirmation. */
export async function copied(page: Page, button: string) {
  const clipboard = () => page.evaluate<string>("navigator.clipboard.readText()");
  await settled(page);
  await page.evaluate(`navigator.clipboard.writeText("stale")`);
  await press(page, button);
  await poll(clipboard).not.toBe("stale");
  return clipboard();
}

/** Types at the end of a line, or `back` characters before that. */
export async function typeAt(page: Page, line: number, text: string, back = 0) {
  await page
    .locator("#source .cm-line")
    .nth(line - 1)
    .click();
  await page.keyboard.press("End");
  for (let left = back; left > 0; left--) await page.keyboard.press("ArrowLeft");
  await page.keyboard.insertText(text);
  await page.locator("#source .cm-line", { hasText: text.trim() }).first().waitFor();
}
