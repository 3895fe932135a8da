import { scriptedAgentProgram } from "./programs";
import { test } from "./sshd";
import { expect } from "./ui";

// It stands in for Claude Code, whose only part here is its login.
const login = `#!/bin/sh
printf 'Paste the code: '; read -r code
case $code in *max) echo '{"claudeAiOauth": {"accessToken": "a", "subscriptionType": "max"}}' >"$HOME/.claude/.credentials.json"; esac`;

test("a plain machine is added, mended and removed in Settings", async ({ page, spinney, ui, box }) => {
  const script = { command: [scriptedAgentProgram] };
  spinney.set({ defaultHarness: "claude", harnesses: { claude: script } });
  spinney.env.GH_TOKEN = "made-up-token-for-the-1234";
  box.makeSshAsk("open sesame");
  box.write("user/.claude/settings.json", "{}");
  await page.goto(spinney.loginLink());
  await ui.openScreen("Settings");
  await page.getByRole("link", { name: "Hosts" }).click();
  await expect(page.getByRole("heading", { name: "Run agents on other machines" })).toBeVisible();
  await ui.expectAccessible("hosts-empty");

  await ui.button("Add a host").click();
  await page.getByRole("radio", { name: "A Kubernetes cluster" }).click();
  await page.getByLabel("Volume size").fill("10 GB");
  await ui.button("Add and test").click();
  await expect(ui.dialog.getByRole("alert")).toContainText("storage must be a size");
  await ui.expectAccessible("hosts-add-cluster");
  await page.getByRole("radio", { name: "A machine, over SSH" }).click();
  await page.getByLabel("Address").fill(`ssh ${box.spec.sshArgs.join(" ")} box`);
  await page.keyboard.press("Enter");

  const asking = page.getByRole("dialog", { name: "ssh is asking about box" });
  await expect(asking).toContainText("key fingerprint is SHA256:");
  await ui.expectAccessible("hosts-prompt");
  await ui.button("No", asking).click();
  const checking = page.getByRole("dialog", { name: "Test of box" });
  await expect(checking.getByRole("status")).toHaveText("box could not be set up.");
  await ui.button("Test again").click();
  await ui.button("Yes, connect").click();
  await expect(asking.getByLabel("Your answer")).toBeFocused();
  await page.keyboard.type("open sesame\n");

  const finding = checking.getByRole("listitem", { name: "Login" });
  await expect(finding).toContainText("Claude Code has no login there.");
  await expect(ui.button("Send ANTHROPIC_API_KEY…", finding)).toBeVisible();
  await ui.expectAccessible("hosts-test");
  spinney.write("bin/claude", login, 0o755);
  await ui.button("Log in there").click();
  const terminal = page.getByRole("dialog", { name: "Log in to Claude Code on box" });
  await expect(terminal).toContainText("Paste the code:");
  await page.keyboard.press("Escape"); // is the program's, and closes nothing
  await page.keyboard.type("max\n");
  await expect(terminal).toContainText("It has finished.");
  await ui.expectAccessible("hosts-login");
  await ui.button("Done").click();
  await expect(finding).toContainText("Paid by Claude login (max plan)");
  await expect(checking.getByRole("status")).toHaveText("box is ready.");
  await ui.button("Done").click();

  const card = page.getByRole("group", { name: "box", exact: true });
  const given = () => spinney.read(`${box.home}/given/kit.json`);
  expect(given()).not.toContain("made-up");
  await ui.button("Send a secret", card).click();
  await ui.button("GH_TOKEN").click();
  await expect(ui.dialog.getByRole("status")).toContainText("environment, ending in 1234");
  await ui.expectAccessible("hosts-secret");
  await ui.button("Send to box").click();
  await ui.button("Add a server", card).click();
  await page.getByLabel("Name", { exact: true }).fill("docs");
  await page.getByLabel("Command or URL").fill("npx -y docs-server");
  await ui.expectAccessible("hosts-server");
  await ui.button("Add").click();
  await expect(ui.button("Remove docs", card)).toBeVisible();
  expect(given()).toMatch(/docs-server.*made-up-token/);
  await expect(card).toContainText(/Default cloud.*Connected/);
  await ui.expectAccessible("hosts");
  await ui.button("Withdraw GH_TOKEN", card).click();
  await expect.poll(given).not.toContain("made-up");

  await ui.button("Actions for box").click();
  await page.getByRole("menuitem", { name: "Remove…" }).click();
  await ui.button("Remove").click();
  await expect(page.getByRole("heading", { name: "Run agents on other machines" })).toBeVisible();
  expect(given()).not.toContain("docs-server");
});

test("the first Move to cloud leads from a bare machine to an agent there", async ({ page, spinney, ui, box }) => {
  const agent = spinney.run("Rate limit checkout", ["say Done here."]);
  await page.goto(spinney.loginLink(agent));
  await ui.button("Move to cloud").click();
  await expect(page.getByLabel("Address")).toBeFocused();
  await ui.expectAccessible("hosts-guide");
  await page.keyboard.type("me@box uptime\n");
  await expect(ui.dialog.getByRole("alert")).toContainText("Type one machine");
  box.cut();
  await page.getByLabel("Address").fill(`${box.spec.sshArgs.join(" ")} box`);
  await ui.button("Add and test").click();
  await expect(ui.dialog.getByRole("status")).toHaveText("box could not be set up.");
  await expect(ui.button("Continue")).toBeDisabled();
  box.mend();
  await ui.button("Change the host…").click();
  await ui.button("Save and test").click();
  await ui.button("Continue").click();
  await ui.button("Move to box").click();
  await expect(page.getByRole("link", { name: "Runs on box" })).toBeVisible();

  // The link is made again in the background, and its prompt leaves the keyboard alone.
  const followUp = page.getByRole("textbox", { name: "Follow-up" });
  await followUp.fill("half a thought");
  box.makeSshAsk("open sesame");
  box.drop();
  await expect(ui.button("Answer…")).toBeVisible();
  await expect(followUp).toBeFocused();
  await ui.expectAccessible("hosts-prompt-aside");
  await ui.button("Answer…").click();
  await ui.button("Yes, connect").click();
  await page.getByLabel("Your answer").fill("open sesame");
  await ui.button("Answer").click();
  await ui.send("say Done there.");
  await expect(ui.reply(/^Done there\.$/)).toBeVisible();
});
