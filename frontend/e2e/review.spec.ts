import type { Agent } from "@sdk";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Spinney } from "./spinney";
import { expect, test, type Ui } from "./ui";

const steps = Array.from({ length: 90 }, (_, index) => `\tstep${index + 1}(cart)`);
const routes = (edits: Record<number, string> = {}) =>
  `${steps.map((line, index) => edits[index + 1] ?? line).join("\n")}\n`;
const edits = { 10: "\tstep10(limited)", 50: "\tstep50(cached)", 80: "\tstep80(logged)" };

/** An agent that changes three hunks of one file, and adds another. */
function threeHunks(spinney: Spinney): Agent {
  spinney.write("shop/api/routes.go", routes());
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add the routes");
  return spinney.run("Rate limit checkout", [
    String.raw`write limit/bucket.go "package limit\n\nconst burst = 10"`,
    `write api/routes.go ${JSON.stringify(routes(edits).trimEnd())}`,
  ]);
}

const inWorktree = ({ checkouts }: Agent, path = "") => join(checkouts[0]?.path ?? "", path);
const header = (ui: Ui, path: string) => ui.diffs.getByRole("group", { name: path, exact: true });
const comment = (ui: Ui, text: string) => ui.diffs.getByRole("article").filter({ hasText: text });
const underCursor = (ui: Ui) => ui.diffs.locator("[data-line][data-selected-line]");

