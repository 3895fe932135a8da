import { ArtifactsButton } from "@/state/artifacts/ArtifactsButton";
import { CommentView, ForgeText } from "@/state/ForgeText";
import { withoutMarks } from "@/state/pullFacts";
import { ReplyBox } from "@/state/ReplyBox";
import { ThreadCard } from "@/state/ThreadCard";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { useSize } from "@/ui/useSize";
import type { Agent, Publication, PullRequest } from "@sdk";
import clsx from "clsx";
import { Check, CircleSlash, Diff, Eye } from "lucide-react";
import { useState } from "react";
import { Part } from "./Part";
import { sortThreads, timelineOf } from "./timeline";

interface ActivityProps {
  agent: Agent;
  publication: Publication;
  pull: PullRequest;
}

/** Parsing hundreds of comments at once would hold the window up. */
const pageSize = 20;

export function Threads({ agent, publication, pull: { threads } }: ActivityProps) {
  const [limit, setLimit] = useState(pageSize);
  if (threads.length === 0) return null;
  const resolved = threads.filter((thread) => thread.resolved).length;
  const counts = [resolved < threads.length && `${threads.length - resolved} open`, resolved && `${resolved} resolved`];
  return (
    <Part title="Threads" note={counts.filter(Boolean).join(" · ")}>
      {sortThreads(threads)
        .slice(0, limit)
        .map((thread) => (
          <ThreadCard key={thread.id} agent={agent} publication={publication} thread={thread} />
        ))}
      {threads.length > limit && (
        <Button small onClick={() => setLimit(limit + pageSize)}>
          Show more ({threads.length - limit} left)
        </Button>
      )}
    </Part>
  );
}

const verdicts = {
  approved: { words: "approved", Icon: Check, colour: "text-done" },
  changes_requested: { words: "asked for changes", Icon: Diff, colour: "text-needs-you" },
  commented: { words: "reviewed", Icon: Eye, colour: "text-faint" },
  dismissed: { words: "review dismissed", Icon: CircleSlash, colour: "text-faint" },
};

/** The description, and then all that was said of the whole. */
export function Activity({ agent, publication, pull }: ActivityProps) {
  const [limit, setLimit] = useState(pageSize);
  const said = timelineOf(pull);
  return (
    <Part
      title="Discussion"
      note={said.length > 0 && count(said.length, "comment")}
      action={<ArtifactsButton agentId={agent.id} label="Attach artifacts…" />}
    >
      <div className="divide-y card">
        <Description text={pull.body} />
        {said.length > limit && (
          <div className="p-1.5">
            <Button small look="quiet" onClick={() => setLimit(limit + pageSize)}>
              Show earlier ({said.length - limit} left)
            </Button>
          </div>
        )}
        {said.slice(-limit).map((comment) => {
          const verdict = comment.verdict && verdicts[comment.verdict];
          return (
            <article
              key={comment.id}
              aria-label={`${verdict ? "Review" : "Comment"} by ${comment.author}`}
              className="p-3"
            >
              <CommentView comment={comment}>
                {verdict && (
                  <span className={clsx("flex flex-none items-center gap-1 text-small", verdict.colour)}>
                    <verdict.Icon className="size-3" />
                    {verdict.words}
                  </span>
                )}
              </CommentView>
            </article>
          );
        })}
        <div className="p-3">
          <ReplyBox agent={agent} publication={publication} />
        </div>
      </div>
    </Part>
  );
}

const foldedHeight = 200;

function Description({ text }: { text: string }) {
  const [measure, size] = useSize();
  const [open, setOpen] = useState(false);
  const long = (size?.height ?? 0) > foldedHeight + 40;
  return (
    <article aria-label="Description" className="space-y-2 p-3">
      <div
        style={{ maxHeight: long && !open ? foldedHeight : undefined }}
        className={clsx(long && !open && "overflow-clip mask-b-from-80%")}
        onFocus={() => setOpen(true)}
      >
        <div ref={measure}>
          {withoutMarks(text) ? <ForgeText text={text} /> : <p className="text-faint">It has no description.</p>}
        </div>
      </div>
      {long && (
        <Button small aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Show less" : "Show all"}
        </Button>
      )}
    </article>
  );
}
