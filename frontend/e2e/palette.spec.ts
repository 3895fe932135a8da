import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { expect, test } from "./ui";

const chosen = (page: Page) => page.getByRole("option", { selected: true });
const heading = (page: Page, name: string) => page.getByRole("heading", { name, level: 1 });

async function choose(page: Page, name: string, key = "Enter"): Promise<void> {
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type(name);
  await expect(chosen(page)).toContainText(name);
  await page.keyboard.press(key);
}

test("the palette reaches commands and agents, and keys answer only the approval on screen", async ({
  page,
  spinney,
  ui,
}) => {
  const done = spinney.run("Raise the price in Łódź", ["write price.go package shop"]);
  const asking = spinney.start(["run echo one", "run echo two", "wait"], "ask", "Tidy the café");
  await page.goto(spinney.loginLink(done));
  const box = page.getByRole("textbox", { name: "Follow-up" });
  await box.click();

  await page.keyboard.press("ControlOrMeta+Shift+p");
  await expect(page.getByRole("option", { name: /Approve the request/ })).toHaveCount(0);
  await ui.expectAccessible("palette");
  await expect(page.getByRole("option")).toHaveCount(16); // each key pays for every row that is drawn
  await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("group", { name: "On screen" }).getByRole("option", { selected: true })).toBeInViewport();
  const field = page.getByRole("combobox", { name: "Palette" });
  await field.fill(asking.id);
  await expect(chosen(page)).toContainText("Tidy the café");
  await field.dispatchEvent("keydown", { key: "Enter", keyCode: 229 }); // it ends an IME's composition
  await field.fill("lodz");
  await expect(chosen(page)).toContainText("Łódź");
  await field.fill("price");
  await expect(page.getByRole("group", { name: "History" })).toContainText("price.go");
  await ui.expectAccessible("palette-matches");
  await field.fill("zzzz");
  await expect(ui.dialog).toContainText("No command, agent or message matches.");
  await ui.expectAccessible("palette-empty");
  await page.keyboard.press("Escape");
  await expect(box).toBeFocused();

  await choose(page, "Rename…");
  await expect(ui.dialog.getByRole("textbox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(box).toBeFocused();

  await choose(page, "Go to Changes");
  await expect(ui.diffs).toBeFocused();
  await choose(page, "Hide the panel");
  await expect(box).toBeFocused();

  await choose(page, "Rewind…");
  await expect(chosen(page)).toContainText("After turn 1");
  await ui.expectAccessible("rewind-picker");
  await page.keyboard.type("before");
  await page.keyboard.press("Enter");
  await ui.button("Rewind files").click();
  await ui.expectToast("Rewound");
  await choose(page, "Undo an operation…");
  await expect(chosen(page)).toContainText("Rewind");
  await ui.expectAccessible("undo-picker");
  await page.keyboard.press("Enter");
  await ui.expectToast("Undid");
  expect(spinney.read(`${done.checkouts[0]?.path ?? ""}/price.go`)).toBe("package shop\n");

  await choose(page, "Tidy the café", "ControlOrMeta+Enter");
  await expect(heading(page, "Tidy the café")).toBeVisible();
  await expect(heading(page, "Raise the price")).toBeVisible();
  const approval = page.getByRole("region", { name: "Approval", exact: true });
  await expect(approval).toContainText("echo one");

  await choose(page, "Raise the price");
  await expect(page.locator(`[data-tile="${done.id}"]`).getByRole("textbox", { name: "Follow-up" })).toBeFocused();
  await page.keyboard.press("ControlOrMeta+Shift+x"); // another tile's approval
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("group", { name: "Recent" }).getByRole("option").first()).toContainText("Tidy the café");
  await page.keyboard.press("Enter");
  await expect(page.locator(`[data-tile="${asking.id}"]`)).toHaveAttribute("aria-current", "true");
  await choose(page, "Go to what waits for your answer");
  await expect(approval).toBeFocused();

  for (const key of ["ControlOrMeta", "Shift", "y"]) await page.keyboard.down(key);
  await expect(approval).toContainText("echo two");
  await expect(ui.button("Deny", approval)).toBeInViewport();
  await page.keyboard.down("y"); // a repeat
  for (const key of ["y", "Shift", "ControlOrMeta"]) await page.keyboard.up(key);
  await page.keyboard.press("ControlOrMeta+Shift+x");
  await expect(ui.reply("Denied.")).toBeVisible();
  expect(spinney.cli("log", asking.id)).toMatch(/approval approved\] run echo one[^]*approval denied\] run echo two/);

  spinney.cli("send", "--detach", asking.id, "say Later");
  await expect(page.getByRole("list", { name: "Queued messages" })).toBeVisible();
  await choose(page, "Edit the last queued message");
  await expect(page.getByRole("textbox", { name: "Queued message" })).toBeFocused();
  await page.keyboard.press("Escape");
  await choose(page, "Remove “say Later”"); // a button, which has no command
  await expect(page.getByRole("list", { name: "Queued messages" })).toBeHidden();
  await choose(page, "Permissions: Ask");
  await expect(page.getByRole("menu")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(ui.button(/^Permissions: Ask/)).toBeFocused();

  await choose(page, "Stop the turn", "End");
  spinney.cli("stop", asking.id);
  await expect(page.locator("[aria-label=Stop]")).toHaveCount(0);
  await page.keyboard.press("Enter");
  await ui.expectToast("“Stop the turn” no longer applies");
  spinney.cli("send", "--detach", asking.id, "wait");
  await expect(ui.button("Stop")).toBeVisible();
  await choose(page, "Stop the turn");
  await expect(ui.button("Stop")).toBeHidden();
  expect(spinney.agent(asking.id).status).toBe("stopped");
  await choose(page, "Clean up now");
  await ui.expectToast("There was nothing to clean up.");
  spinney.cli("discard", done.id);
  await choose(page, "Empty the trash…");
  await ui.button(/^Delete .* for good/).click();
  await ui.expectToast("Deleted 1 folder");

  for (const key of ["ControlOrMeta", "b", "b"]) await page.keyboard.down(key); // the second is a repeat
  for (const key of ["b", "ControlOrMeta"]) await page.keyboard.up(key);
  await expect(ui.sidebar).toBeHidden();

  await page.keyboard.press("ControlOrMeta+/");
  await expect(ui.dialog.getByRole("heading", { name: "Tiles" })).toBeVisible();
  await ui.expectAccessible("shortcuts");
  await page.keyboard.type("deny");
  await expect(ui.dialog.getByRole("term")).toHaveText(["Deny the request on screen"]);
});

