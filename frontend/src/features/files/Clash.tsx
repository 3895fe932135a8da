import { Button } from "@/ui/Button";
import { showToast, toastOnFailure } from "@/ui/toasts";
import type { ReadFile } from "@sdk";
import { TriangleAlert } from "lucide-react";
import { useDeferredValue, useMemo } from "react";
import { combine } from "./combine";
import { nameOf } from "./paths";
import { dropUnsaved, forgetSaveError, putBack, save } from "./saving";
import { setUnsaved, type Unsaved } from "./unsaved";

interface ClashProps {
  mine: Unsaved;
  /** Absent if the file was deleted. */
  theirs: ReadFile | undefined;
  comparing: boolean;
  onCompare: (comparing: boolean) => void;
  onSettled: () => void;
}

/** The ways on when a file has changed on disk and in the editor. Each keeps the side that loses within reach of Undo. */
export function Clash({ mine, theirs, comparing, onCompare, onSettled }: ClashProps) {
  const { agentId, file, base, text } = mine;
  const theirText = theirs?.kind === "text" ? theirs.text : undefined;
  const replaceable = !theirs || theirText !== undefined;
  const calmText = useDeferredValue(text);
  const combinable = useMemo(
    () => theirText !== undefined && combine(base.text, calmText, theirText) !== undefined,
    [base.text, calmText, theirText],
  );
  const settle = (way: () => unknown) => () => {
    forgetSaveError(agentId, file);
    way();
    onSettled();
  };
  const keepBoth = () => {
    const both = theirs && combine(base.text, text, theirs.text);
    if (theirs && both !== undefined) setUnsaved(agentId, file, { text: both, base: theirs });
  };
  const keepMine = async () => {
    if (!(await save(agentId, file, theirs?.version ?? "")) || theirText === undefined) return;
    const lines = ["The other version was replaced."];
    const action = { label: "Undo", run: () => toastOnFailure("Could not undo the save", putBack(mine, theirText)) };
    showToast({ level: "done", title: `Saved your ${nameOf(file.path)}`, lines, action });
  };
  return (
    <div role="alert" className="flex flex-none gap-2 border-b bg-needs-you-wash px-3 py-2">
      <TriangleAlert className="mt-[3px] text-needs-you" />
      <div className="min-w-0 flex-1 space-y-1.5">
        <p>
          This file {theirs ? "changed on disk" : "was deleted"} while you were editing it. Your text is not saved.
          {!replaceable &&
            " The file is now binary or too large. Your text can take its place once you have deleted it."}
          {comparing && " Your lines are blue, and those on disk are amber."}
        </p>
        <div className="flex flex-wrap gap-1.5">
          {combinable && (
            <Button small look="primary" title="The changes are in different places" onClick={settle(keepBoth)}>
              Keep both
            </Button>
          )}
          {theirText !== undefined && (
            <Button small onClick={() => onCompare(!comparing)}>
              {comparing ? "Stop comparing" : "Compare"}
            </Button>
          )}
          {replaceable && (
            <Button small title="Save the text in the editor in place of what is on disk" onClick={settle(keepMine)}>
              Keep mine
            </Button>
          )}
          <Button small onClick={settle(() => dropUnsaved(mine))}>
            {theirs ? "Take theirs" : "Drop my text"}
          </Button>
        </div>
      </div>
    </div>
  );
}
