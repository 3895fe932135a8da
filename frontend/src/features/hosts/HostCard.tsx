import { api } from "@/state/connection";
import { hostIcon } from "@/state/hostFacts";
import { openHostCheck, refreshHosts, showHostDialog, warnIfUndelivered } from "@/state/hosts";
import { Button, IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Menu, type MenuAction } from "@/ui/Menu";
import { Problem } from "@/ui/Problem";
import { toastOnFailure } from "@/ui/toasts";
import { ApiError, type Host } from "@sdk";
import { Cloud, Ellipsis, Pencil, Plus, SquareTerminal, Trash2, X } from "lucide-react";
import { createElement, useState, type ReactNode } from "react";
import { describeAddress, describeValue, linkStates } from "./hostFacts";
import { RemoveDialog } from "./RemoveDialog";
import { SecretDialog } from "./SecretDialog";
import { useHostSecrets } from "./secrets";
import { ServerDialog } from "./ServerDialog";
import { TerminalDialog } from "./TerminalDialog";

export function HostCard({ host }: { host: Host }) {
  const { name, kind, link, activity, error, agents, platform } = host;
  const [dialog, setDialog] = useState<"secret" | "server" | "shell" | "remove">();
  const close = () => setDialog(undefined);
  const sent = useHostSecrets(name).data?.filter((secret) => secret.sent) ?? [];
  const change = (title: string, request: Promise<unknown>) => toastOnFailure(title, request.then(refreshHosts));
  const withdraw = async (secret: string) => warnIfUndelivered(name, await api().withdrawHostSecret(name, secret));
  const menu = (): MenuAction[][] => {
    const makeCloud = () => change("Could not change the cloud", api().updateHost(name, { defaultCloud: true }));
    return [
      [
        { label: "Change…", icon: Pencil, run: () => showHostDialog({ kind: "edit", host: name }) },
        ...(host.defaultCloud ? [] : [{ label: "Make it the default cloud", icon: Cloud, run: makeCloud }]),
        ...(kind === "ssh" ? [{ label: "Open a shell", icon: SquareTerminal, run: () => setDialog("shell") }] : []),
      ],
      [{ label: "Remove…", icon: Trash2, run: () => setDialog("remove") }],
    ];
  };
  const state = [activity, agents > 0 && count(agents, "agent"), platform].filter(Boolean);
  return (
    <div role="group" aria-label={name} className="divide-y card">
      <div className="space-y-2.5 px-3.5 py-3">
        <div className="flex items-center gap-3">
          <div className="grid size-8 flex-none place-items-center rounded-lg border bg-inset text-soft">
            {createElement(hostIcon(host, link === "unreachable"))}
          </div>
          <div className="min-w-0 flex-1">
            <div className="flex items-center gap-2">
              <h3 className="truncate font-semibold">{name}</h3>
              {host.defaultCloud && <Badge accent>Default cloud</Badge>}
              <p className="min-w-0 flex-1 truncate text-small text-faint">
                <span className={linkStates[link].colour}>{linkStates[link].label}</span>
                {state.map((fact) => ` · ${String(fact)}`)}
              </p>
            </div>
            <p className="truncate text-small text-soft" title={describeAddress(host.spec)}>
              {describeAddress(host.spec)}
            </p>
          </div>
          <Button small onClick={() => openHostCheck(name)}>
            Test
          </Button>
          <Menu groups={menu}>
            <IconButton small icon={Ellipsis} label={`Actions for ${name}`} className="-ml-1.5" />
          </Menu>
        </div>
        <Problem error={error && new ApiError(error)} />
      </div>
      <Chips name="Secrets" none="No key or token is sent there." add="Send a secret" onAdd={() => setDialog("secret")}>
        {sent.map((secret) => (
          <Chip
            key={secret.name}
            text={secret.name}
            title={describeValue(secret)}
            verb="Withdraw"
            onRemove={() => change(`Could not withdraw ${secret.name}`, withdraw(secret.name))}
          />
        ))}
      </Chips>
      <Chips name="MCP servers" none="Only a repository’s own." add="Add a server" onAdd={() => setDialog("server")}>
        {host.mcpServers.map((server) => (
          <Chip
            key={server}
            text={server}
            verb="Remove"
            onRemove={() => change(`Could not remove ${server}`, api().removeHostServer(name, server))}
          />
        ))}
      </Chips>
      {dialog === "secret" && <SecretDialog host={name} onSent={close} onClose={close} />}
      {dialog === "server" && <ServerDialog host={host} onClose={close} />}
      {dialog === "shell" && <TerminalDialog host={name} onClose={close} />}
      {dialog === "remove" && <RemoveDialog host={host} onClose={close} />}
    </div>
  );
}

interface ChipsProps {
  name: string;
  none: string;
  add: string;
  onAdd: () => void;
  children: ReactNode[];
}

function Chips({ name, none, add, onAdd, children }: ChipsProps) {
  return (
    <div role="group" aria-label={name} className="flex items-start gap-3 px-3.5 py-2">
      <span className="w-24 flex-none py-0.5 text-soft">{name}</span>
      <div className="flex min-h-6 min-w-0 flex-1 flex-wrap items-center gap-1.5">
        {children.length > 0 ? children : <span className="text-small text-faint">{none}</span>}
      </div>
      <Button small look="quiet" icon={Plus} onClick={onAdd}>
        {add}
      </Button>
    </div>
  );
}

function Chip({ text, title, verb, onRemove }: { text: string; title?: string; verb: string; onRemove: () => void }) {
  return (
    <span title={title} className="flex h-6 max-w-full items-center rounded-md border bg-inset pl-2">
      <code className="truncate text-small">{text}</code>
      <IconButton small icon={X} label={`${verb} ${text}`} className="-mr-px" onClick={onRemove} />
    </span>
  );
}
