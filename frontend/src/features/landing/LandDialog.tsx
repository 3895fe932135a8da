import { useAgentsWhere } from "@/state/agents";
import { api } from "@/state/connection";
import { canLand, obstacleToLanding, useLandingDialog } from "@/state/landing";
import { useSettings } from "@/state/queries";
import { navigate } from "@/state/route";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { count } from "@/ui/format";
import { GrowingField } from "@/ui/GrowingField";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Problem } from "@/ui/Problem";
import { Segments } from "@/ui/Segments";
import { Warnings } from "@/ui/Warnings";
import type { Agent, Land } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, PlaneLanding, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { AgentLine } from "./AgentLine";
import { land } from "./landings";
import { baseBranches, describeGate, methods, moved, type Method } from "./wording";

const close = () => useLandingDialog.setState({ request: undefined });
const segments = (["merge", "squash", "rebase"] as const).map((value) => ({ value, label: methods[value].label }));

export function LandDialog() {
  const { request } = useLandingDialog();
  return request ? <LandForm request={request} /> : null;
}

function LandForm({ request }: { request: Land }) {
  const [order, setOrder] = useState(request.agents);
  const [chosenMethod, setMethod] = useState<Method | undefined>(request.method);
  const [message, setMessage] = useState(request.message ?? "");
  const [skipHooks, setSkipHooks] = useState(request.skipHooks ?? false);
  const usualMethod = useSettings().data?.landMethod;
  const method = chosenMethod ?? usualMethod;

  const known = useAgentsWhere(({ id }) => order.includes(id));
  const live = order.flatMap((id) => known.filter((agent) => agent.id === id));
  const submit = useMutation({
    mutationFn: (agents: Agent[]) =>
      land({
        agents: agents.filter(canLand).map(({ id }) => id),
        method,
        skipHooks,
        message: agents.filter(canLand).length === 1 ? message : undefined,
      }),
    onSuccess: (_, agents) => {
      close();
      if (agents.length > 1) navigate({ screen: "landing" });
    },
  });
  // They join the queue before the answer comes, and must not then be shown as unable to.
  const agents = submit.isPending ? submit.variables : live;
  const ready = agents.filter(canLand);
  const only = ready.length === 1 ? ready[0] : undefined;
  const branches = baseBranches(ready) || "the base branch";

  return (
    <Dialog
      title={ready.length > 1 ? `Land ${count(ready.length, "agent")} on ${branches}` : `Land on ${branches}`}
      description={`${only ? "Its work is" : "In this order, each is"} merged onto the newest commit in a scratch worktree, and checked there before the branch moves. Your uncommitted changes are kept, and you can undo it.`}
      onClose={close}
      onSubmit={() => ready.length > 0 && !submit.isPending && submit.mutate(agents)}
      busy={submit.isPending}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button
            autoFocus
            type="submit"
            look="primary"
            icon={PlaneLanding}
            disabled={ready.length === 0}
            busy={submit.isPending}
          >
            {ready.length > 1 ? `Land ${ready.length} agents` : "Land"}
          </Button>
        </>
      }
    >
      {ready.length > 0 && <Order agents={ready} onSwap={(id, other) => setOrder(moved(order, id, other))} />}
      <Warnings
        warnings={agents
          .filter((agent) => !canLand(agent))
          .map((agent) => `“${agent.title}” is left out. ${obstacleToLanding(agent)}.`)}
      />
      {ready.length > 0 && (
        <>
          <div className="space-y-1.5">
            <Segments label="Method" value={method} segments={segments} onChange={setMethod} />
            <p className="text-small text-soft">{method && methods[method].effect}</p>
          </div>
          {only && (
            <label className="block space-y-1">
              <span className="block text-small text-soft">
                {method === "squash" ? "Commit message" : "Commit message for its uncommitted work"}
              </span>
              <GrowingField
                rows={1}
                className="field max-h-40 py-1"
                placeholder={only.title}
                value={message}
                onChange={(event) => setMessage(event.target.value)}
              />
            </label>
          )}
          <LabelledCheckbox label="Skip git hooks" checked={skipHooks} onChange={setSkipHooks} />
          <Gate workspaces={[...new Set(ready.map(({ workspace }) => workspace))].sort()} />
        </>
      )}
      <Problem error={submit.error} />
    </Dialog>
  );
}

function Order({ agents, onSwap }: { agents: Agent[]; onSwap: (id: string, other: string) => void }) {
  const several = agents.length > 1;
  return (
    <ol aria-label="Agents to land" className="max-h-60 divide-y overflow-y-auto card">
      {agents.map((agent, index) => (
        <li key={agent.id} className="flex items-center gap-2.5 px-3 py-2">
          {several && <span className="w-4 text-small text-faint tabular-nums">{index + 1}</span>}
          <AgentLine agent={agent} among={agents} />
          {several &&
            (
              [
                [ArrowUp, "earlier", agents[index - 1]],
                [ArrowDown, "later", agents[index + 1]],
              ] as const
            ).map(([icon, when, neighbour]) => (
              <IconButton
                key={when}
                small
                icon={icon}
                label={`Land ${agent.title} ${when}`}
                // A disabled button would drop the focus when its row reaches the end.
                aria-disabled={!neighbour}
                className="-mx-1 aria-disabled:opacity-35"
                onClick={() => neighbour && onSwap(agent.id, neighbour.id)}
              />
            ))}
        </li>
      ))}
    </ol>
  );
}

function Gate({ workspaces }: { workspaces: string[] }) {
  const { data, error } = useQuery({
    queryKey: ["landing-gate", workspaces],
    queryFn: () => Promise.all(workspaces.map((id) => api().workspaceChecks(id))),
    gcTime: 0,
  });
  if (!data) return <Problem error={error} />;
  const { text, warns } = describeGate(data.flatMap(({ projects }) => projects));
  if (warns) return <Warnings warnings={[text]} />;
  return (
    <p className="flex gap-2 text-soft">
      <ShieldCheck className="mt-[3px] text-done" />
      {text}
    </p>
  );
}
