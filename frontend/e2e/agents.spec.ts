import { expect, test } from "./ui";

test("three agents work side by side, and opening one does not move its row", async ({ page, spinney, ui }) => {
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.pick("Model", "large");
  await ui.button(/^Permissions:/).click();
  await ui.expectAccessible("new-agent");
  await page.keyboard.press("Escape");
  await expect(ui.button(/^Permissions:/)).toBeFocused();
  for (const name of ["One", "Two", "Three"]) {
    await page.keyboard.press("ControlOrMeta+Alt+n");
    await expect(page.getByLabel("Task")).toBeFocused();
    await ui.send(`say ${name}`, "model", spinney.gate(name), ...(name === "Two" ? [] : [`write ${name}.txt ${name}`]));
    await expect(ui.reply("large")).toBeVisible();
  }
  await ui.expectGroups("Working · 3");
  await expect(ui.sidebar.getByRole("link")).toHaveText([/Three/, /Two/, /One/]);

  spinney.open("One");
  await expect(ui.row("One")).toContainText("shop · 1 file");
  spinney.open("Two");
  await ui.expectGroups("Ready for review · 2", "Working · 1");
  await expect(ui.row("Two")).toContainText("Unread");
  const place = await ui.row("One").boundingBox();
  await ui.row("Two").click();
  await expect(ui.row("Two")).not.toContainText("Unread");
  await ui.row("One").click();
  await expect(ui.diffs).toContainText("One.txt");
  expect(await ui.row("One").boundingBox()).toEqual(place);

  await ui.conversation.hover();
  await ui.expectGroups("Ready for review · 1", "Working · 1", "Settled · 1");
  await page.keyboard.press("ControlOrMeta+]");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Three");
  expect(spinney.git("status", "--porcelain")).toBe("");
});

test("an agent in the main checkout edits it, and has nothing to apply", async ({ page, spinney, ui }) => {
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.pick("Location", "Main checkout");
  await ui.send("write here.txt Here");
  await expect(ui.diffs).toContainText("here.txt");
  expect(spinney.read("shop/here.txt")).toBe("Here\n");
  await expect(ui.button("Apply")).toBeHidden();
});

test("approvals show what is asked, and take an answer", async ({ page, spinney, ui }) => {
  const steps = [
    "plan Look|Change the price|Test",
    "think The price is too low.",
    "write price.go package cheap",
    "run echo no >refused.txt",
  ];
  await page.goto(spinney.loginLink(spinney.start(steps, "ask")));
  const card = page.getByRole("region", { name: "Approval" });
  await expect(card).toContainText("- const price = 10");
  await expect(page).toHaveTitle("(1) Spinney");
  await ui.expectGroups("Needs you · 1");
  await ui.expectAccessible("approval");

  await ui.button("Allow once").click();
  await expect(card).toContainText("Wants to run a command");
  await ui.button("Allow once").dispatchEvent("click", { detail: 2 }); // the rest of a double click
  await expect(card.getByRole("group", { name: "Command" })).toHaveText("echo no >refused.txt");
  await ui.button("Deny").click();
  await expect(ui.reply("Denied.")).toBeVisible();
  await expect(page).toHaveTitle("Spinney");
  await expect(ui.button(/^Edited price.go.*Approved$/)).toBeVisible();
  await expect(ui.button(/^Denied/)).toBeVisible();
  await expect(ui.diffs).toContainText("package cheap");
  await expect(ui.diffs).not.toContainText("refused.txt");
  await ui.button(/^Edited price.go/).click();
  await expect(ui.conversation).toContainText("+ package cheap");
  await ui.expectAccessible("answered");
});

test("queue, stop, follow up, rename, pin, settle, archive and restore", async ({ page, spinney, ui }) => {
  const agent = spinney.start(["say Started", "wait"]);
  await page.goto(spinney.loginLink(agent));
  await expect(ui.reply("Started")).toBeVisible();
  await ui.send("say Never");
  await expect(page.getByRole("list", { name: "Queued messages" })).toContainText("say Never");
  await ui.expectAccessible("queue");
  await ui.button(/^Remove .* from the queue/).click();
  await ui.button("Stop").click();
  await expect(ui.button("Continue")).toBeVisible();

  const box = page.getByLabel("Follow-up");
  await ui.pick("Model", "large");
  await box.fill("model");
  await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await box.press("Shift+Enter");
  await box.pressSequentially("cost 0.25\n");
  await expect(ui.reply("large")).toBeVisible();
  await expect(ui.conversation).toContainText("$0.25");
  await expect(ui.conversation.getByRole("group", { name: "Your message" })).toHaveCount(2);
  await expect(box).toHaveValue("");

  await ui.act("Rename…");
  await expect(ui.dialog.getByLabel("Title")).toBeFocused();
  await page.keyboard.type("Tidy up\n");
  await ui.row("Tidy up").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Pin" }).click();
  await ui.expectGroups("Pinned · 1");
  await ui.act("Copy ID");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(agent.id);
  await ui.act("Unpin");
  await ui.act("Mark settled");
  await ui.expectGroups("Settled · 1");
  await ui.act("Archive");
  await ui.expectGroups("Archived · 1");

  await page.goto(spinney.loginLink());
  await ui.button("Archived · 1").click();
  await ui.row("Tidy up").click();
  await ui.button("Unarchive", page.getByRole("main")).click();
  await ui.expectGroups("Settled · 1");
});

