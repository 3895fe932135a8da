import { isUnderWay } from "@/state/agentFacts";
import { api } from "@/state/connection";
import type { PaneProps } from "@/state/panels";
import { useOnFocus } from "@/state/useOnFocus";
import { Loading } from "@/ui/Empty";
import { plainWords } from "@/ui/plainWords";
import { Problem } from "@/ui/Problem";
import { LevelIcon } from "@/ui/StatusIcon";
import type { Agent, Stated } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { Recorded } from "./Recorded";
import { useRereading } from "./useRereading";

export function Evidence({ agent, shown }: PaneProps) {
  const { data, error, refetch, isFetching } = useQuery({
    queryKey: ["evidence", agent.id],
    queryFn: () => api().evidence(agent.id),
    enabled: shown,
    staleTime: 0,
    gcTime: 60_000,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  useRereading(agent, shown && !isFetching, refetch);
  useOnFocus(() => shown && void refetch());
  return (
    <section aria-label="Evidence" className="space-y-4 border-t p-4">
      <div className="space-y-2">
        <Title title="Evidence" remark="From Spinney’s own record" />
        <Problem error={error} onRetry={() => void refetch()} />
        {data ? <Recorded agent={agent} evidence={data} /> : !error && <Loading label="Loading the evidence" />}
      </div>
      {data && <Said agent={agent} stated={data.stated} />}
    </section>
  );
}

function Title({ title, remark }: { title: string; remark: string }) {
  return (
    <div className="flex flex-wrap items-baseline gap-x-2">
      <h2 className="font-semibold">{title}</h2>
      <p className="text-small text-faint">{remark}</p>
    </div>
  );
}

function Said({ agent, stated: { summary, risks, turn = 0 } }: { agent: Agent; stated: Stated }) {
  const when = turn > 0 && turn < agent.turns ? ` in turn ${turn}` : isUnderWay(agent) ? " so far" : "";
  return (
    <section aria-label="What the agent says" className="space-y-2">
      <Title title="What the agent says" remark={`Its own words${when}, not checked`} />
      <div className="space-y-3 rounded-card border border-dashed border-line-strong px-3 py-2.5 text-soft">
        <p dir="auto" className="whitespace-pre-wrap wrap-anywhere">
          {plainWords(summary) || (isUnderWay(agent) ? "Nothing yet." : "It gave no summary.")}
        </p>
        {risks.length > 0 ? (
          <div className="space-y-1">
            <h3 className="text-small font-medium text-ink">Risks it states</h3>
            <ul aria-label="Risks it states" className="space-y-1">
              {risks.map((risk, index) => (
                <li key={index} className="flex gap-2">
                  <LevelIcon level="warning" className="mt-[3px]" />
                  <span dir="auto" className="min-w-0 wrap-anywhere">
                    {plainWords(risk)}
                  </span>
                </li>
              ))}
            </ul>
          </div>
        ) : (
          summary && <p className="text-small text-faint">It states no risks.</p>
        )}
      </div>
    </section>
  );
}
