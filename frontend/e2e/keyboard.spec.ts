import { expect, test } from "./ui";

const lines = (first: string, last: string) =>
  [first, ...Array.from({ length: 12 }, (_, n) => `line ${n}`), last, ""].join("\n");

test("the whole loop by keyboard alone: start, approve, comment, revert a hunk, commit, promote", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.write("shop/list.txt", lines("first", "last"));
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add the list");
  spinney.cli("trust");
  await page.addInitScript(`addEventListener("pointerdown", () => console.error("A pointer was used."), true)`);
  await page.goto(spinney.loginLink());
  const { keyboard } = page;
  const cursor = ui.diffs.locator("[data-line][data-selected-line]");

  await expect(ui.button("Harness: script")).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Task" })).toBeFocused();
  await keyboard.type("run chmod u+w list.txt");
  await keyboard.press("Shift+Enter");
  await keyboard.insertText(`write list.txt ${JSON.stringify(lines("FIRST", "LAST").trimEnd())}`);
  await keyboard.press("Enter");

  await expect(page.getByRole("region", { name: "Approval" })).toContainText("Wants to run a command");
  await keyboard.press("Control+Shift+Y");
  await expect(ui.button("Changes in turn 1")).toBeVisible();
  await expect(ui.diffs).toContainText("LAST");

  await keyboard.press("Control+2");
  await keyboard.press("h");
  await expect(cursor).toContainText(/first/i);
  await keyboard.press("c");
  await expect(ui.diffs.getByRole("textbox")).toBeFocused();
  await keyboard.type("Keep this one");
  await keyboard.press("Enter");
  await expect(ui.diffs).toContainText("not sent yet");
  await keyboard.press("Shift+S");
  await expect(ui.reply(/Keep this one/)).toBeVisible();
  await expect(ui.button("Changes in turn 2")).toBeVisible();

  await keyboard.press("h");
  await expect(cursor).toContainText(/last/i);
  await keyboard.press("r");
  await expect(ui.diffs).not.toContainText("LAST");

  await keyboard.press("Control+Shift+S");
  await expect(page.getByRole("textbox", { name: "Commit message" })).toBeFocused();
  await keyboard.type("Shout the first line");
  await keyboard.press("Control+Enter");
  await expect(ui.toast("Committed 1 file")).toBeVisible();
  await expect(ui.dialog).toBeHidden();

  await keyboard.press("Control+Shift+Enter");
  await expect(ui.promoted).toBeVisible();
  expect(spinney.git("branch", "--show-current")).toMatch(/^spinney\//);
  expect(spinney.git("log", "-1", "--format=%s")).toBe("Shout the first line");
  expect(spinney.git("status", "--porcelain")).toBe("");
  expect(spinney.read("shop/list.txt")).toBe(lines("FIRST", "last"));
});