test("a match opens an archived agent at its item, and the conversation exports", async ({
  page,
  context,
  spinney,
  ui,
}) => {
  const filler = Array.from({ length: 130 }, (_, n) => `say Filler ${n}`);
  const agent = spinney.run("Long story", ["say Hello"]);
  const steps = ["run seq 987600 987900", "chunks 4000", "read notes.txt", "read README.md", ...filler];
  spinney.cli("send", agent.id, steps.join("\n"));
  spinney.cli("rewind", agent.id, "1", "--conversation");
  spinney.cli("archive", agent.id);
  await page.goto(spinney.loginLink());
  await expect(ui.sidebar).toBeVisible();

  const found = ui.conversation.locator("[data-found]");
  const markInView = `(() => {
    const [range] = CSS.highlights.get("found") ?? [];
    const box = range?.getBoundingClientRect();
    const top = box && document.elementFromPoint(box.left + 2, box.top + box.height / 2);
    return top?.contains(range.startContainer) ? range.toString() : "";
  })()`;
  for (const text of ["987777", "3456", "through a rename"]) {
    await page.keyboard.press("ControlOrMeta+Shift+h");
    await page.keyboard.type(text.toUpperCase());
    await page.keyboard.press("Enter"); // before the answer has come
    await expect(found).toContainText(text);
    await expect(ui.conversation).toBeFocused();
    await expect.poll(() => page.evaluate(markInView)).toBe(text);
  }
  await ui.expectAccessible("search-found");
  await page.keyboard.press("Escape");
  await expect(found).toHaveCount(0);

  await page.keyboard.press("ControlOrMeta+Shift+h");
  await page.keyboard.type("filler");
  await expect(ui.dialog).toContainText("The first 40 matches");
  await expect(chosen(page)).toContainText(/Filler 129.*Long story.*Reply · turn 2 · rewound · archived/);
  await ui.expectAccessible("search");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(ui.dialog).toContainText("The first 80 matches");
  await page.keyboard.press("Escape");

  const markdown = `${spinney.cli("export", agent.id)}\n`;
  expect(markdown).toContain("## Turn 2 (rewound)");
  const downloading = page.waitForEvent("download");
  await choose(page, "Export as Markdown…");
  const download = await downloading;
  expect(download.suggestedFilename()).toBe(`long-story-${agent.id}.md`);
  expect(readFileSync(await download.path(), "utf8")).toBe(markdown);

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await choose(page, "Copy as Markdown");
  await ui.expectToast("Copied the conversation");
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe(markdown);
});
