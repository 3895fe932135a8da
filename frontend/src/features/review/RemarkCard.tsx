import { useInActiveTile } from "@/state/tiles";
import { Button } from "@/ui/Button";
import { GrowingField } from "@/ui/GrowingField";
import { Badge, FilePath } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { isPlain, sendsMessage } from "@/ui/typing";
import type { Comment } from "@sdk";
import clsx from "clsx";
import { useEffect, useRef, type KeyboardEvent } from "react";
import { setDraftText, useDraftText } from "./commentDrafts";
import { describeRange } from "./cursor";
import { usePane } from "./pane";
import type { Remark } from "./remarks";

export function RemarkCard({ remark, named }: { remark: Remark; named?: boolean }) {
  const { path, range, quote, under, comment, draft } = remark;
  return (
    <article
      aria-label={`Comment on ${path}, ${describeRange(range).toLowerCase()}`}
      className={clsx("max-w-3xl space-y-1 rounded-lg border px-3 pt-2 pb-1.5", !comment?.sentAt && "bg-raised")}
    >
      {named && <FilePath path={path} />}
      {!under && quote && (
        <pre className="line-clamp-6 border-l-2 border-line-strong pl-2 text-small whitespace-pre-wrap text-soft wrap-anywhere">
          {quote}
        </pre>
      )}
      {draft ? <Editor remark={remark} id={draft.id} /> : comment && <Saved remark={remark} comment={comment} />}
    </article>
  );
}

function Saved({ remark, comment }: { remark: Remark; comment: Comment }) {
  const { comments, focusDiffs } = usePane();
  const remove = () => {
    comments.remove(comment);
    focusDiffs();
  };
  return (
    <>
      <p dir="auto" className="whitespace-pre-wrap wrap-anywhere">
        {comment.text}
      </p>
      <div className="-mr-2 flex flex-wrap items-center text-small text-faint *:font-normal">
        <p className="mr-1.5">
          {describeRange(remark.range)} · {comment.sentAt ? "sent" : "not sent yet"}
        </p>
        {comment.outdated && (
          <Badge urgent title="Its lines have changed since it was written">
            Outdated
          </Badge>
        )}
        <span className="flex-1" />
        {!comment.sentAt && (
          <Button small look="quiet" onClick={() => comments.edit(remark)}>
            Edit
          </Button>
        )}
        <Button small look="quiet" onClick={remove}>
          Delete
        </Button>
      </div>
    </>
  );
}

/** Enter saves. Escape leaves the box, which stays if anything was typed in it. */
function Editor({ remark, id }: { remark: Remark; id: string }) {
  const { comments, focusDiffs } = usePane();
  const text = useDraftText(id);
  const field = useRef<HTMLTextAreaElement>(null);
  const [active, saving, empty] = [comments.writing === id, comments.saving.has(id), text.trim() === ""];
  const inActiveTile = useInActiveTile();
  useEffect(() => {
    const element = field.current;
    // The box is mounted again whenever its line moves, and must not take the focus from outside the diffs.
    const focused = document.activeElement;
    if (!active || !inActiveTile || !element || focused === element || !focused?.contains(element)) return;
    element.focus({ preventScroll: true });
    element.setSelectionRange(element.value.length, element.value.length);
  }, [active, inActiveTile]);

  const leave = (then?: (remark: Remark) => void) => {
    comments.setWriting(undefined);
    focusDiffs();
    then?.(remark);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && isPlain(event.nativeEvent)) {
      event.preventDefault();
      leave(empty || text === remark.comment?.text ? comments.discard : undefined);
    } else if (sendsMessage(event.nativeEvent)) {
      event.preventDefault();
      if (!empty) leave(comments.save);
    }
  };
  return (
    <>
      <GrowingField
        ref={field}
        aria-label="Comment"
        data-writing={active || undefined}
        placeholder="What should the agent change?"
        dir="auto"
        rows={2}
        readOnly={saving}
        value={text}
        onChange={(event) => setDraftText(id, event.target.value)}
        onFocus={() => comments.setWriting(id)}
        onKeyDown={onKeyDown}
        className="field mt-1 max-h-60"
      />
      <Problem error={comments.failures[id]} />
      <div className="flex items-center gap-1.5 py-1">
        <p className="min-w-0 flex-1 truncate text-small text-faint">
          {describeRange(remark.range)}
          <span className="@max-sm:hidden"> · draft</span>
          <span className="@max-xl:hidden"> · Shift+Enter adds a line</span>
        </p>
        <Button small look="quiet" onClick={() => leave(comments.discard)}>
          Cancel
        </Button>
        <Button small look="primary" disabled={empty} busy={saving} onClick={() => leave(comments.save)}>
          {remark.comment ? "Save" : "Add comment"}
        </Button>
      </div>
    </>
  );
}

/** Comments on files that this scope or the filter leaves out. */
export function OtherRemarks() {
  const { comments, byId } = usePane();
  const others = comments.remarks.filter(({ fileId }) => !byId.has(fileId));
  if (others.length === 0) return null;
  return (
    <section aria-label="Comments on other files" className="space-y-2 p-4">
      <h3 className="text-small font-medium text-faint">Comments on other files</h3>
      {others.map((remark) => (
        <RemarkCard key={remark.id} remark={remark} named />
      ))}
    </section>
  );
}
