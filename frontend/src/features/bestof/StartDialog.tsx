import { storeAgents } from "@/state/agents";
import { useOpenBestOf, type OpenBestOf } from "@/state/bestOf";
import { api } from "@/state/connection";
import { describeState } from "@/state/harnessFacts";
import { localHost } from "@/state/hostFacts";
import { HostPicker } from "@/state/HostPicker";
import { useHostList } from "@/state/moving";
import { useHarnesses, useModels, useSettings } from "@/state/queries";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { formatCost } from "@/ui/format";
import { Message } from "@/ui/Message";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import type { Entrant, Harness } from "@sdk";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { showCandidates } from "./candidates";
import {
  describeTotals,
  firstNames,
  maxCandidates,
  minCandidates,
  nextName,
  readName,
  splitHost,
  withHost,
  writeName,
} from "./entrants";

export function StartOverlay() {
  const open = useOpenBestOf((state) => state.open);
  return open && <StartDialog key={open.key} open={open} />;
}

function StartDialog({ open: { request, candidates: typed, key, close } }: { open: OpenBestOf }) {
  const { data: harnesses, error: harnessError } = useHarnesses();
  const settings = useSettings().data;
  const [edited, setEdited] = useState<string[]>();
  const chosen = writeName(request.harness ?? settings?.defaultHarness ?? "", request.model ?? "");
  const names = edited ?? firstNames(typed, chosen, harnesses ?? []);
  const hosts = useHostList().map(({ name }) => name);
  const adder = useRef<HTMLButtonElement>(null);

  const estimate = useQuery({
    queryKey: ["best-of-estimate", names, request.budget, request.host, harnesses?.map(({ state }) => state)],
    queryFn: () => api().estimateBestOf({ candidates: names, budget: request.budget, host: request.host }),
    enabled: harnesses !== undefined,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const current = estimate.isPlaceholderData ? undefined : estimate.data;
  const start = useMutation({
    mutationFn: () => {
      const task = { ...request, harness: undefined, model: undefined, checkout: "worktree" as const };
      return api().startBestOf({ candidates: names, task }, `${key}/${encodeURIComponent(names.join()).slice(0, 150)}`);
    },
    onSuccess: ({ candidates, cursor }) => {
      storeAgents(candidates.map(({ agent }) => ({ agent, cursor })));
      close(true);
      if (candidates[0]) showCandidates(candidates[0].agent);
    },
  });
  const edit = (next: string[]) => {
    start.reset();
    setEdited(next);
  };
  const blocked = Boolean(estimate.error) || current?.candidates.some(({ error }) => error);
  // They may have started by now, and the composer must not offer the task again.
  const cancel = () => start.isPending || close(false);

  return (
    <Dialog
      title={`Best of ${names.length}`}
      description="Each candidate gets the task in its own worktree, from the same commit. You pick one, and nothing is merged."
      wide={hosts.length > 0}
      busy={start.isPending}
      onClose={cancel}
      onSubmit={() => current && !blocked && start.mutate()}
      actions={
        <>
          <Button busy={start.isPending} onClick={cancel}>
            Cancel
          </Button>
          <Button
            autoFocus
            type="submit"
            look="primary"
            disabled={blocked}
            busy={!blocked && (!current || start.isPending)}
          >
            {start.isPending ? "Making their worktrees…" : `Start ${names.length} agents`}
          </Button>
        </>
      }
    >
      <div role="status" className="flex items-center gap-3 rounded-lg bg-needs-you-wash px-3.5 py-2.5">
        <span className="text-title font-semibold text-needs-you tabular-nums">{names.length}×</span>
        <div>
          <p className="font-medium">About {names.length} times the cost of one agent</p>
          <p className="min-h-[18px] text-small text-soft">{estimate.data && describeTotals(estimate.data)}</p>
        </div>
      </div>
      <p dir="auto" className="line-clamp-3 border-l-2 pl-3 whitespace-pre-wrap text-soft">
        {request.prompt.slice(0, 1000)}
      </p>
      {harnesses ? (
        <fieldset disabled={start.isPending} className="min-w-0 space-y-2">
          <ol aria-label="Candidates" className="space-y-1.5">
            {names
              .map((whole) => splitHost(whole, hosts))
              .map(({ name, host }, index) => (
                <Row
                  key={index}
                  number={index + 1}
                  {...readName(name, settings?.modelAliases)}
                  harnesses={harnesses}
                  entrant={current?.candidates[index]}
                  onChange={(changed) => edit(names.with(index, withHost(changed, host)))}
                  hostPicker={
                    <HostPicker
                      name={`Host ${index + 1}`}
                      value={host}
                      usual={{ host: request.host ?? localHost, label: "The task’s location" }}
                      onChange={(next) => edit(names.with(index, withHost(name, next)))}
                    />
                  }
                  onRemove={
                    names.length > minCandidates
                      ? () => {
                          edit(names.toSpliced(index, 1));
                          requestAnimationFrame(() => adder.current?.focus());
                        }
                      : undefined
                  }
                />
              ))}
          </ol>
          <Button
            ref={adder}
            look="quiet"
            icon={Plus}
            disabled={names.length >= maxCandidates}
            onClick={() => edit([...names, nextName(names, harnesses, chosen)])}
          >
            Add a candidate
          </Button>
        </fieldset>
      ) : (
        !harnessError && <Loading label="Looking for harnesses" />
      )}
      <Problem error={start.error ?? estimate.error ?? harnessError} />
    </Dialog>
  );
}

interface RowProps {
  number: number;
  harness: string;
  model: string;
  harnesses: Harness[];
  entrant: Entrant | undefined;
  hostPicker: ReactNode;
  onChange: (name: string) => void;
  onRemove: (() => void) | undefined;
}

function Row({ number, harness, model, harnesses, entrant, hostPicker, onChange, onRemove }: RowProps) {
  const known = harnesses.find(({ name }) => name === harness);
  // Listing the models starts the harness, so it waits until they are asked for.
  const [wanted, setWanted] = useState(false);
  const models = useModels(harness, wanted && known?.state === "ready");
  const offered = models.data?.models ?? [];
  return (
    <li className="space-y-1">
      <div className="flex items-center gap-1.5 *:min-w-0">
        <span className="w-4 flex-none text-small text-faint tabular-nums">{number}</span>
        <div className="w-36 flex-none *:w-full *:justify-between">
          <Picker
            outlined
            name={`Harness ${number}`}
            value={harness}
            text={known?.label ?? harness}
            choices={harnesses
              .filter(({ name, terminal }) => !terminal || name === harness)
              .map((each) => ({
                value: each.name,
                label: each.label,
                detail: each.state === "ready" ? undefined : describeState(each),
              }))}
            onChange={onChange}
          />
        </div>
        <div className="w-40 *:w-full *:justify-between">
          <Picker
            outlined
            name={`Model ${number}`}
            value={model}
            text={model ? (offered.find(({ id }) => id === model)?.name ?? model) : "Default model"}
            choices={[
              { value: "", label: "Default model" },
              ...offered.map(({ id, name }) => ({ value: id, label: name })),
            ]}
            note={models.isFetching ? "Asking the harness…" : models.error?.message}
            onOpen={() => setWanted(true)}
            onChange={(id) => onChange(writeName(harness, id))}
          />
        </div>
        {hostPicker}
        <span className="flex-1 truncate text-right text-small text-faint">
          {entrant?.typicalUsd !== undefined && `about ${formatCost(entrant.typicalUsd)}`}
        </span>
        {onRemove && <IconButton icon={X} label={`Remove candidate ${number}`} onClick={onRemove} />}
      </div>
      {entrant?.error && (
        <p role="alert" className="pl-[22px] text-small text-failed">
          <Message text={entrant.error.message} />
        </p>
      )}
    </li>
  );
}
