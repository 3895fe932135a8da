import { join } from "node:path";
import { expect, test } from "./ui";

test("several folders are saved as a named workspace, and an agent works in all of them", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.addRepository("lib");
  spinney.write("drafts/idea.txt", "An idea\n");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.button(/^Workspace:/).click();
  await page.getByRole("menuitem", { name: "Add a workspace…" }).click();
  await ui.button("Include shop").click();
  for (const folder of ["lib", "misspelt", "drafts"]) {
    await ui.button("Another folder").click();
    await page.keyboard.type(join(spinney.dir, folder));
  }
  await ui.dialog.getByLabel("Name").fill("Store");
  await ui.button("Add", ui.dialog).click();
  await expect(ui.dialog.getByRole("alert")).toContainText("misspelt");
  await ui.button("Remove path 3").click();
  await expect(ui.dialog.getByRole("alert")).toBeHidden();
  await ui.expectAccessible("add-workspace");
  await ui.button("Add", ui.dialog).click();

  const roots = page.getByRole("list", { name: "Roots" }).getByRole("listitem");
  await expect(roots).toHaveText([/shop$/, /lib$/, /draftsNot isolated$/]);
  await ui.expectAccessible("trust-roots");
  await ui.button("Trust these 3 folders").click();
  await expect(ui.dialog).toBeHidden();
  await page.reload();
  await expect(ui.button("Workspace: Store")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("Not isolated: drafts.");
  await ui.send("write one.txt One", "write ../lib/two.txt Two");
  await expect(ui.button("Changes in turn 1")).toBeVisible();
  await ui.button(/^Works in .* · Store · 3 roots$/).click();
  await expect(ui.dialog.getByRole("group")).toHaveText([/^shopWorktree/, /^libWorktree/, /^draftsNot isolated/]);
  await ui.expectAccessible("whereabouts-roots");
  await page.keyboard.press("Escape");

  await ui.button("Rewind to here, before the first turn").click();
  await expect(ui.dialog.getByRole("group", { name: "shop" })).toContainText("one.txt");
  await expect(ui.dialog.getByRole("group", { name: "lib" })).toContainText("two.txt");
  await ui.expectAccessible("rewind-roots");
});

test("a .code-workspace file opens by its path, and says what is broken or left out", async ({ page, spinney, ui }) => {
  const file = join(spinney.dir, "store.code-workspace");
  spinney.addRepository("lib");
  spinney.write("store.code-workspace", '{\n  "folders": oops\n}');
  await page.goto(spinney.loginLink());
  await ui.button("Several folders…").click();
  await page.keyboard.type(`${file}\n`);
  await expect(ui.dialog.getByRole("alert")).toContainText(/line 2|:2:/);

  spinney.write("store.code-workspace", '{"folders": [{"path": "shop"}, {"path": "lib"}, {"path": "gone"},]}');
  await page.keyboard.press("Enter");
  await ui.button("Trust these 2 folders").click();
  await expect(ui.toasts).toContainText("gone");
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByRole("list", { name: "Roots" }).getByRole("listitem")).toHaveText([/shop$/, /lib$/]);
  await expect(page.getByRole("region", { name: "Workspaces" })).toContainText(`From ${file}`);
  await ui.expectAccessible("workspaces");
});
