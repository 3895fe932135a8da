import { IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import { Badge, FilePath } from "@/ui/labels";
import type { Agent, Publication, Thread } from "@sdk";
import clsx from "clsx";
import { ChevronRight, FileDiff, GitPullRequest } from "lucide-react";
import { useState } from "react";
import { CommentView } from "./ForgeText";
import { showPanel } from "./panels";
import { ReplyBox } from "./ReplyBox";
import { quoteOf } from "./threadQuote";

interface ThreadCardProps {
  agent: Agent;
  publication: Publication;
  thread: Thread;
  /** Where it is drawn in a diff: under its line, or above a file that does not show the line. */
  inDiff?: "line" | "file";
}

/** The comments on one line of a pull request. A resolved thread starts folded. */
export function ThreadCard({ agent, publication, thread, inDiff }: ThreadCardProps) {
  const { id, resolved, outdated, comments, place } = thread;
  const { path, line } = place ?? thread;
  const { root, pullRequest } = publication;
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? !resolved;
  return (
    <article
      aria-label={`Thread on ${path}${line ? `, line ${line}` : ""}`}
      className={clsx("divide-y overflow-clip card", inDiff && "max-w-3xl")}
    >
      <div className="flex h-8 items-center pr-1">
        <button
          type="button"
          aria-expanded={open}
          className="flex h-full min-w-0 flex-1 items-center gap-1.5 rounded-lg pr-1 pl-2.5 text-left text-small -outline-offset-2"
          onClick={() => choose(!open)}
        >
          <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
          {inDiff ? (
            <span className="truncate text-soft">
              Pull request #{pullRequest?.number}
              {inDiff === "file" && line > 0 && ` · line ${line}`}
            </span>
          ) : (
            <span className="flex min-w-0">
              <FilePath path={path} />
              {line > 0 && <code className="flex-none text-faint">:{line}</code>}
            </span>
          )}
          {resolved && <Badge>Resolved</Badge>}
          {outdated && <Badge title="The line has changed since">Outdated</Badge>}
          {!open && <span className="ml-auto flex-none text-faint">{count(comments.length, "comment")}</span>}
        </button>
        {inDiff ? (
          <IconButton
            small
            icon={GitPullRequest}
            label="Go to the pull request"
            onClick={() => showPanel(agent.id, "pull", { action: "focus", root })}
          />
        ) : (
          place && (
            <IconButton
              small
              icon={FileDiff}
              label="Show in the changes"
              onClick={() => showPanel(agent.id, "changes", { root, path, line: thread.side === "new" ? line : 0 })}
            />
          )
        )}
      </div>
      {open && inDiff !== "line" && <Quote hunk={thread.hunk} />}
      {open && (
        <div className="space-y-3 p-3">
          {comments.map((comment) => (
            <CommentView key={comment.id} comment={comment} />
          ))}
          <ReplyBox agent={agent} publication={publication} thread={id} inDiff={inDiff !== undefined} />
        </div>
      )}
    </article>
  );
}

const lineLooks = {
  added: { sign: "+", wash: "bg-added" },
  removed: { sign: "-", wash: "bg-removed" },
  same: { sign: " ", wash: "text-soft" },
};

function Quote({ hunk }: { hunk: string | undefined }) {
  const lines = quoteOf(hunk);
  if (lines.length === 0) return null;
  return (
    <div className="bg-page font-mono text-small/5 [tab-size:4]">
      {lines.map(({ kind, text }, index) => (
        <p key={index} className={clsx("overflow-hidden px-3 text-ellipsis whitespace-pre", lineLooks[kind].wash)}>
          <span className="pr-2 text-faint select-none">{lineLooks[kind].sign}</span>
          {text}
        </p>
      ))}
    </div>
  );
}
