import { anAgent } from "@/state/samples";
import type { Workspace } from "@sdk";
import { expect, test } from "vitest";
import { matcher, noFilter, type Filter } from "./filter";

const workspaces = [{ id: "w", name: "Shop" } as Workspace];

test.each<[string, string, boolean]>([
  ["Café menu", "MENU cafe", true],
  ["Cafe\u0301", "café", true],
  ["Größe in Łódź", "grosse lodz", true],
  ["ログイン画面を直す", "画面", true],
  ["ログイン画面を直す", "ﾛｸﾞｲﾝ　直す", true],
  ["ログイン", "ロクイン", false],
  ["로그인 수정", "수정", true],
  ["مَرْحَبًا", "مرحبا", true],
  ["Fix a.*b (now)", ".*b (", true],
  ["Fix prices", ".*", false],
  ["Fix prices", "shop claude task", true],
  ["Fix prices", "spinney/task", true],
  ["Fix prices", "spin", false],
])("%s is found by %s: %s", (title, text, found) => {
  expect(matcher({ ...noFilter, text }, workspaces)(anAgent({ title }), "Settled")).toBe(found);
});

test.each<[Partial<Filter>, boolean]>([
  [{ state: "Working", workspace: "w", harness: "claude" }, true],
  [{ state: "Unread" }, true],
  [{ state: "Settled" }, false],
  [{ workspace: "other" }, false],
  [{ harness: "codex" }, false],
])("%o lets a working agent through: %s", (parts, passes) => {
  expect(matcher({ ...noFilter, ...parts }, workspaces)(anAgent({ unread: true }), "Working")).toBe(passes);
});
