import { useAgentsWhere } from "@/state/agents";
import { Empty, Loading } from "@/ui/Empty";
import { Page, Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { PlaneLanding } from "lucide-react";
import { LandingRow } from "./LandingRow";
import { useLandings } from "./landings";
import { isReady } from "./ready";
import { ReadyAgents } from "./ReadyAgents";
import { isPending } from "./wording";

export function Landing() {
  const { data: landings = [], error, isPending: loading, refetch } = useLandings();
  const latest = new Map(landings.map((landing) => [landing.agent, landing]));
  const ready = useAgentsWhere((agent) => isReady(agent, latest.get(agent.id)?.state)).toSorted(
    (a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt),
  );
  const section = (title: string, members: typeof landings) =>
    members.length > 0 && (
      <Section title={title}>
        <ol className="divide-y card">
          {members.map((landing) => (
            <LandingRow key={landing.id} landing={landing} latest={latest.get(landing.agent) === landing} />
          ))}
        </ol>
      </Section>
    );
  const empty = landings.length + ready.length === 0;
  return (
    <Page title="Landing queue">
      {loading && <Loading label="Loading the landing queue" />}
      <Problem error={error} onRetry={() => void refetch()} />
      {!loading && !error && empty && (
        <Empty icon={PlaneLanding} title="Nothing to land yet">
          When an agent finishes in a worktree, land it here. Its base branch moves only once the combined tree passes
          your checks.
        </Empty>
      )}
      {!loading && !empty && (
        <div className="space-y-5">
          <p className="text-soft">
            Each agent is merged onto the newest commit and checked before its base branch moves. One that fails is sent
            back with the log, and the others go on.
          </p>
          {section("In the queue", landings.filter(isPending))}
          {ready.length > 0 && <ReadyAgents agents={ready} />}
          {section("Finished", landings.filter((landing) => !isPending(landing)).reverse())}
        </div>
      )}
    </Page>
  );
}
