import { scriptedAgentProgram } from "./programs";
import { expect, test } from "./ui";

test("a prompt takes a mode, the repository's commands, and picked, pasted and dropped images", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.set({ harnesses: { script: { command: [scriptedAgentProgram, "-modes", "default,plan,ask"] } } });
  spinney.write("shop/.cursor/commands/tidy.md", "Tidy the imports\n");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await page.getByLabel("Task").fill("/t");
  await expect(page.getByRole("option")).toHaveText([/^\/tidy/]);
  await ui.pick("Mode", "plan");

  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 240, height: 160 } });
  const chooser = page.waitForEvent("filechooser");
  await ui.button("Attach images").click();
  const files = [
    { name: "picked.png", mimeType: "image/png", buffer },
    { name: "notes.png", mimeType: "image/png", buffer: Buffer.from("Only text") },
  ];
  await (await chooser).setFiles(files);
  await expect(page.getByRole("alert")).toContainText("notes.png is not a PNG");
  const dataTransfer = await page.evaluateHandle(async (bytes) => {
    const file = new File([new Uint8Array(bytes)], "dropped.png", { type: "image/png" });
    await navigator.clipboard.write([new ClipboardItem({ [file.type]: file })]);
    const transfer = new DataTransfer();
    transfer.items.add(file);
    return transfer;
  }, Array.from(buffer));
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("img", { name: "dropped.png" })).toBeVisible();
  await ui.send("mode", "images", "say Sent", spinney.gate("end"));
  await expect(ui.reply(/^plan$/)).toBeVisible();
  const sent = `image/png of ${buffer.length} bytes`;
  await expect(ui.reply("Images:")).toHaveText(`Images: ${sent} | ${sent}`);
  await ui.button("Show picked.png", ui.conversation).click();
  await expect(ui.dialog).toContainText("240 × 160 pixels");
  await page.keyboard.press("Escape");

  await page.getByLabel("Follow-up").press("ControlOrMeta+v");
  await expect(ui.button("Remove image.png")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+.");
  await expect(ui.button("Mode: Ask")).toBeVisible();
  await ui.send("mode", "images");
  await expect(
    page.getByRole("list", { name: "Queued messages" }).getByRole("img", { name: "image.png" }),
  ).toBeVisible();
  spinney.open("end");
  await expect(ui.reply(/^ask$/)).toBeVisible();
  await expect(ui.reply("Images:").last()).toHaveText(/^Images: image\/png of \d+ bytes$/);
});