test("a crash shows its cause and output, and the agent continues", async ({ page, spinney, ui }) => {
  spinney.set({ maxRestarts: 0 });
  await page.goto(spinney.loginLink(spinney.start(["run echo broken; exit 7", "crash"])));
  await expect(page.getByRole("region", { name: "Why the turn ended" })).toContainText("scripted crash");
  await ui.button(/^Ran .* exit 7$/).click();
  await expect(ui.conversation.getByRole("group", { name: "Output" }).first()).toHaveText("broken");
  await ui.expectGroups("Needs you · 1");
  await ui.expectAccessible("failed");
  await ui.button("Continue").click();
  await expect(ui.reply("You said")).toBeVisible();
  await expect(ui.button("Continue")).toBeHidden();
});

test("after kill -9 the page reconnects, keeps the history and the draft, and continues", async ({
  page,
  spinney,
  ui,
}) => {
  await page.goto(spinney.loginLink(spinney.start(["say Before the crash", "wait"])));
  await expect(ui.reply("Before the crash")).toHaveCount(1);
  process.kill(spinney.daemon().pid, "SIGKILL");
  const banner = page.getByRole("alert").filter({ hasText: "Reconnecting" });
  await expect(banner).toBeVisible();
  await ui.send("Not lost");
  // The Changes pane has an alert of its own if it was still loading.
  const besideChanges = page.locator("[role=alert]:not([aria-label=Changes] *)");
  await expect(besideChanges.filter({ hasText: "did not answer" })).toBeVisible();
  await ui.expectAccessible("offline");

  spinney.cli("daemon", "start");
  await expect(banner).toBeHidden();
  await expect(ui.conversation).toContainText("This turn was interrupted");
  await expect(ui.reply("Before the crash")).toHaveCount(1);
  await expect(page.getByLabel("Follow-up")).toHaveValue("Not lost");
  await expect(page.getByRole("region", { name: "Held agents" })).toContainText("1 interrupted");
  await ui.button("Continue all").click();
  await expect(ui.reply("You said")).toBeVisible();
});

test("thousands of agents are listed, and only those in view are drawn", async ({ page, spinney, ui }) => {
  const agent = { ...spinney.start(["say Model"]), status: "done", activity: "", unread: true };
  // Making thousands of worktrees would take minutes, so the list is padded with copies.
  await page.route(/\/v1\/agents\?/, async (route) => {
    const first = Number(new URL(route.request().url()).searchParams.get("before"));
    const agents = Array.from({ length: 500 }, (_, index) => `${10_000 + first + index}`).map((id) => ({
      ...agent,
      id,
      title: `Copy ${id}`,
    }));
    await route.fulfill({ json: { agents, cursor: 0, next: first < 4_500 ? String(first + 500) : undefined } });
  });
  await page.goto(spinney.loginLink());
  await expect(ui.button(/^Ready for review · 5,00[01]$/)).toBeVisible();
  await ui.sidebar.evaluate((list) => list.scrollTo({ top: list.scrollHeight }));
  await expect(ui.row("Copy 14999")).toBeInViewport();
  await expect(ui.sidebar.locator("[data-top-label]")).toHaveText(/^Ready for review · 5,00[01]$/);
  expect(await ui.sidebar.getByRole("link").count()).toBeLessThan(40);
});

test("an agent that its setup holds needs you, and says why", async ({ page, spinney, ui }) => {
  spinney.write("shop/.cursor/worktrees.json", JSON.stringify({ "setup-worktree": ["exit 3"] }));
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Set up worktrees");
  spinney.start(["say Hello"]);
  await page.goto(spinney.loginLink());
  await expect(ui.row("Hello")).toContainText("Worktree setup failed");
  await expect(ui.row("Hello").getByRole("img", { name: "Failed" })).toBeVisible();
  await ui.expectGroups("Needs you · 1");
});
