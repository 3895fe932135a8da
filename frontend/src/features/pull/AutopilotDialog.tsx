import { useAgent } from "@/state/agents";
import { startAutopilot, useOpenAutopilot, type OpenAutopilot } from "@/state/autopilot";
import { setDraft, useDraft } from "@/state/drafts";
import { ForgeProblem } from "@/state/ForgeProblem";
import { useSettings } from "@/state/queries";
import { amountText } from "@/ui/budget";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { GrowingField } from "@/ui/GrowingField";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Navigation } from "lucide-react";
import { useState } from "react";
import { limitLabels, parseLimits, type TypedLimits } from "./autopilotFacts";

export function AutopilotOverlay() {
  const open = useOpenAutopilot((state) => state.open);
  const agent = useAgent(open?.agentId);
  return open && agent && <AutopilotDialog key={agent.id} agent={agent} open={open} />;
}

const fields = ["rounds", "usd", "tokens", "minutes"] as const;

function AutopilotDialog({ agent, open }: { agent: Agent; open: OpenAutopilot }) {
  const { autopilot: last, pullRequests = [] } = agent;
  const usualRounds = useSettings().data?.autopilotMaxRounds;
  const [typed, setTyped] = useState<TypedLimits>({
    rounds: amountText(last?.maxRounds),
    usd: amountText(last?.budget.usd),
    tokens: amountText(last?.budget.tokens),
    minutes: amountText(last?.budget.minutes),
  });
  const noteKey = `${agent.id}.autopilot`;
  const kept = useDraft(noteKey);
  const [note, setNote] = useState(open.note || kept);
  const start = useMutation({
    mutationFn: async () => startAutopilot(agent, { ...parseLimits(typed), note: note.trim() || undefined }),
    onSuccess: () => open.close(true),
  });
  const submit = () => start.isPending || start.mutate();
  const opensFirst = !pullRequests.some(({ state }) => state === "open");
  return (
    <Dialog
      title="Start autopilot"
      description={`${opensFirst ? "It pushes and opens the pull request. Then, when" : "When"} CI fails, a reviewer comments or the base conflicts, it gives the agent the facts, pushes the fix and replies in your name.`}
      busy={start.isPending}
      onClose={() => open.close(false)}
      onSubmit={submit}
      actions={
        <>
          <Button onClick={() => open.close(false)}>Cancel</Button>
          <Button type="submit" look="primary" icon={Navigation} busy={start.isPending}>
            {start.isPending ? "Starting…" : "Start autopilot"}
          </Button>
        </>
      }
    >
      <label className="block space-y-1">
        <span className="block text-small text-soft">Your instructions for each round</span>
        <GrowingField
          rows={2}
          placeholder="Optional, such as: Do not change the public API"
          value={note}
          onChange={({ target: { value } }) => {
            setNote(value);
            setDraft(noteKey, value);
          }}
          className="field max-h-40"
        />
      </label>
      <div role="group" aria-label="It stops at" className="grid grid-cols-4 gap-2 tabular-nums">
        {fields.map((field) => (
          <Field
            key={field}
            label={limitLabels[field]}
            placeholder={field === "rounds" ? amountText(usualRounds) : "No limit"}
            value={typed[field] ?? ""}
            onChange={(text) => setTyped({ ...typed, [field]: text })}
          />
        ))}
      </div>
      <p className="text-small text-faint">
        It stops at the first of these limits. It never merges or force-pushes, and heeds only people with write access.
        {agent.remote && ` It runs on ${agent.host}, also while this machine is off.`}
      </p>
      <ForgeProblem
        agent={agent}
        error={start.isIdle ? open.error : start.error}
        onRetry={submit}
        remedies={{ retry: undefined }}
      />
    </Dialog>
  );
}
