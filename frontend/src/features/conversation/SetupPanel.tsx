import { stored, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import type { Setup } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleDashed, CircleX, GitBranch, Hand, RotateCw } from "lucide-react";
import type { MouseEvent } from "react";
import { Fold } from "./Fold";
import { rootName } from "@/ui/roots";
import { SetupDetails } from "./SetupDetails";
import { describeProgress, summariseSetup } from "./setupSummary";

const looks = {
  unapproved: { Icon: Hand, colour: "text-needs-you", border: "border-needs-you/50" },
  running: { Icon: CircleDashed, colour: "text-working", border: "" },
  failed: { Icon: CircleX, colour: "text-failed", border: "border-failed/50" },
};

/** A card for as long as the setup runs or holds its agent, and then one line. */
export function SetupPanel({ agentId, number, setup }: { agentId: string; number: number; setup: Setup }) {
  const { state, root, warnings = [] } = setup;
  const checkouts = useAgent(agentId)?.checkouts ?? [];
  const badge = checkouts.length > 1 && <Badge>{rootName(root, checkouts)}</Badge>;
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
      <Fold id={`${agentId}/${number}`} icon={GitBranch} summary={summary}>
        {details}
      </Fold>
    );
  }

  const { Icon, colour, border } = looks[state];
  return (
    <section aria-label="Worktree setup" className={clsx("my-2 space-y-2.5 card p-3", border)}>
      <div className="flex items-center gap-2">
        <Icon className={colour} />
        <h2 className="font-semibold">Worktree setup</h2>
        {badge}
        <p role="status" className={clsx("ml-auto text-small", state === "running" ? "text-faint" : colour)}>
          {describeProgress(setup)}
        </p>
      </div>
      {details}
      {state !== "running" && <Answers key={state} agentId={agentId} failed={state === "failed"} />}
    </section>
  );
}

function Answers({ agentId, failed }: { agentId: string; failed: boolean }) {
  const answer = useMutation({
    mutationFn: (action: "approve" | "retry" | "skip") => stored(api().answerSetup(agentId, action)),
  });
  // The next root's commands appear in the same place, where the second half of a double click would approve them.
  const send = (action: "approve" | "retry" | "skip", { detail }: MouseEvent) => detail <= 1 && answer.mutate(action);
  return (
    <>
      <Problem error={answer.error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="min-w-40 flex-1 text-small text-soft">
          {failed ? "Retry starts from the first step." : "You are asked again if they change."}
        </p>
        <div className="flex gap-2">
          <Button busy={answer.isPending} onClick={(event) => send("skip", event)}>
            {failed ? "Continue anyway" : "Skip setup"}
          </Button>
          <Button
            look="primary"
            icon={failed ? RotateCw : undefined}
            busy={answer.isPending}
            onClick={(event) => send(failed ? "retry" : "approve", event)}
          >
            {failed ? "Retry" : "Approve and run"}
          </Button>
        </div>
      </div>
    </>
  );
}
