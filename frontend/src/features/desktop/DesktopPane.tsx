import { api, useConnection } from "@/state/connection";
import { isUnreachable } from "@/state/hostFacts";
import { usePanelRequest, type PanelRequest, type PaneProps } from "@/state/panels";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { Empty, Loading } from "@/ui/Empty";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import { ApiError, asApiError } from "@sdk";
import { Archive, CircleX, Monitor, MonitorOff, Play, Trash2, Unplug } from "lucide-react";
import { useRef } from "react";
import { DesktopView } from "./DesktopView";
import { useDesktop, useDesktopStep } from "./useDesktop";

export default function DesktopPane({ agent, shown }: PaneProps) {
  const online = useConnection(({ status }) => status === "online");
  const unreachable = isUnreachable(agent);
  const usable = online && !unreachable && !agent.discarded && !agent.archived;
  const { data, error, refetch } = useDesktop(agent, shown && usable);
  const starting = useDesktopStep(agent.id);
  const pane = useRef<HTMLDivElement>(null);
  const running = usable && data?.state === "running" ? data : undefined;
  const start = () => starting.mutate(() => api().startDesktop(agent.id));
  const whileOff = ({ action = "focus" }: PanelRequest) => {
    if (action === "start-desktop" && usable && data?.state === "off") start();
    else if (action !== "focus") showToast({ level: "info", title: "This agent has no desktop running" });
    pane.current?.querySelector<HTMLElement>("[data-main]")?.focus();
  };
  usePanelRequest(agent.id, "desktop", !running && (!usable || data || error) ? whileOff : undefined);
  const lookAgain = (label: string) => (
    <Button data-main onClick={() => void refetch()}>
      {label}
    </Button>
  );

  if (running) return <DesktopView key={agent.id} agent={agent} shown={shown} desktop={running} />;
  return (
    <div ref={pane} className="grid min-h-0 flex-1 grid-cols-1 overflow-y-auto">
      {agent.discarded ? (
        <Empty icon={Trash2} title="There is no desktop">
          The agent’s checkout was removed. Restore the agent to give it one.
        </Empty>
      ) : agent.archived ? (
        <Empty icon={Archive} title="There is no desktop">
          Unarchive the agent to give it one.
        </Empty>
      ) : !online ? (
        <Empty icon={Unplug} title="Waiting for the daemon">
          The desktop is shown through it, so it cannot be seen until that is back.
        </Empty>
      ) : unreachable ? (
        <Empty icon={Unplug} title={`Waiting for ${agent.host}`}>
          A desktop that was running there carries on, and comes back with the link.
        </Empty>
      ) : error ? (
        <Empty icon={CircleX} title="Could not look for the desktop" action={lookAgain("Try again")}>
          <p role="alert">{asApiError(error).message}</p>
        </Empty>
      ) : data?.state === "unavailable" ? (
        <Empty
          icon={MonitorOff}
          title={`No desktop can start on ${agent.remote ? agent.host : "this machine"}`}
          action={
            <div className="max-w-[28rem] space-y-3">
              {data.install && <Copyable text={data.install} />}
              {lookAgain("Look again")}
            </div>
          }
        >
          {data.error?.message}
        </Empty>
      ) : data ? (
        <Empty
          icon={data.error ? MonitorOff : Monitor}
          title={data.error ? "The desktop ended" : "Give the agent a screen"}
          action={
            <div className="max-w-[32rem] space-y-3">
              <Problem
                error={starting.isPending ? undefined : (starting.error ?? (data.error && new ApiError(data.error)))}
              />
              <Button data-main look="primary" icon={Play} busy={starting.isPending} onClick={start}>
                {starting.isPending ? "Starting" : "Start desktop"}
              </Button>
            </div>
          }
        >
          {!data.error &&
            "Its browsers and other programs open there. You can watch or take control, and it can take screenshots and record."}
          {agent.remote?.link === "asleep" && " Starting it wakes the pod."}
        </Empty>
      ) : (
        <Loading label="Looking for the desktop" />
      )}
    </div>
  );
}
