import type { Agent } from "@sdk";
import { join } from "node:path";
import { test } from "./sshd";
import { expect } from "./ui";

const server = `import { createServer } from "node:http";
createServer((_, response) => {
  response.setHeader("Content-Type", "text/html");
  response.end(\`<!doctype html><html lang="en"><title>Shop</title><main><h1>Served from \${process.cwd()}</h1>\`);
}).listen(process.env.PORT, "127.0.0.1");`;

test("every tab and button works for an agent on a host, and through a cut link", async ({
  box,
  page,
  spinney,
  ui,
}) => {
  const project = { checks: { test: "pwd" }, run: { dev: `'${process.execPath}' shop.mjs` } };
  spinney.write("shop/.spinney/project.json", JSON.stringify(project));
  spinney.write("shop/shop.mjs", server);
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Serve the shop");
  spinney.set({ terminalShell: ["sh"], hosts: { box: box.spec } });
  const rival = spinney.run("Start the sale", ["write price.go const price = 8"]);
  const steps = "write price.go const price = 12\nrun seq 3\nsay Raised.";
  const flags = ["--json", "--detach", "--host=box", "--title=Raise the price"];
  const agent = JSON.parse(spinney.cli("run", ...flags, steps)) as Agent;
  const there = agent.checkouts[0]?.path ?? "";
  expect(there).toContain(box.home);
  const region = (name: string) => page.getByRole("region", { name, exact: true });
  const open = (name: string) => page.getByRole("tab", { name }).click();

  await page.goto(spinney.loginLink(agent));
  await expect(region("Approval")).toContainText("seq 3");

  await ui.button(/^Allow once/, region("Approval")).click();
  await expect(ui.reply(/^Raised\.$/)).toBeVisible();
  await expect(ui.diffs).toContainText("price = 12");
  await expect(region("Conflict forecast")).toContainText("Will conflict with “Start the sale”");

  spinney.cli("discard", rival.id);

  await open("Checks");
  await region("Checks").getByRole("button", { expanded: false }).click();
  await expect(page.getByRole("group", { name: "Output of test" })).toHaveText(there);

  await open("Files");
  await region("Files").getByRole("treeitem", { name: "README.md" }).click();
  await page.getByRole("textbox", { name: /^Text of / }).fill("# Far shop\n");
  await page.keyboard.press("Control+s");
  await expect.poll(() => spinney.read(join(there, "README.md"))).toBe("# Far shop\n");

  await page.keyboard.press("Control+Shift+Backquote");
  const rows = region("Terminal").locator(".xterm-rows");
  const enter = async (line: string) => {
    await region("Terminal").locator("[data-terminal=attached] textarea").focus();
    await page.keyboard.insertText(line);
    await page.keyboard.press("Enter");
  };
  await enter(`kept=$((6*7)); echo "at $HOME"`);
  await expect(rows).toContainText(`at ${box.env.HOME}`);

  await open("Preview");
  await ui.button("Start", region("Preview")).click();
  const served = region("Preview").frameLocator("iframe").getByRole("heading");
  await expect(served).toHaveText(`Served from ${there}`);

  ui.expectedFault = /^WebSocket connection to .*terminals/;
  box.cut();
  await expect(region("Host")).toContainText("box cannot be reached");
  await expect(page.getByRole("heading", { name: "Waiting for box" })).toBeVisible();
  await ui.expectAccessible("remote-offline");
  await open("Changes");
  // Reading an agent asks nothing of its host, which would wake a pod.
  const askedOfHost: string[] = [];
  page.on("request", (request) => request.url().includes("/files/") && askedOfHost.push(request.url()));
  await page.reload();
  await expect(ui.reply(/^Raised\.$/)).toBeVisible();
  await expect(ui.diffs).toContainText("price = 12");
  await ui.button("Apply").click();
  await expect(ui.toast("Applied")).toBeVisible();
  expect(spinney.read("shop/price.go")).toBe("const price = 12\n");
  await ui.button("Undo", ui.toast("Applied")).click();
  await ui.expectToast("Undid");
  expect(askedOfHost).toEqual([]);

  box.mend();
  await expect(region("Host")).toBeHidden();
  await open("Terminal");
  await enter("echo still-$kept");
  await expect(rows).toContainText("still-42");
  await open("Preview");
  await expect(served).toHaveText(`Served from ${there}`);

  await open("Changes");
  await ui.button("Commit").click();
  await ui.dialog.getByLabel("Commit message").fill("Raise the price");
  await ui.button("Commit", ui.dialog).click();
  await ui.expectToast("Committed 2 files");
  expect(spinney.gitIn(there, "log", "-1", "--format=%s")).toBe("Raise the price");
  await ui.act("Land…");
  await ui.button("Land", ui.dialog).click();
  await expect(region("Landing").getByRole("heading")).toHaveText("Landed on main");
  expect(spinney.read("shop/README.md")).toBe("# Far shop\n");

  await ui.send("logged-out");
  await ui.button("Fix box…").click();
  await expect(page.getByRole("dialog", { name: "Test of box" })).toBeVisible();
});
