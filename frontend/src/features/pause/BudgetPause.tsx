import { stored, updateAgent, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { focusComposer } from "@/state/drafts";
import { updateSettings, useSettings, useToday } from "@/state/queries";
import { Banner } from "@/ui/Banner";
import { describeBudget, describeUnpriced, raiseBudget, spentOf, usedUpParts } from "@/ui/budget";
import { BudgetForm } from "@/ui/BudgetForm";
import { BudgetMeters } from "@/ui/BudgetMeters";
import { Button } from "@/ui/Button";
import { hasUnpriced, treeUsage } from "@/ui/usage";
import type { Agent, Budget } from "@sdk";
import { Gauge, Play } from "lucide-react";
import { useState } from "react";
import { useStep } from "./useStep";

export function BudgetPause({ agent, daily }: { agent: Agent; daily: boolean }) {
  const [choosing, setChoosing] = useState(false);
  const { take, busy, error } = useStep();
  const settings = useSettings().data;
  const today = useToday();
  // Continuing the agent whose budget it is continues all that it holds.
  const owner = useAgent(agent.pause?.budgetOf) ?? agent;
  const budget = daily ? settings?.dailyBudget : owner.budget;
  const usage = daily ? today : treeUsage(owner);
  const carryOn = () => api().continueAgent(owner.id);
  const name = owner === agent ? "This agent's budget" : `The budget of “${owner.title}”`;
  const continueButton = (
    <Button look="primary" icon={Play} busy={busy} onClick={() => take(carryOn)}>
      Continue
    </Button>
  );
  const banner = { label: "Paused", icon: Gauge, error };
  const title = daily ? "Today's budget is used up" : `${name} is used up`;
  if (!settings || !budget || !usage) {
    return (
      <Banner {...banner} title={title} actions={continueButton}>
        <p>{agent.error?.message}</p>
      </Banner>
    );
  }

  const spent = spentOf(usage, settings.unpriced);
  const usedUp = usedUpParts(budget, spent);
  if (usedUp.length === 0) {
    return (
      <Banner
        {...banner}
        title={`It paused at ${daily ? "the daily" : owner === agent ? "its" : "a shared"} budget`}
        actions={continueButton}
      >
        <p>There is room in it again.</p>
      </Banner>
    );
  }

  const raised = raiseBudget(budget, spent);
  const raiseTo = async (next: Budget) => {
    if (daily) await updateSettings({ dailyBudget: next });
    else await updateAgent(owner.id, { budget: next });
    return carryOn();
  };
  const countsStandIn = usedUp.includes("usd") && hasUnpriced(usage);
  const actions = (
    <>
      <Button onClick={() => setChoosing(true)}>Other limits…</Button>
      <Button look="primary" busy={busy} onClick={() => take(() => raiseTo(raised))}>
        {usedUp.length > 1 ? "Raise them" : `Raise to ${describeBudget(raised, usedUp)}`} and continue
      </Button>
    </>
  );
  return (
    <Banner {...banner} title={title} actions={!choosing && actions}>
      <p>
        {daily
          ? "It is for all agents together, and starts afresh at midnight. A raise holds for every day."
          : owner.subagentUsage
            ? "It covers the subagents too. Their conversations, files and queues are kept."
            : "Its conversation, files and queue are kept."}
        {usedUp.length > 1 && !choosing && ` The new limits would be ${describeBudget(raised, usedUp)}.`}
      </p>
      <div className="space-y-0.5 text-small">
        <BudgetMeters budget={budget} spent={spent} />
        {countsStandIn && (
          <p className="text-faint">
            {describeUnpriced(settings.unpriced, daily ? undefined : agent.capabilities, usage)}
          </p>
        )}
      </div>
      {choosing && (
        <BudgetForm
          autoFocus
          name={daily ? "The daily budget" : name}
          budget={raised}
          submitLabel="Save and continue"
          onSubmit={(next) => stored(raiseTo(next)).then(focusComposer)}
          onCancel={() => {
            setChoosing(false);
            focusComposer();
          }}
        />
      )}
    </Banner>
  );
}
