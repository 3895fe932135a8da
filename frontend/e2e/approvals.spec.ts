import { expect, test } from "./ui";

test("identical requests take one answer, and a rule is edited, obeyed and removed", async ({ page, spinney, ui }) => {
  const steps = ["run seq 3 && chmod +x price.go", "run chmod -x price.go", "run chmod +x notes.txt", "say Finished"];
  const first = spinney.start(steps, "edits", "Fix prices");
  spinney.start(steps.slice(0, 1), "edits", "Tidy notes");
  await page.goto(spinney.loginLink());
  await ui.openSettings("Safety");
  const pattern = page.getByLabel("Pattern");
  await pattern.fill("Shell(seq");
  await pattern.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Shell(seq");
  await pattern.fill("Shell(seq *)");
  await pattern.press("Enter");
  await expect(pattern).toBeEmpty();

  const card = page.getByRole("region", { name: "Approval", exact: true });
  await ui.openScreen("Approvals");
  await expect(card.getByRole("link")).toHaveCount(2);
  await expect(ui.button("Deny all 2")).toBeVisible();
  await ui.expectAccessible("approvals");
  await card.getByRole("link", { name: "Fix prices" }).click();
  const parts = card.getByRole("listitem");
  await expect(parts.filter({ has: page.getByRole("img", { name: "Allowed" }) })).toContainText("seq 3");
  await expect(parts.filter({ has: page.getByRole("img", { name: "Asks you" }) })).toContainText("chmod +x price.go");
  await expect(card).toContainText("“Tidy notes” asks for the same.");
  await ui.expectAccessible("approval-shared");
  await ui.button("Allow for all 2").click();
  await expect(card).toContainText("chmod -x price.go");
  await expect(ui.row("Tidy notes")).toContainText("1 file");

  await ui.button("Always allow…").click();
  await expect(card.getByLabel("Rule 1")).toHaveValue(/^Shell\(chmod/);
  await card.getByLabel("Rule 1").fill("Shell(chmod *)");
  await ui.expectAccessible("always-allow");
  await ui.button("Add rule and allow").click();
  await expect(ui.reply("Finished")).toBeVisible();

  await ui.openSettings("Safety");
  const rules = page.getByRole("list", { name: "Your rules" }).getByRole("listitem");
  await expect(rules).toHaveText(["AllowShell(seq *)All workspaces", "AllowShell(chmod *)shop"]);
  await ui.expectAccessible("settings-safety");
  await ui.button("Remove Shell(chmod *)").click();
  await expect(rules).toHaveCount(1);
  spinney.cli("send", "--detach", first.id, "run chmod -x notes.txt");
  await expect(page.getByRole("link", { name: /^Approvals/ })).toHaveText("Approvals1");
});

test("a repository's hooks, a question and a plan each wait for an answer", async ({ page, spinney, ui }) => {
  spinney.cli("trust");
  const hooks = { version: 1, hooks: { stop: [{ command: "sh .cursor/note.sh" }] } };
  spinney.write("shop/.cursor/hooks.json", JSON.stringify(hooks));
  spinney.write("shop/.cursor/note.sh", "echo ran >hook.txt\n");
  spinney.write("shop/AGENTS.md", "Keep prices in pence.\n");
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add a hook");
  const plan = String.raw`"## Steps\n1. Rename \x60price\x60\n2. <img src=x onerror=alert(1)>"`;
  const steps = ["question-many Which stores?|Postgres|SQLite|Redis", `propose ${plan}`, `propose ${plan}`];
  await page.goto(spinney.loginLink());
  await ui.send(...steps);

  const lists = page.getByRole("region", { name: "The repository’s hooks" });
  await expect(lists).toContainText("sh .cursor/note.sh");
  await expect(lists).toContainText("echo ran >hook.txt");
  await ui.expectAccessible("hooks");
  await ui.button("Approve", lists).click();

  await ui.openScreen("Approvals");
  await page.getByRole("main").getByRole("link", { name: "Asks: Which stores?" }).click();
  const question = page.getByRole("region", { name: "Question" });
  await expect(ui.button("Answer", question)).toBeDisabled();
  await question.getByRole("checkbox", { name: "Redis" }).click();
  await question.getByRole("checkbox", { name: "Postgres" }).click();
  await ui.expectAccessible("question");
  await ui.button("Answer", question).click();
  await expect(ui.reply("You answered: Postgres, Redis")).toBeVisible();

  const proposal = page.getByRole("region", { name: "Proposed plan" });
  await expect(proposal.getByRole("heading", { name: "Steps" })).toBeVisible();
  await expect(proposal).toContainText("<img src=x");
  await ui.expectAccessible("plan");
  await ui.button("Reject…").click();
  await proposal.getByLabel("Feedback").fill("Keep the name");
  await ui.button("Reject plan").click();
  await expect(ui.button("Plan rejected Keep the name")).toBeVisible();
  await ui.button("Accept plan").click();
  await expect(ui.reply("Plan accepted.")).toBeVisible();
  await expect(ui.diffs).toContainText("hook.txt");

  await ui.act("Configuration…");
  await expect(ui.dialog.getByRole("region", { name: "Instructions" })).toContainText("AGENTS.md");
  await expect(ui.dialog.getByRole("region", { name: "Hooks" })).toContainText("Used by Spinney");
  await ui.expectAccessible("configuration");
  await ui.button("Done").click();
  await ui.openScreen("Settings");
  await ui.button("Configuration of shop").click();
  await ui.pick("Harness", "Built-in");
  await expect(ui.dialog.getByRole("region", { name: "Instructions" })).toContainText("Used by Spinney");
});
