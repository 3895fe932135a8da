import { ModelServer } from "./modelServer";
import { expect, test } from "./ui";

test("a local model or a pasted key is all that a first agent needs", async ({ page, spinney, ui }) => {
  const key = "sk-or-made-up-for-this-test-1234";
  const local = new ModelServer(["tiny", "coder"]);
  const hosted = new ModelServer(["swift", "wise"], key);
  const [localUrl, baseUrl] = await Promise.all([local.listen(), hosted.listen()]);
  spinney.writeSettings({ providers: { anthropic: { baseUrl }, openai: { baseUrl }, openrouter: { baseUrl } } });
  await page.goto(spinney.loginLink());

  await ui.button("Use a local model").click();
  const address = ui.dialog.getByLabel("Address");
  await expect(address).toHaveValue(/:11434/);
  await ui.dialog.getByRole("radio", { name: "LM Studio" }).click();
  await expect(address).toHaveValue(/:1234/);
  await address.fill(localUrl);
  await ui.expectAccessible("local-model");
  expect(local.requests).toBe(0);
  await ui.button("Connect").click();
  await ui.dialog.getByRole("radio", { name: /coder/ }).click();
  await ui.button("Use for new agents").click();
  await ui.expectToast("lmstudio/coder");

  await ui.button("Paste a key").click();
  const field = ui.dialog.getByLabel("API key");
  await field.fill("sk-or-mistyped");
  await expect(ui.button("Provider: OpenRouter")).toBeVisible();
  await field.press("Enter");
  await expect(ui.dialog.getByRole("alert")).toContainText("That key is not known.");
  await ui.expectAccessible("paste-key");
  await field.fill(` ${key} `);
  await field.press("Enter");
  await expect(ui.dialog).toContainText("in a file that only you can read");
  await ui.expectAccessible("choose-model");
  await ui.button("Not now").click();
  const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]) + document.body.outerHTML);
  expect(kept + spinney.read("home/settings.json")).not.toContain(key);

  spinney.cli("trust");
  await ui.send("Say hello");
  await expect(ui.reply("Hello from coder")).toBeVisible();

  await ui.openSettings("Harnesses");
  await ui.pick("Fallback model", "wise");
  await expect(ui.button("Fallback model: openrouter/wise")).toBeVisible();
  const openRouter = page.getByRole("group", { name: "OpenRouter" });
  await expect(openRouter).toContainText("…1234");
  await ui.button(/^Built-in/).click();
  await expect(page.getByRole("list", { name: "Capabilities" })).toContainText("Steering");
  await ui.expectAccessible("settings-harnesses");

  await ui.button("Adjust…", openRouter).click();
  await ui.dialog.getByLabel("Time-out").fill("900");
  await ui.button("Add a model").click();
  await page.keyboard.type("wise");
  await ui.dialog.getByLabel("Input, $").fill("0.5");
  await ui.pick("Images", "No");
  await ui.button("Save").click();
  await expect(ui.dialog.getByRole("alert")).toContainText("Give wise both an input and an output price");
  await ui.expectAccessible("adjust-provider");
  await ui.dialog.getByLabel("Output, $").fill("$2");
  await ui.button("Save").click();
  await expect(ui.dialog).toBeHidden();

  await ui.button("Remove the key", openRouter).click();
  await ui.button("Delete the stored key").click();
  await expect(openRouter).toContainText("No key");
  expect(JSON.parse(spinney.read("home/settings.json"))).toMatchObject({
    defaultHarness: "builtin",
    defaultModel: "lmstudio/coder",
    fallbackModel: "openrouter/wise",
    providers: {
      openrouter: {
        baseUrl,
        timeoutSeconds: 900,
        models: { wise: { images: false, prices: { input: 0.5, output: 2 } } },
      },
    },
  });
  local.close();
  hosted.close();
});
