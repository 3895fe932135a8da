import { expect, test } from "./ui";

test("an approval shows the details that came with the request", async ({ page, spinney, ui }) => {
  const details = "First read the prices, then <b>double</b> them.";
  const request = {
    sessionId: "any",
    toolCall: {
      toolCallId: "plan",
      kind: "other",
      title: "Carry out the plan",
      content: [{ type: "content", content: { type: "text", text: details } }],
    },
    options: [{ optionId: "go", name: "Go", kind: "allow_once" }],
  };
  const steps = ["say Planned", `request session/request_permission ${JSON.stringify(request)}`];
  await page.goto(spinney.loginLink(spinney.start(steps, "ask")));
  const card = page.getByRole("region", { name: "Approval" });
  await expect(card.getByRole("group", { name: "Details" })).toHaveText(details);
  await ui.button("Allow once").click();
  await expect(ui.reply('"optionId":"go"')).toBeVisible();
});

test("Stop holds the queue, and Continue sends it in order", async ({ page, spinney, ui }) => {
  await page.goto(spinney.loginLink(spinney.start(["say Started", "wait"])));
  await expect(ui.reply("Started")).toBeVisible();
  const queue = page.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  await ui.send("say Second");
  await expect(queue).toHaveCount(1);
  await ui.send("say Third");
  await expect(queue).toHaveCount(2);
  await ui.button("Stop").click();
  await expect(ui.button("Continue")).toBeVisible();
  await expect(queue).toHaveText([/say Second/, /say Third/]);
  await expect(ui.reply("Second")).toBeHidden();

  await ui.button("Continue").click();
  await expect(ui.reply(/^(Second|Third)$/)).toHaveText(["Second", "Third"]);
  await expect(queue).toHaveCount(0);
  await expect(ui.button("Continue")).toBeHidden();
});
