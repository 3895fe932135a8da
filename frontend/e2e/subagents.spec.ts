import { join } from "node:path";
import { expect, test } from "./ui";

const call = (tool: string, input: object) => `call ${tool} ${JSON.stringify(input)}`;

test("subagents are started, followed, saved as definitions and share their tasks", async ({ page, spinney, ui }) => {
  spinney.write("shop/.claude/agents/migrator.md", "---\ndescription: Writes migrations\ntools: Read, Write\n---\nGo.");
  const claim = call("update_tasks", { changes: [{ id: 1, status: "in_progress", note: "Starting with the cart" }] });
  const parent = spinney.start(
    [
      "write price.go package shop",
      call("update_tasks", { changes: [{ text: "Cover the checkout with tests" }] }),
      call("start_subagent", {
        title: "Test the checkout",
        prompt: [claim, "write cart_test.go package shop", spinney.gate("tests"), "say Covered."].join("\n"),
      }),
    ],
    "auto",
    "Rework the prices",
  );
  await page.goto(spinney.loginLink(parent));
  await page.getByRole("tab", { name: "Plan" }).click();
  const subagents = page.getByRole("region", { name: "Subagents" });
  const tasks = page.getByRole("region", { name: "Shared tasks" });
  const row = (title: string) => subagents.getByRole("listitem").filter({ hasText: title });
  await expect(tasks).toContainText("Test the checkout · Starting with the cart");
  await expect(ui.button("Stop Test the checkout")).toBeVisible();

  await tasks.getByRole("textbox", { name: "New task" }).fill("Update the changelog");
  await page.keyboard.press("Enter");
  await tasks.getByRole("checkbox", { name: "Update the changelog" }).click();
  await expect(tasks).toContainText("1 of 2 done");

  spinney.open("tests");
  await expect(ui.conversation).toContainText("until you call merge_subagent");
  await expect(ui.button("Merge Test the checkout")).toBeVisible();

  await ui.button("Review with").click();
  await page.getByRole("menuitem", { name: "security-reviewer" }).click();
  await expect(row("security-reviewer")).toContainText("Done · read-only");
  await expect(ui.conversation).toContainText("The subagent “security-reviewer” has finished");

  await ui.button("Start…").click();
  await expect(ui.button("Start subagent")).toBeDisabled();
  await ui.pick("Definition", "migrator");
  await ui.dialog.getByRole("textbox").fill("wait");
  await ui.expectAccessible("subagent-start");
  await ui.dialog.getByRole("textbox").press("Control+Enter");
  await ui.button("Stop wait").click();
  await expect(row("wait")).toContainText("Stopped");
  await tasks.scrollIntoViewIfNeeded();
  await ui.expectAccessible("subagents");

  await ui.button("Actions for Test the checkout", subagents).click();
  await page.getByRole("menuitem", { name: "Save as a definition…" }).click();
  const name = ui.dialog.getByRole("textbox", { name: "Name" });
  await expect(name).toHaveValue("test-the-checkout");
  await name.fill("security-reviewer");
  await name.press("Enter");
  await expect(ui.dialog.getByRole("alert")).toContainText("already a definition");
  await name.fill("tester");
  await ui.dialog.getByRole("checkbox", { name: "Keep it in shop" }).click();
  await ui.expectAccessible("definition-save");
  await ui.button("Save", ui.dialog).click();
  await ui.expectToast("Saved tester");
  expect(spinney.read(join(spinney.repo, ".cursor/agents/tester.md"))).toContain("say Covered.");

  await ui.openScreen("Settings");
  await page.getByRole("link", { name: "Parallel work" }).click();
  const definitions = page.getByRole("region", { name: "Subagent definitions" });
  await ui.pick("Show those", "In shop");
  await expect(definitions).toContainText("Writes migrations");
  await ui.button("Edit security-reviewer").click();
  await ui.dialog.getByRole("textbox", { name: "Instructions" }).fill("Look for secrets.");
  await ui.button("Save", ui.dialog).click();
  await ui.expectToast("Saved security-reviewer");
  await expect(definitions).toContainText("you have edited it");
  await definitions.scrollIntoViewIfNeeded();
  await ui.expectAccessible("definitions");
  await ui.button("Reset security-reviewer").click();
  await expect(definitions).not.toContainText("you have edited it");
  await ui.button("Undo", ui.toast("as it came")).click();
  await expect(definitions).toContainText("you have edited it");
  expect(spinney.cli("definition", "show", "security-reviewer")).toBe("Look for secrets.");

  await ui.row("Rework the prices").click();
  await page.getByRole("tab", { name: "Plan" }).click();
  await subagents.getByRole("link", { name: "Test the checkout" }).click();
  await page.getByRole("tab", { name: /^Changes/ }).click();
  await ui.button("Merge into parent").click();
  await expect(ui.dialog).toContainText("into the parent’s checkout");
  await page.keyboard.press("Enter");
  await ui.expectToast("Merged “Test the checkout” into its parent");
  expect(spinney.read(join(parent.checkouts[0]?.path ?? "", "cart_test.go"))).toContain("package shop");
});
