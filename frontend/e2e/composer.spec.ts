import type { Page } from "@playwright/test";
import { scriptedAgentProgram } from "./programs";
import { expect, test } from "./ui";

async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

/** A read waits for the writes before it, which a reload would otherwise cut off. */
async function untilStored(page: Page): Promise<void> {
  await page.evaluate(`new Promise((done) => {
    indexedDB.open("keyval-store").onsuccess = ({ target }) => {
      target.result.transaction("keyval").objectStore("keyval").count().onsuccess = () => done();
    };
  })`);
}

test("the box completes mentions and commands, recalls its history, and leaves an IME's keys alone", async ({
  page,
  spinney,
  ui,
}) => {
  const { keyboard } = page;
  const options = page.getByRole("option");
  spinney.set({ harnesses: { script: { command: [scriptedAgentProgram, "-commands", "review"] } } });
  spinney.write("shop/my docs/read me.md", "Hello\n");
  spinney.write("shop/.cursor/commands/tidy.md", "Tidy the imports\n");
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add the docs");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());

  const task = page.getByLabel("Task");
  await ui.pick("Harness", "Terminal");
  await expect(task).toHaveAttribute("placeholder", /^A command to run/);
  await expect(ui.button(/^(Model|Mode|Budget|Permissions|Attach)/)).toHaveCount(0);
  await ui.pick("Sandbox", "Sandbox");
  await ui.pick("Harness", "script");
  await expect(ui.button("Permissions: Allow edits")).toBeVisible();

  await task.pressSequentially("See @prcg\n");
  await expect(task).toHaveValue("See @price.go ");
  await keyboard.type("@mydocs");
  await expect(options).toHaveText([/^my docs/, /^read me\.md my docs/]);
  await ui.expectAccessible("mentions");
  for (const key of ["Enter", "Escape", "ArrowDown", "Tab"]) await task.dispatchEvent("keydown", { key, keyCode: 229 });
  await expect(options.first()).toHaveAttribute("aria-selected", "true");
  await keyboard.press("Tab");
  await expect(task).toHaveValue('See @price.go @"my docs/');
  await keyboard.type("read\n");
  await expect(task).toHaveValue('See @price.go @"my docs/read me.md" ');
  await paste(page, `at ${spinney.repo}/notes.txt:2`);
  const first = 'See @price.go @"my docs/read me.md" at @notes.txt:2';
  await expect(task).toHaveValue(first);
  await keyboard.press("Enter");
  await expect(ui.reply(`You said: ${first}`)).toBeVisible();

  const box = page.getByLabel("Follow-up");
  await box.fill("/");
  await expect(options).toHaveText([
    ...Array<RegExp>(7).fill(/Spinney$/),
    /^\/tidy.*Repository$/,
    /^\/review.*script$/,
  ]);
  await box.fill("@no-such-file");
  await expect(page.getByText("No file or folder matches.")).toBeVisible();
  const second = `Open @${spinney.repo}/price.go now`;
  await ui.send(second);
  await expect(ui.reply(`Open @${spinney.dir}/home/worktrees/shop/`)).toBeVisible();

  await box.fill("Half a thought");
  await box.press("Home");
  await box.dispatchEvent("keydown", { key: "ArrowUp", isComposing: true });
  await box.press("ArrowUp");
  await expect(box).toHaveValue(second);
  await box.press("ArrowUp");
  await box.dispatchEvent("keydown", { key: "Escape", keyCode: 229 });
  await expect(box).toHaveValue(first);
  await ui.expectAccessible("history");
  await page.reload();
  await box.press("Escape");
  await expect(box).toHaveValue("Half a thought");
});

test("a slow start frees the box at once, and one that fails gives its text and image back", async ({
  page,
  spinney,
  ui,
}) => {
  const [gate, broken] = [`${spinney.dir}/gates/checkout`, `${spinney.dir}/gates/broken`];
  spinney.addPrograms("cat");
  spinney.write("shop/.gitattributes", "price.go filter=slow\n");
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Filter the price");
  spinney.git("config", "filter.slow.clean", "cat");
  spinney.git("config", "filter.slow.smudge", `until [ -e ${gate} ]; do sleep 0.05; done; [ ! -s ${broken} ] && cat`);
  spinney.git("config", "filter.slow.required", "true");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());

  const task = page.getByLabel("Task");
  const image = ui.button("Remove shot.png");
  await task.fill("images");
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 60, height: 40 } });
  await page.locator("input[type=file]").setInputFiles({ name: "shot.png", mimeType: "image/png", buffer });
  await expect(image).toBeVisible();
  await ui.send("images");
  await expect(task).toHaveValue("");
  await expect(image).toBeHidden();
  await expect(ui.row("images")).toContainText("Making its worktree");
  await task.fill("say Second");
  await ui.expectAccessible("starting");

  // Another tab knows that the start is under way, and hears how it ends.
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  const startsThere = otherTab.getByRole("list", { name: "Starting agents" });
  await expect(startsThere).toHaveText("imagesMaking its worktree");

  spinney.write(broken, "yes");
  spinney.open("checkout");
  await expect(ui.row("images")).toContainText("Could not start");
  await expect(startsThere).toContainText("filter");
  await otherTab.close();
  await page.reload();
  await expect(task).toHaveValue("say Second");
  await expect(page.getByRole("list", { name: "Starting agents" })).toContainText("filter");
  await ui.expectAccessible("start-failed");

  spinney.write(broken, "");
  await expect(ui.button("Start agent")).toBeEnabled();
  await task.press("ControlOrMeta+Enter");
  await ui.expectToast("Started “say Second”");
  await ui.button("Edit").click();
  await expect(task).toHaveValue("images");
  await expect(image).toBeVisible();
  await untilStored(page);
  await page.reload();
  await expect(image).toBeVisible();
  await ui.send("images");
  await expect(ui.reply(`Images: image/png of ${buffer.length} bytes`)).toBeVisible();

  await page.getByRole("button", { name: "Add a tile", exact: true }).first().click();
  const tile = (title: string) => page.getByRole("group", { name: `Tile: ${title}` });
  await expect(tile("say Second")).toHaveAttribute("aria-current", "true");
  const dataTransfer = await page.evaluateHandle(
    ([bytes, address]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
      transfer.setData("text/uri-list", address);
      return transfer;
    },
    [Array.from(buffer), `file://${spinney.repo}/price.go`] as const,
  );
  await tile("images").dispatchEvent("dragenter", { dataTransfer });
  await expect(tile("images")).toHaveAttribute("aria-current", "true");
  await tile("images").dispatchEvent("drop", { dataTransfer });
  await expect(ui.button("Remove dropped.png", tile("images"))).toBeVisible();
  await expect(ui.button("Remove dropped.png")).toHaveCount(1);
  await expect(tile("images").getByLabel("Follow-up")).toHaveValue("@price.go ");
});
