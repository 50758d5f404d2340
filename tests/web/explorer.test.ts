import { describe, expect, test } from "vitest";
import { COMMAND } from "../support/command.js";
import { run, scratchFolder } from "../support/c.js";
import { CHROMIUM, copied, linkTo, poll, press, server, settled, sourceOf, TOKEN, typeAt, visit } from "./browser.js";

const SCALE = `/* größer 🙂 */ void scale(int n, double a[n][n], double b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[i][j] *= 2;
      b[i][j] += 1;
    }
}
`;
const SWEEP = `void sweep(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] += a[i - 1][j + 1];
}
`;

describe.skipIf(!CHROMIUM)("the explorer", () => {
  test("follows an edit and an option, cancels the stale request, and links the statements", async () => {
    const page = await visit(await linkTo(SCALE));
    expect(await page.locator("#source .statement").allTextContents()).toEqual(["a[i][j] *= 2", "b[i][j] += 1"]);
    const fold = expect.stringMatching(/^\d+ lines of support code$/);
    expect(await page.locator("#output .fold").allTextContents()).toEqual([fold, fold]);

    await page.route("**/v1/inspect", () => {}, { times: 1 });
    const [held, cancelled] = [page.waitForRequest("**/v1/inspect"), page.waitForEvent("requestfailed")];
    await typeAt(page, 4, "7", 1);
    await held;
    await page.keyboard.type("5");
    expect((await cancelled).postData()).toContain("*= 27;");
    await page.locator("#output .statement", { hasText: "*= 275" }).first().waitFor();

    await page.locator("#source .statement").nth(1).hover();
    await poll(() => page.locator("#output .lit").first().textContent()).toContain("+= 1");
    await page.locator("#output .statement", { hasText: "*= 275" }).first().hover();
    await poll(() => page.locator("#source .lit").textContent()).toBe("a[i][j] *= 275");

    await page.getByRole("tab", { name: "LLVM IR" }).click();
    await page.locator("#output .statement", { hasText: "fmul" }).first().waitFor();
    await page.getByLabel("Tile sizes").fill("0");
    await poll(() => page.locator("#verdict").textContent()).toContain("“Tile sizes” has an error");
  });

  test("leads from an error to its line", async () => {
    const page = await visit(await linkTo(`${SWEEP}${"\n".repeat(80)}int é; /* never closed`));
    await press(page, "line 86");
    expect(await page.locator("#source .cm-lineNumbers .cm-activeLineGutter").textContent()).toBe("86");
    await page.locator("#source .cm-lintRange-error").hover();
    expect(await page.locator("#source .cm-lintRange-error").textContent()).toBe("/");
    expect(await page.locator(".cm-tooltip-lint").textContent()).toContain("comment");
  });

  test("refuses an illegal schedule or pragma, draws the broken dependence, and follows a legal one", async () => {
    const page = await visit(await linkTo(SWEEP));
    const ruling = () => page.locator("#ruling").textContent();
    await page.getByRole("tab", { name: "Try your own order" }).click();
    await page.locator("#schedule").fill("{ S0[i, j] -> [j, i] }");
    await poll(ruling).toMatch(/^Not legal.*writes a\[1\]\[2\]/);
    expect(await page.locator("svg .broken").getAttribute("d")).toMatch(/^M[\d. ]+L/);
    await page.locator("#schedule").fill("{ S0[i, j] -> [i + j, i] }");
    await poll(ruling).toMatch(/^Legal/);
    expect(await page.locator("svg .broken").count()).toBe(0);
    expect(await page.locator(".picture").textContent()).not.toContain("at once");
    await page.getByLabel("Floating point").selectOption("reassociate");
    await poll(ruling).toMatch(/^Legal: only rounding may differ/);
    await page.locator("#schedule").fill("{ S0[i, j] -> [i,");
    await poll(ruling).toMatch(/^The schedule has an error/);
    await press(page, "Remove the schedule");
    await press(page, "Start from the order of the source");
    await settled(page);
    expect(await ruling()).toMatch(/^Legal/);
    await press(page, "Remove the schedule");
    await press(page, "Swap two loops");
    await poll(ruling).toMatch(/^Not legal/);
    expect(await page.locator("#source .cm-lintRange-error").textContent()).toBe("#pragma omp interchange");
  });

  test("shares its state in a link, keeps it over a reload, and loses nothing to a bad link", async () => {
    const page = await visit(await linkTo(SWEEP));
    await page.getByLabel("Target").selectOption("aarch64");
    await page.getByLabel("n =").fill("5");
    await page.getByLabel("Down").selectOption("j");
    // While the page comes slowly, the old one still changes its address.
    await page.route(`${server.url}/`, (route) => setTimeout(() => route.continue(), 1000), { times: 1 });
    await typeAt(page, 5, " // mine");
    await page.reload();
    const link = await copied(page, "Share");
    const mine = await sourceOf(page);
    expect(mine).toContain("} // mine");

    const other = await visit(link);
    expect(await sourceOf(other)).toBe(mine);
    expect([await other.getByLabel("Target").inputValue(), await other.getByLabel("Down").inputValue()]).toEqual([
      "aarch64",
      "1",
    ]);
    expect(await other.locator("figure.before circle").count()).toBe(4 * 3);

    for (const [bad, words] of [
      [link.slice(0, -9), "damaged"],
      [link.replace("#v1", "#v2"), "newer version"],
    ]) {
      await other.goto(bad);
      await other.getByText(words).waitFor();
      expect(await sourceOf(other)).toBe(mine);
    }
    await other.goto("about:blank");
    await other.goto(link.replace("#v1", "#v2"));
    await other.getByText("newer version").waitFor();
    await other.goto(await linkTo(SCALE));
    await press(other, "Undo");
    await poll(() => sourceOf(other)).toBe(mine);
  });

  test("offers the user's work back after several examples, and shows the new loops of pasted code", async () => {
    const page = await visit(await linkTo(SWEEP));
    await page.getByLabel("Example").selectOption({ label: "A rejected loop" });
    await page.getByLabel("Example").selectOption({ label: "A refused pragma" });
    await page.getByLabel("Target").selectOption("aarch64");
    await page.getByLabel("Example").selectOption({ label: "A rejected loop" });
    await press(page, "Undo");
    await poll(() => sourceOf(page)).toBe(SWEEP);
    expect(await page.locator(".banner").count()).toBe(0);

    await page.locator("#output .cm-line", { hasText: "a[i - 1][j + 1]" }).first().waitFor();
    await settled(page);
    await page.evaluate(`navigator.clipboard.writeText(${JSON.stringify("int x;\n".repeat(300) + SCALE)})`);
    await page.locator("#source .cm-content").press("Control+a");
    await page.keyboard.press("Control+v");
    await page.locator("#output .statement", { hasText: "*= 2" }).first().waitFor({ timeout: 20_000 });
  });

  test("keeps markup as text", async () => {
    const markup = `</script><img src=x onerror="document.title='hit'"><b id="hit">`;
    const page = await visit(await linkTo(SWEEP));
    await typeAt(page, 4, `/* ${markup} */`, 2);
    await page.locator("#output .cm-line", { hasText: markup }).waitFor();
    expect(await page.locator(".legend").textContent()).toContain(markup);
    await page.getByRole("tab", { name: "Dependences" }).click();
    expect(await page.locator("#details tbody").textContent()).toContain(markup);
    await typeAt(page, 6, `#error ${markup}`);
    await poll(() => page.locator("#verdict .error").textContent()).toContain("<img");
    expect([await page.title(), await page.locator("#hit, img[onerror], main img[src]").count()]).toEqual([
      "loopwright explorer",
      0,
    ]);
  });

  test("copies a command and a curl call that give its output, without the token", async () => {
    const source = `${SCALE}/* it's $HOME \`id\` \\\nEND\n*/`.replace("*= 2", "*= F(2)");
    const options = {
      defines: ["F(x)=(x + 'a')"],
      tileSizes: [8, 4],
      size: { n: 900 },
      prevectorize: false,
      force: true,
      loopSchedule: "{ S0[j, i] -> [i, j]; S1[j, i] -> [i, j] }",
    };
    const page = await visit(await linkTo(source, options));
    const [output, command, call] = [
      await copied(page, "Copy output"),
      await copied(page, "Copy command"),
      await copied(page, "Copy curl"),
    ];
    expect(output).toContain("the given schedule");
    expect(command + call + (await copied(page, "Share"))).not.toContain(TOKEN);
    const shell = async (script: string) => {
      const env = { LOOPWRIGHT_TOKEN: TOKEN, NODE: process.execPath, COMMAND, no_proxy: "127.0.0.1" };
      return (
        await run("sh", ["-c", `loopwright() { "$NODE" "$COMMAND" "$@"; }\n${script}`], { cwd: scratchFolder(), env })
      ).stdout;
    };
    // Standard input has no name for the #line marks.
    expect(await shell(command)).toBe(`${output.replaceAll(' "input.c"', "")}\n`);
    expect(JSON.parse(await shell(call)).code).toBe(output);
  });

  test("confirms each copy for the same time", async () => {
    const page = await visit(await linkTo(SWEEP));
    const status = () => page.getByRole("button", { name: "Copy curl" }).getByRole("status").textContent();
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
    for (let copies = 0; copies < 2; copies++) {
      await copied(page, "Copy curl");
      await poll(status).toBe("Copied");
      await page.clock.runFor(1000);
      expect(await status()).toBe("Copied");
    }
    await poll(() => page.clock.runFor(500).then(status)).toBe("");
  });

  test("asks for a token, and waits for a server that is busy or away", async () => {
    const page = await visit(await linkTo(SWEEP), { token: false });
    const enter = async (token: string) => {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
    };
    await enter("wrong");
    await page.getByText("does not accept this token").waitFor();
    await page.route("**/v1/inspect", (route) => route.fulfill({ status: 503, headers: { "retry-after": "1" } }));
    await enter(TOKEN);
    await page.getByText("The server is busy").waitFor();
    await page.route("**/v1/inspect", (route) => route.abort());
    await page.getByText("cannot be reached").waitFor();
    await page.unrouteAll();
    await page.waitForSelector("main[data-state=current]");
    expect(await page.locator(".banner").count()).toBe(0);
  });

  test("shows the gallery at 400 px, plays the stencil's tiles, and traps no keyboard", async () => {
    const page = await visit(`${server.url}/`, { viewport: { width: 400, height: 800 }, colorScheme: "dark" });
    const verdicts: Record<string, unknown> = {};
    for (const label of await page.locator(".gallery option:enabled").allTextContents()) {
      await page.getByLabel("Example").selectOption({ label });
      await settled(page);
      verdicts[label] = await page.locator(".badge").textContent();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(400);
    }
    expect(Object.entries(verdicts).filter(([, verdict]) => verdict !== "Optimized")).toEqual([
      ["A rejected loop", "Cannot be optimized"],
      ["A refused pragma", "Left as it is"],
    ]);

    await page.getByLabel("Example").selectOption({ label: "Stencil" });
    await settled(page);
    expect(await page.locator("figure.after .tile").count()).toBeGreaterThan(6);
    await press(page, "Play");
    await poll(() => page.locator("figure.after figcaption").textContent()).toMatch(
      /step ([3-9]|\d\d) of \d+: \d+ at once/,
    );
    await press(page, "Pause");

    await page.getByLabel("Example").focus();
    const visited: string[] = [];
    while (visited.length < 40 && visited.at(-1) !== "Step") {
      await page.keyboard.press("Tab");
      visited.push(await page.evaluate("document.activeElement.ariaLabel"));
    }
    expect(visited).toEqual(expect.arrayContaining(["C source", "Output", "Step"]));
    await page.getByRole("tab", { name: "Picture" }).press("ArrowLeft");
    expect(await page.locator("#details").textContent()).toContain("Time to optimize");

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const dark = await background();
    await page.getByLabel("Theme").selectOption("light");
    await poll(background).not.toBe(dark);
  });

  test("gets a repeated inspection from the cache, unless the picture differs", async () => {
    const ask = async (n: number) => {
      const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
      const body = JSON.stringify({ source: SWEEP, picture: { sizes: { n } } });
      const reply = await fetch(`${server.url}/v1/inspect`, { method: "POST", headers, body });
      const { picture, pointer } = await reply.json();
      return [reply.headers.get("x-cache"), picture?.points.length ?? pointer];
    };
    expect([await ask(4), await ask(4), await ask(5), await ask(65)]).toEqual([
      ["miss", 6],
      ["hit", 6],
      ["miss", 12],
      [null, "/picture/sizes/n"],
    ]);
  });

  test("is served without a token, under a strict policy, in less than 400 kB", async () => {
    const reply = await fetch(`${server.url}/`);
    const policy = reply.headers.get("content-security-policy");
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(policy).not.toContain("unsafe");
    expect((await fetch(`${server.url}/`)).headers.get("content-security-policy")).not.toBe(policy);
    const paths = [...(await reply.text()).matchAll(/"\.(\/assets\/[^"]+)"/g)].map(([, path]) => path);
    expect(paths).toHaveLength(3);
    let size = 0;
    for (const path of paths) {
      const { headers } = await fetch(server.url + path, { method: "HEAD", headers: { "accept-encoding": "gzip" } });
      expect(Object.fromEntries(headers)).toMatchObject({
        "content-encoding": "gzip",
        "cache-control": expect.stringContaining("immutable"),
        vary: expect.stringMatching(/accept-encoding/i),
      });
      size += Number(headers.get("content-length") ?? NaN);
    }
    expect(size).toBeLessThan(400_000);
  });
});
