import { useAgentsWhere } from "@/state/agents";
import { clashSummary, openForecast } from "@/state/forecast";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import type { Agent, Clash } from "@sdk";
import { TriangleAlert } from "lucide-react";
import { useTellBoth } from "./telling";

const namedPaths = 3;

export function ForecastBanner({ agent }: { agent: Agent }) {
  return agent.clashes?.length ? <Warning key={agent.id} agent={agent} clashes={agent.clashes} /> : null;
}

function Warning({ agent, clashes }: { agent: Agent; clashes: Clash[] }) {
  const others = useAgentsWhere(({ id }) => clashes.some((clash) => clash.with === id));
  const tell = useTellBoth(agent.id);
  const paths = [...new Set(clashes.flatMap((clash) => clash.paths))];
  const only = others.length === 1 ? others[0] : undefined;
  return (
    <Banner
      label="Conflict forecast"
      icon={TriangleAlert}
      title={clashSummary(agent, (id) => others.find((other) => other.id === id)?.title)}
      error={tell.error}
      actions={
        <>
          <Button onClick={() => openForecast(agent.id)}>Show conflicts</Button>
          {only && (
            <Button
              title="Asks the newer of the two to rework its change"
              busy={tell.isPending}
              onClick={() => tell.mutate({ with: only.id })}
            >
              Tell both agents
            </Button>
          )}
        </>
      }
    >
      <p className="truncate" title={paths.join("\n")}>
        <code className="text-small">{paths.slice(0, namedPaths).join(", ")}</code>
        {paths.length > namedPaths && ` and ${count(paths.length - namedPaths, "more file")}`}
      </p>
    </Banner>
  );
}
