import type { Agent } from "@sdk";
import { join } from "node:path";
import { expect, test } from "./ui";

test("the sidebar shows parallel work: families nest and fold, share a budget, and rows tell of checks, clashes and landings", async ({
  page,
  spinney,
  ui,
}) => {
  const { keyboard } = page;
  const title = page.getByRole("heading", { level: 1 });
  const started = (...args: string[]): unknown => JSON.parse(spinney.cli(...args, "--json", "--detach"));
  spinney.write("shop/.spinney/project.json", JSON.stringify({ checks: { test: "test ! -e broken.txt" } }));
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add a check");
  const step = (id: string, name: string, steps: string[], after: string[] = []) => ({
    ...{ id, title: name, after, owns: [`${id}/**`] },
    prompt: [`write ${id}/new.txt ${name}`, ...steps].join("\n"),
  });
  const steps = [
    step("shared", "Token helpers", ["cost 1.84"]),
    step("web", "Update web call sites", [spinney.gate("spend"), "cost 4", "wait"], ["shared"]),
    step("e2e", "Integration tests", [], ["web"]),
  ];
  spinney.write("plan.json", JSON.stringify({ steps }));
  const flags = ["--trust", "--permissions=auto"];
  const plan = `--plan=${join(spinney.dir, "plan.json")}`;
  const parent = started("multitask", plan, "--title=Move auth to JWT", "--budget=5", ...flags) as Agent;
  started("best-of-n", "script:small,script:large", "--title=Cache product search", ...flags, "write cache.txt Cached");
  const limiter = spinney.run("Rate limit checkout", ["write price.go package limited"]);
  spinney.run("Round the prices", ["write price.go package rounded", "write broken.txt x"]);
  await page.goto(spinney.loginLink(parent));

  await test.step("each row says how its work stands", async () => {
    await expect(ui.row("Move auth")).toContainText("Plan · 1 of 3 steps done");
    await expect(ui.row("Update web call sites")).toBeVisible();
    await expect(ui.row("Token helpers")).toBeHidden();
    await expect(ui.row("Cache product search")).toContainText("Best of 2 · 2 pass checks");
    await expect(ui.row("Rate limit")).toContainText("1 file · checks pass");
    await expect(ui.row("Round the")).toContainText("2 files · test failed");
    await expect(
      ui.row("Rate limit").getByRole("img", { name: "Will conflict with “Round the prices”" }),
    ).toBeVisible();
    await ui.expectGroups("Ready for review · 3", "Working · 1");
    await expect(page.getByTitle("Spent by this agent and its subagents")).toHaveText("$1.84 of $5.00");
    await ui.expectAccessible("family");
  });

  await test.step("a step that has not started has a row, which leads to it in the plan", async () => {
    await expect(ui.row("Integration tests")).toContainText("has not started");
    await ui.row("Integration tests").click();
    await expect(page.getByRole("region", { name: "Step details" })).toContainText("Waits for Update web call sites");
  });

  await test.step("families fold by key and by click", async () => {
    await ui.row("Move auth").focus();
    await keyboard.press("ArrowLeft");
    await expect(ui.row("Update web call sites")).toBeHidden();
    await keyboard.press("ArrowRight");
    await expect(ui.row("Token helpers")).toBeVisible();
    await ui.button("Show 2 candidates", ui.sidebar).click();
    await expect(ui.row("script · large")).toBeVisible();
    await ui.row("Cache product search").click();
    await expect(page).toHaveURL(/best-of$/);
    await expect(ui.row("Cache product search")).toHaveAttribute("aria-current", "page");
  });

  await test.step("a subagent leads to its parent, and raises the budget that they share", async () => {
    await ui.row("Update web call sites").click();
    await expect(title).toHaveText("Update web call sites");
    spinney.open("spend");
    const banner = page.getByRole("region", { name: "Paused" });
    await expect(banner).toContainText("The budget of “Move auth to JWT” is used up");
    await expect(ui.row("Move auth")).toContainText("Paused · Budget used up");
    await ui.expectAccessible("family-budget");
    await ui.button(/^Raise to .* and continue$/, banner).click();
    await page.getByRole("link", { name: "Parent: Move auth to JWT" }).click();
    await expect(title).toHaveText("Move auth to JWT");
    await expect(ui.row("Integration tests")).toContainText("1 file");
  });

  await test.step("a selection is landed", async () => {
    await ui.row("Rate limit").focus();
    await keyboard.press("x");
    await ui.row("Round the").focus();
    await keyboard.press("x");
    await ui.button("Land…", page.getByRole("region", { name: "Selected agents" })).click();
    await expect(ui.dialog).toContainText("Rate limit checkout");
    await expect(ui.dialog).toContainText("Conflicts with “Round the prices”");
    await keyboard.press("Escape");
    spinney.cli("land", limiter.id);
    await expect(
      page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name: "Landing queue" }),
    ).toBeVisible();
  });
});
