import type { Page } from "@playwright/test";
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./ui";

const cart = [
  "package shop",
  "",
  "// Total adds up a cart.",
  "func Total(prices []int) int {",
  "\tsum := 0",
  "\tfor _, price := range prices {",
  "\t\tsum += price",
  "\t}",
  "\treturn sum",
  "}",
  "",
].join("\r\n");

function filesOf(page: Page) {
  const pane = page.getByRole("region", { name: "Files", exact: true });
  return {
    pane,
    editor: pane.getByRole("textbox", { name: /^Text of / }),
    tabs: pane.getByRole("toolbar", { name: "Open files" }).locator("[aria-current]"),
    row: (name: string | RegExp) => pane.getByRole("treeitem", { name }),
    press: async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** Presses Enter without waiting for the list, as a quick typist does. */
    goTo: async (typed: string) => {
      await page.keyboard.press("Control+p");
      await expect(page.getByRole("combobox", { name: "Go to file" })).toBeFocused();
      await page.keyboard.type(typed);
      await page.keyboard.press("Enter");
      await expect(page.getByRole("dialog")).toBeHidden();
    },
  };
}

test("a file is found, edited and saved by keys, and neither side's change is ever lost", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.addRepository("store", { "src/cart.go": `\ufeff${cart}`, "README.md": "# Store\n" });
  const other = spinney.run("Other", ["say Elsewhere"]);
  const agent = spinney.run("Totals", ["write notes.md First", "say See `cart.go:9`."], ["store"]);
  const path = join(agent.checkouts[0]?.path ?? "", "src/cart.go");
  const { pane, editor, tabs, press, goTo } = filesOf(page);
  const clash = pane.getByRole("alert");
  const onDisk = () => expect.poll(() => spinney.read(path));
  await page.goto(spinney.loginLink(agent));
  await expect(ui.reply("See")).toBeVisible();

  await goTo("crt:5");
  await expect(editor).toBeFocused();
  await expect(pane).toContainText("UTF-8 with BOM · CRLF");
  await press("End", "Enter");
  await page.keyboard.type("// 合計");
  await expect(tabs).toHaveText(["cart.go (unsaved)"]);
  await ui.expectAccessible("files-editor");

  await page.goto(spinney.loginLink(other));
  await expect(ui.reply("Elsewhere")).toBeVisible();
  await ui.row("Totals").click();
  await page.reload();
  await expect(editor).toContainText("// 合計");
  await editor.press("Control+s");
  const first = `\ufeff${cart.replace("sum := 0", "sum := 0\r\n\t// 合計")}`;
  await onDisk().toBe(first);
  await expect(tabs).toHaveText(["cart.go"]);
  await expect(page.getByRole("tab", { name: "Changes 2" })).toBeVisible();

  // Tab indents while typing, and leaves after Escape.
  await goTo(":1");
  await expect(editor).toBeFocused();
  await press("Home", "Tab");
  await expect(tabs).toHaveText(["cart.go (unsaved)"]);
  await press("Control+z", "Escape", "Tab");
  await expect(editor).not.toBeFocused();
  await expect(tabs).toHaveText(["cart.go"]);

  // A file with no edits follows the agent, and the conversation's paths open it.
  await ui.button("Open in the editor").click();
  await expect(editor).toHaveText("First");
  spinney.cli("send", agent.id, "write notes.md Second");
  await expect(editor).toHaveText("Second");
  await ui.button("cart.go:9", ui.conversation).click();
  await expect(ui.button(/^Ln 9/, pane)).toBeVisible();
  await expect(editor).toBeFocused();

  // Nothing tells the window of this change, so the save itself meets it.
  await page.keyboard.type("/* mine */");
  spinney.write(path, first.replace("package shop", "package theirs"));
  await press("Control+s");
  await expect(clash).toContainText("changed on disk");
  expect(spinney.read(path)).not.toContain("mine");
  await ui.button("Compare", clash).click();
  await expect(editor.locator(".cm-deletedChunk").first()).toContainText("package theirs");
  await ui.expectAccessible("files-compare");
  await ui.button("Keep both", clash).click();
  await expect(clash).toBeHidden();
  await press("Control+s");
  await onDisk().toMatch(/package theirs\r\n[^]*\/\* mine \*\//);

  await tabs.filter({ hasText: "notes.md" }).click();
  await expect(editor).toHaveText("Second");
  await editor.fill("Mine");
  await expect(tabs).toHaveText(["cart.go", "notes.md (unsaved)"]);
  spinney.cli("send", agent.id, "write notes.md Third");
  await ui.button("Keep mine", clash).click();
  const notes = () => spinney.read(join(path, "../../notes.md"));
  await expect.poll(notes).toBe("Mine");
  await ui.button("Undo", ui.toast("Saved your notes.md")).click();
  await expect.poll(notes).toBe("Third\n");
  await expect(clash).toContainText("changed on disk");
  await expect(editor).toHaveText("Mine");
  await expect(ui.button("Keep both", clash)).toBeHidden();
  await ui.button("Take theirs", clash).click();
  await expect(editor).toHaveText("Third");

  await editor.fill("Closing");
  await expect(tabs).toHaveText(["cart.go", "notes.md (unsaved)"]);
  await press("Control+Alt+x");
  await expect(ui.button("Save", ui.dialog)).toBeFocused();
  await ui.expectAccessible("files-close");
  await press("Enter");
  await expect(tabs).toHaveText(["cart.go"]);
  expect(notes()).toBe("Closing");

  // Unsaved text follows a rename and its undo, and outlasts a delete, with the file's spelling.
  const saved = spinney.read(path);
  const cursor = pane.getByRole("treeitem", { selected: true });
  await expect(editor).toBeFocused();
  await press("Control+End");
  await page.keyboard.type("// end");
  await expect(tabs).toHaveText(["cart.go (unsaved)"]);
  await press("Control+Alt+e");
  await expect(pane.getByRole("tree")).toBeFocused();
  await expect(cursor).toHaveText("cart.go");
  await press("F2");
  await expect(ui.dialog.getByLabel("Path")).toBeFocused();
  await page.keyboard.type("basket\n");
  await expect(tabs).toHaveText(["basket.go (unsaved)"]);
  expect(spinney.read(join(path, "../basket.go"))).toBe(saved);
  await ui.button("Undo", ui.toast("Renamed src/cart.go to src/basket.go")).click();
  await expect(tabs).toHaveText(["cart.go (unsaved)"]);
  await ui.expectToast("Undid");
  await expect(cursor).toHaveText("cart.go");
  await pane.getByRole("tree").press("Delete");
  await expect(ui.button("Delete", ui.dialog)).toBeFocused();
  await ui.expectAccessible("files-delete");
  await press("Enter");
  await expect(clash).toContainText("was deleted");
  await ui.button("Keep mine", clash).click();
  await expect(tabs).toHaveText(["cart.go"]);
  expect(spinney.read(path)).toBe(`${saved}// end`);

  // Text is never saved over what is no longer text.
  await editor.fill("Mine");
  await expect(tabs).toHaveText(["cart.go (unsaved)"]);
  spinney.write(path, "\0");
  await press("Control+s");
  await expect(clash.getByRole("button")).toHaveText(["Take theirs"]);
});

