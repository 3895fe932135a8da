import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./ui";

async function box(locator: Locator) {
  const found = await locator.boundingBox();
  if (!found) throw new Error("It is not on screen.");
  return found;
}

/** Drags to a point of the target, given as fractions of its width and height. */
async function drag(page: Page, from: Locator, target: Locator, across: number, down: number, side: string) {
  const { x, y, width, height } = await box(target);
  await from.hover();
  await page.mouse.down();
  await page.mouse.move(x + width * across, y + height * down, { steps: 4 });
  await expect(page.locator("[data-drop]")).toHaveAttribute("data-drop", side);
  await page.mouse.up();
}

test("agents are dragged into tiles, resized, expanded and moved by keys, and the layout survives", async ({
  page,
  spinney,
  ui,
}) => {
  const first = spinney.run("Alpha", ["write price.go package shop", "say From alpha"]);
  for (const title of ["Beta", "Gamma"]) spinney.start([`say From ${title}`], "auto", title);
  await page.goto(spinney.loginLink(first));
  const tile = (title: string) => page.getByRole("group", { name: `Tile: ${title}` });
  const expectOrder = (...titles: string[]) => expect(page.locator("[data-tile] h1")).toHaveText(titles);
  const composer = (title: string) => tile(title).getByRole("textbox", { name: "Follow-up" });

  await drag(page, ui.row("Beta"), page.locator("[data-tile]"), 0.9, 0.5, "right");
  await drag(page, ui.row("Gamma"), tile("Beta"), 0.5, 0.9, "bottom");
  await expectOrder("Alpha", "Beta", "Gamma");
  expect((await box(tile("Gamma"))).x).toBe((await box(tile("Beta"))).x);
  await expect(tile("Gamma").locator("[data-block]")).toHaveText("From Gamma");

  // Keys go to the active tile only.
  await expect(composer("Gamma")).toBeFocused();
  await page.keyboard.press("F6");
  await expect(composer("Alpha")).toBeFocused();
  await expect(page).toHaveURL(new RegExp(`${first.id}$`));
  await page.keyboard.type("half a thought");
  await page.keyboard.press("Control+2");
  await expect(tile("Alpha").getByRole("group", { name: "Diffs" })).toContainText("price.go");
  await expect(tile("Beta").getByRole("tab", { selected: true })).toHaveText("Conversation");
  await ui.expectAccessible("tiles");

  // A pane that loads after the user has moved on takes nothing.
  let load = () => {};
  const loaded = new Promise<void>((resolve) => (load = resolve));
  await page.route("**/TerminalPane-*.js", (route) => loaded.then(() => route.continue()));
  await page.keyboard.press("Control+4");
  await composer("Beta").click();
  load();
  await expect(tile("Alpha")).toContainText("No terminal is open");
  await expect(composer("Beta")).toBeFocused();
  await tile("Alpha").getByRole("tab", { name: "Changes" }).click();

  const before = await box(tile("Alpha"));
  await page.getByRole("separator", { name: "Width of column 1" }).hover({ position: { x: 0, y: 200 } });
  await page.mouse.down();
  await page.mouse.move(before.x + before.width - 150, 400);
  await page.mouse.up();
  await page.getByRole("separator", { name: /^Height of tile 1/ }).press("ArrowDown");
  expect((await box(tile("Alpha"))).width).toBeLessThan(before.width - 140);
  expect((await box(tile("Beta"))).height).toBeGreaterThan((await box(tile("Gamma"))).height + 40);

  const layout = () => Promise.all(["Alpha", "Beta", "Gamma"].map((title) => box(tile(title))));
  const arranged = await layout();
  await page.goto("about:blank");
  spinney.cli("daemon", "stop");
  await page.goto(spinney.loginLink());
  await expectOrder("Alpha", "Beta", "Gamma");
  expect(await layout()).toEqual(arranged);

  await page.keyboard.press("Control+1");
  await page.keyboard.press("Control+Shift+M");
  await expectOrder("Alpha");
  await page.keyboard.press("Control+Shift+M");
  await page.keyboard.press("Control+Shift+]");
  await expectOrder("Beta", "Gamma", "Alpha");
  await expect(composer("Alpha")).toBeFocused();
  await expect(composer("Alpha")).toHaveValue("half a thought");

  const grip = (title: string) => ui.button(/^Move this tile/, tile(title));
  await grip("Gamma").press("ArrowUp");
  await expectOrder("Gamma", "Beta", "Alpha");
  await drag(page, grip("Alpha"), tile("Gamma"), 0.5, 0.5, "centre");
  await expectOrder("Alpha", "Beta", "Gamma");

  await ui.button("Close this tile", tile("Beta")).click();
  await expectOrder("Alpha", "Gamma");
  await page.keyboard.press("Control+Alt+W");
  await expect(page.locator("[data-tile]")).toHaveCount(1);
  await page.keyboard.press("Control+\\");
  await expect(page.locator("[data-tile]")).toHaveCount(2);
});
