import type { Spinney } from "./spinney";
import { expect, test } from "./ui";

const price = (amount: number, note = "") =>
  `package shop\n\nconst price = ${amount}\n\n// a\n// b\n// c\n// d\n${note}`;

/** The agent and the user clash in two text files and a deleted one. The agent also adds a file and a note. */
function clash(spinney: Spinney) {
  spinney.write("shop/price.go", price(10));
  spinney.git("commit", "-am", "Explain the price");
  const agent = spinney.run("Raise the price", [
    `write price.go ${JSON.stringify(price(12, "// Raised"))}`,
    "write README.md # Theirs",
    "delete notes.txt",
    "write new.txt New",
  ]);
  spinney.write("shop/price.go", price(11));
  spinney.write("shop/README.md", "# Mine\n");
  spinney.write("shop/notes.txt", "My notes\n");
  return agent;
}

test("a conflict changes nothing, shows its hunks, and is settled by picking sides", async ({ page, spinney, ui }) => {
  await page.goto(spinney.loginLink(clash(spinney)));
  const before = spinney.state("shop");
  await expect(ui.files.getByRole("treeitem", { name: /price.go/ })).toContainText("conflicts with yours");
  await ui.button("Apply").click();
  await expect(page.getByRole("heading", { name: "3 files conflict with your main checkout" })).toBeVisible();
  await expect(page.getByRole("main")).toContainText("1 other file merges cleanly");
  const card = (name: string) => page.getByRole("region", { name, exact: true });
  await expect(card("price.go").getByRole("group", { name: "Yours, line 3" })).toContainText("const price = 11");
  await expect(card("price.go").getByRole("group", { name: "Agent’s, line 3" })).toContainText("const price = 12");
  await expect(card("notes.txt")).toContainText("deleted");
  await expect(card("notes.txt").getByRole("radio")).toHaveText(["Yours", "Agent’s"]);
  await expect(ui.button("Apply these sides")).toBeDisabled();
  expect(spinney.state("shop")).toEqual(before);

  await ui.button("Keep yours").click();
  await card("README.md").getByRole("radio", { name: "Yours" }).press("ArrowRight", { delay: 50 });
  await expect(card("README.md").getByRole("radio", { name: "Agent’s" })).toBeChecked();
  await ui.expectAccessible("conflicts");

  // A pick does not outlive the lines that it was about.
  spinney.write("shop/price.go", price(13));
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(page.getByRole("main")).toContainText("2 of 3 picked");
  const edited = spinney.state("shop");
  await card("price.go").getByRole("radio", { name: "Yours" }).click();
  await ui.button("Apply these sides").click();
  await expect(ui.changes).toBeVisible();
  expect(["price.go", "README.md", "notes.txt", "new.txt"].map((path) => spinney.read(`shop/${path}`))).toEqual([
    price(13, "// Raised\n"),
    "# Theirs\n",
    "My notes\n",
    "New\n",
  ]);
  await ui.button("Undo", ui.toast("Applied")).click();
  await ui.expectToast("Undid");
  expect(spinney.state("shop")).toEqual(edited);
});

test("markers go into the text files, once the others have a side, in the smallest window", async ({
  page,
  spinney,
  ui,
}) => {
  await page.setViewportSize({ width: 900, height: 560 });
  await page.goto(spinney.loginLink(clash(spinney)));
  await expect(ui.files).toContainText("conflicts with yours");
  await expect(ui.button("Promote")).toBeInViewport({ ratio: 1 });
  await ui.button("Apply").click();
  await expect(ui.button("Apply with markers")).toBeDisabled();
  await page.getByRole("radiogroup", { name: "Side for notes.txt" }).getByRole("radio", { name: "Agent’s" }).click();
  await ui.button("Apply with markers").click();
  await expect(ui.toast("Applied")).toContainText("markers");
  expect(spinney.read("shop/README.md")).toMatch(/^<{7}.*\n# Mine\n[^]*={7}\n# Theirs\n>{7}/);
  expect(spinney.exists("shop/notes.txt")).toBe(false);
  expect(spinney.git("ls-files", "--unmerged")).toBe("");
});

test("a conflict can be handed to the agent", async ({ page, spinney, ui }) => {
  await page.goto(spinney.loginLink(spinney.run("Retitle", ["write README.md # Theirs"])));
  spinney.write("shop/README.md", "# Mine\n");
  await ui.button("Apply").click();
  await ui.button("Ask the agent to resolve").click();
  await expect(ui.button("Undo", ui.toast("Handed"))).toBeVisible();
  await expect(ui.reply("You said")).toContainText("README.md");
  await expect(ui.diffs).toContainText("<<<<<<<");
  expect(spinney.read("shop/README.md")).toBe("# Mine\n");
  await ui.send("write README.md # Both");
  await expect(ui.diffs).not.toContainText("<<<<<<<");
  await expect(ui.button("Stop")).toBeHidden();
  await ui.button("Apply").click();
  await ui.expectToast("Applied 1 file");
  expect(spinney.read("shop/README.md")).toBe("# Both\n");
});

test("chosen files are applied alone, through a conflict too, and a later apply brings the rest", async ({
  page,
  spinney,
  ui,
}) => {
  const steps = ["write a.txt A", "write b.txt B", "write README.md # Theirs", "write ../web/a.txt Web"];
  spinney.addRepository("web");
  spinney.write("plans/ideas.txt", "");
  await page.goto(spinney.loginLink(spinney.run("Letters", steps, ["shop", "web", "plans"])));
  spinney.write("shop/README.md", "# Mine\n");
  const present = () => ["shop/a.txt", "shop/b.txt", "web/a.txt"].filter((path) => spinney.exists(path));
  const choose = (name: string) => ui.files.getByRole("checkbox", { name: `Choose ${name}` }).click();
  const applied = ui.files.getByRole("treeitem").filter({ hasText: "Applied" });
  await expect(ui.files.getByRole("heading")).toHaveText(["shop 3 files", "web 1 file", "plans Not isolated"]);
  await expect(ui.changes).toContainText("plans is not isolated");

  await choose("all of web");
  await ui.button("Apply 1 file").click();
  await expect(applied).toHaveCount(1);
  expect(present()).toEqual(["web/a.txt"]);

  await choose("b.txt");
  await choose("README.md");
  await ui.expectAccessible("chosen");
  await ui.openScreen("Activity and undo");
  await page.goBack();
  await ui.button("Apply 2 files").click();
  await expect(page.getByRole("main")).toContainText("Applying 2 chosen files");
  await page.reload();
  await page.getByRole("radio", { name: "Agent’s" }).click();
  await ui.button("Apply these sides").click();
  await expect(applied).toHaveCount(3);
  expect(present()).toEqual(["shop/b.txt", "web/a.txt"]);

  await ui.button("Apply").click();
  await expect(applied).toHaveCount(4);
  expect(present()).toHaveLength(3);

  await ui.button("Commit").click();
  await ui.dialog.getByLabel("Commit message").fill("Letters");
  await ui.button("Commit", ui.dialog).click();
  await expect(ui.toast("Committed 4 files in 2 repositories")).toContainText(/shop: \w{7}.*web: \w{7}/);
  for (const root of ["shop", "web"]) {
    expect(spinney.gitIn(root, "log", "-1", "--format=%s", "--branches=spinney/*")).toBe("Letters");
  }
});
