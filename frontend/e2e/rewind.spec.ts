import { expect, test } from "./ui";

test("a turn's changes are shown, and files are rewound alone or with the conversation", async ({
  page,
  spinney,
  ui,
}) => {
  const agent = spinney.start(["write price.go package one", "say First"]);
  const worktreeStatus = () => spinney.git("-C", agent.checkouts[0]?.path ?? "", "status", "--porcelain");
  await page.goto(spinney.loginLink(agent));
  await ui.send("write price.go package two", "run echo Made >made.txt", "delete notes.txt", "say Second");
  await ui.button("Changes in turn 2").click();
  await expect(ui.button("Scope: Turn 2")).toBeVisible();
  await expect(ui.files.getByRole("treeitem")).toHaveText([/made.txt/, /notes.txt/, /price.go/]);
  await expect(ui.diffs).toContainText("package one");
  await expect(ui.diffs).toBeFocused();

  await ui.button("Rewind to here, after turn 1").click();
  await expect(ui.dialog.getByRole("listitem")).toHaveText([/made.txt.*is removed/, /notes.txt.*comes back/, /price/]);
  await ui.button(/price.go/, ui.dialog).click();
  await expect(ui.dialog.getByRole("group", { name: "Patch of price.go" })).toHaveText("- package two+ package one");
  await ui.button("Rewind files").click();
  await expect(ui.dialog).toBeHidden();
  expect(worktreeStatus()).toBe(" M price.go");
  await expect(ui.reply("Second")).toBeVisible();
  await ui.button("Undo", ui.toasts).click();
  await expect.poll(worktreeStatus).toContain("made.txt");

  await ui.button("Rewind to here, before the first turn").click();
  await expect(ui.dialog).toContainText("forgets 2 later turns");
  await ui.button("Rewind files and conversation").click();
  await expect(ui.button("Turns 1 to 2 were rewound")).toBeVisible();
  await expect(ui.reply("Second")).toBeHidden();
  expect(worktreeStatus()).toBe("");
  await ui.button("Turns 1 to 2 were rewound").click();
  await expect(ui.reply("Second")).toBeVisible();
  await ui.expectAccessible("rewound");
  await ui.button("Rewind to here, after turn 2").click();
  await ui.button("Rewind files and conversation").click();
  await expect(ui.dialog).toBeHidden();
  await expect(ui.button("Turns 1 to 2 were rewound")).toBeHidden();
  expect(worktreeStatus()).toContain("made.txt");
});

test("in the main checkout a rewind waits for a stop, and warns of the user's own edits", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.pick("Location", "Main checkout");
  await ui.send("write agent.txt Agent", "write price.go package agent");
  await expect(ui.button("Changes in turn 1")).toBeVisible();
  spinney.write("shop/price.go", "package mine\n");
  await ui.send("say Working", "wait");
  await expect(ui.reply("Working")).toBeVisible();

  await ui.button("Rewind to here, before the first turn").click();
  await expect(ui.dialog.getByRole("listitem")).toHaveText([/price.go.*may not be this agent's/, /agent.txt/]);
  await expect(ui.button("Rewind files")).toBeDisabled();
  await ui.button("Stop the turn first").click();
  await expect(ui.button("Rewind files")).toBeEnabled();
  await expect(ui.dialog.getByRole("img", { name: "Warning" }).first()).toBeVisible();
  await ui.expectAccessible("rewind-foreign");
  await ui.dialog.getByLabel("Leave out the 1 file").check();
  await expect(ui.dialog.getByRole("listitem")).toHaveText([/agent.txt/]);
  await ui.button("Rewind files").click();
  await expect(ui.dialog).toBeHidden();
  expect(spinney.git("status", "--porcelain")).toBe(" M price.go");
  expect(spinney.read("shop/price.go")).toBe("package mine\n");
});
