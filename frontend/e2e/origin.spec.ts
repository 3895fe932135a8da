import { test } from "./gitea";
import { expect } from "./ui";

test("an agent starts from a pull request or an issue, and opens a pull request when it finishes", async ({
  page,
  spinney,
  gitea,
  ui,
}) => {
  gitea.save();
  const repo = await gitea.publish();
  await repo.call("POST", "/branches", { new_branch_name: "fix/totals" });
  await repo.commit("fix/totals", "totals.txt", "Rounded\n");
  await repo.call("POST", "/pulls", { head: "fix/totals", base: "main", title: "Round the totals" }, "reviewer");
  await repo.call("POST", "/issues", { title: "Coupons <b>stack</b>", body: "Twice." }, "reviewer");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());

  await ui.button("Start from: PR, branch or issue").click();
  await expect(page.getByRole("option")).toHaveText([/^Round the totals#1 · reviewer/]);
  await ui.expectAccessible("origins");
  await page.getByRole("radio", { name: "Branches" }).click();
  await page.getByRole("combobox", { name: "Pull request, branch or issue" }).fill("total");
  await expect(page.getByRole("option")).toHaveText([/^fix\/totals/, "total"]);
  await page.getByRole("radio", { name: "Pull requests" }).click();
  await page.getByRole("option", { name: /Round the totals/ }).click();
  await expect(page.getByRole("region", { name: "Starts from" })).toContainText("pull request #1: Round the totals");
  await expect(ui.button(/^Base:/)).toBeHidden();
  await ui.expectAccessible("origin-chosen");
  await ui.button("Start agent").click();
  await expect(page.getByText(/Started from pull request #1 by reviewer/)).toBeVisible();
  expect(spinney.read("home/worktrees/shop/round-the-totals/totals.txt")).toBe("Rounded\n");

  await page.getByRole("link", { name: /^New agent/ }).click();
  const task = page.getByRole("textbox", { name: "Task" });
  await task.fill(`${repo.url}/issues/2 write coupons.txt Once`);
  await expect(page.getByText("That is a link to issue #2.")).toBeVisible();
  await ui.button("Start from it").click();
  await expect(task).toHaveValue("write coupons.txt Once");
  await page.getByRole("checkbox", { name: "Open a PR when finished" }).check();
  await page.getByRole("checkbox", { name: "As a draft" }).check();
  await ui.expectAccessible("origin-issue");
  await task.press("Enter");
  await expect(page.getByText(/Opened pull request #3/)).toBeVisible({ timeout: 30_000 });
  await expect(page.getByRole("heading", { name: "Coupons <b>stack</b>" }).first()).toBeVisible();
  expect(await repo.pull(3)).toMatchObject({ draft: true, body: expect.stringContaining("issues/2") });
});
