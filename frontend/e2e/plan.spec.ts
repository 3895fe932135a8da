import type { Page } from "@playwright/test";
import type { PlanSpec } from "@sdk";
import { scriptedAgentProgram } from "./programs";
import { expect, test } from "./ui";

const card = (page: Page, title: string) =>
  page
    .locator("[data-step]")
    .filter({ has: page.getByText(title, { exact: true }), visible: true })
    .last();

const propose = (plan: PlanSpec) => `call propose_plan ${JSON.stringify(plan)}`;

test("a proposed plan becomes a graph that is edited, runs live, and waits for answers", async ({
  page,
  spinney,
  ui,
}) => {
  const scripted = { command: [scriptedAgentProgram] };
  spinney.set({ harnesses: { script: scripted, birch: scripted } });
  const steps = [
    { id: "lib", title: "Token helpers", prompt: "write lib/token.txt Token", owns: ["lib/**"] },
    {
      id: "api",
      title: "API middleware",
      prompt: "write api/auth.txt Auth\nwrite go.sum Sum",
      owns: ["api/**"],
      after: ["lib"],
    },
    {
      id: "web",
      title: "Web call sites",
      prompt: `${spinney.gate("web")}\nwrite web/client.txt Web`,
      owns: ["web/**"],
      after: ["lib"],
    },
  ];
  const parent = spinney.start(
    [`later ${propose({ steps })}`, "propose Add tokens, then use them"],
    "auto",
    "Move auth to JWT",
  );
  await page.goto(spinney.loginLink(parent));
  await ui.button("Build in Parallel").click();
  const pane = page.getByRole("region", { name: "Plan", exact: true });
  await expect(card(page, "API middleware")).toContainText("After Token helpers");
  await ui.expectAccessible("plan-draft");

  await ui.button("Edit", pane).click();
  await ui.button("Add a step").click();
  await page.keyboard.type("Integration tests");
  await ui.dialog.getByLabel("Task").fill("write e2e/login.txt Test");
  await ui.dialog.getByLabel("Paths that it owns").fill("e2e/**\nweb/**\n");
  await ui.dialog.getByRole("checkbox", { name: "Wait for my approval" }).click();
  await ui.pick("Harness", "birch", ui.dialog);
  await ui.pick("Model", "large", ui.dialog);
  await expect(ui.dialog.getByRole("list", { name: "Problems" })).toContainText("integration-tests");
  await expect(card(page, "Web call sites").getByRole("img", { name: "Problem" })).toBeVisible();
  await expect(ui.button("Start plan", ui.dialog)).toBeDisabled();
  await ui.expectAccessible("plan-editor");

  await page.reload(); // a plan with a problem cannot be saved, and must not be lost
  await ui.button("Unsaved edits").click();
  await expect(card(page, "Integration tests")).toBeVisible(); // until the editor has loaded, the cards are the tab's
  await card(page, "Web call sites").hover();
  await ui.button("Choose a step to follow “Web call sites”").dragTo(card(page, "Integration tests"));
  await ui.pick("Starts after", "API middleware");
  await expect(card(page, "Integration tests")).toContainText("After API middleware and Web call sites");
  await ui.button("Add a step after this").click();
  await ui.button("Remove step").click();
  await expect(ui.button("Put the step back")).toBeFocused();
  await expect(ui.dialog).toContainText("No problems found");
  await ui.button("Start plan", ui.dialog).click();

  const held = page.getByRole("region", { name: "A step needs you" });
  await expect(card(page, "Token helpers")).toContainText("1 file · merged");
  await expect(held).toContainText("“API middleware” is held");
  await expect(card(page, "Integration tests")).toContainText("Held back by API middleware");
  await card(page, "Token helpers").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const details = page.getByRole("region", { name: "Step details" });
  await expect(details).toContainText("go.sum");
  await ui.expectAccessible("plan-held");
  await ui.button("Allow this path: go.sum", details).click();
  await expect(card(page, "API middleware")).toContainText("2 files · merged");
  await page.keyboard.press("Escape");
  await expect(card(page, "API middleware")).toBeFocused();

  await ui.button("Show the plan large").click();
  await expect(card(page, "Integration tests")).toContainText("Waits for Web call sites");
  await ui.expectAccessible("plan-large");
  await page.keyboard.press("Escape");
  spinney.open("web");
  await ui.button("Approve and merge", held).click();
  await expect(pane).toContainText("Plan finished");
  await card(page, "Integration tests").click();
  await expect(details).toContainText("birch · large");
  const worktree = spinney.agent(parent.id).checkouts[0]?.path ?? "";
  expect(["go.sum", "e2e/login.txt"].map((path) => spinney.read(`${worktree}/${path}`))).toEqual(["Sum\n", "Test\n"]);
});

