import { scriptedAgentProgram } from "./programs";
import { expect, test } from "./ui";

test("typed settings and a harness of one's own are written to the file, around its comments", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.write("home/settings.json", '{\n  // Mine\n  "maxWorkingAgents": 3, // a laptop\n}\n');
  await page.goto(spinney.loginLink());
  const row = (name: string) => page.getByRole("group", { name, exact: true });
  const change = async (name: string, text: string) => {
    await ui.button("Change", row(name)).click();
    await row(name).getByRole("textbox").fill(text);
    await ui.button("Save", row(name)).click();
  };

  await ui.openScreen("Settings");
  await change("Terminal shell", 'sh -c "exec sh"');
  await expect(ui.button("Change", row("Terminal shell"))).toBeFocused();

  await ui.openSettings("Limits");
  await change("Working agents", "0");
  await expect(row("Working agents").getByRole("alert")).toContainText("must be at least 1");
  await ui.expectAccessible("settings-limits-editing");
  await row("Working agents").getByRole("textbox").fill("5");
  await row("Working agents").getByRole("textbox").press("Enter");
  await expect(row("Working agents")).toContainText("5 agents");
  await change("A dollar in tokens", "250,000");
  await expect(row("A dollar in tokens")).toContainText("250,000 tokens");

  await ui.openSettings("Safety");
  await change("More writable folders", "~/cache\n\n/opt/tools");
  await expect(row("More writable folders")).toContainText("~/cache, /opt/tools");
  await ui.openSettings("Storage");
  await change("Trash is kept", "0.5");
  await expect(row("Trash is kept")).toContainText("12 hours");

  await ui.openSettings("Harnesses");
  await ui.button("Add a harness").click();
  await ui.dialog.getByLabel("Name", { exact: true }).fill("mine");
  await ui.dialog.getByLabel("Command").fill(`"${scriptedAgentProgram}"`);
  await ui.dialog.getByLabel("Variables").fill("KEY=made-up\nOLD=1");
  await ui.expectAccessible("add-harness");
  await ui.button("Save").click();
  await expect(row("mine")).toContainText("Ready");
  await ui.button("Change", row("mine (ACP)")).click();
  await expect(ui.dialog.getByLabel("Variables")).toHaveValue("KEY\nOLD");
  await ui.dialog.getByLabel("Variables").fill("KEY");
  await ui.button("Save").click();
  await expect(ui.dialog).toBeHidden();

  const file = spinney.read("home/settings.json");
  expect(file).toContain('// Mine\n  "maxWorkingAgents": 5, // a laptop');
  expect(JSON.parse(file.replace(/ \/\/ .*/g, "").replace(/,(\s*})/g, "$1"))).toEqual({
    maxWorkingAgents: 5,
    terminalShell: ["sh", "-c", "exec sh"],
    unpriced: { tokensPerUsd: 250_000, minutesPerUsd: 5 },
    sandboxWritable: ["~/cache", "/opt/tools"],
    trashRetentionDays: 0.5,
    harnesses: { mine: { command: [scriptedAgentProgram], env: { KEY: "made-up" } } },
  });

  await ui.button("Change", row("mine (ACP)")).click();
  await ui.button("Remove…").click();
  await ui.button("Remove it and its variables").click();
  await expect(row("mine")).toBeHidden();
  expect(spinney.read("home/settings.json")).not.toContain("made-up");
});

test("a pane that cannot load says so, and the rest of the window works on", async ({ page, spinney, ui }) => {
  const agent = spinney.run("Sturdy", ["write a.txt A"]);
  await page.route(/FilesPane.*\.js$/, (route) => route.abort());
  ui.expectedFault = /FilesPane/;
  await page.goto(spinney.loginLink(agent));
  await page.getByRole("tab", { name: "Files" }).click();
  await expect(page.getByRole("heading", { name: "Could not show the files" })).toBeVisible();
  await ui.expectAccessible("broken-pane");
  await ui.send("say Still here");
  await expect(ui.reply("Still here")).toBeVisible();
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(ui.diffs).toContainText("a.txt");
});
