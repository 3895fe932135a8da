import type { Locator } from "@playwright/test";
import { expect, test } from "./ui";

/** Scrolls from the end to the top and returns the text of every block, as it was drawn. */
function readAllBlocks(conversation: Locator): Promise<string[]> {
  return conversation.evaluate(async (scroller) => {
    const blocks: string[] = [];
    do {
      scroller.scrollTop -= 2500;
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      for (const block of scroller.querySelectorAll<HTMLElement>("[data-block]")) {
        blocks[Number(block.dataset.block?.split(".")[1])] = block.textContent;
      }
    } while (scroller.scrollTop > 0);
    return blocks;
  });
}

const distanceFromEnd = (conversation: Locator) =>
  conversation.evaluate(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight);

test("HTML, scripts and images in a reply, a title or a file name stay text", async ({ page, spinney, ui }) => {
  const name = "<img src=x onerror=alert(1)>.txt";
  const reply = [
    "## Findings",
    "<script>alert(1)</script>",
    "Inline <img src=x onerror=alert(1)> and [a trap](javascript:alert(1)) and [the docs](https://example.invalid/docs).",
    "![pixel](https://example.invalid/pixel.png)",
    "`a.go` הוא קובץ",
    "- [x] Checked\n- [ ] Not yet",
    "| Name | Size |\n|---|---|\n| a | 1 |",
    '```go\nfunc main() { print("<b>") } // runs\n```',
  ].join("\n\n");
  const agent = spinney.start([`write ${JSON.stringify(name)} <b>bold</b>`, `say ${JSON.stringify(reply)}`]);
  const link = spinney.loginLink(agent);
  const escapes: string[] = [];
  page.on("dialog", (dialog) => escapes.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(new URL(link).origin) || escapes.push(request.url()));
  await page.goto(link);

  const message = ui.reply("Findings");
  await expect(message).toContainText("<script>alert(1)</script>");
  await expect(message.getByRole("link")).toHaveText(["the docs", "Image: pixel"]);
  await expect(message.getByRole("link").first()).toHaveAttribute("target", "_blank");
  await expect(message.getByText("הוא קובץ")).toHaveCSS("direction", "rtl");
  await message.getByText("a trap").click();
  await expect(ui.diffs).toContainText(name);
  await expect(ui.diffs).toContainText("<b>bold</b>");
  await expect(ui.row("<img src=x")).toBeVisible();
  await expect(page.locator("img, b, body script")).toHaveCount(0);
  await expect(message.getByText("func", { exact: true })).toHaveCSS("color", "rgb(23, 86, 159)");
  await ui.button("Copy code").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('func main() { print("<b>") } // runs');
  expect(escapes).toEqual([]);
  await ui.expectAccessible("markdown");
});

test("a reply of 50,000 chunks arrives whole and in order while the sidebar is in use", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.start(["say Bystander", "wait"]);
  await page.goto(spinney.loginLink(spinney.start([spinney.gate("go"), "chunks 50000", "wait"])));
  await expect(ui.conversation).toContainText("chunks 50000");
  spinney.open("go");
  await expect(ui.reply(/\d+ \d+/).first()).toBeAttached();
  await ui.row("Bystander").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Pin" }).click();
  await ui.expectGroups("Pinned · 1", "Working · 1");

  await expect(ui.reply(/ 50000$/)).toBeInViewport();
  await expect.poll(() => distanceFromEnd(ui.conversation)).toBeLessThan(2);
  const expected = Array.from({ length: 50_000 }, (_, index) => index + 1).join(" ");
  const drawn = (await readAllBlocks(ui.conversation)).join(" ");
  expect(drawn.length).toBe(expected.length);
  expect(drawn === expected).toBe(true);
});

test("an 11 MB reply is drawn a few blocks at a time, and long output loads on request", async ({
  page,
  spinney,
  ui,
}) => {
  await page.goto(
    spinney.loginLink(spinney.start([spinney.gate("go"), "huge 11000000", "huge-output 100000", "say The end"])),
  );
  await expect(ui.conversation).toContainText("huge 11000000");
  spinney.open("go");
  await expect(ui.reply("The end")).toBeInViewport();
  expect((await ui.conversation.textContent())?.length).toBeLessThan(200_000);
  await ui.button("Search", ui.conversation).click();
  await ui.button(/^Load the whole output/).click();
  const output = ui.conversation.getByRole("group", { name: "Output" });
  await expect.poll(async () => (await output.textContent())?.length).toBe(100_000);
});

test("older pages load without moving the view, which follows new text only at the end", async ({
  page,
  spinney,
  ui,
}) => {
  const lines = Array.from({ length: 250 }, (_, index) => `say Line ${index + 1}.`);
  const agent = spinney.start([...lines, spinney.gate("more"), "say Latest"]);
  await expect.poll(() => spinney.cli("log", agent.id).split("Line 250.").length).toBe(3);
  let release: () => void = () => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(/items\?before=/, (route) => released.then(() => route.continue()));
  await page.goto(spinney.loginLink(agent));
  await expect(ui.reply("Line 250.")).toBeInViewport();

  const asked = page.waitForRequest(/items\?before=/);
  await ui.conversation.evaluate((scroller) => scroller.scrollTo({ top: 100 }));
  await asked;
  const watched = ui.reply("Line 160.");
  await expect(watched).toBeInViewport();
  const place = await watched.boundingBox();
  const height = await ui.conversation.evaluate(({ scrollHeight }) => scrollHeight);
  release();
  await expect.poll(() => ui.conversation.evaluate(({ scrollHeight }) => scrollHeight)).toBeGreaterThan(height + 3000);
  await expect.poll(() => watched.boundingBox()).toEqual(place);

  spinney.open("more");
  await expect(ui.button("Stop")).toBeHidden();
  expect(await watched.boundingBox()).toEqual(place);
  await expect(async () => {
    await ui.conversation.evaluate((scroller) => scroller.scrollTo({ top: 0 }));
    await expect(ui.reply(/^Line 1\.$/)).toBeInViewport({ timeout: 500 });
  }).toPass();
  await ui.button("Jump to latest").click();
  await expect(ui.reply("Latest")).toBeInViewport();
});
