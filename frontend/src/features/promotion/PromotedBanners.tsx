import { demoteLabel } from "@/state/agentFacts";
import { useAgents } from "@/state/agents";
import { demoteAgent, usePendingAction } from "@/state/operations";
import { href } from "@/state/route";
import { Button } from "@/ui/Button";
import type { Agent, Promotion } from "@sdk";
import { ArrowUpToLine } from "lucide-react";
import { useShallow } from "zustand/shallow";
import { describePromotion } from "./wording";

/** One for each promoted agent, archived ones included: the way back to the user's work is never out of sight. */
export function PromotedBanners() {
  const promoted = useAgents(
    useShallow(({ byId }) => [...byId.values()].flatMap(({ agent }) => (agent.promotion ? [agent] : []))),
  );
  return promoted.map(
    (agent) => agent.promotion && <PromotedBanner key={agent.id} agent={agent} promotion={agent.promotion} />,
  );
}

function PromotedBanner({ agent, promotion }: { agent: Agent; promotion: Promotion }) {
  const pending = usePendingAction(agent.id);
  return (
    <section
      aria-label={`Promoted: ${agent.title}`}
      className="flex flex-none items-center gap-2 border-b bg-added py-1.5 pr-3 pl-4"
    >
      <ArrowUpToLine className="text-accent" />
      <p className="min-w-0 flex-1 wrap-anywhere">
        <strong className="font-semibold">
          <a href={href({ screen: "agent", id: agent.id })} className="underline-offset-2 hover:underline">
            “<bdi>{agent.title}</bdi>”
          </a>{" "}
          is promoted.
        </strong>{" "}
        <span className="text-soft">{describePromotion(promotion)}</span>
      </p>
      <Button small busy={pending !== undefined} onClick={() => void demoteAgent(agent)}>
        {pending === "demote" ? "Demoting…" : demoteLabel(promotion)}
      </Button>
    </section>
  );
}
