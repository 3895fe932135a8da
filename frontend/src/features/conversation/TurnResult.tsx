import { stored, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { openHostCheck } from "@/state/hosts";
import { href } from "@/state/route";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { Problem, ProblemDetails } from "@/ui/Problem";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Result } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { CirclePause, Play } from "lucide-react";
import { Fold } from "./Fold";
import { describePausedEnding, describeResult, offersContinue } from "./result";
import { TurnActions } from "./TurnActions";

export function TurnResult({ agentId, turn, result }: { agentId: string; turn: number; result: Result }) {
  const agent = useAgent(agentId);
  const resume = useMutation({ mutationFn: () => stored(api().continueAgent(agentId)) });
  const { status, error, inputTokens, outputTokens } = result;
  const canContinue = agent && offersContinue(agent, turn, result);
  const paused = describePausedEnding(result);
  // The banner above the composer tells of a pause that still holds.
  const inBanner = agent?.pause && agent.turns === turn;
  const failure = paused && !canContinue ? undefined : error;
  const continueButton = canContinue && (
    <Button
      look={error ? "primary" : "plain"}
      small={!error}
      icon={Play}
      disabled={resume.isPending}
      onClick={() => resume.mutate()}
    >
      Continue
    </Button>
  );
  const tokens = [
    inputTokens !== undefined && `${count(inputTokens, "token")} in`,
    outputTokens !== undefined && `${count(outputTokens, "token")} out`,
  ];
  const harnessNotReady = error?.code === "harness_login" || error?.code === "harness_missing";

  return (
    <div className="space-y-2 py-1.5">
      {paused && error && !failure && !inBanner && (
        <Fold id={`${agentId}/${turn}/pause`} icon={CirclePause} summary={paused}>
          <ProblemDetails problem={error} />
        </Fold>
      )}
      {failure && (
        <section aria-label="Why the turn ended" className="space-y-2 card p-3">
          <h2 className="flex items-center gap-2 font-semibold">
            <StatusIcon status={status} />
            {paused ?? (status === "interrupted" ? "This turn was interrupted" : "This turn failed")}
          </h2>
          <div className="pl-[22px] text-soft">
            <ProblemDetails problem={failure} />
          </div>
          {canContinue && (
            <div className="flex items-center justify-end gap-3">
              {harnessNotReady && agent.remote && (
                <Button onClick={() => openHostCheck(agent.host, agent.harness)}>Fix {agent.host}…</Button>
              )}
              {harnessNotReady && !agent.remote && (
                <a
                  href={href({ screen: "settings", tab: "harnesses" })}
                  className="text-soft underline underline-offset-2"
                >
                  Set up harnesses
                </a>
              )}
              {continueButton}
            </div>
          )}
        </section>
      )}
      <div className="@container flex h-6 items-center gap-2 text-small text-faint">
        <span title={tokens.filter(Boolean).join(", ")} className="truncate">
          Turn {turn} · {describeResult(result)}
        </span>
        <span className="flex-1 border-t" />
        {!error && continueButton}
        <TurnActions agentId={agentId} turn={turn} />
      </div>
      <Problem error={resume.error} />
    </div>
  );
}
