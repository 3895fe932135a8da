import { join } from "node:path";
import { expect, test } from "./ui";

const project = "shop/.spinney/project.json";
const priceTest = `echo 'price_test.go:12: the price must be 12'; read -r price < price; [ "$price" = 12 ]`;

test("checks are suggested, fail, are fixed, go stale and are approved again", async ({ page, spinney, ui }) => {
  spinney.write("shop/go.mod", "module shop\n");
  const agent = spinney.run("Raise the price", ["write price 11"]);
  const pane = page.getByRole("region", { name: "Checks", exact: true });
  const summary = pane.getByRole("status").first();
  const row = (name: string) => pane.getByRole("list", { name: "Results" }).getByRole("listitem", { name });
  await page.goto(spinney.loginLink(agent));
  await page.getByRole("tab", { name: "Checks" }).click();
  await expect(pane.getByRole("list", { name: "Suggested checks" })).toContainText("go vet ./...");
  await ui.expectAccessible("checks-suggested");

  await ui.button("Edit…", pane).click();
  await ui.dialog.getByLabel("Command of check 1").fill(priceTest);
  await ui.dialog.getByLabel("Command of check 2").fill("");
  await page.keyboard.press("Enter");
  await expect(ui.dialog.getByRole("alert")).toContainText('the check "vet" needs a command');
  await ui.expectAccessible("checks-edit");
  await ui.dialog.getByLabel("Command of check 2").fill("echo nothing to report");
  await page.keyboard.press("Enter");
  await expect(summary).toHaveText("test failed");
  await expect(row("test")).toContainText("Fail, exit 1");
  await expect(pane.getByRole("group", { name: "Output of test" })).toHaveText(/the price must be 12/);
  await expect(row("vet")).toContainText("Pass");
  await ui.expectAccessible("checks-failed");

  await ui.button("Fix with agent", page.getByRole("region", { name: "Failed checks" })).click();
  await expect(ui.reply("You said: Spinney ran the project")).toBeVisible();
  await expect(page.getByRole("region", { name: "Failed checks" })).toBeVisible();
  await ui.send("write price 12");
  await expect(summary).toHaveText("All pass");
  await expect(page.getByRole("region", { name: "Failed checks" })).toBeHidden();

  const gate = join(spinney.dir, "gates", "slow");
  const slow = `echo Starting the browser; until [ -e '${gate}' ]; do sleep 0.05; done`;
  spinney.write(join(agent.checkouts[0]?.path ?? "", "notes.txt"), "Edited in another program\n");
  spinney.write(project, JSON.stringify({ checks: { test: { command: priceTest, timeoutMinutes: 20 }, e2e: slow } }));
  await page.evaluate("dispatchEvent(new Event('focus'))");
  await expect(summary).toHaveText("The files have changed since");
  await expect(pane.getByRole("list", { name: "Checks to approve" }).getByRole("listitem")).toHaveText([
    /^test.*Changed$/,
    /^e2e.*New$/,
    /^vet.*Removed$/,
  ]);
  await ui.expectAccessible("checks-changed");
  await ui.button("Approve", pane).click();
  await expect(row("e2e")).toContainText("Not run");
  await ui.button("Run checks", pane).click();
  await row("e2e").getByRole("button", { expanded: false }).click();
  await expect(pane.getByRole("group", { name: "Output of e2e" })).toHaveText("Starting the browser");
  await ui.button("Stop", pane).click();
  await expect(row("e2e")).toContainText("You stopped it.");
  spinney.open("slow");
  await ui.button("Run e2e", pane).click();
  await expect(summary).toHaveText("All pass");
});

test("trusting shows the checks, and the settings of parallel work are saved", async ({ page, spinney, ui }) => {
  spinney.write(project, JSON.stringify({ checks: { test: "go test ./...", lint: "golangci-lint run" } }));
  spinney.cli("workspace", "add", spinney.repo);
  await page.goto(spinney.loginLink());
  await ui.openScreen("Settings");
  await ui.button("Trust shop").click();
  await expect(ui.dialog.getByRole("list", { name: "Checks of shop" })).toContainText("golangci-lint run");
  await ui.expectAccessible("checks-trust");
  await ui.button("Trust this folder").click();
  await expect(ui.dialog).toBeHidden();

  const saved = () => JSON.parse(spinney.read("home/settings.json")) as unknown;
  await page.getByRole("link", { name: "Parallel work" }).click();
  const afterTurn = page.getByRole("checkbox", { name: /after each turn/ });
  await afterTurn.click();
  await expect(afterTurn).not.toBeChecked();
  const atOnce = page.getByRole("group", { name: "Checks at once" });
  await ui.button("Change", atOnce).click();
  await atOnce.getByRole("textbox").fill("4");
  await page.keyboard.press("Enter");
  await expect(atOnce).toContainText("4 checks");
  await page.getByText("Squash", { exact: true }).click();
  await ui.button("Add an alias").click();
  await page.getByRole("textbox", { name: "Alias" }).fill("deep");
  await ui.pick("Model", "large");
  await ui.expectAccessible("checks-settings");
  await ui.button("Add").click();
  await expect.poll(saved).toMatchObject({
    checkAfterTurn: false,
    maxRunningChecks: 4,
    landMethod: "squash",
    modelAliases: { deep: "script:large" },
  });
  await ui.button("Remove deep").click();
  await expect.poll(saved).toHaveProperty("modelAliases", {});
});
