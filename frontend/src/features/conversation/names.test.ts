import { anAgent } from "@/state/samples";
import { expect, test } from "vitest";
import { shortenPath } from "./names";

test("only a file in one of the agent's own checkouts loses its folders", () => {
  const checkouts = anAgent().checkouts.flatMap((shop) => [shop, { ...shop, root: "/web", path: "/worktrees/web" }]);
  expect(shortenPath("/worktrees/shop/task/conductor.json", checkouts)).toBe("conductor.json");
  expect(shortenPath("/worktrees/web/src/page.html", checkouts)).toBe("web/src/page.html");
  for (const other of ["/worktrees/web-2/page.html", "/web/page.html", "src/main.go"]) {
    expect(shortenPath(other, checkouts)).toBe(other);
  }
});