test("the tree and the search reach every root, odd files say what they are, and the IDE opens at the line", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.addRepository("lib", { "src/cart.go": cart, ".gitignore": "*.log\n", "שלום 日本語.md": "מחיר price\n" });
  spinney.write("bin/code", `#!/bin/sh\nprintf '%s\\n' "$@" > ${spinney.dir}/opened\n`, 0o755);
  const agent = spinney.run("Odd files", ["write price.go const price = f(x)"], ["shop", "lib"]);
  const [shop = "", lib = ""] = agent.checkouts.map(({ path }) => path);
  spinney.write(join(lib, "debug.log"), "price\n");
  spinney.write(join(shop, "bundle.min.js"), `${"a();".repeat(50_000)}needle();`);
  spinney.write(join(shop, "program"), "\0\0\0");
  spinney.write(join(shop, "dump.sql"), "");
  truncateSync(join(shop, "dump.sql"), 6 << 20);
  writeFileSync(join(shop, "latin.txt"), "café\n", "latin1");
  const { pane, editor, tabs, row, press, goTo } = filesOf(page);
  await page.goto(spinney.loginLink(agent));
  await expect(page.getByRole("heading", { name: "Odd files" })).toBeVisible();
  await page.screenshot({ path: join(shop, "logo.png"), clip: { x: 0, y: 0, width: 240, height: 120 } });

  await press("Control+Alt+e");
  await expect(pane.getByRole("tree")).toBeFocused();
  await press("End", "ArrowRight");
  await expect(row("debug.log ignored")).toBeVisible();
  await press("ArrowRight", "Enter");
  await expect(row("cart.go")).toBeVisible();
  await press("Home", "Enter");
  await expect(row("price.go modified")).toBeVisible();
  await page.keyboard.type("la ");
  await expect(editor).toHaveText("café");
  await press("Enter");
  await expect(editor).toBeFocused();
  await page.keyboard.type("€");
  await page.keyboard.insertText("日");
  await press("Control+s");
  await expect(pane.getByRole("alert")).toContainText('windows-1252 has no "日"');
  await press("Backspace", "Control+s");
  await expect.poll(() => readFileSync(join(shop, "latin.txt"), "latin1")).toBe("\x80caf\xe9\n");

  await expect(pane.getByRole("tree")).toBeHidden();
  await ui.button("File tree").click();
  await row("program").click();
  await expect(pane).toContainText("This is a binary file");
  await row("dump.sql").click();
  await expect(pane).toContainText("It has 6.0 MiB");
  await ui.expectAccessible("files-too-large");
  await goTo("logo");
  await expect(pane.getByRole("figure")).toContainText("240 × 120 pixels");
  await expect(tabs).toHaveText(["latin.txt", "dump.sql", "logo.png"]);
  await ui.expectAccessible("files-image");

  await press("Control+Shift+F");
  const text = pane.getByRole("textbox", { name: "Text to find" });
  const status = pane.getByRole("search").getByRole("status");
  await expect(text).toBeFocused();
  await text.fill("f(");
  await expect(status).toContainText("1 line in 1 file. Passed over 1 file");
  await ui.button("Regular expression").click();
  await expect(pane.getByRole("alert")).toContainText("missing closing )");
  await text.fill("needle");
  await row("needle").click();
  await expect(ui.button("Ln 1 Col 200007", pane)).toBeVisible();
  await text.fill("price");
  await expect(status).toContainText("5 lines in 3 files");
  await text.press("ArrowDown");
  await press("ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  await expect(editor).toBeFocused();
  await expect(editor).toHaveAccessibleName("Text of src/cart.go");
  await press("Control+Shift+O");
  await ui.expectToast("Opened in VS Code");
  await expect
    .poll(() => spinney.exists("opened") && spinney.read("opened"))
    .toBe(`${lib}\n--goto\n${lib}/src/cart.go:6\n`);
  await editor.press("Control+f");
  await expect(pane.getByRole("textbox", { name: "Find", exact: true })).toHaveValue("price");
  await ui.expectAccessible("files-search");

  await press("Control+p");
  await expect(page.getByRole("combobox", { name: "Go to file" })).toBeFocused();
  await page.keyboard.type("md");
  await expect(ui.dialog.getByRole("option")).toHaveText([/^README.md/, /^שלום 日本語.md lib/]);
  await ui.expectAccessible("files-go-to");
  await press("Escape");

  await ui.button("New file").click();
  await ui.dialog.getByLabel("Path").fill("../escape.txt");
  await press("Enter");
  await expect(ui.dialog).toContainText("is not a path in a root");
  await ui.expectAccessible("files-new");
  await ui.dialog.getByLabel("Path").fill("docs/new.md");
  await press("Enter");
  await expect(editor).toHaveAccessibleName("Text of docs/new.md");
  await expect(editor).toBeFocused();
  expect(spinney.read(join(lib, "docs/new.md"))).toBe("");

  rmSync(join(spinney.dir, "opened"));
  await ui.openScreen("Settings");
  const command = page.getByRole("group", { name: "IDE command" });
  await ui.button("Change", command).click();
  await command.getByRole("textbox").fill("code --new-window {folder}");
  await press("Enter");
  await expect(ui.button("IDE: Your command")).toBeVisible();
  await ui.expectAccessible("files-settings");
  await ui.row("Odd files").click();
  await ui.act("Open in IDE");
  await expect.poll(() => spinney.exists("opened") && spinney.read("opened")).toBe(`--new-window\n${shop}\n`);
});
