import { useToasts } from "@/ui/toasts";
import { afterAll, expect, test } from "vitest";
import { dropUnsaved } from "./saving";
import { setUnsaved, unsavedIn } from "./unsaved";

const file = { root: "/shop", path: "a.txt" };
const edit = (text: string) => ({ agentId: "a", file, text, base: { text: "", version: "1" } });

afterAll(() => useToasts.setState([], true));

function undo(): string | undefined {
  const undoable = useToasts.getState().findLast(({ action }) => action);
  undoable?.action?.run();
  return unsavedIn("a", file)?.text;
}

test("Undo brings dropped edits back after more typing, and can bring that back too", () => {
  dropUnsaved(edit("an hour's work"));
  setUnsaved("a", file, edit("a stray key"));
  expect([undo(), undo()]).toEqual(["an hour's work", "a stray key"]);
});
