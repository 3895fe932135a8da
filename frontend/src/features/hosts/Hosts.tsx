import { refreshHosts, showHostDialog, useHosts } from "@/state/hosts";
import { useSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { ApiError } from "@sdk";
import { Plus, Server } from "lucide-react";
import { useEffect } from "react";
import { HostCard } from "./HostCard";

export function Hosts() {
  const { data, error, isPending } = useHosts();
  const broken = useSettings().data?.error;
  useEffect(() => void refreshHosts(), []); // no event says how many agents a host has
  const none = data?.hosts.length === 0 && !broken;
  const add = (
    <Button
      small={!none}
      look={none ? "primary" : "plain"}
      icon={Plus}
      onClick={() => showHostDialog({ kind: "edit" })}
    >
      Add a host
    </Button>
  );
  if (none) {
    return (
      <Empty icon={Server} title="Run agents on other machines" action={add}>
        An agent on a host keeps working while this machine is closed, and comes back with all its work. Any machine
        that you can reach with ssh will do, and so will a Kubernetes cluster.
      </Empty>
    );
  }
  return (
    <Section title="Hosts" action={add}>
      <Problem error={error} onRetry={() => void refreshHosts()} />
      <Problem error={data?.hosts.length === 0 && broken && new ApiError(broken)} />
      {isPending && <Loading label="Reading the hosts" />}
      <div className="space-y-3">
        {data?.hosts.map((host) => (
          <HostCard key={host.name} host={host} />
        ))}
      </div>
      <p className="pt-1 text-small text-faint">
        Your harnesses, providers, limits, rules and approvals hold on every host. A key or a token goes only to a host
        that you send it to.
      </p>
    </Section>
  );
}
