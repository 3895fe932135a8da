import { applyAgent, usePendingAction } from "@/state/operations";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import clsx from "clsx";
import { MessageSquare } from "lucide-react";
import { appliesToMain } from "./applyStates";
import { describeChoice, fileChoices } from "./choice";
import { usePane } from "./pane";

/** It shows nothing until something is chosen. An apply takes whole files only. */
export function ChosenBar() {
  const { agent, allFiles, choice, setChoice, run, focusDiffs } = usePane();
  const pending = usePendingAction(agent.id);
  const chosen = choice.size > 0 ? fileChoices(choice, allFiles) : [];
  if (chosen.length === 0) return null;
  const clear = () => {
    setChoice(new Map());
    focusDiffs();
  };
  const apply = async () => {
    if (await applyAgent(agent, { files: chosen.map(({ root, path }) => ({ root, path })) })) clear();
  };
  return (
    <div
      role="group"
      aria-label="Chosen"
      className="flex flex-none items-center gap-1.5 border-t bg-inset py-1.5 pr-3 pl-4"
    >
      <p className="min-w-0 flex-1 truncate text-small text-soft">{describeChoice(chosen)} chosen</p>
      <Button small look="quiet" onClick={clear}>
        Clear
      </Button>
      <Button small onClick={() => run("commit")}>
        Commit…
      </Button>
      {appliesToMain(agent) && chosen.every(({ hunks }) => !hunks) && (
        <Button small title="A later apply brings the rest" busy={pending !== undefined} onClick={() => void apply()}>
          Apply {count(chosen.length, "file")}
        </Button>
      )}
    </div>
  );
}

export function CommentsBar() {
  const { comments, run, focusDiffs } = usePane();
  const { remarks } = comments;
  if (remarks.length === 0) return null;
  const sent = remarks.filter(({ comment }) => comment?.sentAt).length;
  const unsent = remarks.filter(({ comment }) => comment && !comment.sentAt).length;
  const failed = remarks.filter(({ draft }) => draft && comments.failures[draft.id]).length;
  const drafts = remarks.filter(({ draft }) => draft).length - failed;
  const counts = [
    failed > 0 && `${failed} not saved`,
    unsent > 0 && count(unsent, "comment"),
    drafts > 0 && count(drafts, "draft"),
    sent > 0 && (unsent > 0 ? `${sent} sent` : `${count(sent, "comment")} sent`),
  ];
  const andRefocus = (act: () => void) => () => {
    focusDiffs();
    act();
  };
  return (
    <footer
      role="group"
      aria-label="Comments"
      className="flex h-12 flex-none items-center gap-1.5 border-t pr-3 pl-1.5"
    >
      <Button
        look="quiet"
        icon={MessageSquare}
        title="Go to the next comment"
        className="min-w-0 shrink! font-normal"
        onClick={andRefocus(() => run("next-comment"))}
      >
        <span className={clsx("truncate", failed > 0 && "text-failed")}>{counts.filter(Boolean).join(" · ")}</span>
      </Button>
      <span className="flex-1" />
      {unsent === 0 && sent > 0 ? (
        <Button look="quiet" onClick={andRefocus(comments.clearSent)}>
          Clear sent
        </Button>
      ) : (
        <Button disabled={unsent === 0} busy={comments.sending} onClick={andRefocus(comments.send)}>
          Send to agent
        </Button>
      )}
    </footer>
  );
}
