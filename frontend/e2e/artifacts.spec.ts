import type { Artifact } from "@sdk";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "./gitea";
import type { Spinney } from "./spinney";
import { expect } from "./ui";

const hostile = "fetch('/ran'); document.title = 'ran'";

/** Makes what an agent might save, and returns the step that does so. */
function prepare(spinney: Spinney): string {
  spinney.addPrograms("cp");
  const lines = Array.from({ length: 3000 }, (_, n) => `\x1b[32mok\x1b[0m  shop/checkout  case ${n + 1}`);
  spinney.write("made/test.log", lines.join("\n"));
  spinney.write("made/page.html", `<!doctype html><script>${hostile}</script>`);
  spinney.write("made/drawing.svg", `<svg xmlns="http://www.w3.org/2000/svg" onload="${hostile}"/>`);
  spinney.write("made/report.pdf", "%PDF-1.7\n");
  const ffmpeg = (...args: string[]) =>
    execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", ...args], { cwd: join(spinney.dir, "made") });
  ffmpeg("testsrc=size=1600x1000", "-frames:v", "1", "checkout.png");
  ffmpeg("testsrc=size=320x200:rate=5:duration=1", "-c:v", "libvpx", "flow.webm");
  return `run cp '${spinney.dir}'/made/* "$SPINNEY_ARTIFACTS"`;
}

test("artifacts are shown, played and saved, and none runs as a page", async ({ page, spinney, ui }) => {
  const requests: string[] = [];
  page.context().on("request", (request) => requests.push(request.url()));
  const agent = spinney.run("Fix the checkout form", [
    prepare(spinney),
    String.raw`run printf '\032\105\337\243\000 damaged' > "$SPINNEY_ARTIFACTS/broken.webm"`,
    `call save_artifact {"path": "checkout.png", "caption": "The form with <b>both</b> errors shown"}`,
  ]);
  const card = (name: string) => ui.conversation.getByRole("figure", { name });
  await page.setViewportSize({ width: 1440, height: 2000 });
  await page.goto(spinney.loginLink(agent));

  await expect(card("checkout.png").getByRole("img", { name: "The form with <b>both</b> errors shown" })).toBeVisible();
  await expect(card("test.log")).toContainText("ok  shop/checkout  case 3000");
  await expect(card("page.html")).toContainText(`<script>${hostile}</script>`);
  await expect(card("drawing.svg")).toContainText("<svg xmlns");
  await expect(card("broken.webm")).toContainText("cannot be played here");
  await page.evaluate("document.querySelector('video').play()");
  await expect(card("flow.webm").locator("video")).toHaveJSProperty("ended", true);
  await ui.expectAccessible("artifacts-conversation");
  await page.setViewportSize({ width: 1440, height: 900 });

  await ui.act("Artifacts…");
  const [gallery, viewer] = [page.getByRole("dialog", { name: "Artifacts" }), page.getByRole("dialog", { name: /\./ })];
  await expect(gallery.getByRole("listitem")).toHaveCount(7);
  await expect(gallery).toContainText("Open a pull request to attach them");
  await ui.button("Open checkout.png").click();
  await expect(ui.button("Actual size, 1600 × 1000 pixels")).toBeVisible();
  await ui.expectAccessible("artifacts-viewer");
  await page.keyboard.press("ArrowLeft");
  await expect(viewer).toContainText("7 of 7");
  await page.keyboard.press("Escape");

  for (const name of ["page.html", "drawing.svg", "report.pdf"]) {
    await ui.button(`Open ${name}`).click();
    const [download] = await Promise.all([page.waitForEvent("download"), ui.button("Save as…", viewer).click()]);
    expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
      name,
      spinney.read(`made/${name}`),
    ]);
    // Neither the address that the page made for it, nor the daemon's, can be opened as a page.
    const listed = JSON.parse(spinney.cli("artifacts", "--json", agent.id, name)) as Artifact[];
    for (const address of [
      download.url(),
      `${spinney.daemon().url}/v1/agents/${agent.id}/attachments/${listed[0]?.id}`,
    ]) {
      const tab = await page.context().newPage();
      await tab.setExtraHTTPHeaders({ Authorization: `Bearer ${spinney.cli("daemon", "token")}` });
      await Promise.all([tab.waitForEvent("download"), expect(tab.goto(address)).rejects.toThrow()]);
      await tab.close();
    }
    await ui.button("Done", viewer).click();
  }
  expect(requests.filter((url) => url.endsWith("/ran"))).toEqual([]);
  await expect(page).not.toHaveTitle("ran");
});

