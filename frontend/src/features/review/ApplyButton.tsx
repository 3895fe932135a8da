import { applyAgent, usePendingAction } from "@/state/operations";
import { Button } from "@/ui/Button";
import type { Agent } from "@sdk";

export function ApplyButton({ agent, disabled }: { agent: Agent; disabled: boolean }) {
  const pending = usePendingAction(agent.id);
  return (
    <Button
      title="Merge these changes into your main checkout as uncommitted edits"
      disabled={disabled || pending !== undefined}
      onClick={() => void applyAgent(agent)}
    >
      {pending === "apply" ? "Applying…" : "Apply"}
    </Button>
  );
}
