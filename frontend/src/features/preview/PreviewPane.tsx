import { useConnection } from "@/state/connection";
import { isUnreachable } from "@/state/hostFacts";
import { usePanelRequest, type PanelRequest, type PaneProps } from "@/state/panels";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { shortenPath } from "@/ui/roots";
import { showToast } from "@/ui/toasts";
import { asApiError } from "@sdk";
import { CircleX, Trash2, Unplug } from "lucide-react";
import { useRef } from "react";
import { NoScripts } from "./notes";
import { shownScript } from "./scripts";
import { ScriptView } from "./ScriptView";
import { useScripts } from "./useScripts";
import { useView } from "./view";

export default function PreviewPane({ agent, shown }: PaneProps) {
  const { data, error, refetch } = useScripts(agent, shown);
  const online = useConnection(({ status }) => status === "online");
  const [view] = useView(agent.id);
  const pane = useRef<HTMLDivElement>(null);
  // The copy tells which scripts there are, but not which of them run.
  const unreachable = isUnreachable(agent);
  const script = data && !unreachable ? shownScript(data.scripts, view.script) : undefined;
  const withoutScript = ({ action = "focus" }: PanelRequest) => {
    const title = unreachable ? `${agent.host} cannot be reached` : "This agent has no run script";
    if (action !== "focus") showToast({ level: "info", title });
    pane.current?.querySelector<HTMLElement>("[data-main]")?.focus();
  };
  usePanelRequest(agent.id, "preview", !script && (data ?? error) ? withoutScript : undefined);
  const warnings = (data?.warnings ?? []).map((warning) => shortenPath(warning, agent.checkouts));
  const retry = () => void refetch();

  if (data && script)
    return (
      <ScriptView
        key={agent.id}
        agent={agent}
        scripts={data.scripts}
        script={script}
        warnings={warnings}
        shown={shown}
      />
    );
  return (
    <div ref={pane} className="grid min-h-0 flex-1 grid-cols-1 overflow-y-auto">
      {agent.discarded ? (
        <Empty icon={Trash2} title="There is nothing to run">
          The agent’s checkout was removed. Restore the agent to run its scripts.
        </Empty>
      ) : !online ? (
        <Empty icon={Unplug} title="Waiting for the daemon">
          It reads and runs the scripts, so none can be shown until it is back.
        </Empty>
      ) : unreachable ? (
        <Empty icon={Unplug} title={`Waiting for ${agent.host}`}>
          The scripts run there. One that was running carries on, and its page comes back with the link.
        </Empty>
      ) : data ? (
        <NoScripts warnings={warnings} onRetry={retry} />
      ) : error ? (
        <Empty
          icon={CircleX}
          title="Could not read the run scripts"
          action={
            <Button data-main onClick={retry}>
              Try again
            </Button>
          }
        >
          <p role="alert">{asApiError(error).message}</p>
        </Empty>
      ) : (
        <Loading label="Reading the run scripts" />
      )}
    </div>
  );
}
