import { join } from "node:path";
import { expect, test } from "./ui";

test("agents land in order, and one that breaks the checks is sent back, mended and landed", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.set({ checkAfterTurn: false });
  const hold = join(spinney.repo, "hold");
  const check = `until [ -e ${hold}-over ]; do sleep 0.05; done; set -e; . ./lib.sh; for file in uses/*.sh; do . "./$file"; done`;
  spinney.write("shop/.spinney/project.json", JSON.stringify({ checks: { test: check } }));
  spinney.write("shop/lib.sh", "greet() { echo hello; }\n");
  spinney.write("shop/uses/old.sh", "greet\n");
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Greet");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await expect(ui.sidebar).toBeVisible();
  await page.evaluate(() => (location.hash = "#/landing"));
  await expect(page.getByRole("heading", { name: "Nothing to land yet" })).toBeVisible();

  const caller = spinney.run("Greet at checkout", ["write uses/new.sh greet"]);
  spinney.run("Rename greet", ["write lib.sh welcome() { echo hello; }", "write uses/old.sh welcome"]);
  spinney.run("Explain the price", ["write price.md Ten"]);
  const section = (name: string) => page.getByRole("region", { name, exact: true });
  const entry = (name: string, title: string) => section(name).getByRole("listitem").filter({ hasText: title }).first();
  await expect(section("Ready to land").getByRole("listitem")).toHaveCount(3);
  await ui.button("Land all…").click();
  await expect(ui.dialog).toContainText("1 check will run on the combined tree: test.");
  await ui.button("Land Rename greet earlier").press("Enter");
  await expect(ui.dialog.getByRole("listitem")).toContainText([
    "Rename greet",
    "Greet at checkout",
    "Explain the price",
  ]);
  await expect(ui.button("Land Rename greet earlier")).toBeFocused();
  await ui.dialog.getByRole("radio", { name: "Squash" }).click();
  await ui.expectAccessible("land-dialog");
  await ui.button("Land 3 agents").click();

  await expect(entry("In the queue", "Rename greet")).toContainText("testRunning");
  await ui.button("Cancel", entry("In the queue", "Explain the price")).click();
  await expect(entry("Finished", "Explain the price")).toContainText("Cancelled");
  await ui.expectAccessible("landing-queue");
  spinney.write(`${hold}-over`, "");
  await expect(entry("Finished", "Rename greet")).toContainText("Landed on main");
  await expect(entry("Finished", "Greet at checkout")).toContainText("Sent back: test failed");
  await expect(page.getByRole("group", { name: "Output of test" })).toContainText("not found");
  expect(spinney.git("log", "--format=%s")).toBe("Rename greet\nGreet\nStart the shop");
  await expect(ui.button("Land again…", entry("Finished", "Greet at checkout"))).toBeVisible();
  await ui.expectAccessible("landing-finished");

  await entry("Finished", "Greet at checkout").getByRole("link").click();
  const banner = section("Landing");
  await expect(banner).toContainText("does not pass the checks");
  await ui.expectAccessible("landing-sent-back");
  spinney.cli("send", caller.id, "write uses/new.sh welcome");
  await ui.button("Land again…", banner).click();
  await expect(ui.dialog.getByRole("radio", { name: "Squash" })).toBeChecked();
  await ui.dialog.getByRole("textbox", { name: "Commit message" }).fill("Welcome people at checkout");
  await ui.expectAccessible("land-one");
  await ui.button("Land", ui.dialog).click();
  await expect(banner.getByRole("heading")).toHaveText("Landed on main");
  expect(spinney.git("log", "-1", "--format=%s")).toBe("Welcome people at checkout");
  expect(spinney.read("shop/uses/new.sh")).toBe("welcome\n");

  await ui.button("Undo", banner).click();
  await expect(banner).toBeHidden();
  expect(spinney.exists("shop/uses/new.sh")).toBe(false);

  // A clash with the edits of the user is not for the agent to mend.
  spinney.write("shop/uses/new.sh", "mine\n");
  await ui.act("Land…");
  await ui.button("Land", ui.dialog).click();
  await expect(banner).toContainText("Your uncommitted changes to");
  await ui.button("Dismiss", banner).click();
  await expect(banner).toBeHidden();

  // The end of a landing that is not on screen comes as a toast.
  await ui.row("Explain the price").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Land…" }).click();
  await ui.button("Land", ui.dialog).click();
  await ui.expectToast("Landed “Explain the price” on main");
  expect(spinney.git("status", "--porcelain")).toBe("?? hold-over\n?? uses/new.sh");
});
