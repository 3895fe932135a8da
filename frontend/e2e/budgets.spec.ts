import { scriptedAgentProgram } from "./programs";
import { expect, test } from "./ui";

test("a budget pauses the agent until it is raised, and the ring offers to split the work", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.button("Budget: No budget").click();
  const dollars = page.getByLabel("Dollars");
  await dollars.fill("0");
  await dollars.press("Enter");
  await expect(page.getByRole("alert")).toContainText("leave it empty for no limit");
  await dollars.fill("$1");
  await dollars.press("Enter");
  await ui.send("say Started", "compact", "compact", "context 124000 200000", "cost 1.25", "wait");
  const paused = page.getByRole("region", { name: "Paused" });
  await expect(paused).toContainText("$1.25 of $1.00");
  await expect(ui.button("Stop")).toBeHidden();

  await ui.button(/^Context, cost and budget: 62% full, 2 compactions/).click();
  await expect(ui.dialog).toContainText("124K of 200K tokens");
  await ui.expectAccessible("budget");
  await page.keyboard.press("Escape");
  await ui.button("Raise to $2.00 and continue").click();
  await expect(ui.conversation).toContainText("Turn 2 ·");
  await expect(paused).toBeHidden();

  spinney.set({ dailyBudget: { turns: 1 } });
  await ui.send("say Third");
  await expect(paused).toContainText("Today's budget is used up");
  await ui.button("Other limits…").click();
  await page.getByLabel("Turns").fill("9");
  await ui.button("Save and continue").click();
  await expect(ui.reply(/^Third$/)).toBeVisible();
  expect(JSON.parse(spinney.read("home/settings.json"))).toMatchObject({ dailyBudget: { turns: 9 } });

  await ui.button(/^Context, cost and budget/).click();
  await ui.button("Change").click();
  await page.getByRole("textbox", { name: "Tokens" }).fill("2m");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("meter", { name: /of 2M tokens$/ })).toBeVisible();
  await ui.button("Write a brief for a new agent").click();
  await ui.button("Draft the new agent").click();
  await expect(page.getByLabel("Task")).toHaveValue(/Write a brief for another agent/);
  await expect(ui.button("Base: From spinney/say-started")).toBeVisible();
});

test("a usage limit is waited out or left for another harness, and a stall is nudged", async ({
  page,
  spinney,
  ui,
}) => {
  const plain = { command: [scriptedAgentProgram, "-no-steer", "-no-fork", "-no-images"] };
  const harnesses = { script: { command: [scriptedAgentProgram] }, plain };
  spinney.set({ harnesses, stallMinutes: 0.01 });
  const agent = spinney.start(["say Started", "limit 3600"]);
  await page.goto(spinney.loginLink(agent));
  const paused = page.getByRole("region", { name: "Paused" });
  await ui.button(/^Continue (tomorrow )?at /, paused).click();
  await expect(paused).toContainText("Continues by itself");
  await ui.button("Change time…").click();
  await page.getByLabel("When").fill("3h");
  await page.keyboard.press("Enter");
  const hoursAhead = () => (Date.parse(spinney.agent(agent.id).pause?.resumeAt ?? "") - Date.now()) / 3_600_000;
  await expect.poll(hoursAhead).toBeCloseTo(3, 1);
  await ui.button("Call it off").click();
  await ui.button("Switch…").click();
  await ui.pick("Harness", "plain");
  await ui.button("Switch and continue").click();
  await expect(ui.conversation).toContainText("Turn 2 ·");
  await expect(ui.button(/^Model: plain/)).toBeVisible();

  await ui.button("Attach images").click();
  await expect(page.getByRole("alert")).toContainText("plain takes no images");
  await ui.send("say Waiting", "wait");
  await expect(ui.reply(/^Waiting$/)).toBeVisible();
  await ui.send("say Last");
  await page.getByLabel("Follow-up").fill("say First");
  await ui.button("Queue first").click();
  const queue = page.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  await expect(queue).toHaveText([/First.*Goes next/, /Last.*Queue first/]);
  await ui.button("Ask why").click();
  await expect(page.getByRole("region", { name: "Side question" })).toContainText("From Spinney's record");
  await ui.button("Interrupt and nudge").click();
  await expect(ui.reply(/^(First|Last)$/)).toHaveText(["First", "Last"]);
  await expect(ui.reply("You made no progress")).toBeVisible();
  await expect(page.getByRole("region", { name: "Stalled" })).toBeHidden();
});