test("artifacts are uploaded to a pull request on Gitea in one comment", async ({ page, spinney, ui, gitea }) => {
  gitea.save();
  const repo = await gitea.publish();
  const agent = spinney.run("Fix the checkout form", [
    "write form.txt fixed",
    prepare(spinney),
    String.raw`run printf '\000\001' > "$SPINNEY_ARTIFACTS/trace.bin"`,
  ]);
  spinney.cli("pr", agent.id);
  await page.goto(spinney.loginLink(agent));
  await page.getByRole("tab", { name: "Pull request" }).click();
  await ui.button("Attach artifacts…").click();
  for (const name of ["checkout.png", "flow.webm", "test.log", "page.html"])
    await page.getByLabel(`Choose ${name}`).click();
  await ui.expectAccessible("artifacts-gallery");
  const dialog = page.getByRole("dialog", { name: "Attach to pull request" });
  await ui.button("Attach to pull request…", ui.dialog).click();
  await expect(dialog.getByRole("listitem").filter({ hasText: "To be uploaded" })).toHaveCount(3);
  await expect(dialog.getByRole("listitem").filter({ hasText: "To be quoted" })).toContainText("page.html");
  await ui.expectAccessible("artifacts-attach");
  await ui.button("Attach", dialog).click();
  await expect(dialog).toBeHidden();
  await expect(page.getByText("Play the video")).toBeAttached();

  await ui.button("Attach to pull request…", ui.dialog).click();
  await expect(dialog).toContainText("has this comment already");
  spinney.cli("artifacts", agent.id, "checkout.png", "flow.webm", "test.log", "page.html", "--attach");
  await ui.button("Cancel", dialog).click();

  // A type that Gitea does not take can be published, once the dialog has said what that means.
  await page.getByLabel("Choose trace.bin").click();
  await ui.button("Attach to pull request…", ui.dialog).click();
  await ui.button("Attach", dialog).click();
  await expect(dialog.getByRole("alert")).toContainText("trace.bin could not be uploaded");
  await ui.expectAccessible("artifacts-refused");
  await ui.button("Publish instead…", dialog).click();
  await expect(dialog).toContainText("If that repository is public, so are they");
  expect(gitea.git("shop", "ls-remote", "origin", "refs/artifacts/*")).toBe("");
  await ui.expectAccessible("artifacts-publish");
  await ui.button("Publish and attach", dialog).click();
  await expect(dialog).toBeHidden();
  expect(gitea.git("shop", "ls-remote", "origin", "refs/artifacts/*")).toContain("refs/artifacts/1/");
  const comments = await repo.call<{ body: string }[]>("GET", "/issues/1/comments");
  expect(comments).toHaveLength(2);
  expect(await repo.call("GET", "/issues/1/assets")).toHaveLength(3);
  for (const { body } of comments) {
    const image = await fetch(/!\[checkout.png]\((.+)\)/.exec(body)?.[1] ?? "");
    expect(Buffer.from(await image.arrayBuffer()).equals(readFileSync(join(spinney.dir, "made/checkout.png")))).toBe(
      true,
    );
  }

  // As a reviewer sees it.
  const shown = await (await fetch(`${repo.url}/pulls/1`)).text();
  for (const part of ["<video", "<summary><code>page.html</code>", 'alt="checkout.png"']) expect(shown).toContain(part);
  expect(shown).not.toContain(`<script>${hostile}`);
});
