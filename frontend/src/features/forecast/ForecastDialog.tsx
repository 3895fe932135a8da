import { isInTurn, worksInWorktree } from "@/state/agentFacts";
import { useAgent, useAgentsWhere } from "@/state/agents";
import { api } from "@/state/connection";
import { closeForecast, useForecastDialog } from "@/state/forecast";
import { updateFromBase, usePendingAction } from "@/state/operations";
import { useOnFocus } from "@/state/useOnFocus";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Empty, Loading } from "@/ui/Empty";
import { Field } from "@/ui/Field";
import { count } from "@/ui/format";
import { ConflictHunks } from "@/ui/Hunk";
import { Problem } from "@/ui/Problem";
import { fileId, rootName } from "@/ui/roots";
import { Segments } from "@/ui/Segments";
import type { Agent, ClashDetail } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { useTellBoth } from "./telling";

export function ForecastOverlay() {
  const agent = useAgent(useForecastDialog(({ agentId }) => agentId));
  return agent ? <ForecastDialog key={agent.id} agent={agent} /> : null;
}

/** The hunks follow both sides' edits for as long as they are shown. */
function useForecast(agent: Agent) {
  const others = useAgentsWhere(({ id }) => agent.clashes?.some((clash) => clash.with === id) ?? false);
  const trees = [agent, ...others].flatMap(({ checkouts }) => checkouts.map(({ changes }) => changes.tree));
  const query = useQuery({
    queryKey: ["forecast", agent.id, agent.clashes, trees],
    queryFn: async () => (await api().agentForecast(agent.id)).clashes,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  useOnFocus(() => void query.refetch());
  return query;
}

const sideOf = (clash: ClashDetail) => clash.with ?? `branch ${clash.branch}`;

function ForecastDialog({ agent }: { agent: Agent }) {
  const { data: clashes = [], error, isPending, refetch } = useForecast(agent);
  const others = useAgentsWhere(({ id }) => clashes.some((clash) => clash.with === id));
  const [chosen, setChosen] = useState<string>();
  const [picked, setPicked] = useState<string>();
  const [note, setNote] = useState("");
  const tell = useTellBoth(agent.id);
  const updating = usePendingAction(agent.id) === "update";

  const nameOf = (clash: ClashDetail) =>
    others.find(({ id }) => id === clash.with)?.title ?? clash.branch ?? "Another agent";
  const sides = new Map(clashes.map((clash) => [sideOf(clash), nameOf(clash)]));
  const side = chosen !== undefined && sides.has(chosen) ? chosen : [...sides.keys()][0];
  const shown = clashes.filter((clash) => sideOf(clash) === side);
  const other = others.find(({ id }) => id === side);
  const newer = other && new Date(other.createdAt) > new Date(agent.createdAt) ? other : agent;
  const givesWay = picked === agent.id || picked === other?.id ? (picked ?? newer.id) : newer.id;
  const withBranch = shown[0]?.branch !== undefined;
  const updatable = withBranch && worksInWorktree(agent) && agent.parent === null;
  const leftOut = shown.reduce((sum, { more = 0 }) => sum + more, 0);

  const submit = () => {
    if (other) tell.mutate({ with: other.id, givesWay, note }, { onSuccess: closeForecast });
    else if (updatable) void updateFromBase(agent, true).then((done) => done && closeForecast());
  };
  return (
    <Dialog
      wide
      title="Conflict forecast"
      description={
        <>
          A trial merge of the files of “<bdi>{agent.title}</bdi>”, committed or not. Nothing has been changed.
        </>
      }
      busy={tell.isPending || updating}
      onClose={closeForecast}
      onSubmit={submit}
      actions={
        <>
          <Button autoFocus onClick={closeForecast}>
            Done
          </Button>
          {other && (
            <Button type="submit" look="primary" busy={tell.isPending}>
              Tell both agents
            </Button>
          )}
          {updatable && (
            <Button
              type="submit"
              look="primary"
              disabled={isInTurn(agent)}
              title={isInTurn(agent) ? "Possible once its turn has ended" : undefined}
              busy={updating}
            >
              Update and ask the agent to resolve
            </Button>
          )}
        </>
      }
    >
      <Problem error={error} onRetry={() => void refetch()} />
      {isPending && <Loading label="Trying the merges" />}
      {!isPending && !error && clashes.length === 0 && (
        <Empty icon={CircleCheck} title="No conflicts now">
          Its work merges cleanly with the other agents’, and with its base branch.
        </Empty>
      )}
      {side !== undefined && sides.size > 1 && (
        <div role="group" aria-label="Conflicts with" className="flex flex-wrap items-center gap-1.5">
          <span className="text-small text-soft">With</span>
          {[...sides].map(([value, name]) => (
            <Button
              key={value}
              small
              aria-pressed={value === side}
              className="max-w-56 aria-pressed:border-line-strong aria-pressed:bg-selected"
              onClick={() => setChosen(value)}
            >
              <bdi className="truncate">{name}</bdi>
            </Button>
          ))}
        </div>
      )}
      {other && (
        <div className="flex flex-wrap items-start gap-3">
          <div className="space-y-1">
            <p className="text-small text-soft">Who reworks its change</p>
            <Segments
              label="Who reworks its change"
              value={givesWay}
              segments={[
                { value: other.id, label: "The other agent" },
                { value: agent.id, label: "This agent" },
              ]}
              onChange={setPicked}
            />
          </div>
          <Field
            label="Your words for both"
            placeholder="Optional"
            maxLength={10_000}
            className="flex-1 basis-48 [&>input]:h-8"
            value={note}
            onChange={setNote}
          />
        </div>
      )}
      <Problem error={tell.error} />
      {shown.map((clash) =>
        clash.conflicts.map((conflict) => (
          <ConflictHunks
            key={fileId(conflict)}
            conflict={conflict}
            labels={{ yours: nameOf(clash), agent: agent.title }}
            rootName={agent.checkouts.length > 1 ? rootName(conflict.root, agent.checkouts) : undefined}
          />
        )),
      )}
      {leftOut > 0 && <p className="text-small text-faint">and {count(leftOut, "more file")}</p>}
    </Dialog>
  );
}
