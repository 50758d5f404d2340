/** Measures the explorer in Chromium: the bytes of its first load, and the time from a key to the new output. */
import { fileURLToPath } from "node:url";
import { chromium, type Page } from "playwright-core";
import { serve, stopAll } from "./service/processes.js";

const COMMAND = process.argv[2] ?? fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const KEYS = 15;

/** Resolves at the first frame after the output has the text, with the time since the key went down. */
const awaiting = (text: string): string => `void (window.measured = new Promise((resolve) => {
  let start;
  addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
  const output = document.getElementById("output");
  const observer = new MutationObserver(() => {
    if (!output.textContent.includes(${JSON.stringify(text)})) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  observer.observe(output, { subtree: true, childList: true, characterData: true });
}))`;

/** Each key adds a digit to the number that ends `before`, so no request is in the cache. */
async function timeKeys(page: Page, example: string, line: number, before: string): Promise<void> {
  await page.getByLabel("Example").selectOption({ label: example });
  await page.waitForSelector("main[data-state=current]");
  const row = page.locator("#source .cm-line").nth(line - 1);
  const content = (await row.textContent())!;
  await row.click();
  await page.keyboard.press("End");
  for (let at = content.length; at > content.indexOf(before) + before.length; at--)
    await page.keyboard.press("ArrowLeft");
  const times: number[] = [];
  for (let key = 1; key <= KEYS; key++) {
    await page.evaluate(awaiting(before + "1".repeat(key)));
    await page.keyboard.press("1");
    times.push(Math.round(await page.evaluate<number>("measured")));
  }
  const sorted = times.toSorted((a, b) => a - b);
  console.log(`${example}: median ${sorted[KEYS >> 1]} ms, slowest ${sorted.at(-1)} ms (${times.join(" ")})`);
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
try {
  const { url } = await serve(COMMAND, ["--workers", "1"]);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(url);
  await page.waitForSelector("main[data-state=current]");
  const loads = await page.evaluate<[string, number][]>(
    `performance.getEntries().filter((entry) => entry.transferSize).map((entry) => [entry.name, entry.transferSize])`,
  );
  for (const [name, bytes] of loads) console.log(`${String(bytes).padStart(7)} ${name.replace(url, "")}`);
  console.log(`First load: ${Math.round(loads.reduce((sum, [, bytes]) => sum + bytes, 0) / 1000)} kB`);
  await timeKeys(page, "Matrix product", 7, "= 0");
  await timeKeys(page, "Stencil", 6, "0.33");
} finally {
  await browser.close();
  await stopAll();
}
