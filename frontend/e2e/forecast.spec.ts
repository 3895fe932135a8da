import type { Agent } from "@sdk";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./ui";

const price = (amount: number) => `package shop\n\n// In pence.\nconst price = ${amount}\n\nconst tax = 20\n`;
const writePrice = (amount: number) => `write price.go ${JSON.stringify(price(amount))}`;

test("a conflict is forecast, shown with its hunks, told to both agents, and cleared", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.write("shop/price.go", price(10));
  spinney.git("commit", "-am", "Explain the price");
  const raise = spinney.run("Raise the price", [writePrice(12), "delete notes.txt"]);
  await page.goto(spinney.loginLink(raise));
  await expect(ui.conversation).toBeVisible();
  const banner = page.getByRole("region", { name: "Conflict forecast" });
  await expect(banner).toBeHidden();

  const sale = spinney.run("Start the sale", [writePrice(8), "write notes.txt On sale"]);
  await expect(banner).toContainText("Will conflict with “Start the sale”");
  await expect(banner).toContainText("notes.txt, price.go");
  await ui.expectAccessible("forecast-banner");

  spinney.write("shop/price.go", price(11));
  spinney.git("commit", "-am", "Adjust the price");
  await expect(banner).toContainText("Will conflict with “Start the sale” and main");
  await ui.button("Show conflicts", banner).click();
  await expect(ui.dialog.getByRole("group", { name: /^Start the sale, line/ })).toContainText("price = 8");
  await expect(ui.dialog.getByRole("group", { name: /^Raise the price, line/ })).toContainText("price = 12");
  await expect(ui.dialog).toContainText("“Start the sale” changed it, and “Raise the price” deleted it.");
  await expect(ui.dialog.getByRole("radio", { name: "The other agent" })).toBeChecked();
  await ui.expectAccessible("forecast-dialog");
  await ui.button("main", ui.dialog).click();
  await expect(ui.dialog.getByRole("group", { name: /^main, line/ })).toContainText("price = 11");
  await expect(ui.button("Update and ask the agent to resolve")).toBeEnabled();

  await ui.button("Start the sale", ui.dialog).click();
  await ui.dialog.getByRole("radio", { name: "This agent" }).click();
  await ui.dialog.getByRole("textbox").fill("The sale comes first");
  await ui.dialog.getByRole("textbox").press("Enter");
  await ui.expectToast("“Raise the price” will rework its change");
  await expect(ui.conversation).toContainText("The sale comes first");
  expect(spinney.cli("log", sale.id)).toContain("keep yours");

  await ui.button("Show conflicts", banner).click();
  spinney.cli("send", raise.id, "run git checkout .");
  await expect(ui.dialog).toContainText("No conflicts now");
  await ui.button("Done", ui.dialog).click();
  await expect(banner).toBeHidden();
});

test("a subagent resolves its conflict and is merged into its parent, undoably", async ({ page, spinney, ui }) => {
  const parent = spinney.run("Rework prices", [writePrice(10)]);
  const steps = [writePrice(12), "write docs/prices.md # Prices"].join("\n");
  const child = JSON.parse(spinney.cli("subagent", "start", "--json", "--title=Raise", parent.id, steps)) as Agent;
  spinney.cli("wait", parent.id);
  const priceOf = ({ checkouts }: Agent) => join(checkouts[0]?.path ?? "", "price.go");
  writeFileSync(priceOf(parent), price(11));

  await page.goto(spinney.loginLink(child));
  await ui.act("Merge into parent…");
  await expect(ui.dialog.getByRole("group", { name: /^Parent’s, line/ })).toContainText("price = 11");
  await ui.expectAccessible("merge-conflict");
  await ui.button("Ask the subagent to resolve").click();
  await ui.expectToast("The subagent is resolving 1 file");
  spinney.cli("send", child.id, writePrice(13));
  spinney.cli("wait", parent.id);

  await expect(page.getByRole("region", { name: "Conflict forecast" })).toBeHidden();
  await ui.act("Merge into parent…");
  await expect(ui.dialog).toContainText("2 files go into the parent’s checkout");
  await ui.expectAccessible("merge");
  await page.keyboard.press("Enter");
  await expect(ui.toast("Merged “Raise” into its parent")).toBeVisible();
  expect(readFileSync(priceOf(parent), "utf8")).toBe(price(13));
  await ui.button("Undo", ui.toast("Merged")).click();
  await ui.expectToast("Undid");
  expect(readFileSync(priceOf(parent), "utf8")).toBe(price(11));
});
