import { navigate } from "@/state/route";
import { Button, IconButton } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { PaneBoundary } from "@/ui/PaneBoundary";
import { Problem } from "@/ui/Problem";
import type { Agent } from "@sdk";
import { ArrowLeft, GitCompareArrows, Table2, Undo2 } from "lucide-react";
import { lazy, Suspense, useEffect, useRef, useState } from "react";
import { undoPick, useBestOf, useCandidates, usePendingPick } from "./candidates";
import { CandidateTable } from "./CandidateTable";

const Comparison = lazy(() => import("./Comparison"));

export function BestOfScreen({ agent }: { agent: Agent }) {
  const { all, name } = useCandidates(agent);
  const { data, error, refetch } = useBestOf(agent, all);
  const pending = usePendingPick(agent);
  const [comparing, setComparing] = useState(false);
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);

  const winner = all.find(({ candidate }) => candidate?.picked);
  return (
    <div className="@container flex min-w-0 flex-1 flex-col">
      <header className="pane-header pl-2">
        <IconButton
          icon={ArrowLeft}
          label="Back to the agent"
          onClick={() => navigate({ screen: "agent", id: (winner ?? agent).id })}
        />
        <h1 ref={heading} dir="auto" tabIndex={-1} className="truncate text-prose font-semibold outline-none">
          {agent.title}
        </h1>
        <span className="flex-1 text-small whitespace-nowrap text-faint">Best of {agent.candidate?.of}</span>
        {winner && (
          <Button
            icon={Undo2}
            title="Bring the other candidates back"
            busy={pending !== undefined}
            onClick={() => {
              heading.current?.focus();
              undoPick(winner);
            }}
          >
            Undo the pick
          </Button>
        )}
        <Button icon={comparing ? Table2 : GitCompareArrows} onClick={() => setComparing(!comparing)}>
          {comparing ? "Show the table" : "Compare two"}
        </Button>
      </header>
      {comparing ? (
        <PaneBoundary name="the comparison">
          <Suspense fallback={<Loading label="Loading the comparison" />}>
            <Comparison all={all} name={name} />
          </Suspense>
        </PaneBoundary>
      ) : (
        <div className="flex-1 space-y-3 overflow-y-auto p-4 @3xl:px-7 @3xl:py-6">
          <Problem error={error} onRetry={() => void refetch()} />
          <CandidateTable all={all} name={name} results={data?.candidates} />
          <p className="px-0.5 text-small text-faint">
            {winner
              ? `Nothing was merged. Review ${name(winner).whole} to apply, promote or land its work.`
              : "Pick keeps one and discards the rest, and you can undo it. Nothing is merged until you say so."}
          </p>
        </div>
      )}
    </div>
  );
}
