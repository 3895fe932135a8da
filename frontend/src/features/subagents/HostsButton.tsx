import { stored } from "@/state/agents";
import { AllowedHosts } from "@/state/AllowedHosts";
import { api } from "@/state/connection";
import { isCarried } from "@/state/hostFacts";
import { useHostList } from "@/state/moving";
import { Button } from "@/ui/Button";
import { Popover } from "@/ui/Popover";
import { Problem } from "@/ui/Problem";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Server } from "lucide-react";

/** The hosts that a top agent, and all under it, may choose by themselves. */
export function HostsButton({ agent }: { agent: Agent }) {
  const hosts = useHostList();
  const allow = useMutation({
    mutationFn: (allowed: string[]) => stored(api().allowSubagentHosts(agent.id, allowed)),
    scope: { id: `subagent-hosts/${agent.id}` },
  });
  if (hosts.length === 0 || agent.parent || (agent.remote && !isCarried(agent))) return null;
  const trigger = (
    <Button small icon={Server}>
      Hosts
    </Button>
  );
  return (
    <Popover label="Hosts for subagents" align="end" trigger={trigger} className="w-72 space-y-2.5 p-3">
      <AllowedHosts
        own={agent.host}
        allowed={allow.isPending ? allow.variables : (agent.subagentHosts ?? [])}
        onChange={allow.mutate}
      />
      <p className="text-small text-faint">A host that you choose for one of its subagents or steps is added here.</p>
      <Problem error={allow.error} />
    </Popover>
  );
}
