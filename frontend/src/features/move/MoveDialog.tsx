import { api } from "@/state/connection";
import { hostChoices, hostName, iconOfName, localHost } from "@/state/hostFacts";
import { openHostGuide, useHosts } from "@/state/hosts";
import { closeMove, openMove, useHostList, type OpenMove } from "@/state/moving";
import { permissionChoices } from "@/state/permissions";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { Warnings } from "@/ui/Warnings";
import { ApiError, type Agent, type FileRef, type Permissions } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowRight, Plus, Shield } from "lucide-react";
import { createElement, useState } from "react";
import { moveToHost } from "./actions";
import { Carried, LeftBehind, Part } from "./parts";
import { moveLabel } from "./wording";

/** Shows what a move would leave, allow and carry. It closes as the move starts, which the agent's banner then follows. */
export function MoveDialog({ agent, open }: { agent: Agent; open: OpenMove }) {
  const listing = useHosts();
  const hosts = useHostList();
  const choices = hostChoices(hosts).filter(({ value }) => value !== agent.host);
  const [chosen, setChosen] = useState(open.to);
  const to = chosen ?? (choices.find(({ value }) => value !== localHost) ?? choices[0])?.value;
  const [unattended, setPermissions] = useState<Permissions>();
  const permissions = to === localHost ? undefined : unattended;
  const [include, setInclude] = useState<FileRef[]>([]);
  const preview = useQuery({
    queryKey: ["move-preview", agent.id, to, permissions],
    queryFn: () => api().previewMove(agent.id, to ?? "", permissions),
    enabled: to !== undefined,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const { data } = preview;
  const ready = data !== undefined && !preview.isPlaceholderData && !data.refusal && !preview.error;
  const cancel = () => {
    closeMove();
    open.ended(false);
  };
  const start = () => {
    if (!ready || to === undefined) return;
    closeMove();
    void moveToHost(agent, { to, include, permissions }).then(open.ended);
  };
  const addHost = () => {
    cancel();
    openHostGuide((host) => void openMove(agent, host));
  };
  const hostless = to === undefined && listing.data !== undefined;
  return (
    <Dialog
      title={`Move “${agent.title}”`}
      description={
        data?.inTurn
          ? "It finishes the tool call that is running, moves, and carries on with its turn."
          : "Its work is copied and compared before it changes hands. If that fails, it stays where it is."
      }
      onClose={cancel}
      onSubmit={hostless ? addHost : start}
      actions={
        <>
          <Button onClick={cancel}>Cancel</Button>
          <Button
            autoFocus
            type="submit"
            look="primary"
            icon={hostless ? Plus : iconOfName(to ?? "", hosts)}
            disabled={Boolean(data?.refusal ?? preview.error)}
            busy={!ready && !hostless && !data?.refusal && !preview.error}
          >
            {hostless ? "Add a host…" : moveLabel(to)}
          </Button>
        </>
      }
    >
      {hostless ? (
        <p className="text-soft">You have no other host yet. Any machine that you reach with ssh will do.</p>
      ) : (
        <div className="flex items-center gap-2.5 text-soft">
          <span className="flex min-w-0 items-center gap-1.5">
            {createElement(iconOfName(agent.host, hosts))}
            <span className="truncate">{agent.remote ? agent.host : "This machine"}</span>
          </span>
          <ArrowRight role="img" aria-label="to" className="text-faint" />
          <span className="flex min-w-0 text-ink">
            <Picker
              outlined
              name="Destination"
              icon={iconOfName(to ?? "", hosts)}
              text={to === localHost ? "This machine" : to}
              value={to}
              choices={choices}
              action={{ label: "Add a host…", icon: Plus, run: addHost }}
              onChange={setChosen}
            />
          </span>
        </div>
      )}
      <Problem
        error={preview.error ?? listing.error}
        onRetry={() => void (preview.error ? preview : listing).refetch()}
      />
      <Problem error={data?.refusal && new ApiError(data.refusal)} />
      {!data && !hostless && !preview.error && !listing.error && <Loading label="Looking at what would move" />}
      {data && !data.refusal && !preview.error && (
        <>
          <LeftBehind preview={data} from={hostName(agent.host)} include={include} onInclude={setInclude} />
          {to !== localHost && (
            <Part
              title="With nobody watching"
              action={
                !agent.terminal && (
                  <Picker
                    name="Permissions"
                    icon={Shield}
                    value={permissions ?? data.permissions}
                    choices={permissionChoices}
                    onChange={setPermissions}
                  />
                )
              }
            >
              <ul className="list-disc space-y-0.5 pl-[18px] text-soft marker:text-faint">
                {data.unattended.map((sentence) => (
                  <li key={sentence}>{sentence}</li>
                ))}
              </ul>
            </Part>
          )}
          <Carried preview={data} />
          <Warnings warnings={data.warnings} />
        </>
      )}
    </Dialog>
  );
}