async function press({ page }: Ui, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

test("a review by keyboard: comment, expand, revert and undo, mark viewed, commit a hunk", async ({
  page,
  spinney,
  ui,
}) => {
  const agent = threeHunks(spinney);
  const written = () => spinney.read(inWorktree(agent, "api/routes.go"));
  await page.goto(spinney.loginLink(agent));
  await expect(ui.diffs).toContainText("step10(limited)");
  await press(ui, "Control+2", "h");
  await expect(underCursor(ui)).toHaveText(["step10(cart)"]);
  await press(ui, "j", "Shift+J", "c");
  await page.keyboard.type("Read it from config");
  await press(ui, "Enter");
  await expect(comment(ui, "Read it from config")).toContainText("Lines 10–11 · not sent yet");
  await press(ui, "Enter");
  await page.keyboard.type(", please");
  await press(ui, "Enter");
  await expect(comment(ui, "Read it from config, please")).toContainText("not sent yet");

  await press(ui, "h", "e");
  await expect(ui.diffs.getByText("step27(cart)")).toBeAttached();
  await expect(ui.button("13 unchanged lines")).toBeAttached();
  await expect(underCursor(ui)).toBeInViewport();
  await press(ui, "r");
  await expect(ui.button("Undo", ui.toast("Reverted"))).toBeVisible();
  expect(written()).toBe(routes({ 10: edits[10], 80: edits[80] }));
  await expect(ui.diffs).not.toContainText("cached");
  await press(ui, "u");
  await expect(ui.diffs).toContainText("cached");
  expect(written()).toBe(routes(edits));

  await press(ui, "Shift+F", "h", "x");
  await expect(ui.changes.getByRole("group", { name: "Chosen" })).toContainText("1 hunk chosen");
  await ui.expectAccessible("review");
  await press(ui, "Shift+S");
  await expect(ui.reply("You said")).toContainText(/api\/routes.go[^]*Read it from config, please/);
  await expect(ui.changes).toContainText("1 comment sent");
  spinney.cli("wait", agent.id);

  spinney.write("shop/.git/hooks/pre-commit", "#!/bin/sh\necho 'lint: all tidy'\n", 0o755);
  let draftsAsked = 0;
  page.on("request", (request) => request.url().endsWith("/commit-message") && draftsAsked++);
  await press(ui, "Control+Shift+S");
  const message = ui.dialog.getByLabel("Commit message");
  await expect(ui.dialog).toContainText("Drafted by the agent");
  await press(ui, "Escape");
  await expect(ui.diffs).toBeFocused();
  await press(ui, "Control+Shift+S");
  await expect(message).toHaveValue("Change api/routes.go");
  expect(draftsAsked).toBe(1);
  await page.keyboard.type("Limit step 10");
  await ui.button("Draft a message").press("Enter");
  await expect(ui.button("Use this instead")).toBeVisible();
  await expect(message).toHaveValue("Limit step 10");
  await ui.expectAccessible("commit");
  await message.press("Control+Enter");
  await expect(ui.dialog.getByRole("group", { name: "What the hooks printed" })).toHaveText("lint: all tidy");
  await ui.expectAccessible("committed");
  await press(ui, "Enter");
  await expect(ui.dialog).toBeHidden();
  expect(spinney.gitIn(inWorktree(agent), "show", "HEAD:api/routes.go")).toBe(routes({ 10: edits[10] }).trimEnd());
  expect(written()).toBe(routes(edits));

  await expect(ui.diffs).toBeFocused();
  await press(ui, "v", "v");
  await expect(ui.changes).toContainText("2 of 2 viewed");
  await expect(ui.diffs).not.toContainText("burst");
  await ui.send("write limit/bucket.go package bucket");
  await expect(ui.diffs).toContainText("package bucket");
  await expect(ui.changes).toContainText("1 of 2 viewed");
  await page.reload();
  await expect(header(ui, "api/routes.go").getByRole("checkbox", { name: "Viewed" })).toBeChecked();

  await press(ui, "Control+2", "2");
  await expect(ui.diffs).toContainText("cached");
  await expect(ui.diffs.getByText("step10(cart)")).toBeHidden();
  await ui.button(/^Scope:/).click();
  await expect(page.getByRole("menuitemradio", { name: /^Turn 3/ })).toContainText(
    "write limit/bucket.go package bucket",
  );
  await ui.expectAccessible("scopes");
  await page.getByRole("menuitemradio", { name: /^Turn 1/ }).click();
  await expect(ui.changes).toContainText("2 of 2 viewed"); // these are the versions that were marked
  await press(ui, "Control+2", "f", "ArrowRight");
  await expect(ui.diffs).toContainText("const burst = 10");
  await press(ui, "o");
  await expect(page.getByRole("region", { name: "Files" })).toContainText("package bucket");
});

test("comments by mouse follow their lines, and no text is lost", async ({ page, spinney, ui }) => {
  const agent = threeHunks(spinney);
  const number = (line: number) => ui.diffs.locator(`[data-column-number="${line}"]`).last();
  const box = ui.diffs.getByRole("textbox", { name: "Comment" });
  await page.goto(spinney.loginLink(agent));
  await number(7).hover();
  await page.mouse.down();
  await number(9).hover();
  await page.mouse.up();
  await page.keyboard.type("למה שלוש שורות?");
  await page.reload();
  await expect(box).toHaveValue("למה שלוש שורות?");
  await ui.button("Cancel", ui.diffs).click();
  await ui.button("Undo", ui.toast("Draft discarded")).click();
  await ui.button("Add comment").click();
  await expect(comment(ui, "שורות")).toContainText("Lines 7–9 · not sent yet");

  await number(10).click();
  await page.keyboard.type("Why limited?");
  await press(ui, "Enter");
  await ui.button("Delete", comment(ui, "Why limited?")).click();
  await expect(comment(ui, "Why limited?")).toBeHidden();
  await ui.button("Undo", ui.toast("Comment deleted")).click();
  await expect(ui.changes).toContainText("2 comments");

  await number(12).click();
  await page.keyboard.type("Half a");
  spinney.cli(
    "send",
    agent.id,
    `write api/routes.go ${JSON.stringify(`// a\n// b\n${routes({ 10: "\tgone()" })}`.trimEnd())}`,
  );
  await expect(comment(ui, "שורות")).toContainText("Lines 9–11");
  await expect(comment(ui, "Why limited?")).toContainText(/step10\(limited\)[^]*Outdated/);
  await page.keyboard.type(" remark");
  await expect(box).toHaveValue("Half a remark");
  await page.setViewportSize({ width: 900, height: 700 });
  await expect(ui.button("Promote")).toBeInViewport({ ratio: 1 });
  await expect(ui.button("Send to agent")).toBeInViewport({ ratio: 1 });
  await ui.expectAccessible("comments-narrow");
  await page.setViewportSize({ width: 1440, height: 900 });
  await box.press("Enter");
  await expect(comment(ui, "Half a remark")).toContainText("Line 14 · not sent yet");
  spinney.cli("wait", agent.id);

  await ui.button("File actions", header(ui, "api/routes.go")).click();
  await page.getByRole("menuitem", { name: "Copy path" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("api/routes.go");
  await ui.button("File actions", header(ui, "api/routes.go")).click();
  await page.getByRole("menuitem", { name: "Comment on the file" }).click();
  await page.keyboard.type("Start again");
  await press(ui, "Enter");
  await expect(comment(ui, "Start again")).toContainText("Whole file · not sent yet");
  await ui.button("File actions", header(ui, "api/routes.go")).click();
  await page.getByRole("menuitem", { name: "Revert file" }).click();
  const others = ui.diffs.getByRole("region", { name: "Comments on other files" });
  await expect(others.getByRole("article")).toHaveCount(4);
  expect(spinney.read(inWorktree(agent, "api/routes.go"))).toBe(routes());
  await ui.button("Send to agent").click();
  await expect(ui.reply("You said")).toHaveCount(1);
  await expect(ui.conversation).toContainText(/Why limited\?[^]*Half a remark/);
  await ui.button("Clear sent").click();
  await expect(others).toBeHidden();
});

test("a long review keeps its place and what is typed, off the screen and without the daemon", async ({
  page,
  spinney,
  ui,
}) => {
  const agent = spinney.run("Count", ["run seq 1500 >long.txt"]);
  const line = (number: number) => ui.diffs.locator(`[data-line="${number}"]`);
  const box = ui.diffs.getByRole("textbox", { name: "Comment" });
  await page.goto(spinney.loginLink(agent));
  await line(3).click();
  await press(ui, "c");
  await page.keyboard.type("Too manx");
  await page.mouse.wheel(0, 20_000);
  await expect(line(3)).not.toBeAttached();
  await expect(ui.diffs).toBeFocused();
  await press(ui, "Backspace");
  await expect(box).toBeInViewport();
  await page.keyboard.type("y rows");
  await expect(box).toHaveValue("Too many rows");
  await press(ui, "Escape", "End");
  await expect(line(1500)).toBeInViewport();
  await press(ui, "Shift+R");
  await ui.expectToast("The cursor was not in sight");

  const place = await line(1500).boundingBox();
  await ui.openScreen("Activity and undo");
  await expect(page.getByText("No operations yet")).toBeVisible();
  await page.goBack();
  await expect.poll(() => line(1500).boundingBox()).toEqual(place);

  await ui.button("1 draft").click();
  await box.click();
  spinney.cli("daemon", "stop");
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await press(ui, "Enter");
  await expect(ui.button("1 not saved")).toBeVisible();
  await ui.expectAccessible("review-offline");
  spinney.cli("daemon", "start");
  await expect(page.getByText("Reconnecting")).toBeHidden();
  await box.press("Enter");
  await expect(comment(ui, "Too many rows")).toContainText("Line 3 · not sent yet");

  await press(ui, "Control+Shift+S");
  await expect(ui.dialog).toContainText("of 1 uncommitted file");
  await page.keyboard.type("Count");
  spinney.write(inWorktree(agent, "unseen.txt"), "Late\n");
  await press(ui, "Control+Enter");
  await expect(ui.dialog.getByRole("alert")).toContainText("unseen.txt");
  await expect(ui.dialog).toContainText("of 2 uncommitted files");
  await expect(ui.dialog.getByLabel("Commit message")).toHaveValue("Count");
});

test("odd files are shown sensibly, thousands are listed, and a covered pane reads nothing", async ({
  page,
  spinney,
  ui,
}) => {
  const picture = async (width: number, colour: string) => {
    await page.setContent(`<body style="background: ${colour}">`);
    return page.screenshot({ clip: { x: 0, y: 0, width, height: 60 } });
  };
  writeFileSync(join(spinney.repo, "a-logo.png"), await picture(80, "teal"));
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add a logo");
  const agent = spinney.run("Odds and ends", ['write package-lock.json {"locked": true}']);
  const write = (path: string, content: string | Buffer) => writeFileSync(inWorktree(agent, path), content);
  write("a-logo.png", await picture(120, "orange"));
  write("b-latin.txt", Buffer.from("café\n", "latin1"));
  write("c-日本語.txt", "日本語のテキスト\nשלום עולם\n");
  write("price.go", "package shop\n\nconst   price = 10\n");
  write("q-long.txt", `${"word ".repeat(20_000)}\n`);
  await page.goto(spinney.loginLink(agent));

  await expect(ui.diffs.getByRole("figure")).toHaveText([/Before · 80 × 60/, /After · 120 × 60/]);
  await expect(ui.diffs.getByText("café")).toBeVisible();
  await expect(ui.diffs).toContainText("This file is not UTF-8");
  await expect(ui.diffs.getByText("שלום עולם")).toBeVisible();
  await expect(header(ui, "package-lock.json")).toContainText("generated");
  await expect(ui.diffs).not.toContainText("locked");
  await ui.expectAccessible("odd-files");
  await ui.button("Ignore whitespace").click();
  await expect(header(ui, "price.go")).toContainText("only whitespace");
  await press(ui, "t");
  await page.keyboard.type("LONG");
  await press(ui, "Enter", "ArrowRight");
  await expect(ui.diffs).toContainText("98,001 more characters");
  await press(ui, "t", "Escape");

  await page.getByRole("tab", { name: "Preview" }).click();
  const reads: string[] = [];
  page.on(
    "request",
    (request) => /\/(changes|patch|review|update|apply)(\?|$)/.test(request.url()) && reads.push(request.url()),
  );
  mkdirSync(inWorktree(agent, "z"));
  for (let index = 0; index < 5_000; index++) write(`z/${index}.txt`, "Same\n");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  spinney.cli("send", agent.id, "say Done");
  await expect(page.getByRole("tab", { name: "Changes 5,006" })).toBeVisible();
  expect(reads).toEqual([]);

  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(ui.changes).toContainText("0 of 5,006 viewed");
  expect(await ui.files.getByRole("treeitem").count()).toBeLessThan(60);
  await ui.files.getByRole("tree").press("End");
  await press(ui, "Enter");
  await expect(header(ui, "z/999.txt")).toBeInViewport();
  await press(ui, "Shift+R");
  await expect(ui.changes).toContainText("0 of 5,005 viewed");
  expect(spinney.exists(inWorktree(agent, "z/999.txt"))).toBe(false);
  await press(ui, "Home");
  await expect(ui.files.locator("[aria-current]")).toContainText("a-logo.png");
});

test("an update says how far behind it is, and offers conflicts to the agent", async ({ page, spinney, ui }) => {
  const agent = spinney.run("Retitle", ["write README.md # Theirs"]);
  const commit = (path: string, text: string, subject: string) => {
    spinney.write(`shop/${path}`, text);
    spinney.git("commit", "-am", subject);
    return page.evaluate(() => dispatchEvent(new Event("focus")));
  };
  await commit("notes.txt", "Shorter\n", "Shorten the notes");
  await page.goto(spinney.loginLink(agent));
  await ui.button("1 behind main").click();
  await expect(ui.dialog).toContainText("Shorten the notes");
  await ui.button("Update", ui.dialog).click();
  await ui.expectToast("It brought 1 commit");
  expect(spinney.read(inWorktree(agent, "notes.txt"))).toBe("Shorter\n");
  await expect(ui.button(/behind main/)).toBeHidden();
  await expect(ui.changes).toContainText("0 of 1 viewed");

  await commit("README.md", "# Mine\n", "Rename the shop");
  await ui.button("1 behind main").click();
  await expect(ui.dialog.getByRole("region", { name: "Conflicts" })).toContainText("README.md");
  await ui.expectAccessible("update");
  await ui.button("Update and ask the agent to resolve").click();
  await expect(ui.reply("You said")).toContainText("README.md");
  await expect(ui.diffs).toBeFocused(); // the button that opened the dialog is gone
  await expect(ui.diffs).toContainText("<<<<<<<");
});