test("the composer splits a task, runs queued messages in parallel, and asks before a best-of-N", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.write("shop/.spinney/project.json", JSON.stringify({ checks: { test: "test ! -e broken.txt" } }));
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add a check");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.pick("Location", "Main checkout");
  await ui.send("/best-of-n script:small,script:large say Hello");
  await ui.button("Cancel", ui.dialog).click();
  await expect(page.getByLabel("Task")).toHaveValue(/say Hello$/);

  const later = Array.from({ length: 198 }, (_, index) => ({
    id: `p${index}`,
    prompt: `Port page ${index}`,
    readOnly: true,
    after: ["first"],
  }));
  const steps = [
    { id: "first", title: "Survey", prompt: "fail No pages", readOnly: true },
    { id: "aside", prompt: "say Aside", readOnly: true },
    ...later,
  ];
  await ui.send(`/multitask ${propose({ steps })}`);
  const pane = page.getByRole("region", { name: "Plan", exact: true });
  const stuck = page.getByRole("region", { name: "A step needs you" });
  await expect(stuck).toContainText("“Survey” failed");
  await expect(pane).toContainText("1 of 200 steps done");
  await expect(card(page, "Port page 0")).toContainText("Held back by Survey");
  await card(page, "Survey").click();
  await page.keyboard.press("End");
  await expect(card(page, "Port page 197")).toBeInViewport({ ratio: 1 });
  await ui.expectAccessible("plan-wide");
  await ui.button("Skip…", stuck).click();
  await expect(ui.dialog).toContainText("198 later steps");
  await ui.button("Cancel", ui.dialog).click();
  await ui.button("Stop plan", pane).click();
  await ui.button("Plan actions").click();
  await page.getByRole("menuitem", { name: "Remove the plan" }).click();
  await expect(pane).toContainText("No plan");

  await ui.send(spinney.gate("turn"));
  await expect(page.getByLabel("Follow-up")).toHaveAttribute("placeholder", /^Queue a follow-up/);
  await expect(page.getByLabel("Follow-up")).toHaveValue("");
  await ui.send("write one.txt One");
  await expect(page.getByLabel("Follow-up")).toHaveValue("");
  await ui.send("once fail Not yet", "write two.txt Two");
  await expect(page.getByText("2 queued")).toBeVisible();
  await ui.button("Run in parallel").click();
  await expect(page.getByRole("list", { name: "Queued messages" })).toBeHidden();
  await ui.button("Retry…", stuck).click();
  await ui.dialog.getByLabel("Message").fill("write two.txt Again");
  await ui.expectAccessible("plan-retry");
  await ui.button("Retry", ui.dialog).click();
  spinney.open("turn");
  await expect(pane).toContainText("2 of 2 steps done");
  await expect(pane).toContainText("Plan finished"); // until then, new steps would join it
  await page.getByRole("tab", { name: /^Changes/ }).click();
  await expect(ui.diffs).toContainText("Again");

  await test.step("a follow-up is split, with a step that is skipped and one that is merged anyway", async () => {
    const steps = [
      { id: "ask", title: "Ask around", prompt: "fail Nobody knows", readOnly: true },
      { id: "break", title: "Break it", prompt: "write broken.txt Broken", owns: ["broken.txt"], after: ["ask"] },
    ];
    await ui.send(`/multitask ${propose({ steps })}`);
    await expect(card(page, "Break it")).toContainText("Held back by Ask around");
    await ui.button("Skip…", stuck).click();
    await ui.button("Skip step").click();
    await expect(stuck).toContainText("“Break it” is held");
    await ui.button("Review 1 file", stuck).click();
    await ui.button("Show its step").click(); // in place of a merge by hand, which would be refused
    await ui.button("Merge anyway", page.getByRole("region", { name: "Step details" })).click();
    await expect(card(page, "Break it")).toContainText("1 file · merged");
    await expect(pane).toContainText("1 of 2 steps done, 1 skipped");
    await expect(pane).toContainText("The plan failed"); // the whole result is still checked
  });

  await test.step("a follow-up goes to two candidates, which start without its uncommitted work", async () => {
    await ui.send("/best-of-n script:small,script:large write three.txt Three");
    await expect(ui.toast("The candidates get only what is committed")).toBeVisible();
    await ui.button("Start 2 agents").click();
    const table = page.getByRole("table", { name: "Candidates" });
    await expect(table.getByRole("columnheader")).toHaveText(["script small", "script large"]);
    await expect(table.getByRole("cell").filter({ hasText: /^Pass/ })).toHaveCount(2);
  });
});
