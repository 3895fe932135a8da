import type { Page } from "@playwright/test";
import { join } from "node:path";
import { repositoryTop } from "./programs";
import type { Spinney } from "./spinney";
import { expect, test, type Ui } from "./ui";

const node = `'${process.execPath}'`;
const project = ".spinney/project.json";

const shop = `import { createServer } from "node:http";
let visits = 0;
createServer(({ url, method }, response) => {
  if (process.env.FRAMES) response.setHeader("X-Frame-Options", process.env.FRAMES);
  response.setHeader("Content-Type", "text/html");
  if (method === "GET") console.log("Visit", ++visits, url);
  response.end(\`<!doctype html><html lang="en"><title>Shop</title><body style="font-family: sans-serif"><h1>Shop at \${url}</h1>
    <p>Visit \${visits}</p><input aria-label="Search"><script>onmessage = () => document.querySelector("input").focus()</script>\`);
}).listen(process.env.PORT, "127.0.0.1");`;

/** Each test's daemon knows only its own worktrees' ports. */
function ownPorts(spinney: Spinney): void {
  spinney.env.SPINNEY_LOWEST_PORT = String(24000 + 100 * test.info().parallelIndex);
}

function parts(page: Page, ui: Ui) {
  const pane = page.getByRole("region", { name: "Preview" });
  return {
    pane,
    state: pane.getByRole("status").first(),
    frame: pane.frameLocator("iframe"),
    path: pane.getByRole("textbox", { name: "Path" }),
    log: pane.locator("[data-terminal] .xterm-rows"),
    button: (name: string | RegExp) => ui.button(name, pane),
  };
}

test("a script is added, approved and run, and its page is browsed", async ({ page, spinney, ui }) => {
  ownPorts(spinney);
  const agent = spinney.run("Shop front", ["say Ready"]);
  const { path: worktree = "", port } = agent.checkouts[0] ?? {};
  const { pane, state, frame, path, log, button } = parts(page, ui);
  await page.goto(spinney.loginLink(agent));
  await page.getByRole("tab", { name: "Preview" }).click();
  await expect(pane).toContainText("SPINNEY_PORT");
  await ui.expectAccessible("preview-empty");
  await page.keyboard.press("Control+Shift+D");
  await expect(button("Look again")).toBeFocused();
  await ui.expectToast("This agent has no run script");

  spinney.write(join(worktree, project), '{"run": {"dev" "oops"}}');
  await button("Look again").click();
  await expect(pane).toContainText(`${project}: line 1, column 16`);
  await ui.expectAccessible("preview-broken");

  spinney.write(join(worktree, "shop.mjs"), shop);
  const scripts = {
    dev: `${node} shop.mjs`,
    strict: `FRAMES=DENY ${node} shop.mjs`,
    check: "echo 2 tests failed; exit 3",
    container: `echo http://localhost:${port}/elsewhere; sleep 600`,
  };
  await ui.send(`write ${project} ${JSON.stringify({ run: scripts })}`);
  await expect(pane.getByRole("group", { name: "Command" })).toHaveText(scripts.dev);
  await ui.expectAccessible("preview-approval");
  await page.keyboard.press("Control+Shift+D");
  await expect(button("Approve and run")).toBeFocused();
  await expect(state).toHaveText("Not started");
  await page.keyboard.press("Enter");
  await expect(frame.getByRole("heading")).toHaveText("Shop at /");
  await expect(pane.locator("iframe")).toHaveAttribute("src", `http://localhost:${port}/`);
  await expect(button("Stop")).toBeFocused();

  await path.fill("https://example.invalid/");
  await path.press("Enter");
  await expect(pane.getByRole("alert")).toContainText(`only localhost:${port}`);
  await path.fill("cart?item=1");
  await path.press("Enter");
  await expect(frame.getByRole("heading")).toHaveText("Shop at /cart?item=1");
  await button("Reload the page").click();
  await expect(frame.getByText("Visit 3")).toBeVisible();
  for (const width of [1280, 390]) {
    await button(new RegExp(`${width} px`)).click();
    await expect.poll(() => frame.locator("html").evaluate("innerWidth")).toBe(width);
  }
  await button("Log").click();
  await expect(log).toContainText("Visit 3 /cart?item=1");
  await ui.expectAccessible("preview-page");

  // The page cannot take the keyboard from someone who is writing, but can be given it.
  const composer = page.getByRole("textbox", { name: "Follow-up" });
  await composer.click();
  await page.evaluate(
    `new Promise((stolen) => (addEventListener("blur", stolen), frames[0].postMessage("focus", "*")))`,
  );
  await expect(composer).toBeFocused();
  await frame.getByRole("textbox").click();
  await page.keyboard.type("boots", { delay: 20 });
  await expect(frame.getByRole("textbox")).toHaveValue("boots");

  spinney.write(join(spinney.repo, project), JSON.stringify({ run: scripts.container }));
  spinney.cli("trust");
  spinney.write(join(worktree, project), JSON.stringify({ run: { ...scripts, dev: `${scripts.dev} --again` } }));
  await button("Restart").click();
  await expect(pane.getByRole("heading", { name: "dev has changed since it last ran" })).toBeVisible();
  await expect(state).toHaveText("Serving");
  await ui.expectAccessible("preview-changed");
  await button("Approve and run").click();
  await expect(frame.getByText("Visit 1", { exact: true })).toBeVisible();

  await ui.pick("Script", "container");
  await ui.expectAccessible("preview-ready");
  await button("Start").click();
  await expect(pane).toContainText(`A program that this script did not start has localhost:${port}`);
  await expect(pane.locator("iframe")).toHaveCount(0);
  await ui.expectAccessible("preview-other-program");
  await button("Show it anyway").click();
  await expect(frame.getByRole("heading")).toHaveText("Shop at /elsewhere");
  await button("Stop").click();
  await expect(state).toHaveText("Stopped");
  await expect(pane.locator("iframe")).toHaveCount(0);

  await ui.pick("Script", "check");
  await button("Approve and run").click();
  await expect(state).toHaveText("Exited with code 3");
  await expect(log).toContainText("2 tests failed");
  await ui.expectAccessible("preview-exited");

  await ui.pick("Script", "strict");
  spinney.cli("script", "start", "--approve", agent.id, "strict");
  await expect(pane).toContainText("Its server forbids frames");
  await ui.expectAccessible("preview-unframed");
  const [tab] = await Promise.all([page.context().waitForEvent("page"), button("Open in browser").click()]);
  await expect(tab.getByRole("heading")).toHaveText("Shop at /");
  expect(await tab.evaluate("opener")).toBeNull();
});

