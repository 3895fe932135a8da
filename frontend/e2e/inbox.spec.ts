import { expect, test } from "./ui";

const long = `Café menu: ${"rework the checkout and everything near it, ".repeat(4)}`.trim();
const [arabic, japanese] = ["إصلاح صفحة تسجيل الدخول", "ログイン画面を直す"];

test("the sidebar is worked as an inbox: rows hold still, and are filtered, grouped, snoozed and acted on together", async ({
  page,
  spinney,
  ui,
}) => {
  const { keyboard } = page;
  const links = ui.sidebar.getByRole("link");
  const title = page.getByRole("heading", { level: 1 });
  const bar = page.getByRole("region", { name: "Selected agents" });
  spinney.addRepository("api");
  const done = spinney.run(long, ["write a.txt One", "delete price.go"]);
  spinney.run(arabic, ["write b.txt Two"], ["api"]);
  const asking = spinney.start(["write d.txt Four", "run echo hello"], "edits", "Asks first");
  spinney.start(["say Begun", spinney.gate("edit"), "write c.txt Three", spinney.gate("end")], "auto", japanese);
  await page.goto(spinney.loginLink());
  await ui.expectGroups("Needs you · 1", "Ready for review · 2", "Working · 1");

  await test.step("a row says it all, and moves neither on activity nor under the pointer", async () => {
    await expect(ui.row("Café")).toContainText("shop · 2 files+1 -3");
    await expect(ui.row("Café").getByRole("img", { name: "In a worktree" })).toBeVisible();
    await expect(ui.row("Café").getByText(long)).toHaveCSS("font-weight", "600");
    await expect(ui.row("Asks first")).toContainText("Wants to run echo hello");
    const place = await ui.row(japanese).boundingBox();
    spinney.open("edit");
    await expect(ui.row(japanese)).toContainText("+1 -0");
    expect(await ui.row(japanese).boundingBox()).toEqual(place);
    await ui.expectAccessible("inbox");

    await ui.row(japanese).hover();
    spinney.open("end");
    await expect(async () => {
      await ui.row(japanese).hover();
      expect(await ui.row(japanese).textContent()).toContain("Unread");
    }).toPass();
    expect(await ui.row(japanese).boundingBox()).toEqual(place);
    await page.getByRole("main").hover();
    await ui.expectGroups("Needs you · 1", "Ready for review · 3");
  });

  await test.step("one key finds who needs you, and a snoozed agent does not", async () => {
    await keyboard.press("ControlOrMeta+j");
    await expect(title).toContainText("Asks first");
    await keyboard.press("ControlOrMeta+b");
    await expect(ui.sidebar).toBeHidden();
    await keyboard.press("ControlOrMeta+Shift+e");
    await expect(ui.row("Asks first")).toBeFocused();
    await expect(ui.sidebar.locator("a:not([tabindex='-1']), button:not([tabindex='-1'])")).toHaveCount(1);
    await keyboard.press("h");
    await ui.dialog.getByLabel("Or until").fill("2d");
    await ui.expectAccessible("snooze");
    await keyboard.press("Enter");
    await ui.expectGroups("Ready for review · 3", "Snoozed · 1");
    await expect(page).toHaveTitle("Spinney");
    await expect(page.getByRole("link", { name: /^Approvals/ })).toHaveText("Approvals");
    await expect(ui.row("Asks first")).toBeFocused();
    await keyboard.press("n");
    await ui.expectToast("No agent needs you");
    spinney.cli("snooze", asking.id, "2s");
    await ui.expectGroups("Needs you · 1", "Ready for review · 3");
  });

  await test.step("a filter ignores accents and width, and grouping is remembered", async () => {
    await keyboard.press("ControlOrMeta+Shift+l");
    const filter = page.getByRole("textbox", { name: "Filter agents" });
    await filter.fill("ﾛｸﾞｲﾝ");
    await filter.dispatchEvent("keydown", { key: "Escape", keyCode: 229 });
    await expect(links).toHaveText([new RegExp(japanese)]);
    await filter.fill("CAFE");
    await expect(links).toHaveText([/^Café/]);
    await ui.pick("Filter by workspace", "api");
    await expect(ui.sidebar).toContainText("No agent matches");
    await filter.fill("");
    await ui.pick("Group", "By workspace");
    await ui.expectGroups("api · 1");
    await ui.expectAccessible("inbox-filter");
    await filter.press("Escape");
    await keyboard.press("Home");
    await keyboard.press("ArrowLeft");
    await page.reload();
    await ui.expectGroups("api · 1", "shop · 3");
    await expect(links).toHaveText([new RegExp(japanese), /^Asks first/, /^Café/]);
  });

  await test.step("an agent opens beside another, and stays unread once marked so", async () => {
    await ui.row("Café").click({ modifiers: ["Alt"] });
    await expect(page.locator("[data-tile]")).toHaveCount(2);
    await expect(ui.row("Asks first").getByRole("img", { name: "In another tile" })).toBeVisible();
    await expect(ui.row("Café")).not.toContainText("Unread");
    await ui.row("Café").press("m");
    await page.getByRole("menuitem", { name: "Mark unread" }).click();
    await expect(ui.row("Café")).toContainText("Unread");
    await ui.expectToast("unread");
    expect(spinney.agent(done.id).unread).toBe(true);
  });

  await test.step("many are acted on at once, with Undo, and what fails is named", async () => {
    await ui.row(japanese).click({ modifiers: ["ControlOrMeta"] });
    await ui.row("Café").click({ modifiers: ["Shift"] });
    await expect(bar).toContainText("3 selected");
    await ui.expectAccessible("inbox-selection");
    await ui.button("Pin", bar).click();
    await ui.expectGroups("Pinned · 3", "api · 1");
    await ui.button("Undo", ui.toast("Pinned 3 agents")).click();
    await ui.expectGroups("api · 1", "shop · 3");

    await ui.row(japanese).focus();
    await keyboard.press("Shift+ArrowDown");
    await keyboard.press("e");
    await ui.expectGroups("api · 1", "shop · 1", "Archived · 2");
    await expect(ui.toast("Archived 2 agents")).toContainText("“Asks first”: Its turn was stopped.");
    await keyboard.press("z");
    await ui.expectGroups("api · 1", "shop · 3");

    const worktree = done.checkouts[0]?.path ?? "";
    await page.route(`**/v1/agents/${asking.id}/discard`, (route) => route.abort());
    await ui.row("Asks first").press("x");
    await ui.row("Café").press("Space");
    await ui.button("Discard", bar).click();
    await expect(ui.toast("Discarded 1 of 2 agents")).toContainText("“Asks first”: The daemon did not answer");
    await expect(bar).toContainText("1 selected");
    expect(spinney.exists(worktree)).toBe(false);
    await ui.button("Undo", ui.toast("Discarded 1 of 2")).click();
    await expect(ui.toast("Undone for “Café")).toBeVisible();
    expect(spinney.read(`${worktree}/a.txt`)).toBe("One\n");
  });

  await test.step("an action on many passes over those that it does not fit", async () => {
    const busy = spinney.start(["write e.txt Five", "say Begun", "wait"], "auto", "Still busy");
    await expect(ui.row("Still busy")).toContainText("Replying");
    const actOnBoth = async (action: string, outcome: string) => {
      await ui.row("Still busy").press("Escape");
      for (const title of ["Still busy", japanese]) await ui.row(title).press("x");
      await ui.button(action, bar).click();
      await expect(ui.toast(outcome)).toBeVisible();
      await expect(bar).toBeHidden();
    };
    await actOnBoth("Stop", "Stopped “Still busy”");
    await expect(ui.row("Still busy")).toContainText("Stopped");
    await actOnBoth("Mark read", "read");
    await actOnBoth("Mark settled", "Marked 2 agents settled");
    expect(spinney.agent(busy.id)).toMatchObject({ status: "stopped", unread: false, settled: true });
  });
});
