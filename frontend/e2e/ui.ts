import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Spinney } from "./spinney";

const axeSource = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** The parts of the page, found by the roles and names that a screen reader uses. */
export class Ui {
  readonly sidebar: Locator;
  readonly conversation: Locator;
  readonly changes: Locator;
  readonly diffs: Locator;
  readonly dialog: Locator;
  readonly toasts: Locator;
  readonly files: Locator;
  readonly promoted: Locator;
  readonly operations: Locator;
  /** An error that the test causes on purpose. */
  expectedFault?: RegExp;

  constructor(readonly page: Page) {
    this.sidebar = page.getByRole("navigation", { name: "Agents" });
    this.conversation = page.getByRole("region", { name: "Conversation" });
    this.changes = page.getByRole("region", { name: "Changes" });
    this.diffs = page.getByRole("group", { name: "Diffs" });
    this.dialog = page.getByRole("dialog");
    this.toasts = page.getByRole("region", { name: "Notifications" });
    this.files = page.getByRole("navigation", { name: "Changed files" });
    this.promoted = page.getByRole("region", { name: /^Promoted:/ });
    this.operations = page.getByRole("list", { name: "Operations" }).getByRole("listitem");
  }

  button(name: string | RegExp, within: Locator | Page = this.page): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  row(title: string): Locator {
    return this.sidebar.getByRole("link").filter({ hasText: title });
  }

  /** The latest toast that holds this text. */
  toast(text: string | RegExp): Locator {
    return this.toasts.locator("> div").filter({ hasText: text }).last();
  }

  /** Waits for a toast, and dismisses it. */
  async expectToast(text: string | RegExp): Promise<void> {
    await this.button("Dismiss", this.toast(text)).click();
  }

  async openScreen(name: "Approvals" | "Usage" | "Activity and undo" | "Settings"): Promise<void> {
    await this.page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name }).click();
    await expect(this.page.getByRole("heading", { name, level: 1 })).toBeVisible();
  }

  async openSettings(tab: "Harnesses" | "Limits" | "Safety" | "Storage"): Promise<void> {
    await this.openScreen("Settings");
    await this.page.getByRole("link", { name: tab }).click();
  }

  /** A paragraph from the agent, as opposed to the prompt that scripted it. */
  reply(text: string | RegExp): Locator {
    return this.conversation.locator("[data-block]").filter({ hasText: text });
  }

  async expectGroups(...headings: string[]): Promise<void> {
    await expect(this.sidebar.getByRole("heading")).toHaveText(headings);
  }

  async pick(picker: string, choice: string, within?: Locator): Promise<void> {
    await this.button(new RegExp(`^${picker}:`), within).click();
    await this.page.getByRole("menuitemradio", { name: new RegExp(`^${choice}`, "i") }).click();
  }

  async act(action: string): Promise<void> {
    await this.button("Agent actions").click();
    await this.page.getByRole("menuitem", { name: action, exact: true }).click();
  }

  async send(...lines: string[]): Promise<void> {
    const box = this.page.getByRole("textbox", { name: /^(Task|Follow-up)$/ });
    await box.fill(lines.join("\n"));
    await expect(this.button(/^(Start agent|Send|Queue message)$/)).toBeEnabled();
    await box.press("Enter");
  }

  /** Runs axe on the screen in both themes. With SCREENSHOTS set to a folder, it also saves each, and one at 1024×700. */
  async expectAccessible(name: string): Promise<void> {
    // AxeBuilder would send and compile its megabyte of source twice for every run.
    for (const frame of this.page.frames()) {
      if (!(await frame.evaluate("'axe' in window"))) await frame.evaluate(axeSource);
    }
    for (const colorScheme of ["dark", "light"] as const) {
      await this.page.emulateMedia({ colorScheme });
      const folder = process.env.SCREENSHOTS;
      if (folder) await this.page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
      const axe = new AxeBuilder({ page: this.page, axeSource: ";" })
        .setLegacyMode()
        .options({ reporter: "no-passes" });
      // The themes differ only in colour, so the other rules run once.
      if (colorScheme === "light") axe.withRules(["color-contrast", "link-in-text-block"]);
      const { violations } = await axe.analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const findings = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
      expect.soft(findings, `${name} in ${colorScheme}`).toEqual([]);
    }
    await this.photographSmall(name);
  }

  private async photographSmall(name: string): Promise<void> {
    const [folder, size] = [process.env.SCREENSHOTS, this.page.viewportSize()];
    if (!folder || !size) return;
    const resize = async (to: typeof size) => {
      await this.page.setViewportSize(to);
      await this.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    };
    await resize({ width: 1024, height: 700 });
    await this.page.screenshot({ path: join(folder, `${name}-small.png`) });
    await resize(size);
  }
}

/** Every test has its own daemon, and fails on an uncaught error or on anything that the page's policy blocks. */
export const test = base.extend<{ spinney: Spinney; ui: Ui }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to find what a fixture needs
  spinney: async ({}, use) => {
    const spinney = new Spinney();
    await use(spinney);
    spinney.remove();
  },
  ui: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    const ui = new Ui(page);
    await use(ui);
    expect(faults.filter((fault) => !ui.expectedFault?.test(fault))).toEqual([]);
  },
});

export { expect };
