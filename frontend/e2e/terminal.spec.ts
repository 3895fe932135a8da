import type { Agent } from "@sdk";
import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./ui";

const rowsOf = (within: Locator) => within.locator(".xterm-rows");

async function enter(page: Page, within: Locator, line: string) {
  await expect(within.locator("[data-terminal=attached] textarea")).toBeFocused();
  await page.keyboard.insertText(line);
  await page.keyboard.press("Enter");
}

/** Holds back the next request for a terminal, until the function that it returns is called. */
async function holdOpening(page: Page): Promise<() => void> {
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/agents/*/terminals", (route) => released.then(() => route.continue()), { times: 1 });
  return () => release();
}

test("shells open as tabs, outlast the page, and are found in, copied from, restarted and closed", async ({
  page,
  context,
  spinney,
  ui,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  spinney.addPrograms("stty");
  spinney.set({ terminalShell: ["sh"] });
  spinney.addRepository("blog");
  const agent = spinney.run("Shells", ["say Ready"], ["shop", "blog"]);
  await page.goto(spinney.loginLink(agent));
  const pane = page.getByRole("region", { name: "Terminal", exact: true });
  const [rows, tabs] = [rowsOf(pane), pane.getByRole("tab")];

  await page.getByRole("tab", { name: "Terminal" }).click();
  await expect(pane.getByText("No terminal is open")).toBeVisible();
  expect(spinney.cli("terminal", "list", "--json")).toBe("[]");
  await ui.expectAccessible("terminal-empty");

  // What is typed while a terminal opens reaches it.
  const typedAhead = await holdOpening(page);
  await page.keyboard.press("Control+Shift+Backquote");
  await expect(pane.getByRole("textbox", { name: "Opening the terminal" })).toBeFocused();
  await page.keyboard.insertText("echo early-$((1+1))");
  await page.keyboard.press("Enter");
  typedAhead();
  await expect(rows).toContainText("early-2");
  const tricks = String.raw`\033]0;Stolen\007\033]52;c;U3RvbGVu\007`;
  await enter(page, pane, String.raw`printf '${tricks}\033[32mneedle-%s\033[m 日本語\n' $((6*7)); git status -sb`);
  await expect(rows).toContainText("needle-42 日本語");
  await expect(page).not.toHaveTitle(/Stolen/);

  await page.keyboard.press("Control+f");
  await page.keyboard.insertText("needle-42");
  await expect(pane.getByRole("search")).toContainText("1 of 1");
  await pane.getByRole("textbox", { name: "Find in the terminal" }).press("Enter");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+Shift+C");
  await expect.poll(() => page.evaluate("navigator.clipboard.readText()")).toBe("needle-42");
  await page.evaluate(String.raw`navigator.clipboard.writeText("needle\x03-42")`);
  await page.keyboard.insertText("echo pasted-");
  await page.keyboard.press("Control+Shift+V");
  await expect(rows).toContainText("pasted-needle-42");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+f");
  await page.keyboard.insertText("needle");
  await ui.expectAccessible("terminal");

  await page.reload();
  await expect(rows).toContainText("pasted-needle-42");
  await page.keyboard.press("Control+4");
  await enter(page, pane, "seq 30000; echo size $(stty size)");
  await expect(rows).toContainText(`size ${await rows.locator("> div").count()} `);
  await page.keyboard.press("Shift+Escape");
  await expect(pane.getByText("Tab moves on.")).toBeFocused();

  // One that opens late leaves the keyboard with whoever has it by then.
  const movedOn = await holdOpening(page);
  const composer = page.getByRole("textbox", { name: "Follow-up" });
  await ui.button("New terminal", pane).click();
  await page.getByRole("menuitem", { name: "blog" }).click();
  await expect(page.getByRole("menu")).toHaveCount(0);
  await composer.click();
  movedOn();
  await expect(tabs).toHaveText(["shop", "blog"]);
  await expect(pane.locator("[data-terminal=attached]").getByLabel("Terminal blog")).toBeAttached();
  await expect(composer).toBeFocused();
  await tabs.last().click();
  await enter(page, pane, "pwd; exit 3");
  await expect(pane.getByRole("status")).toHaveText("The shell exited with code 3.");
  await expect(rows).toContainText("/blog");
  await ui.expectAccessible("terminal-ended");
  await ui.button("Restart", pane).click();
  await expect(rows).toContainText("A new shell");
  await expect(pane.getByRole("status")).toHaveCount(0);
  await enter(page, pane, "sleep 600");
  await expect.poll(() => spinney.cli("terminal", "list")).toContain("running sleep");
  await tabs.last().press("Delete");
  await expect(ui.dialog).toContainText("It is running sleep.");
  await ui.expectAccessible("terminal-close");
  await ui.button("Close terminal", ui.dialog).click();
  await expect(tabs).toHaveText(["shop"]);
  await expect(rows).toContainText("30000");
  await tabs.press("Delete");
  await expect(ui.button("New terminal", pane)).toBeFocused();
});

test("a command is an agent, with its terminal in place of the conversation and its turns to rewind", async ({
  page,
  spinney,
  ui,
}) => {
  const command = "printf 'New price? '; read price; echo \"const price = $price\" > price.go; echo Saved $price";
  const flags = ["--json", "--trust", "--worktree", "--detach", "--harness=terminal", "--title=Reprice"];
  const agent = JSON.parse(spinney.cli("run", ...flags, command)) as Agent;
  await page.goto(spinney.loginLink(agent));
  const live = page.getByRole("region", { name: "The agent’s terminal" });
  await expect(ui.row("Reprice")).toContainText("New price?");
  await page.keyboard.press("Control+k");
  await ui.dialog.getByRole("combobox").fill("Type into the terminal agent");
  await ui.dialog.getByRole("option", { name: /^Type into the terminal agent/ }).click();
  await enter(page, live, "25");
  await expect(live.getByRole("status")).toHaveText("The program has ended.");
  await expect(ui.diffs).toContainText("const price = 25");

  await ui.send("echo Cannot go on; exit 2");
  await expect(live.getByRole("status")).toHaveText("The program exited with code 2.");
  await ui.expectAccessible("terminal-agent");

  ui.expectedFault = /WebSocket connection/;
  spinney.cli("daemon", "stop");
  await expect(live.getByRole("status")).toContainText("Reconnecting…");
  await ui.expectAccessible("terminal-unreachable");
  spinney.cli("daemon", "start");
  await expect(live.getByRole("status")).toHaveText("The program exited with code 2.");
  await expect(rowsOf(live)).toContainText("Saved 25");
  await ui.button("Run again", live).click();
  await expect(rowsOf(live).getByText("Cannot go on", { exact: true })).toHaveCount(2);

  await page.getByRole("radio", { name: "Turns" }).click();
  await expect(ui.conversation).toContainText("Spinney cannot approve its actions");
  await expect(ui.button(/^Rewind/, ui.conversation).first()).toBeAttached();
  await ui.expectAccessible("terminal-agent-turns");
});
