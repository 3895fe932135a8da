import type { Command } from "@/state/commands";
import { aCheckout, anAgent } from "@/state/samples";
import { wordsOf } from "@/ui/matching";
import { Pin } from "lucide-react";
import { expect, test } from "vitest";
import { agentEntries, buttonEntries, commandEntries, rank, type Entry } from "./ranking";
import { mayBeRecent } from "./recent";

const run = () => undefined;
const command = (label: string): Command => ({ id: label, label, group: "General", run });
const found = (entries: Entry[], typed: string, recent: string[] = []) =>
  rank(entries, wordsOf(typed), recent).map(({ entry }) => entry.id.split("/").at(-1));

test("lists the commands that apply, and the menu's actions that they lack", () => {
  const menu = ["Pin", "Promote"].map((label) => ({ label, icon: Pin, run }));
  const entries = commandEntries([command("Promote"), { ...command("Apply"), run: undefined }], menu);
  expect(entries.map(({ id }) => id)).toEqual(["command/Promote", "command/menu/Pin"]);
});

test("prefers the whole name, then its start, then a word's, and among equals a recent choice", () => {
  const entries = commandEntries(["Unpin", "Go to pins", "Pin all", "Pin", "New agent"].map(command), []);
  expect(found(entries, "pin")).toEqual(["Pin", "Pin all", "Go to pins", "Unpin"]);
  expect(found(entries, "pin", ["command/Go to pins"])).toEqual(["Pin", "Go to pins", "Pin all", "Unpin"]);
  expect(found(entries, "pi").slice(0, 2)).toEqual(["Pin", "Pin all"]);
  expect(found(entries, "agent NEW")).toEqual(["New agent"]);
  expect(found(entries, "na")).toEqual(["New agent"]);
  expect(found(entries, ".*(")).toEqual([]);
});

test("finds one agent in thousands by its title, branch or ID, whatever the accents", () => {
  const crowd = Array.from({ length: 5000 }, (_, n) => anAgent({ id: `n${n}`, title: `Task ${n}` }));
  const entries = agentEntries([
    ...crowd,
    anAgent({ id: "old", title: "Café 注文", archived: true }),
    anAgent({ id: "k7", title: "🎉 Éclair café", checkouts: [aCheckout({ branch: "spinney/pastry" })] }),
  ]);
  expect(found(entries, "CAFE")).toEqual(["k7", "old"]);
  expect(found(entries, "注")).toEqual(["old"]);
  expect(found(entries, "pastry")).toEqual(["k7"]);
  expect(found(entries, "n49")[0]).toBe("n49");
  expect(rank(entries, ["eclair"], [])[0]?.ranges).toEqual([{ start: 3, end: 9 }]);
});

test("a button is found by how its name starts, unless a command has that name", () => {
  const buttons = ["Commit", "Change", "Remove “deploy it” from the queue"].map((name) => ({
    name,
    place: "Cleanup",
    press: run,
  }));
  const entries = buttonEntries(buttons, commandEntries([command("Commit…")], []));
  expect(found(entries, "c")).toEqual(["1"]);
  expect(found(entries, "clean change")).toEqual(["1"]);
  expect(found(entries, "deploy")).toEqual([]);
  expect(found(entries, "remove deploy")).toEqual(["2"]);
  expect(entries.some(mayBeRecent)).toBe(false);
});

test("only what shows something or asks first can be a recent choice", () => {
  const labels = [
    "Go to Usage",
    "Commit…",
    "Discard 12 selected agents",
    "Close the terminal",
    "Send comments to the agent",
  ];
  expect(commandEntries(labels.map(command), []).map(mayBeRecent)).toEqual([true, true, false, false, false]);
});
