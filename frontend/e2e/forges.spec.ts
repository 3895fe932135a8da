import { test } from "./gitea";
import { expect } from "./ui";

test("a remote's forge is found, signed in to, sent to a host and removed", async ({
  page,
  spinney,
  ui,
  gitea,
  box,
}) => {
  spinney.set({});
  box.save();
  await gitea.publish();
  spinney.run("Rate limit checkout", ["say Done."]);
  await page.goto(spinney.loginLink());
  await ui.openScreen("Settings");
  await page.getByRole("link", { name: "Forges" }).click();
  const card = page.getByRole("group", { name: gitea.url, exact: true });
  await expect(card).toContainText(/Gitea or Forgejo.*Not signed in/);
  await expect(page.getByRole("group", { name: "github.com" })).toContainText("No token");

  await ui.button("Sign in…", card).click();
  await expect(ui.dialog.getByRole("list", { name: "Scopes" })).toContainText("write:repository");
  await expect(ui.dialog.getByRole("link")).toHaveAttribute("href", `${gitea.url}/user/settings/applications`);
  await page.keyboard.type("made-up-and-wrong\n");
  await expect(ui.dialog.getByRole("alert")).toContainText("does not accept that token");
  await ui.expectAccessible("forges-sign-in");
  await page.getByLabel("Token", { exact: true }).fill(gitea.token);
  await ui.button("Sign in").click();
  await expect(card.getByRole("status")).toHaveText("Signed in as owner");

  const given = () => spinney.read(`${box.home}/given/kit.json`);
  await ui.button("Send…", card).click();
  await expect(ui.dialog).toContainText("No agent is given it");
  await ui.expectAccessible("forges-send");
  await ui.button("Send to box").click();
  await expect(card.getByRole("group", { name: "box" })).toContainText("Has the token");
  expect(given()).toContain(gitea.token);

  await ui.button("Add a forge").click();
  await page.getByLabel("Address").fill(`${gitea.url}/owner/shop`);
  await ui.button("Add").click();
  await expect(ui.dialog.getByRole("alert")).toContainText("without a repository");
  await page.getByLabel("Address").fill("git.example.com");
  await page.getByRole("radio", { name: "GitHub Enterprise" }).click();
  await ui.expectAccessible("forges-add");
  await ui.button("Add").click();
  await expect(page.getByRole("group", { name: "git.example.com" })).toContainText(/GitHub.*Not signed in/);
  await ui.button("Check", card).click();
  await expect(card.getByRole("status")).toHaveText("Signed in as owner");
  await ui.expectAccessible("forges");

  await ui.button(`Actions for ${gitea.url}`).click();
  await page.getByRole("menuitem", { name: "Remove…" }).click();
  await ui.button("Remove").click();
  await expect(card.getByRole("status")).toHaveText("Not signed in");
  await expect.poll(given).not.toContain(gitea.token);
});
