import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./ui";

test("three repositories are promoted, demoted and rewound by mouse", async ({ page, spinney, ui }) => {
  const roots = ["shop", "web", "lib"];
  spinney.addRepository("web", { "page.html": "<h1>Shop</h1>\n", "old.css": "h1 {}\n", ".gitignore": ".env\n" });
  spinney.addRepository("lib", { "money.go": "package lib\n" });
  spinney.gitIn("web", "switch", "-c", "redesign");
  const agent = spinney.run(
    "Add tax",
    [
      "write tax.go package shop",
      "write ../web/page.html <h1>With tax</h1>",
      "write ../lib/rate.go package lib",
      "run cd ../lib && git add . && git commit -qm 'Add the rate'",
    ],
    roots,
  );
  const worktrees = roots.map((root) => agent.checkouts.find((at) => at.root === join(spinney.dir, root))?.path ?? "");
  const states = (folders: string[]) => folders.map((folder) => spinney.state(folder));
  const files = (folders: string[]) => states(folders).map((state) => state.files);
  const afterFirstTurn = files(worktrees);
  const secondTurn = ["delete notes.txt", "write ../web/cart.html Cart", "run echo '// rounded' >>../lib/money.go"];
  spinney.cli("send", agent.id, "--", secondTurn.join("\n"));
  const agents = states(worktrees);

  // The user is in the middle of something in each: half staged, deleted, untracked, ignored, executable.
  spinney.write("shop/price.go", "package shop\n\nconst price = 11\n");
  spinney.git("add", "price.go");
  spinney.write("shop/price.go", "package shop\r\n\r\nconst price = 12\r\n");
  rmSync(join(spinney.dir, "web/old.css"));
  spinney.write("web/cart.html", "My own cart\n");
  spinney.write("web/.env", "KEY=made-up\n", 0o600);
  spinney.write("lib/check.sh", "#!/bin/sh\n", 0o755);
  spinney.gitIn("lib", "add", "check.sh");
  const users = states(roots);

  await page.goto(spinney.loginLink(agent));
  await expect(ui.files.getByRole("heading")).toHaveText(["shop 2 files", "web 2 files", "lib 2 files"]);
  await ui.button("Promote").click();
  const parked = (root: string) => ui.dialog.getByRole("group", { name: root, exact: true }).locator("p");
  await expect(parked("shop")).toHaveText(["shop", "price.goStaged"]);
  await expect(parked("web")).toHaveText(["web", "cart.html", "old.css"]);
  await expect(parked("lib")).toHaveText(["lib", "check.shStaged"]);
  await expect(ui.dialog.getByRole("definition")).toHaveText([
    /^main.*spinney/,
    /^redesign.*spinney/,
    /^main.*spinney/,
  ]);
  await ui.expectAccessible("promote");
  expect(states(roots)).toEqual(users);

  await ui.button("Park my work and promote").click();
  await expect(ui.promoted).toContainText("shop, web and lib. Your changes to 4 files are parked.");
  const secret = { ".env": users[1]?.files[".env"] };
  expect(states(roots)).toEqual(
    agents.map((state, i) => ({ ...state, files: { ...state.files, ...(i === 1 && secret) } })),
  );
  await expect(ui.row("Add tax")).toContainText("Promoted");
  await expect(ui.files.getByRole("heading")).toHaveText(["shop 2 files", "web 2 files", "lib 2 files"]);
  await ui.expectAccessible("promoted");

  // What is edited meanwhile goes back with the agent.
  for (const root of roots) spinney.write(join(root, "meanwhile.txt"), root);
  await ui.button("Restore my work").click();
  await expect(ui.promoted).toBeHidden();
  await expect(ui.toast("Promoted")).toBeHidden();
  expect(states(roots)).toEqual(users);
  const demoted = states(worktrees);
  expect(demoted.map(({ branch, head, index }) => [branch, head, index])).toEqual(
    agents.map(({ branch, head, index }) => [branch, head, index]),
  );
  expect(files(worktrees)).toEqual(
    agents.map((state, i) => ({ ...state.files, "meanwhile.txt": expect.stringContaining(roots[i] ?? "") })),
  );

  await ui.button("Rewind to here, after turn 1").click();
  for (const root of roots) await expect(ui.dialog.getByRole("group", { name: root, exact: true })).toBeVisible();
  await ui.button("Rewind files", ui.dialog).click();
  await expect(ui.toast("Rewound")).toBeVisible();
  expect(files(worktrees)).toEqual(afterFirstTurn);
  expect(states(roots)).toEqual(users);
  await ui.button("Undo", ui.toast("Rewound")).click();
  await expect(ui.toast("Undid")).toBeVisible();
  expect(states(worktrees)).toEqual(demoted);

  await ui.openScreen("Activity and undo");
  await expect(ui.operations).toHaveText([/^Undo: Rewind/, /^Rewind.*Undone/, /^Demote/, /^Promote/]);
  await ui.button(/in 3 checkouts/, ui.operations.last()).click();
  await expect(ui.operations.last().getByRole("group", { name: "web", exact: true })).toContainText("page.html");
  await expect(ui.operations.last().getByRole("group", { name: "Other changes" })).toContainText("redesign");
  await ui.expectAccessible("activity");
});

