import { entriesFromPage } from "@/state/entries";
import { anItem } from "@/state/samples";
import type { Item, Tool } from "@sdk";
import { expect, test } from "vitest";
import { conversationRows } from "./rows";

const tool = (kind: Tool["kind"], status: Tool["status"] = "done"): Partial<Item> => ({
  kind: "tool",
  tool: { kind, status, title: "" },
});

function shape(items: Partial<Item>[], pageStarts: number[] = []): string[] {
  const entries = entriesFromPage({ cursor: 1, items: items.map((fields, index) => anItem(index + 1, fields)) }, []);
  return conversationRows(entries, pageStarts).map((row) =>
    row.kind === "lookups" ? `${row.key}×${row.items.length}` : row.key,
  );
}

test("runs of reads and searches are one row, and a failure is never hidden in one", () => {
  const items = [tool("read"), tool("search"), tool("read", "failed"), tool("read"), tool("edit"), tool("read")];
  expect(shape(items)).toEqual(["1×2", "3", "4×1", "5", "6×1"]);
});

test("a run is not joined across pages", () => {
  expect(shape([tool("read"), tool("read"), tool("read")], [2])).toEqual(["1×1", "2×2"]);
});

test("a long message is several rows and a blank one is none", () => {
  expect(shape([{ text: "word ".repeat(5_000) }, { text: "\n" }])).toEqual(["1.0", "1.1"]);
});

test("an open approval stays at the end", () => {
  const approval = (decision: "open" | "denied"): Partial<Item> => ({ kind: "approval", approval: { decision } });
  expect(shape([approval("denied"), approval("open"), tool("edit")])).toEqual(["1", "3", "2"]);
});

test("an open question stays at the end, after a prompt that steered the turn", () => {
  const question = { kind: "question", question: { state: "open" } } as Partial<Item>;
  expect(shape([question, { kind: "prompt", steered: true }])).toEqual(["2", "1"]);
});

test("a steered prompt keeps its place among the tool calls", () => {
  expect(shape([tool("read"), { kind: "prompt", steered: true }, tool("read")])).toEqual(["1×1", "2", "3×1"]);
});

test("a call and its approval share a row, unless the call ran without it", () => {
  const asked = (status: Tool["status"], decision: "open" | "approved" | "denied") =>
    shape([tool("edit", status), { ...tool("edit"), kind: "approval", approval: { decision } }]);
  expect(asked("running", "open")).toEqual(["2"]);
  expect(asked("done", "approved")).toEqual(["1"]);
  expect(asked("failed", "denied")).toEqual(["2"]);
  expect(asked("done", "denied")).toEqual(["1", "2"]);
});
