import type { Page } from "@playwright/test";
import { menuLayout } from "../src/shell/menuLayout";
import type { MenuBar } from "../src/state/bridge";
import { expect, test } from "./ui";

interface Shown {
  title: string;
  body?: string;
  closed: boolean;
  onclick?: () => void;
}

declare global {
  var shownNotifications: Shown[];
  var menuBar: MenuBar | undefined;
  var shellListeners: Record<string, (value: string) => void>;
}

/** A headless browser refuses all notifications, so this stands in for its Notification. */
function recordNotifications(): void {
  globalThis.shownNotifications = [];
  class Recorded implements Shown {
    static permission = "default";
    static requestPermission = () => Promise.resolve((Recorded.permission = "granted"));
    title: string;
    body?: string;
    closed = false;
    constructor(title: string, { body }: NotificationOptions) {
      [this.title, this.body] = [title, body];
      shownNotifications.push(this);
    }
    close = () => (this.closed = true);
  }
  Object.assign(window, { Notification: Recorded });
}

function standing(page: Page): Promise<string[]> {
  return page.evaluate(() => shownNotifications.filter(({ closed }) => !closed).map((n) => `${n.title}: ${n.body}`));
}

test("a browser is told of the agents that it does not show, and a click opens one", async ({ page, spinney, ui }) => {
  const asker = spinney.start(
    [spinney.gate("ask"), "run true", spinney.gate("end"), "say <b>Ready</b>"],
    "ask",
    "Asker",
  );
  await page.addInitScript(recordNotifications);
  await page.goto(spinney.loginLink());
  await ui.openScreen("Settings");
  const settings = page.getByRole("region", { name: "Notifications" }).filter({ has: ui.button("Send a test") });
  await ui.button("Send a test").click();
  await expect(settings.getByRole("alert")).toContainText("A browser can show them instead");
  await settings.scrollIntoViewIfNeeded();
  await ui.expectAccessible("settings-notifications");
  await ui.button("Allow notifications").click();
  await ui.button("Send a test").click();
  await expect(settings.getByRole("status")).toContainText("Sent to the browser");
  await expect.poll(() => page.evaluate(() => shownNotifications.splice(0).length)).toBe(1);
  await settings.getByRole("checkbox", { name: "Fails" }).click();
  await expect.poll(() => spinney.read("home/settings.json")).toMatch(/"failed":\s*false/);

  spinney.open("ask");
  await expect.poll(() => standing(page)).toEqual(["Asker: Needs you\nWants to run true"]);
  await expect(page).toHaveTitle("(1) Spinney");
  await page.evaluate(() => shownNotifications[0]?.onclick?.());
  await ui.button(/^Allow once/).click();
  await expect(page).toHaveTitle("Spinney");
  expect(await standing(page)).toEqual([]);

  await ui.openScreen("Settings");
  const reported = page.waitForResponse(
    async (answer) => answer.url().includes("/v1/viewers/") && (await answer.text()).includes('"inside":true'),
  );
  await settings.getByRole("checkbox", { name: "Show them inside this window" }).click();
  await reported;
  spinney.open("end");
  await expect(ui.toast("Asker")).toContainText("<b>Ready</b>");
  await ui.expectAccessible("notification-toast");
  await ui.button("Open", ui.toast("Asker")).click();
  await expect(page).toHaveURL(new RegExp(asker.id));
  expect(await page.evaluate(() => shownNotifications.length)).toBe(1);
});

// app/real drives the window's own menus. Here a stand-in for its bridge reads what the page puts in them.
test("every native menu item is a command, and none runs under a dialog", async ({ page, spinney, ui }) => {
  const { id } = spinney.run("Menus", ["say Done"]);
  const { url, version } = spinney.daemon();
  await page.addInitScript(
    ({ id, ...connection }) => {
      globalThis.shellListeners = {};
      const Shell = {
        Connect: () => Promise.resolve(connection),
        InitialAgent: () => Promise.resolve(id),
        SetMenu: (bar: MenuBar) => Promise.resolve(void (globalThis.menuBar = bar)),
      };
      const EventsOn = (name: string, listener: (value: string) => void) => (shellListeners[name] = listener);
      Object.assign(window, { go: { main: { Shell } }, runtime: { EventsOn, WindowSetTitle: () => undefined } });
    },
    { id, url, version, token: spinney.cli("daemon", "token") },
  );
  const items = () =>
    page.evaluate(() => {
      document.documentElement.dispatchEvent(new MouseEvent("mouseleave"));
      return menuBar?.menus.flatMap(({ items }) => items).filter(({ id }) => id) ?? [];
    });
  const choose = (id: string) => page.evaluate((id) => shellListeners["spinney:menu"]?.(id), id);
  await page.goto(url);
  await expect(ui.reply("Done")).toBeVisible();
  await expect.poll(async () => (await items()).map(({ id }) => id)).toEqual(Object.values(menuLayout).flat(2));
  expect(await items()).toContainEqual({ id: "new-agent", label: "New agent", keys: "Mod+N", enabled: true });
  expect(await items()).toContainEqual({ id: "next-tile", label: "Next tile", keys: "F6", enabled: false });

  await choose("open-file");
  await expect(ui.dialog).toBeVisible();
  await expect.poll(async () => (await items()).filter(({ enabled }) => enabled)).toEqual([]);
  await choose("toggle-sidebar");
  await page.keyboard.press("Escape");
  await expect(ui.dialog).toBeHidden();
  await expect(ui.sidebar).toBeVisible();
  await choose("toggle-sidebar");
  await expect(ui.sidebar).toBeHidden();
  await expect.poll(items).toContainEqual(expect.objectContaining({ label: "Show the sidebar" }));
});
