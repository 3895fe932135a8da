import { api } from "@/state/connection";
import { forgeName, openForgeSignIn, openSendForgeToken, refreshForges } from "@/state/forges";
import { hostIcon } from "@/state/hostFacts";
import { refreshHosts, useHosts, warnIfUndelivered } from "@/state/hosts";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Badge } from "@/ui/labels";
import { Menu, type MenuAction } from "@/ui/Menu";
import { Problem } from "@/ui/Problem";
import { ApiError, type Forge, type Host } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Ellipsis, GitPullRequest, KeyRound, Trash2 } from "lucide-react";
import { createElement, useState } from "react";
import { describeToken, isStored, kindLabels, standingOf } from "./forgeFacts";

export function ForgeCard({ forge }: { forge: Forge }) {
  const { url, token, saved } = forge;
  const name = forgeName(url);
  const [removing, setRemoving] = useState(false);
  const check = useMutation({ mutationFn: () => api().checkForge(url), onSettled: refreshForges });
  const hosts = useHosts().data?.hosts.filter(({ spec }) => token ?? spec.secrets?.includes(forge.secret)) ?? [];
  const failure = token && (forge.error ?? (forge.user ? undefined : check.data?.error));
  const { label, colour } = standingOf(forge);
  const actions: MenuAction[] = [
    ...(token ? [{ label: "Use another token…", icon: KeyRound, run: () => openForgeSignIn(url) }] : []),
    ...(saved || isStored(forge) ? [{ label: "Remove…", icon: Trash2, run: () => setRemoving(true) }] : []),
  ];
  return (
    <div role="group" aria-label={name} className="divide-y card">
      <div className="space-y-2.5 px-3.5 py-3">
        <div className="flex items-center gap-3">
          <div className="grid size-8 flex-none place-items-center rounded-lg border bg-inset text-soft">
            <GitPullRequest />
          </div>
          <div className="min-w-0 flex-1">
            <div className="flex items-center gap-2">
              <h3 className="truncate font-semibold">{name}</h3>
              <Badge>{kindLabels[forge.kind]}</Badge>
              <p role="status" className={`min-w-0 flex-1 truncate text-small ${colour}`}>
                {label}
              </p>
            </div>
            <p className="truncate text-small text-soft">{describeToken(forge)}</p>
          </div>
          {token ? (
            <Button small busy={check.isPending} onClick={() => check.mutate()}>
              Check
            </Button>
          ) : (
            <Button small onClick={() => openForgeSignIn(url)}>
              Sign in…
            </Button>
          )}
          {actions.length > 0 && (
            <Menu groups={() => [actions]}>
              <IconButton small icon={Ellipsis} label={`Actions for ${name}`} className="-ml-1.5" />
            </Menu>
          )}
        </div>
        <Problem error={check.error ?? (failure && new ApiError(failure))} />
      </div>
      {hosts.map((host) => (
        <HostRow key={host.name} host={host} forge={forge} />
      ))}
      {removing && <RemoveDialog forge={forge} onClose={() => setRemoving(false)} />}
    </div>
  );
}

function HostRow({ host, forge }: { host: Host; forge: Forge }) {
  const sent = host.spec.secrets?.includes(forge.secret);
  const withdraw = useMutation({
    mutationFn: async () => warnIfUndelivered(host.name, await api().withdrawHostSecret(host.name, forge.secret)),
    onSettled: refreshHosts,
  });
  return (
    <div role="group" aria-label={host.name} className="space-y-2 px-3.5 py-2">
      <div className="flex items-center gap-3">
        <span className="grid w-8 flex-none place-items-center text-faint">{createElement(hostIcon(host, false))}</span>
        <p className="min-w-0 flex-1 truncate">
          {host.name}
          <span className="ml-2 text-small text-faint">
            {sent ? "Has the token, for autopilot" : "Has not been sent the token"}
          </span>
        </p>
        <Button
          small
          look="quiet"
          busy={withdraw.isPending}
          onClick={() => (sent ? withdraw.mutate() : openSendForgeToken(host.name, forge.url))}
        >
          {sent ? "Withdraw" : "Send…"}
        </Button>
      </div>
      <Problem error={withdraw.error} />
    </div>
  );
}

function RemoveDialog({ forge, onClose }: { forge: Forge; onClose: () => void }) {
  const remove = useMutation({
    mutationFn: async () => {
      await api().removeForge(forge.url);
      await refreshForges();
    },
    onSuccess: onClose,
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="danger" busy={remove.isPending}>
        Remove
      </Button>
    </>
  );
  const here = isStored(forge) ? "Its token is deleted from this machine" : "It is taken out of the settings";
  return (
    <Dialog
      title={`Remove ${forgeName(forge.url)}?`}
      description={`${here}, and every host forgets the token. Nothing changes on the forge itself.`}
      actions={actions}
      onClose={onClose}
      onSubmit={() => remove.mutate()}
    >
      <Problem error={remove.error} />
    </Dialog>
  );
}
