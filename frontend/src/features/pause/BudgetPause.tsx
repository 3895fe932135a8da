import { stored, updateAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { focusComposer } from "@/state/drafts";
import { updateSettings, useSettings, useToday } from "@/state/queries";
import { describeBudget, describeUnpriced, raiseBudget, spentOf, usedUpParts } from "@/ui/budget";
import { BudgetForm } from "@/ui/BudgetForm";
import { BudgetMeters } from "@/ui/BudgetMeters";
import { Button } from "@/ui/Button";
import { hasUnpriced } from "@/ui/usage";
import type { Agent, Budget } from "@sdk";
import { Gauge, Play } from "lucide-react";
import { useState } from "react";
import { Banner } from "./Banner";
import { useStep } from "./useStep";

export function BudgetPause({ agent, daily }: { agent: Agent; daily: boolean }) {
  const [choosing, setChoosing] = useState(false);
  const { take, busy, error } = useStep();
  const settings = useSettings().data;
  const today = useToday();
  const budget = daily ? settings?.dailyBudget : agent.budget;
  const usage = daily ? today : agent.usage;
  const carryOn = () => api().continueAgent(agent.id);
  const continueButton = (
    <Button look="primary" icon={Play} busy={busy} onClick={() => take(carryOn)}>
      Continue
    </Button>
  );
  const banner = { label: "Paused", icon: Gauge, error };
  const title = daily ? "Today's budget is used up" : "This agent's budget is used up";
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
      <Banner {...banner} title={`It paused at ${daily ? "the daily" : "its"} budget`} actions={continueButton}>
        <p>There is room in it again.</p>
      </Banner>
    );
  }

  const raised = raiseBudget(budget, spent);
  const raiseTo = async (next: Budget) => {
    if (daily) await updateSettings({ dailyBudget: next });
    else await updateAgent(agent.id, { budget: next });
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
          name={daily ? "The daily budget" : "This agent's budget"}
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
