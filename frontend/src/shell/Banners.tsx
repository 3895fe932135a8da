import { isInTurn } from "@/state/agentFacts";
import { useAgents } from "@/state/agents";
import { bridge } from "@/state/bridge";
import { useConnection } from "@/state/connection";
import { useSettings } from "@/state/queries";
import { reconnectNow } from "@/state/sync";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { showFailure } from "@/ui/toasts";
import { useMutation } from "@tanstack/react-query";
import { FileWarning, RefreshCw, Unplug, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { offlineAdvice } from "./NotConnected";

export function Banners() {
  const { status, problem, daemon, windowVersion } = useConnection();
  const brokenSettings = useSettings().data?.error;
  if (status === "offline") {
    return (
      <Banner
        icon={Unplug}
        title="The daemon is unreachable. Reconnecting…"
        action={
          <Button small onClick={reconnectNow}>
            Try now
          </Button>
        }
      >
        {problem ?? `What you see may be out of date. ${offlineAdvice()}`}
      </Banner>
    );
  }
  return (
    <>
      {brokenSettings && (
        <Banner icon={FileWarning} title="No agent can start until the settings are mended.">
          {brokenSettings.message}
        </Banner>
      )}
      {daemon && windowVersion && daemon.version !== windowVersion && (
        <OtherVersion daemonVersion={daemon.version} windowVersion={windowVersion} />
      )}
    </>
  );
}

function OtherVersion({ daemonVersion, windowVersion }: { daemonVersion: string; windowVersion: string }) {
  const working = useAgents(({ byId }) => [...byId.values()].filter(({ agent }) => isInTurn(agent)).length);
  const restart = useMutation({
    mutationFn: async () => bridge()?.RestartDaemon(),
    onError: (error) => showFailure("Could not restart the daemon", error),
  });
  const button = (
    <Button small disabled={restart.isPending} onClick={() => restart.mutate()}>
      Restart the daemon
    </Button>
  );
  return (
    <Banner
      icon={RefreshCw}
      title={`The daemon is version ${daemonVersion}; this window is ${windowVersion}.`}
      action={working === 0 && button}
    >
      {working > 0
        ? `You can restart it once no agent is working (${count(working, "agent")} now).`
        : "No agent is working, so a restart loses nothing."}
    </Banner>
  );
}

interface BannerProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

function Banner({ icon: Icon, title, action, children }: BannerProps) {
  return (
    <div role="alert" className="flex flex-none items-start gap-2 border-b bg-needs-you-wash px-4 py-1.5">
      <Icon className="mt-[5px] text-needs-you" />
      <p className="min-w-0 flex-1 py-0.5 wrap-anywhere">
        <strong className="font-semibold">{title}</strong> <span className="text-soft">{children}</span>
      </p>
      {action}
    </div>
  );
}
