import { isInTurn } from "@/state/agentFacts";
import { agentMenu } from "@/state/agentMenu";
import { stored, useAgentsWhere } from "@/state/agents";
import { api } from "@/state/connection";
import { canMergeIntoParent, openMerge } from "@/state/gather";
import type { PaneProps } from "@/state/panels";
import { useHarness } from "@/state/queries";
import { href } from "@/state/route";
import { Button, IconButton } from "@/ui/Button";
import { Menu } from "@/ui/Menu";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { StatusIcon } from "@/ui/StatusIcon";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Plus, ScanSearch } from "lucide-react";
import { open } from "./dialogs";
import { canHaveSubagents, describeSubagent, hasWorkToMerge } from "./facts";
import { HostsButton } from "./HostsButton";
import { startSubagent, useDefinitions } from "./queries";
import { Tasks } from "./Tasks";

/** The rest of an agent's Plan tab. The steps of its plan are shown above, in the graph. */
export function Subagents({ agent, shown }: PaneProps) {
  const children = useAgentsWhere(({ parent, subagent, archived }) => {
    return parent === agent.id && !subagent?.step && (!archived || agent.archived);
  }).toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const canStart = canHaveSubagents(agent);
  const definitions = useDefinitions({ agent: agent.id }, shown && canStart);
  const reviewers = definitions.data?.definitions.filter(({ readOnly }) => readOnly) ?? [];
  const review = useMutation({ mutationFn: (definition: string) => startSubagent(agent.id, { definition }) });
  const actions = canStart && (
    <div className="flex gap-1.5">
      <HostsButton agent={agent} />
      {reviewers.length > 0 && (
        <Menu
          groups={() => [
            reviewers.map(({ name }) => ({ label: name, icon: ScanSearch, run: () => review.mutate(name) })),
          ]}
        >
          <Button small icon={ScanSearch} busy={review.isPending}>
            Review with
          </Button>
        </Menu>
      )}
      <Button small icon={Plus} onClick={() => open({ kind: "start", parent: agent })}>
        Start…
      </Button>
    </div>
  );
  return (
    <div className="space-y-6 border-t p-4">
      {(canStart || children.length > 0) && (
        <Section title="Subagents" action={actions}>
          <Problem error={review.error ?? definitions.error} />
          {children.length === 0 ? (
            <p className="text-soft">
              {agent.plan ? "None outside the plan." : "None yet."} The agent can start its own, and so can you.
            </p>
          ) : (
            <ul className="divide-y card">
              {children.map((child) => (
                <SubagentRow key={child.id} agent={child} />
              ))}
            </ul>
          )}
        </Section>
      )}
      <Tasks key={agent.id} agent={agent} />
    </div>
  );
}

function SubagentRow({ agent }: { agent: Agent }) {
  const { id, title, status } = agent;
  const line = describeSubagent(agent, useHarness(agent.harness)?.label);
  return (
    <li className="flex items-center gap-1.5 py-2 pr-2 pl-3">
      <StatusIcon status={status} className="mt-[3px] mr-0.5 self-start" />
      <div className="min-w-0 flex-1">
        <a href={href({ screen: "agent", id })} className="block truncate font-medium hover:underline">
          {title}
        </a>
        <p title={line} className="truncate text-small text-soft">
          {line}
        </p>
      </div>
      {isInTurn(agent) ? (
        <Button
          small
          aria-label={`Stop ${title}`}
          onClick={() => toastOnFailure("Could not stop the subagent", stored(api().stopAgent(id)))}
        >
          Stop
        </Button>
      ) : (
        canMergeIntoParent(agent) &&
        hasWorkToMerge(agent) && (
          <Button small aria-label={`Merge ${title}`} onClick={() => openMerge(id)}>
            Merge…
          </Button>
        )
      )}
      <Menu groups={() => agentMenu(agent)}>
        <IconButton small icon={Ellipsis} label={`Actions for ${title}`} />
      </Menu>
    </li>
  );
}
