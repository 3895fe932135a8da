import { updateAgent } from "@/state/agents";
import { useSettings } from "@/state/queries";
import { boundedParts, describeUnpriced, formatTokens, spentOf } from "@/ui/budget";
import { BudgetForm } from "@/ui/BudgetForm";
import { BudgetMeters } from "@/ui/BudgetMeters";
import { Button } from "@/ui/Button";
import { formatDuration } from "@/ui/format";
import { describeCost, hasUnpriced, isSpent, totalTokens, treeUsage } from "@/ui/usage";
import type { Agent } from "@sdk";
import { useState, type ReactNode } from "react";

export function Section({ title, aside, children }: { title: string; aside: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-2 px-3.5 py-3">
      <div className="flex h-5 items-center justify-between gap-2">
        <h2 className="font-semibold">{title}</h2>
        <span className="flex text-soft tabular-nums">{aside}</span>
      </div>
      {children}
    </section>
  );
}

export function Spending({ agent }: { agent: Agent }) {
  const usage = treeUsage(agent);
  const tokens = `${formatTokens(usage.inputTokens)} in, ${formatTokens(usage.outputTokens)} out`;
  const shares = agent.subagentUsage
    ? [
        ["This agent", describeCost(agent.usage)],
        ["Its subagents", describeCost(agent.subagentUsage)],
      ]
    : [];
  const figures = [
    ...shares,
    ["Tokens", totalTokens(usage) === 0 && isSpent(usage) ? "Unknown" : tokens],
    ["Turns", usage.turns],
    ["Time working", formatDuration(usage.seconds * 1000)],
  ];
  return (
    <Section title="Cost" aside={describeCost(usage)}>
      <dl className="text-small text-soft">
        {figures.map(([name, figure]) => (
          <div key={name} className="flex justify-between">
            <dt>{name}</dt>
            <dd className="tabular-nums">{figure}</dd>
          </div>
        ))}
      </dl>
      {usage.costUsd !== undefined && hasUnpriced(usage) && (
        <p className="text-small text-faint">No cost was reported for part of this work.</p>
      )}
    </Section>
  );
}

export function AgentBudget({ agent }: { agent: Agent }) {
  const { id, budget, capabilities } = agent;
  const usage = treeUsage(agent);
  const [editing, setEditing] = useState(false);
  const unpriced = useSettings().data?.unpriced;
  const note = unpriced && describeUnpriced(unpriced, capabilities, usage);
  const bounded = boundedParts(budget).length > 0;
  const change = (
    <Button small look="quiet" className="-mr-2" aria-expanded={editing} onClick={() => setEditing(!editing)}>
      {editing ? "Cancel" : bounded ? "Change" : "Set a budget"}
    </Button>
  );
  return (
    <Section title="Budget" aside={change}>
      {bounded && (
        <div className="space-y-0.5 text-small">
          <BudgetMeters budget={budget} spent={spentOf(usage, unpriced)} />
        </div>
      )}
      {editing ? (
        <BudgetForm
          autoFocus
          name="This agent's budget"
          budget={budget}
          note={note}
          submitLabel="Save"
          onSubmit={(next) => updateAgent(id, { budget: next }).then(() => setEditing(false))}
        />
      ) : (
        <p className="text-small text-faint">{budget.usd && note ? note : describeLimit(agent, bounded)}</p>
      )}
    </Section>
  );
}

function describeLimit({ parent, subagentUsage }: Agent, bounded: boolean): string {
  if (!bounded) return parent ? "It has none of its own, and counts towards its parent's." : "No limit is set.";
  return subagentUsage
    ? "It and its subagents pause at the first limit that they reach together."
    : "It pauses at the first limit that it reaches.";
}
