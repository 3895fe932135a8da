import { scriptedAgentProgram } from "./programs";
import { expect, test } from "./ui";

const cached = (size: number) =>
  `package shop\\n\\n// The cache holds ${size} results.\\nconst price = 10\\n${"//\\n".repeat(10)}const cacheSize = ${size}\\n`;

/** Each harness leaves its own mark, so that one task has three results. */
const harnesses = {
  birch: { command: [scriptedAgentProgram], env: { PRICE: cached(100), NOTE: "" } },
  cedar: { command: [scriptedAgentProgram], env: { PRICE: cached(500), NOTE: "Set REDIS_URL to use Redis." } },
  rowan: { command: [scriptedAgentProgram], env: { PRICE: "package shop\\n\\nconst price = 0\\n", NOTE: "" } },
};

test("one task goes to three candidates, which are compared, and one is picked", async ({ page, spinney, ui }) => {
  spinney.addPrograms("grep");
  spinney.set({ defaultHarness: "birch", harnesses, modelAliases: { big: "cedar:large" } });
  const checks = {
    lint: "grep -q package price.go",
    test: "grep -q cacheSize price.go || { echo FAIL: no cache; exit 1; }",
  };
  spinney.write("shop/.spinney/project.json", JSON.stringify({ checks }));
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add checks");
  spinney.cli("trust");
  const before = spinney.state("shop");
  await page.goto(spinney.loginLink());

  await ui.pick("Permissions", "Allow all");
  await ui.send(
    "/best-of-n birch,big,oak read notes.txt",
    spinney.gate("work"),
    'run printf "$PRICE" > price.go',
    'run [ -z "$NOTE" ] || echo "$NOTE" > CACHE.md',
    "run grep -q Cache README.md",
    "cost 0.44",
    'say "Adds **an LRU** in front of the index, cleared on product writes.\\n\\nRisks:\\n- Not tested under load"',
  );
  await expect(ui.dialog.getByRole("status")).toContainText("About 3 times the cost of one agent");
  await expect(ui.dialog.getByRole("alert")).toContainText("oak");
  await expect(ui.button("Start 3 agents")).toBeDisabled();
  await ui.expectAccessible("bestof-start");
  await ui.pick("Harness 3", "rowan");
  await ui.button("Add a candidate").click();
  await expect(ui.dialog.getByRole("status")).toContainText("4×");
  await ui.button("Remove candidate 4").click();
  expect(spinney.cli("list", "--json")).toBe("[]");
  await ui.button("Start 3 agents").click();

  const table = page.getByRole("table", { name: "Candidates" });
  const cells = (name: string) =>
    table
      .getByRole("row")
      .filter({ has: page.getByRole("rowheader", { name, exact: true }) })
      .getByRole("cell");
  await expect(table.getByRole("columnheader")).toHaveText(["birch small", "cedar large", "rowan small"]);
  await expect(cells("Its summary")).toHaveText(Array<string>(3).fill("When it finishes"));
  spinney.open("work");
  await expect(cells("test")).toHaveText([/^Pass/, /^Pass/, /^Fail, exit 1/]);
  await expect(cells("lint")).toHaveText([/^Pass/, /^Pass/, /^Pass/]);
  await expect(cells("Change")).toHaveText(["1 file +12 -0", "2 files +13 -0", "1 file +1 -1"]);
  await expect(cells("Time and cost").first()).toContainText("$0.44");
  await expect(cells("Its summary").first()).toHaveText(
    "Adds an LRU in front of the index, cleared on product writes.",
  );
  await expect(ui.button("Pick: birch small")).toHaveAttribute("title", /smallest change that passes/);
  await ui.expectAccessible("bestof-table");
  await ui.button("Show log").click();
  await expect(ui.dialog).toContainText("FAIL: no cache");
  await ui.expectAccessible("bestof-log");
  await page.keyboard.press("Escape");

  await ui.button("Compare two").click();
  const differences = page.getByRole("group", { name: "Differences" });
  await expect(differences).toContainText("2 files differ");
  await expect(differences).toContainText("only in cedar large");
  await expect(differences.getByText("cacheSize = 500")).toBeVisible();
  await ui.expectAccessible("bestof-compare");
  await ui.pick("To", "rowan");
  await expect(differences.getByText("price = 0")).toBeVisible();
  await ui.button("Show the table").click();

  await ui.button("Pick: cedar large").press("Enter");
  await expect(table.getByRole("columnheader")).toHaveText([/Discarded$/, /Picked$/, /Discarded$/]);
  await expect(ui.button("Review: cedar large")).toBeFocused();
  await expect(ui.toast("Picked candidate 2 of 3")).toContainText("Nothing was merged");
  await ui.expectAccessible("bestof-picked");
  expect(spinney.state("shop")).toEqual(before);
  await ui.button("Undo the pick").click();
  await expect(table.getByRole("columnheader")).toHaveText(["birch small", "cedar large", "rowan small"]);
  await ui.expectToast("Undid");

  await ui.button("Evidence: cedar large").click();
  const evidence = page.getByRole("region", { name: "Evidence" });
  const entries = (name: string) => evidence.getByRole("group", { name }).getByRole("listitem");
  await expect(entries("Files changed")).toHaveText([/CACHE.md/, /price.go/]);
  await expect(entries("Commands")).toHaveText([/exit 0$/, /exit 0$/, "grep -q Cache README.mdexit 1"]);
  await evidence.getByRole("button", { name: /^Files read/ }).click();
  await expect(entries("Files read")).toHaveText(["notes.txt"]);
  await expect(evidence.getByRole("region", { name: "What the agent says" })).toContainText("Not tested under load");
  await ui.expectAccessible("evidence");
  await ui.send("run exit 7");
  await expect(entries("Commands").last()).toHaveText("exit 7exit 7");

  await page.getByRole("tab", { name: /^Changes/ }).click();
  await ui.button("Land…").click();
  await expect(ui.dialog).toContainText("Land on main");
  await page.keyboard.press("Escape");

  await ui.button("Show all", page.getByRole("region", { name: "Best-of-N" })).click();
  await expect(table).toBeVisible();
});
