import { expect, test } from "./ui";

test("stalls, Pause all, the daily budget, usage and a missing sandbox are all in sight", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.set({ sandbox: "off", stallMinutes: 0.01 });
  const priced = spinney.start(["cost 1.5", "wait"], "auto", "Fix prices");
  spinney.start(["tokens 1000 200", "wait"], "auto", "Tidy notes");
  await page.goto(spinney.loginLink(priced));
  await expect(ui.row("Fix prices")).toContainText("Stalled");
  await ui.expectGroups("Needs you · 2");
  await ui.button("No sandbox").click();
  await expect(page.getByRole("dialog", { name: "Sandbox" })).toContainText("off");
  await ui.expectAccessible("stalled");

  await ui.button("Pause all").click();
  await ui.expectToast("Paused 2 agents");
  await ui.expectGroups("Paused · 2");
  await expect(page.getByRole("main").locator("header").first()).toContainText("Paused");
  const usage = page.getByRole("link", { name: /^Usage/ });
  await expect(usage).toContainText("$1.50+ today");

  await ui.openSettings("Limits");
  const daily = page.getByRole("group", { name: "Each day" });
  await ui.button("Change", daily).click();
  await daily.getByLabel("Dollars").fill("1");
  await ui.pick("Stall time", "Never");
  await page.getByRole("radio", { name: "Switch" }).click();
  await ui.pick("Harness to switch to", "script");
  await expect(ui.button("Model to switch to: Its default model")).toBeVisible();
  await ui.expectAccessible("settings-limits");
  await ui.button("Save", daily).click();
  await expect(usage).toContainText("of $1.00");
  expect(JSON.parse(spinney.read("home/settings.json"))).toMatchObject({
    sandbox: "off",
    stallMinutes: 0,
    dailyBudget: { usd: 1 },
    onLimit: { action: "switch", harness: "script" },
  });

  await ui.openScreen("Usage");
  await expect(page.getByRole("row", { name: /Fix prices/ })).toContainText("$1.50");
  await expect(page.getByRole("row", { name: /Tidy notes/ })).toContainText("Unknown");
  await ui.button("Continue all").click();
  await expect(ui.toast("Could not continue 2 agents")).toContainText("budget");
  await ui.expectAccessible("usage");

  spinney.set({});
  await expect(usage).toContainText("today");
  await ui.button("Continue all").click();
  await ui.expectToast("Continued 2 agents");
  await expect(ui.button("Continue all")).toBeHidden();
  await ui.row("Fix prices").click();
  await expect(ui.button(/^Confined by/)).toBeVisible();
});