// It is not given `ui`, which would fail on the refusals that the browser logs.
test("a previewed page reaches neither the token nor the window", async ({ page, spinney }) => {
  ownPorts(spinney);
  spinney.cli("daemon", "start");
  const { url } = spinney.daemon();
  const server = join(repositoryTop, "internal/testkit/nosypage/server.mjs");
  spinney.write(join(spinney.repo, project), JSON.stringify({ run: `${node} '${server}' ${url}/ ${url}` }));
  const agent = spinney.run("Nosy", ["say Ready"]);
  await page.goto(spinney.loginLink(agent));
  await page.evaluate(`addEventListener("message", ({ data }) => (window.told = data))`);
  await page.getByRole("tab", { name: "Preview" }).click();
  await page.getByRole("button", { name: "Start", exact: true }).click();
  const works = { storage: true, fetch: true, srcdoc: true };
  await expect.poll(() => page.evaluate("window.told")).toMatchObject({ tried: 19, reached: [], works });
  expect(await page.evaluate(`localStorage.getItem("spinney.token")`)).toBeTruthy();

  const origins = () =>
    Promise.all(
      page
        .frames()
        .slice(1)
        .map((frame) => frame.evaluate("origin").catch(() => "")),
    );
  const refused = () => page.frames().filter((frame) => frame.url().startsWith("chrome-error:")).length;
  await expect.poll(refused).toBe(3);
  expect(await origins()).not.toContain(url);
  const path = page.getByRole("textbox", { name: "Path" });
  for (const leaving of ["/to-ui", "/to-daemon-by-name", "/redirect"]) {
    const before = page.frames()[1];
    await path.fill(leaving);
    await path.press("Enter");
    await expect.poll(() => before?.isDetached() && page.frames().length === 2 && refused()).toBe(1);
  }
  expect(page.url()).toBe(`${url}/#/agents/${agent.id}`);
  expect(page.context().pages()).toHaveLength(1);

  // A window that has not said that its bridge is safe from frames gets none.
  await page.evaluate(`window.go = { main: { Shell: { OpenLink: async (link) => (window.opened = link) } } }`);
  await path.fill("/blank");
  await path.press("Enter");
  await expect(page.locator("iframe")).toHaveCount(0);
  await page.getByRole("button", { name: "Open in browser" }).click();
  expect(await page.evaluate("window.opened")).toBe(`http://localhost:${agent.checkouts[0]?.port}/blank`);
});
