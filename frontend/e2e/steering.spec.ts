import { expect, test } from "./ui";

test("the queue is edited and reordered, a side question redirects, and steering joins the turn", async ({
  page,
  spinney,
  ui,
}) => {
  const agent = spinney.start(["say Started", spinney.gate("tool").replace("wait", "busy"), spinney.gate("end")]);
  await page.goto(spinney.loginLink(agent));
  await expect(ui.reply("Started")).toBeVisible();
  const box = page.getByLabel("Follow-up");
  const queue = page.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  for (const name of ["One", "Two", "Three", "Four"]) {
    await ui.send(`say ${name}`);
    await expect(queue.last()).toContainText(name);
  }

  await ui.button("Move “say Three”").hover();
  await page.mouse.down();
  const top = await queue.first().boundingBox();
  await page.mouse.move((top?.x ?? 0) + 12, (top?.y ?? 0) + 12, { steps: 4 });
  const said = (text: string) => expect(page.getByRole("status").filter({ hasText: text })).toBeAttached();
  await said("Over place 1");
  await page.mouse.up();
  await expect(queue).toHaveText([/Three/, /One/, /Two/, /Four/]);
  await ui.button("Move “say One”").press("Space");
  await said("Over place 2");
  // dnd-kit listens for keys from a timer that it has just set, and Chromium puts input ahead of timers.
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  await page.keyboard.press("ArrowDown");
  await said("Over place 3");
  await page.keyboard.press("Space");
  await expect(queue).toHaveText([/Three/, /Two/, /One/, /Four/]);

  const editor = page.getByRole("textbox", { name: "Queued message" });
  await ui.button("Edit “say Two”").click();
  await editor.fill("say Second");
  await editor.press("Enter");
  await ui.button("Steer: “say Four”").click();
  await box.fill("say Left");
  await box.press("ControlOrMeta+Enter");
  await expect(queue).toHaveText([/Four.*Steering/, /Left.*Steering/, /Three/, /Second/, /One/]);

  const panel = page.getByRole("region", { name: "Side question" });
  await ui.send("/btw wait");
  await ui.button("Cancel the side question").click();
  await expect(panel).toBeHidden();
  await ui.send("/btw why that way?");
  await expect(panel).toContainText("From the harness's own context");
  await ui.openScreen("Activity and undo");
  await page.goBack();
  await expect(panel.getByRole("group", { name: "Answer" })).toContainText("why that way?");
  await ui.expectAccessible("steering");
  await expect(ui.conversation).not.toContainText("why that way?");
  await ui.button("Send to agent…").click();
  const reply = page.getByLabel("Message for the agent");
  await expect(reply).toHaveValue(/^I asked on the side: why that way\?/);
  await reply.pressSequentially("No");
  await expect(ui.button("Jump to latest")).toBeHidden();
  await reply.fill("say Redirected");
  await reply.press("Enter");
  await expect(panel).toBeHidden();

  spinney.open("tool");
  await expect(ui.conversation.getByRole("group", { name: "Your message" })).toHaveText([
    /say Started/,
    "You steeredsay Four",
    "You steeredsay Left",
    "You steeredsay Redirected",
  ]);
  await ui.button("Edit “say One”").click();
  await editor.fill("say Too late");
  spinney.open("end");
  await expect(ui.reply(/^(Three|Second|One)$/)).toHaveText(["Three", "Second", "One"]);
  await expect(box).toHaveValue("say Too late");
  await expect(ui.conversation).toContainText("Turn 4 ·");
  await ui.button("Rewind to here, after turn 1").click();
  await ui.button("Rewind files and conversation").click();
  await expect(ui.conversation).toContainText("Turns 2 to 4 were rewound");
  await expect(ui.conversation.getByText("You steered")).toHaveCount(3);
});
