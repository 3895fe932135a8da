import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "./ui";

test("a login link works once and leaves the address; without a token the page says what to run", async ({
  page,
  browser,
  spinney,
  ui,
}) => {
  const link = spinney.loginLink();
  await page.goto(new URL(link).origin);
  await expect(page.getByText("spinney open", { exact: true })).toBeVisible();
  await ui.expectAccessible("signed-out");

  await page.goto(link);
  await expect(page.getByRole("heading", { name: "Welcome to Spinney" })).toBeVisible();
  expect(page.url()).not.toContain("login");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Welcome to Spinney" })).toBeVisible();

  const other = await browser.newPage();
  await other.goto(link);
  await expect(other.getByText("already used or has expired")).toBeVisible();
  await other.close();
});

test("the demo's scripted agents make changes that can be reviewed and applied", async ({ page, spinney, ui }) => {
  spinney.writeSettings({});
  await page.goto(spinney.loginLink());
  await expect(page.getByRole("group", { name: "Cursor" })).toContainText("Untested");
  await ui.expectAccessible("welcome");
  await ui.button(/^Claude Code/).click();
  await expect(page.getByRole("group", { name: "Claude Code" })).toContainText("Install Node.js");

  await ui.button("Try the demo").click();
  await expect(ui.row("Rate limit checkout")).toContainText("Scripted");
  await ui.row("Rate limit checkout").click();
  await expect(ui.row("Rate limit checkout")).toContainText("3 files");
  await expect(ui.button("Read 6 files, searched twice")).toBeVisible();
  await expect(ui.diffs.getByText("perAccount := limit.New")).toBeVisible();
  await ui.expectAccessible("demo");
  await page.setViewportSize({ width: 1024, height: 700 });
  await expect(ui.button("Apply")).toBeInViewport({ ratio: 1 });
  await ui.expectAccessible("demo-small");
  await ui.button("Apply").click();
  await expect(ui.toasts).toContainText("Applied 3 files");
});

test("harness cards show an install's progress and error, a missing login, and who pays", async ({
  page,
  spinney,
  ui,
}) => {
  const registry = createServer().listen(0, "127.0.0.1");
  await once(registry, "listening");
  const asked = once(registry, "request") as Promise<[unknown, ServerResponse]>;
  spinney.env.npm_config_registry = `http://127.0.0.1:${(registry.address() as AddressInfo).port}`;
  spinney.addPrograms("node", "npm");
  spinney.write("bin/codex-acp", "#!/bin/sh\n", 0o755);
  await page.goto(spinney.loginLink());

  const claude = page.getByRole("group", { name: "Claude Code" });
  await ui.button("Install", claude).click();
  await expect(claude).toContainText("Downloading with npm");
  const [, answer] = await asked;
  registry.on("request", (_, response: ServerResponse) => response.writeHead(404).end("{}"));
  answer.writeHead(404).end("{}");
  await expect(claude.getByRole("alert")).toContainText("404");
  await expect(ui.button("Install again", claude)).toBeVisible();
  registry.close().closeAllConnections();

  const codex = page.getByRole("group", { name: "Codex" });
  await expect(codex).toContainText("Needs a login");
  await ui.button("Log in", codex).click();
  await expect(ui.button("Log in again", codex)).toBeVisible();
  await expect(codex.getByRole("alert")).toBeVisible();
  await ui.expectAccessible("harnesses");
  await ui.button("Copy command", codex).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("login");
  spinney.write("user/.codex/auth.json", JSON.stringify({ OPENAI_API_KEY: "sk-made-up-for-this-test-1234" }));
  await ui.button("Check again").click();
  await expect(codex).toContainText("Paid by");
  await expect(codex).not.toContainText("made-up-for-this-test");
});

test("a folder must be a repository and trusted before an agent starts in it", async ({ page, spinney, ui }) => {
  await page.goto(spinney.loginLink());
  await ui.button("Add a folder…").click();
  await ui.dialog.getByLabel("Path").fill(`${spinney.dir}/user`);
  await ui.button("Add", ui.dialog).click();
  await expect(ui.dialog.getByRole("alert")).toContainText("git repository");
  await ui.expectAccessible("add-folder");

  await ui.dialog.getByLabel("Path").fill(spinney.repo);
  await page.keyboard.press("Enter");
  await expect(ui.dialog).toContainText("git hooks run");
  await ui.expectAccessible("trust");
  await ui.button("Not now").click();
  await expect(ui.button("Try the demo")).toBeVisible();

  await ui.send("say Hello");
  await ui.button("Trust this folder").click();
  await expect(ui.dialog).toBeHidden();
  await expect(page.getByLabel("Task")).toHaveValue("say Hello");
  await ui.button("Start agent").click();
  await expect(ui.reply("Hello")).toBeVisible();
});

test("settings switch the theme, remove a workspace, and report a broken file until it is mended", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await expect(ui.button("Harness: script")).toBeVisible();
  spinney.write("home/settings.json", '{\n  "defaultHarness": oops\n}');
  const banner = page.getByRole("alert").filter({ hasText: "No agent can start" });
  await expect(banner).toContainText(/line 2|:2:/);
  await ui.send("say Kept");
  await expect(page.getByRole("alert")).toHaveCount(2);
  await ui.expectAccessible("broken-settings");
  await page.reload();
  await expect(page.getByLabel("Task")).toHaveValue("say Kept");
  spinney.writeSettings();
  await expect(ui.button("Harness: script")).toBeVisible();
  await expect(banner).toBeHidden();

  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByRole("region", { name: "Doctor" })).toContainText("Git");
  await ui.expectAccessible("settings");
  await page.getByRole("radio", { name: "Dark" }).click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(23, 26, 24)");
  await ui.button("Remove shop").click();
  await expect(page.getByText("No folders yet.")).toBeVisible();
  expect(spinney.read("shop/README.md")).toBe("# Shop\n");
});
