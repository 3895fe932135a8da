import type { Page } from "@playwright/test";
import type { Spinney } from "./spinney";
import { expect, test } from "./ui";

/** Stands in for the window's native side. It returns the links that the page asked it to open. */
async function addBridge(
  page: Page,
  spinney: Spinney,
  options: { version?: string; agent?: string },
): Promise<string[]> {
  const links: string[] = [];
  const methods = {
    Connect: () => {
      spinney.cli("daemon", "start");
      const { url, version } = spinney.daemon();
      return { url, token: spinney.cli("daemon", "token"), version: options.version ?? version };
    },
    RestartDaemon: () => {
      options.version = undefined;
      spinney.cli("daemon", "stop");
    },
    PickFolder: () => `${spinney.dir}/user`,
    PickWorkspaceFile: () => `${spinney.dir}/store.code-workspace`,
    OpenLink: (url: string) => links.push(url),
    SetMenu: () => undefined,
    InitialAgent: () => options.agent ?? "",
  };
  for (const [name, method] of Object.entries(methods)) await page.exposeFunction(name, method);
  await page.addInitScript("window.go = { main: { Shell: window } }");
  return links;
}

test("the window opens links outside, and restarts another version's daemon once idle", async ({
  page,
  spinney,
  ui,
}) => {
  const agent = spinney.start(["say [Docs](https://example.invalid/docs)", "wait"]);
  const links = await addBridge(page, spinney, { version: "99.0.0", agent: agent.id.slice(0, 6) });
  const { url, pid } = spinney.daemon();
  await page.goto(url);
  await ui.reply("Docs").getByRole("link").click();
  await expect.poll(() => links).toEqual(["https://example.invalid/docs"]);
  expect(page.context().pages()).toHaveLength(1);

  const banner = page.getByRole("alert").filter({ hasText: "this window is 99.0.0" });
  await expect(banner).toContainText("once no agent is working");
  await expect(ui.button("Restart the daemon")).toBeHidden();
  await ui.button("Stop").click();
  await ui.button("Restart the daemon").click();
  await expect(banner).toBeHidden();
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(spinney.daemon().pid).not.toBe(pid);
});

test("the window's own dialogs choose folders and a workspace file, and a refused folder is explained", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.write("store.code-workspace", JSON.stringify({ folders: [{ path: "shop" }] }));
  spinney.cli("daemon", "start");
  await addBridge(page, spinney, {});
  await page.goto(spinney.daemon().url);
  await ui.button("Add a folder…").click();
  await expect(ui.dialog.getByRole("alert")).toContainText("git repository");
  await expect(ui.dialog.getByLabel("Path", { exact: true })).toHaveValue(`${spinney.dir}/user`);
  await ui.button("Another folder").click();
  await ui.button("Browse for path 2").click();
  await expect(ui.dialog.getByLabel("Path 2", { exact: true })).toHaveValue(`${spinney.dir}/user`);
  await ui.expectAccessible("add-workspace-window");

  await ui.button("Open a .code-workspace…").click();
  await expect(ui.dialog.getByRole("heading")).toHaveText("Trust store?");
  await expect(ui.dialog.getByRole("list", { name: "Roots" })).toHaveText(spinney.repo);
});
