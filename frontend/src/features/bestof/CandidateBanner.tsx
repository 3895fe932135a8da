import { Button } from "@/ui/Button";
import type { Agent, Candidate } from "@sdk";
import { Columns3, Trophy } from "lucide-react";
import { pickCandidate, showCandidates, useCandidates, usePendingPick } from "./candidates";

export function CandidateBanner({ agent }: { agent: Agent }) {
  return agent.candidate && <Standing agent={agent} candidate={agent.candidate} />;
}

function Standing({ agent, candidate: { number, of, picked } }: { agent: Agent; candidate: Candidate }) {
  const { all, name } = useCandidates(agent);
  const pending = usePendingPick(agent);
  const winner = all.find(({ candidate }) => candidate?.picked);
  const Icon = picked ? Trophy : Columns3;
  return (
    <section aria-label="Best-of-N" className="flex items-center gap-2 card py-1.5 pr-2 pl-3.5">
      <Icon className={picked ? "text-done" : "text-faint"} />
      <p className="min-w-0 flex-1 truncate">
        <span className="font-medium">{picked ? `Picked from ${of} candidates` : `Candidate ${number} of ${of}`}</span>
        {winner && !picked && <span className="text-soft"> · {name(winner).whole} was picked</span>}
      </p>
      <Button small onClick={() => showCandidates(agent)}>
        Show all
      </Button>
      {!winner && (
        <Button
          small
          title="Keep this one and discard the others. You can undo it"
          busy={pending !== undefined}
          onClick={() => pickCandidate(agent)}
        >
          {pending === agent.id ? "Picking…" : "Pick"}
        </Button>
      )}
    </section>
  );
}
