import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./ui";

test("the diff follows the agent, keeps its place, and shows every kind of change", async ({ page, spinney, ui }) => {
  const agent = spinney.start([
    "run seq 1000 1200 >long.txt; echo Open >>README.md",
    spinney.gate("more"),
    "rename notes.txt docs/notes.txt",
    String.raw`write price.go "package shop\n\nconst price = 12"`,
    String.raw`run printf '\0\1' >logo.png; chmod +x price.go; seq 5000 >"z huge.txt"; git init -q vendor`,
    "wait",
  ]);
  await page.goto(spinney.loginLink(agent));
  const { files } = ui;
  await ui.button(/^README/, ui.diffs).click();
  await ui.diffs.getByText("1005", { exact: true }).hover();
  await page.mouse.wheel(0, 2000);
  const line = ui.diffs.getByText("1110", { exact: true });
  await expect(line).toBeInViewport();
  const place = await line.boundingBox();

  spinney.open("more");
  await expect(files.getByRole("treeitem")).toHaveText([
    /README.md/,
    "docs",
    "notes.txt",
    "logo.png",
    /long.txt.*\+201/,
    /price.go/,
    /z huge.txt.*\+5000/,
  ]);
  await expect(ui.changes).toContainText("1 path left out");
  await expect(line).toBeInViewport();
  expect(Math.abs(((await line.boundingBox())?.y ?? 0) - (place?.y ?? 0))).toBeLessThan(200); // the list above grew

  await files.getByText("notes.txt").click();
  await expect(ui.diffs.getByRole("group", { name: "docs/notes.txt" })).toContainText("renamed from notes.txt");
  await expect(ui.diffs.getByRole("group", { name: "logo.png" })).toContainText("binary · 2 B");
  await expect(ui.diffs).toContainText("This is not an image that can be shown here.");
  await expect(ui.button(/^README/, ui.diffs)).toHaveAttribute("aria-expanded", "false");
  await ui.expectAccessible("changes");
  await files.getByText("price.go").click();
  await expect(ui.button(/^price.go/, ui.diffs)).toContainText("executable");
  await ui.button("Side by side").click();
  await expect(ui.diffs.locator("[data-deletions]").getByText("const price = 10")).toBeInViewport();
  await expect(ui.diffs.locator("[data-additions]").getByText("const", { exact: true })).toHaveCSS(
    "color",
    "rgb(23, 86, 159)",
  );
  await ui.expectAccessible("split");
  await ui.button(/^Show large diff/).click();
  await expect(ui.diffs.getByText("Held back")).toBeHidden();
  await page.keyboard.press("End");
  await expect(ui.diffs.locator('[data-line="5000"]')).toBeInViewport();

  const before = (await ui.changes.boundingBox())?.width ?? 0;
  await page.getByRole("separator", { name: "Panel width" }).hover();
  await page.mouse.down();
  await page.mouse.move(700, 400);
  await page.mouse.up();
  expect((await ui.changes.boundingBox())?.width).toBeGreaterThan(before + 100);
});

test("a commit shows a failing hook, can be cancelled, keeps its message, and then succeeds", async ({
  page,
  spinney,
  ui,
}) => {
  const agent = spinney.start(["write a.txt A"]);
  const hook = "shop/.git/hooks/pre-commit";
  spinney.write(hook, "#!/bin/sh\necho 'lint: a.txt is untidy'\nexit 1\n", 0o755);
  await page.goto(spinney.loginLink(agent));
  await expect(ui.row("a.txt")).toContainText("1 file");
  await ui.button("Commit").click();
  await ui.dialog.getByLabel("Commit message").fill("Add A");
  await ui.button("Commit", ui.dialog).click();
  await expect(ui.dialog.getByRole("alert")).toContainText("lint: a.txt is untidy");
  await ui.expectAccessible("commit-refused");

  spinney.write("hook.pid", "");
  spinney.write(hook, `#!/bin/sh\necho $$ >'${spinney.dir}/hook.pid'\nexec sleep 600\n`);
  await ui.button("Commit", ui.dialog).click();
  await expect.poll(() => spinney.read("hook.pid")).not.toBe("");
  await ui.button("Cancel").click();
  await expect(() => expect(() => process.kill(Number(spinney.read("hook.pid")), 0)).toThrow()).toPass();

  rmSync(join(spinney.dir, hook));
  await ui.button("Commit").click();
  await expect(ui.dialog.getByLabel("Commit message")).toHaveValue("Add A");
  await ui.button("Commit", ui.dialog).click();
  await expect(ui.toasts).toContainText("Committed 1 file");
  expect(spinney.git("log", "-1", "--format=%s", "--branches=spinney/*")).toBe("Add A");
  await ui.pick("Scope", "Uncommitted");
  await expect(ui.changes).toContainText("Nothing is uncommitted");

  await ui.send("write b.txt B");
  await ui.pick("Scope", "Latest turn");
  await expect(ui.diffs.getByRole("group")).toHaveText([/b.txt/]);
});

test("apply, undo and apply again leave the user's own edits alone", async ({ page, spinney, ui }) => {
  spinney.write("shop/README.md", "# Mine\n");
  const applied = () => existsSync(join(spinney.repo, "new.txt"));
  await page.goto(spinney.loginLink(spinney.start(["write new.txt New"])));
  await expect(ui.row("new.txt")).toContainText("1 file");
  await ui.button("Apply").click();
  await expect(ui.toasts).toContainText("Applied 1 file");
  expect(applied()).toBe(true);
  await ui.button("Undo", ui.toasts).click();
  await expect(ui.toasts).toContainText("Undid");
  expect(applied()).toBe(false);

  await ui.button("Apply").click();
  await expect(ui.toasts).toContainText("Applied 1 file");
  await ui.button("Apply").click();
  await expect(ui.toasts).toContainText("Nothing new to apply");
  await page.getByRole("link", { name: "Activity and undo" }).click();
  const { operations } = ui;
  await expect(operations).toHaveCount(3);
  await ui.button("Undo", operations.first()).click();
  await expect(operations).toHaveCount(4);
  await expect(operations.nth(1)).toContainText("Undone");
  expect(applied()).toBe(false);
  expect(spinney.read("shop/README.md")).toBe("# Mine\n");
});