test("a clean checkout is promoted in one click, and the toast undoes and redoes it", async ({ page, spinney, ui }) => {
  const agent = spinney.run("Add tax", ["write tax.go package shop"]);
  const before = spinney.state("shop");
  await page.goto(spinney.loginLink(agent));
  await ui.button("Promote").click();
  await expect(ui.button("Demote", ui.promoted)).toBeVisible();
  expect(spinney.state("shop")).toMatchObject({ branch: agent.checkouts[0]?.branch, status: "?? tax.go" });

  await ui.button("Undo", ui.toast("Promoted")).click();
  await expect(ui.promoted).toBeHidden();
  expect(spinney.state("shop")).toEqual(before);
  await ui.button("Redo", ui.toast("Undid")).click();
  await ui.expectToast("Redid");

  await ui.send("write more.go package shop");
  await expect(ui.files).toContainText("more.go");
  expect(spinney.read("shop/more.go")).toBe("package shop\n");
});

test("the way back stays in sight, and a switched branch is asked about", async ({ page, spinney, ui }) => {
  const [first, second] = [spinney.run("First", ["write a.txt A"]), spinney.run("Second", ["write b.txt B"])];
  spinney.write("shop/README.md", "# Mine\n");
  const mine = spinney.state("shop");
  spinney.cli("promote", first.id);
  await page.goto(spinney.loginLink(second));
  await expect(ui.promoted).toContainText("“First” is promoted");

  await ui.act("Promote");
  await expect(ui.dialog.getByRole("region", { name: "Demoted first" })).toContainText("“First”");
  await page.keyboard.press("Enter");
  await expect(ui.promoted).toHaveText([/“Second” is promoted/]);
  expect([spinney.exists("shop/a.txt"), spinney.exists("shop/b.txt")]).toEqual([false, true]);

  await ui.act("Archive");
  await ui.expectToast("Archived");
  await ui.openScreen("Settings");
  await page.reload();
  spinney.git("switch", "-c", "detour");
  await ui.button("Restore my work").press("Enter");
  await expect(ui.dialog).toContainText("detour");
  await ui.expectAccessible("branch-switched");
  await page.keyboard.press("Enter"); // on Cancel
  await expect(ui.button("Restore my work")).toBeFocused();
  expect(spinney.git("branch", "--show-current")).toBe("detour");

  await ui.button("Restore my work").click();
  await ui.button("Demote anyway").click();
  await expect(ui.promoted).toBeHidden();
  expect(spinney.state("shop")).toEqual(mine);
});

test("an agent in the main checkout holds up a promote, and can be moved out", async ({ page, spinney, ui }) => {
  const waiting = spinney.run("Add tax", ["write tax.go package shop"]);
  const steps = ["write draft.txt Draft", "say Drafted", spinney.gate("go")].join("\n");
  spinney.cli("run", "--detach", "--permissions=auto", "--title=In place", "--", steps);
  await page.goto(spinney.loginLink(waiting));
  await expect.poll(() => spinney.exists("shop/draft.txt")).toBe(true);
  await ui.button("Promote").click();
  await expect(ui.toast("Could not promote")).toContainText("In place");
  expect(spinney.git("branch", "--show-current")).toBe("main");

  spinney.open("go");
  await ui.row("In place").click();
  await ui.act("Move to a worktree");
  await expect(ui.button("Undo", ui.toast("Moved"))).toBeVisible();
  await expect(ui.button("Promote")).toBeVisible();
  await expect(ui.diffs).toContainText("draft.txt");
  expect(spinney.exists("shop/draft.txt")).toBe(false);
});
