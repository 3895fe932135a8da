import type { ItemList } from "@sdk";
import { expect, test } from "vitest";
import { api, useConnection } from "./connection";
import { applyConversationEvents, conversation, openConversation } from "./conversations";
import { anItem, itemAppended } from "./samples";

function answerItemsWith(items: () => Promise<ItemList>): void {
  useConnection.setState({ client: { ...api(), items } });
}

test("events that arrive while the first page is in flight are kept", async () => {
  answerItemsWith(async () => {
    await Promise.resolve();
    applyConversationEvents([itemAppended(5, 1, "b"), itemAppended(6, 1, "c")]);
    return { cursor: 5, items: [anItem(1, { text: "ab" })] };
  });
  await openConversation("a");
  applyConversationEvents([itemAppended(7, 1, "d"), { ...itemAppended(8, 1, "other"), agentId: "b" }]);
  expect(conversation("a")?.entries?.[0]?.item.text).toBe("abcd");
});

test("a failed load is reported, and opening again retries it", async () => {
  answerItemsWith(() => Promise.reject(new Error("down")));
  await openConversation("failing");
  expect(conversation("failing")?.error).toEqual(new Error("down"));
  answerItemsWith(() => Promise.resolve({ cursor: 1, items: [] }));
  await openConversation("failing");
  expect(conversation("failing")).toMatchObject({ entries: [], error: undefined });
});

test("only the conversations opened last are kept", async () => {
  answerItemsWith(() => Promise.resolve({ cursor: 1, items: [] }));
  for (const id of "12345617") await openConversation(id);
  expect(["1", "2", "3", "7"].filter(conversation)).toEqual(["1", "3", "7"]);
});
