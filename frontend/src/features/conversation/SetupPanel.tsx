import { stored, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { Button, onSingleClick } from "@/ui/Button";
import { count } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { rootName } from "@/ui/roots";
import type { Setup } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleDashed, CircleX, FileCog, GitBranch, Hand, RotateCw } from "lucide-react";
import { Fold } from "./Fold";
import { SetupDetails } from "./SetupDetails";
import { describeLists, describeProgress, summariseSetup } from "./setupSummary";

const looks = {
  unapproved: { Icon: Hand, colour: "text-needs-you", border: "border-needs-you/50" },
  running: { Icon: CircleDashed, colour: "text-working", border: "" },
  failed: { Icon: CircleX, colour: "text-failed", border: "border-failed/50" },
};

/** A card for as long as the setup runs or holds its agent, and then one line. */
export function SetupPanel({ agentId, number, setup }: { agentId: string; number: number; setup: Setup }) {
  const { state, root, lists, warnings = [] } = setup;
  const checkouts = useAgent(agentId)?.checkouts ?? [];
  const badge = checkouts.length > 1 && !lists && <Badge>{rootName(root, checkouts)}</Badge>;
  const details = <SetupDetails agentId={agentId} number={number} setup={setup} />;

  if (state === "done" || state === "skipped" || state === "stopped") {
    const summary = (
      <>
        <span className="truncate">{summariseSetup(setup)}</span>
        {badge}
        {warnings.length > 0 && (
          <span className="flex-none text-small text-needs-you">{count(warnings.length, "warning")}</span>
        )}
      </>
    );
    return (
      <Fold id={`${agentId}/${number}`} icon={lists ? FileCog : GitBranch} summary={summary}>
        {details}
      </Fold>
    );
  }

  const { Icon, colour, border } = looks[state];
  const title = lists ? `The repository’s ${describeLists(lists)}` : "Worktree setup";
  return (
    <section data-waiting tabIndex={-1} aria-label={title} className={clsx("my-2 space-y-2.5 card p-3", border)}>
      <div className="flex items-center gap-2">
        <Icon className={colour} />
        <h2 className="font-semibold">{title}</h2>
        {badge}
        <p role="status" className={clsx("ml-auto flex-none text-small", state === "running" ? "text-faint" : colour)}>
          {describeProgress(setup)}
        </p>
      </div>
      {details}
      {state !== "running" && <Answers key={state} agentId={agentId} setup={setup} />}
    </section>
  );
}

const wordings = {
  commands: { note: "You are asked again if they change.", skip: "Skip setup", go: "Approve and run" },
  lists: { note: "You are asked again if they change.", skip: "Go on without them", go: "Approve" },
  failed: { note: "Retry starts from the first step.", skip: "Continue anyway", go: "Retry" },
};

function Answers({ agentId, setup: { state, lists, required } }: { agentId: string; setup: Setup }) {
  const answer = useMutation({
    mutationFn: (action: "approve" | "retry" | "skip") => stored(api().answerSetup(agentId, action)),
  });
  const failed = state === "failed";
  const { note, skip, go } = wordings[failed ? "failed" : lists ? "lists" : "commands"];
  return (
    <>
      <Problem error={answer.error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="min-w-40 flex-1 text-small text-soft">{required ?? note}</p>
        <div className="flex gap-2">
          {!required && (
            <Button busy={answer.isPending} onClick={onSingleClick(() => answer.mutate("skip"))}>
              {skip}
            </Button>
          )}
          <Button
            look="primary"
            icon={failed ? RotateCw : undefined}
            busy={answer.isPending}
            onClick={onSingleClick(() => answer.mutate(failed ? "retry" : "approve"))}
          >
            {go}
          </Button>
        </div>
      </div>
    </>
  );
}
